//! `doctor` on a real API server.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::NONE;
use crate::edge_player::meanwhile;
use crate::health_check::assert_fits_the_schema;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::{Cluster, kubeconfig};
use crate::support::kubeedge::PLANT;
use crate::support::process::free_port;

const DUMP: &str = "kubectl get nodes,pods,events,leases,configmaps,secrets,services,gadgets,objectsyncs,clusterobjectsyncs -A --show-managed-fields";
const FAULTS: [&str; 9] = [
    "node-offline edge-b warning",
    "pod-node-gone stray warning",
    "sync-behind settings info",
    "sync-disconnect-loop worker error",
    "sync-node-gone settings warning",
    "sync-object-gone old-gadget warning",
    "sync-object-gone removed warning",
    "sync-uid-mismatch api error",
    "sync-wedged login error",
];

fn with_faults() -> Cluster {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.set_ready(&cluster.edge_node("edge-b", "v1.23.1"), false, 600);
    let settings = cluster.object("ConfigMap", "settings");
    cluster.delivered("edge-a", &settings);
    cluster.record("edge-b", &settings, "0");
    cluster.delivered("gone.north.1", &settings);
    cluster.record("edge-a", &cluster.object("Secret", "login"), "");
    cluster.replaced("edge-a", "Service", "api");
    cluster.running_pod("stray", "deleted", json!({}));
    cluster.define("example.com", "Gadget", "Namespaced");
    let gadget = |name| {
        cluster.create(
            "/apis/example.com/v1alpha1/namespaces/plant/gadgets",
            &json!({"apiVersion": "example.com/v1alpha1", "kind": "Gadget", "metadata": {"name": name}}),
        )
    };
    for object in [
        cluster.edge_node("worker", "v1.23.1"),
        cluster.running_pod("removed", "edge-a", json!({})),
        gadget("old-gadget"),
    ] {
        cluster.delivered("edge-a", &object);
        cluster.delete(&object);
    }
    cluster.delivered("edge-a", &gadget("gadget"));
    for (index, spelling) in ["pod", "pods", ""].iter().enumerate() {
        let record = cluster.delivered(
            "edge-a",
            &cluster.running_pod(&format!("web-{index}"), "edge-a", json!({})),
        );
        cluster.patch(
            &record,
            &json!({"spec": {"objectKind": spelling, "objectAPIVersion": null}}),
        );
    }
    cluster
}

#[test]
fn the_cluster_its_dump_and_its_snapshot_give_the_same_findings() {
    let cluster = with_faults();
    let shell = &cluster.shell;
    let live = shell
        .run("kubectl edge doctor --settle 1s -o json")
        .exits(1)
        .says("some ObjectSyncs name no kind");
    assert_eq!(live.findings(), FAULTS);
    assert!(
        live.each("findings", &["/remedy/commands/0"])
            .iter()
            .all(|command| command.ends_with("--context admin"))
    );
    // In a dump, records count once they are a minute old.
    let later = crate::support::kubeedge::ago(-120);
    for format in ["json", "yaml"] {
        let dumped = shell.run(&format!(
            "{DUMP} -o {format} | KUBECONFIG=none edge doctor -f - --now {later} -o json"
        ));
        assert_eq!(
            dumped.each("findings", &["/id", "/severity", "/causedBy"]),
            live.each("findings", &["/id", "/severity", "/causedBy"])
        );
    }
    assert_eq!(
        shell
            .run("edge snapshot --settle 0 | tee saved | edge doctor -f - -o json")
            .findings(),
        FAULTS
    );
    shell.run("cat saved");
    for scope in [
        "--node edge-a",
        "--node edge-b",
        "--node deleted",
        "-n plant",
        "-n default",
    ] {
        let [selected, of_all] = ["--settle 0", "-f saved"].map(|source| {
            shell
                .run(&format!("edge doctor -o json {source} {scope}"))
                .findings()
        });
        assert_eq!(selected, of_all, "{scope}");
        assert_eq!(
            shell
                .run(&format!(
                    "edge snapshot -f saved {scope} | edge doctor -f - -o json {scope}"
                ))
                .findings(),
            of_all,
            "{scope}"
        );
    }
    shell
        .run("edge doctor --node edge-c")
        .refuses("did you mean edge-a or edge-b?");
    let merged =
        shell.run("edge doctor --live --settle 0 -o json -f $R/uid-mismatch/cloudcore.log");
    assert_eq!(merged.findings(), FAULTS);
    shell
        .run("edge events --live -f $R/uid-mismatch/cloudcore.log")
        .says("DeleteSent")
        .says("NodeNotReady");
}

#[test]
fn a_real_cluster_info_dump_is_read_from_stdout_and_from_its_folder() {
    let cluster = Cluster::start();
    cluster.set_ready(&cluster.edge_node("edge-a", "v1.23.1"), false, 600);
    cluster.running_pod("web", "edge-a", json!({}));
    cluster
        .shell
        .run("kubectl delete pod web -n plant --wait=false")
        .exits(0);
    // The node has no address, so the API server dials nothing for the pod's log.
    for command in [
        "kubectl cluster-info dump -A | edge doctor -f -",
        "kubectl cluster-info dump -A -o yaml | edge doctor -f -",
        "kubectl cluster-info dump -A --output-directory dump > /dev/null; edge doctor -f dump",
    ] {
        let run = cluster
            .shell
            .run(&format!("{command} -o json"))
            .exits(1)
            .says("objectsyncs: not in the input");
        assert_eq!(
            run.findings(),
            [
                "node-offline edge-a warning",
                "pod-stuck-terminating web warning"
            ]
        );
    }
}

#[test]
fn what_a_user_may_not_list_is_unknown() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.delivered("edge-a", &cluster.object("Secret", "login"));
    cluster.delivered("edge-a", &cluster.running_pod("web", "edge-a", json!({})));
    let doctor = |flags: &str| {
        cluster
            .shell
            .run(&format!("edge doctor --context guest -o json {flags}"))
    };
    doctor("").refuses("forbidden");

    cluster
        .shell
        .run("kubectl create rolebinding guest -n plant --clusterrole cluster-admin --user guest")
        .exits(0);
    crate::support::process::eventually("the binding", || {
        (doctor("-n plant").status == 3).then_some(())
    });
    assert_eq!(doctor("-n plant").says("nodes: forbidden").findings(), NONE);
    for denied in ["secrets", "nodes"] {
        cluster.grant_all_but(denied);
        cluster
            .shell
            .run("kubectl delete rolebinding guest -n plant --ignore-not-found")
            .exits(0);
        let run = doctor("").exits(3);
        assert_eq!(run.findings(), NONE);
        assert!(
            run.each("skipped", &["/code", "/reason"])
                .contains(&format!("sync-behind {denied}: forbidden"))
        );
    }
}

#[test]
fn without_the_crds_nodes_and_pods_are_still_checked() {
    let cluster = Cluster::bare();
    let node = cluster.edge_node("edge-a", "v1.23.1");
    cluster
        .shell
        .run("edge doctor")
        .exits(0)
        .says("KubeEdge's CRDs are not installed");
    cluster.set_ready(&node, false, 60);
    assert_eq!(
        cluster.shell.run("edge doctor -o json").exits(1).findings(),
        ["node-offline edge-a warning"]
    );
    cluster
        .shell
        .run("edge prune-objectsync --yes")
        .exits(0)
        .says("the CRD is not installed");
}

#[test]
fn churn_with_a_prompt_acknowledger_gives_no_finding() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    let (mut objects, mut turn) = (
        ["a", "b", "c"].map(|name| cluster.object("ConfigMap", name)),
        0,
    );
    let churn = || {
        turn += 1;
        let object = &mut objects[turn % 3];
        if turn % 2 == 0 {
            cluster.patch(object, &json!({"data": {"turn": turn.to_string()}}));
        } else {
            cluster.delete(object);
            *object = cluster.object("ConfigMap", ["a", "b", "c"][turn % 3]);
            cluster.record("edge-a", object, "0");
        }
        if turn % 5 == 0 {
            cluster.acknowledge_all();
        }
    };
    meanwhile(churn, || {
        (0..8).for_each(|_| {
            assert_eq!(
                cluster
                    .shell
                    .run("edge doctor -o json --settle 1m")
                    .exits(0)
                    .findings(),
                NONE
            )
        })
    });
}

#[test]
fn wait_names_what_it_waits_for_and_ends_when_that_is_over() {
    let cluster = Cluster::start();
    let node = cluster.set_ready(&cluster.edge_node("edge-a", "v1.23.1"), false, 60);
    cluster
        .shell
        .run("edge doctor --wait 1s")
        .exits(1)
        .says("Gave up waiting for node-offline edge-a");
    let recover = || {
        if std::fs::read_to_string(cluster.shell.path("said"))
            .is_ok_and(|said| said.contains("Waiting for node-offline edge-a"))
        {
            cluster.set_ready(&node, true, 0);
        }
    };
    meanwhile(recover, || {
        cluster
            .shell
            .run("edge doctor --wait 2m 2> said")
            .exits(0)
            .says("All is well")
    });
}

#[test]
fn several_clusters_give_one_summary_and_the_worst_status() {
    let cluster = Cluster::start();
    let node = cluster.edge_node("edge-a", "v1.23.1");
    let mut dead = kubeconfig(&json!({"server": format!("https://127.0.0.1:{}", free_port())}));
    (dead["clusters"][0]["name"], dead["contexts"]) = (
        json!("dead"),
        json!([{"name": "dead", "context": {"cluster": "dead", "user": "admin"}}]),
    );
    cluster.shell.write("dead", dead.to_string());
    let doctor = |flags: &str| {
        cluster
            .shell
            .run(&format!("KUBECONFIG=kubeconfig:dead edge doctor {flags}"))
    };
    doctor("--contexts admin")
        .exits(0)
        .says("1 of 1 cluster passed");
    let all = doctor("--all-contexts -o json").exits(2);
    assert_eq!(
        all.each("items", &["/name", "/exitStatus"]),
        ["admin 0", "dead 2", "guest 2"]
    );
    assert_fits_the_schema(&all.json());
    doctor("--contexts admin,dead -o nagios").exits(3);
    cluster.set_ready(&node, false, 60);
    doctor("--contexts admin,dead -o prometheus")
        .exits(1)
        .says(r#"kubectl_edge_exit_status{context="dead"} 2"#);
    doctor("--contexts admin,daed").refuses("did you mean dead?");
}

#[test]
fn cloudcores_pod_config_and_log_are_read() {
    let cluster = Cluster::start();
    cluster.set_ready(&cluster.edge_node("edge-a", "v1.23.1"), true, 0);
    let pod = json!({"metadata": {"name": "cloudcore-1", "labels": {"kubeedge": "cloudcore"}}, "spec": {"containers": [{"name": "cloudcore", "image": "kubeedge/cloudcore:v1.22.0"}]}});
    cluster.run_pod(&cluster.create(&format!("{PLANT}/pods"), &pod));
    let config = "modules:\n  syncController: {enable: false}\n  cloudHub: {token: canary-token}\n";
    cluster.create(
        &format!("{PLANT}/configmaps"),
        &json!({"metadata": {"name": "cloudcore"}, "data": {"cloudcore.yaml": config}}),
    );
    assert_eq!(
        cluster
            .shell
            .run("edge doctor -o json")
            .exits(0)
            .says("no cloudcore ConfigMap")
            .findings(),
        NONE
    );
    let expected = [
        "cloudcore-misconfigured cloudcore warning",
        "version-skew edge-a warning",
    ];
    assert_eq!(
        cluster
            .shell
            .run("edge doctor -o json --cloudcore-namespace plant")
            .findings(),
        expected
    );
    assert_eq!(
        cluster
            .shell
            .run("edge snapshot --cloudcore-namespace plant | edge doctor -o json -f -")
            .findings(),
        expected
    );

    // There is no kubelet to serve a log, so the proxy plays that part.
    let proxy = Proxy::before(&cluster);
    proxy.fail("/pods/cloudcore-1/log", || {
        Fault::Text("2026-12-25T09:00:00.1Z E1225 09:00:00.1 1 s.go:1] timeout to receive keepalive for node edge-a\n")
    });
    cluster
        .shell
        .run("edge snapshot --kubeconfig proxied --cloudcore-namespace plant --logs | edge events -f -")
        .says("KeepaliveTimeout");
    proxy.fail("/log", || Fault::Status(403));
    cluster
        .shell
        .run("edge doctor --kubeconfig proxied --cloudcore-namespace plant --logs --fail-on error")
        .exits(3)
        .says("the log of cloudcore-1: forbidden");
}

#[test]
fn requests_grow_with_kinds_and_ask_for_no_more_than_is_needed() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.delivered("edge-a", &cluster.object("Secret", "login"));
    cluster.delivered("edge-a", &cluster.object("ConfigMap", "settings"));
    let (proxy, made) = (Proxy::before(&cluster), AtomicUsize::new(0));
    let requests = |command: &str| {
        assert!(
            cluster
                .shell
                .run(&format!("edge {command} --kubeconfig proxied --settle 0"))
                .status
                < 2
        );
        proxy.take_requests()
    };
    let with_more_suspects = || {
        for number in std::iter::repeat_with(|| made.fetch_add(1, Ordering::Relaxed)).take(20) {
            let object: Value = cluster.object("ConfigMap", &format!("old-{number}"));
            cluster.delivered("edge-a", &object);
            cluster.delete(&object);
        }
        requests("doctor")
    };
    let (few, many) = (with_more_suspects(), with_more_suspects());
    assert_eq!(few.len(), many.len());
    for request in many.iter().filter(|request| {
        (request.contains("/secrets") || request.contains("/configmaps"))
            && !request.contains("cloudcore")
    }) {
        assert!(
            request.contains("as=PartialObjectMetadataList"),
            "{request}"
        );
    }
    for command in ["doctor --node edge-a", "nodes edge-a", "trace cm/settings"] {
        let unselected: Vec<_> = requests(command)
            .into_iter()
            .filter(|request| request.contains("/pods") && !request.contains("Selector="))
            .collect();
        assert_eq!(unselected, NONE, "{command}");
    }
}
