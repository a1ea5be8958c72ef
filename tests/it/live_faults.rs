//! An API server that misbehaves: no hang, no false health, no invented "gone", and no delete.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::NONE;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::Cluster;
use crate::support::run::Run;

type FaultAndCause = (fn() -> Fault, &'static str);

/// A healthy fleet, each of whose records would look orphaned if its list came back short.
fn healthy() -> (Cluster, Proxy) {
    let cluster = Cluster::start();
    for number in 0..4 {
        let node = format!("edge-{number}");
        cluster.edge_node(&node, "v1.23.1");
        cluster.delivered(
            &node,
            &cluster.running_pod(&format!("web-{number}"), &node, json!({})),
        );
        cluster.delivered(&node, &cluster.object("Secret", &format!("login-{number}")));
    }
    let proxy = Proxy::before(&cluster);
    (cluster, proxy)
}

fn doctor(cluster: &Cluster, flags: &str) -> Run {
    cluster.shell.run(&format!(
        "edge doctor --kubeconfig proxied --settle 0 -o json {flags}"
    ))
}

fn assert_nothing_is_pruned(cluster: &Cluster, proxy: &Proxy, flags: &str) {
    let run = cluster
        .shell
        .run(&format!("edge prune-objectsync --kubeconfig proxied --settle 0 --yes --include-pending-deletes {flags}"));
    assert!([2, 3].contains(&run.status), "{run:?}");
    assert!(
        proxy
            .take_requests()
            .iter()
            .all(|request| request.starts_with("GET"))
    );
}

#[test]
fn a_lasting_fault_on_one_kind_is_status_3_with_its_cause() {
    let (cluster, proxy) = healthy();
    let faults: [FaultAndCause; 9] = [
        (|| Fault::Status(500), "HTTP 500"),
        (|| Fault::Status(503), "HTTP 503"),
        (|| Fault::Status(403), "forbidden"),
        (|| Fault::Status(401), "the credentials were rejected"),
        (
            || Fault::Html(404),
            "HTTP 404 Not Found from something that is not the Kubernetes API",
        ),
        (
            || Fault::Html(200),
            "the answer is not what the Kubernetes API sends",
        ),
        (
            || Fault::Text("{}"),
            "the answer is not what the Kubernetes API sends",
        ),
        (|| Fault::Cut, "the answer was cut short"),
        (|| Fault::HangUp, ""),
    ];
    for (fault, cause) in faults {
        for (part, kind) in [
            ("/nodes", "nodes"),
            ("/pods", "pods"),
            ("/secrets", "secrets"),
            ("/objectsyncs", "objectsyncs"),
        ] {
            proxy.fail(part, fault);
            assert_eq!(
                doctor(&cluster, "")
                    .exits(3)
                    .says(&format!("{kind}: {cause}"))
                    .findings(),
                NONE
            );
            assert_nothing_is_pruned(&cluster, &proxy, "");
        }
    }
}

#[test]
fn a_fault_on_everything_is_status_2() {
    let (cluster, proxy) = healthy();
    let faults: [FaultAndCause; 4] = [
        (|| Fault::Status(401), "log in again"),
        (|| Fault::Status(503), "HTTP 503"),
        (|| Fault::Html(502), "not the Kubernetes API"),
        (|| Fault::Html(200), "not what the Kubernetes API sends"),
    ];
    for (fault, cause) in faults {
        proxy.fail("", fault);
        doctor(&cluster, "").refuses(cause);
        assert_nothing_is_pruned(&cluster, &proxy, "");
    }
}

#[test]
fn both_time_limits_end_a_stall() {
    let (cluster, proxy) = healthy();
    proxy.fail("/nodes", || Fault::Stall);
    for limit in ["--timeout 5s", "--request-timeout 2s"] {
        assert_eq!(
            doctor(&cluster, limit)
                .exits(3)
                .says("nodes: timed out")
                .findings(),
            NONE
        );
    }
    assert_nothing_is_pruned(&cluster, &proxy, "--timeout 3s");
    proxy.fail("", || Fault::Stall);
    doctor(&cluster, "--timeout 1s").refuses("timed out");
    proxy.fail("/nodes", || Fault::TooManyRequests);
    doctor(&cluster, "--timeout 5s").exits(3).says("429");
}

#[test]
fn a_passing_fault_ends_in_a_correct_report() {
    let (cluster, proxy) = healthy();
    for fault in [
        || Fault::TooManyRequests,
        || Fault::Status(500),
        || Fault::Status(503),
        || Fault::Cut,
        || Fault::HangUp,
    ] {
        let tries = AtomicUsize::new(0);
        proxy.set(move |request| {
            if request.contains("/nodes") && tries.fetch_add(1, Ordering::Relaxed) < 2 {
                fault()
            } else {
                Fault::None
            }
        });
        assert_eq!(
            doctor(&cluster, "").exits(0).json()["edgeNodes"]
                .as_array()
                .unwrap()
                .len(),
            4
        );
    }
}

#[test]
fn a_list_that_expires_between_pages_starts_again() {
    let (cluster, proxy) = healthy();
    for (expiries, status) in [(1, 0), (usize::MAX, 3)] {
        let expired = AtomicUsize::new(0);
        proxy.set(move |request| {
            match request
                .strip_prefix("GET ")
                .filter(|url| url.starts_with("/api/v1/nodes"))
            {
                Some(url)
                    if url.contains("continue=")
                        && expired.fetch_add(1, Ordering::Relaxed) < expiries =>
                {
                    Fault::Status(410)
                }
                Some(url) => Fault::Rewrite(format!(
                    "/api/v1/nodes?limit=1&{}",
                    url.split(['?', '&'])
                        .find(|part| part.starts_with("continue="))
                        .unwrap_or_default()
                )),
                None => Fault::None,
            }
        });
        assert_eq!(doctor(&cluster, "").exits(status).findings(), NONE);
        assert!(
            proxy
                .take_requests()
                .iter()
                .filter(|request| request.contains("continue="))
                .count()
                >= 3
        );
    }
    assert_nothing_is_pruned(&cluster, &proxy, "");
}

#[test]
fn a_stale_cache_makes_no_finding_even_without_settling() {
    let (cluster, proxy) = healthy();
    for part in ["/nodes", "/pods", "/secrets"] {
        proxy.set(move |request| {
            match request.contains(part) && request.contains("resourceVersion=0") {
                true => Fault::Rewrite(format!("{}&labelSelector=nothing", &request[4..])),
                false => Fault::None,
            }
        });
        assert_eq!(doctor(&cluster, "").exits(0).findings(), NONE, "{part}");
    }
    proxy.set(|request| match request.contains("/nodes") {
        true if request.contains("resourceVersion=0") => {
            Fault::Rewrite("/api/v1/nodes?labelSelector=nothing".into())
        }
        true => Fault::Status(500),
        false => Fault::None,
    });
    assert_eq!(doctor(&cluster, "").exits(3).findings(), NONE);
}

#[test]
fn a_broken_aggregated_api_matters_only_to_its_own_records() {
    let (cluster, proxy) = healthy();
    let spec = json!({"group": "metrics.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true, "service": {"namespace": "plant", "name": "missing"}});
    cluster.create(
        "/apis/apiregistration.k8s.io/v1/apiservices",
        &json!({"metadata": {"name": "v1.metrics.example.com"}, "spec": spec}),
    );
    doctor(&cluster, "").exits(0);
    cluster.record("edge-0", &json!({"apiVersion": "metrics.example.com/v1", "kind": "Gauge", "metadata": {"namespace": "plant", "name": "heat", "uid": "u"}}), "5");
    let run = crate::support::process::eventually("the API to be registered", || {
        Some(doctor(&cluster, "")).filter(|run| run.status != 0)
    });
    assert_eq!(
        run.exits(3)
            .says("discovery of metrics.example.com/v1")
            .findings(),
        NONE
    );
    assert_nothing_is_pruned(&cluster, &proxy, "");
}

#[test]
fn only_the_servers_clock_counts() {
    let (cluster, proxy) = healthy();
    cluster.create("/api/v1/namespaces/plant/pods", &json!({"metadata": {"name": "new"}, "spec": {"nodeName": "edge-0", "containers": [{"name": "main", "image": "app"}]}}));
    assert_eq!(doctor(&cluster, "").exits(0).findings(), NONE);
    // To the binary, this is a local clock that is an hour behind the server's.
    proxy.set(|_| Fault::Skew(3600));
    assert_eq!(
        doctor(&cluster, "").exits(1).findings(),
        ["pod-undelivered new error"]
    );
}

#[test]
fn an_object_that_is_asked_for_by_name_and_is_not_understood_is_not_gone() {
    let (cluster, proxy) = healthy();
    cluster.delivered("edge-0", &cluster.object("ConfigMap", "cloudcore"));
    proxy.fail("/configmaps?fieldSelector=metadata.name%3Dcloudcore", || {
        Fault::Text(
            r#"{"kind":"ConfigMapList","items":[{"metadata":{"namespace":"plant","name":"cloudcore","labels":7}}]}"#,
        )
    });
    let run = cluster
        .shell
        .run("edge snapshot --kubeconfig proxied --settle 0 --cloudcore-namespace plant saved");
    run.exits(3).says("could not be understood");
    let states = cluster
        .shell
        .run("edge syncs -f saved --kind configmap -o json")
        .each("items", &["/state"]);
    assert_eq!(states, ["delivered"]);
}
