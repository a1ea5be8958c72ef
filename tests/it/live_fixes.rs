//! Fixes, run as printed against the real controllers and the real scheduler.

use serde_json::{Value, json};

use crate::paste::{edit_with, find_and_fix, finding, paste};
use crate::site::{Site, is_terminating, tolerating};
use crate::support::cluster::{Cluster, name_of};
use crate::support::kubeedge::ago;
use crate::support::process::wait_until;

pub fn only_edge_a() -> Value {
    json!({"kubernetes.io/hostname": "edge-a"})
}

pub fn with_host_port(mut pod_spec: Value) -> Value {
    pod_spec["containers"] = json!([
        {"name": "main", "image": "app", "ports": [{"containerPort": 80, "hostPort": 8080}]},
    ]);
    pod_spec
}

fn taint_edge_a(site: &Site) {
    site.cluster
        .shell
        .run("kubectl taint node edge-a dedicated=edge:NoSchedule")
        .exits(0);
}

#[test]
fn the_survival_patches_roll_out_despite_a_host_port_and_a_taint() {
    Site::run_pods(|site| {
        let shell = &site.cluster.shell;
        let forecast = "edge forecast edge-a --offline 1m --node-monitor-grace-period 4s -o json";

        let mut tolerations = tolerating(1);
        tolerations
            .as_array_mut()
            .unwrap()
            .push(json!({"key": "dedicated", "operator": "Exists"}));
        taint_edge_a(site);
        site.workload(
            "deployments",
            "port",
            with_host_port(json!({"nodeSelector": only_edge_a(), "tolerations": tolerations})),
        );
        site.workload(
            "deployments",
            "pinned",
            json!({"nodeName": "edge-a", "tolerations": tolerating(1)}),
        );
        site.wait_for_rollout("deployment/port");
        site.wait_for_rollout("deployment/pinned");

        for item in shell.run(forecast).exits(1).json()["items"]
            .as_array()
            .unwrap()
        {
            paste(shell, &item["remedy"], &["patch", "patch-workload"]);
        }
        site.wait_for_rollout("deployment/port");
        site.wait_for_rollout("deployment/pinned");
        wait_until("the old pods to end", || {
            site.pods("port").len() + site.pods("pinned").len() == 2
        });
        shell.run(forecast).exits(0);

        // This pod shows when the others would have been evicted.
        let witness =
            site.cluster
                .running_pod("witness", "edge-a", json!({"tolerations": tolerating(3)}));
        site.disconnect();
        wait_until("the eviction", || {
            is_terminating(&site.cluster.current(&witness).unwrap())
        });
        for pod in [site.pods("port"), site.pods("pinned")].concat() {
            assert_eq!(
                (pod["spec"]["nodeName"].as_str(), is_terminating(&pod)),
                (Some("edge-a"), false)
            );
        }
    });
}

#[test]
fn the_fix_of_an_eviction_loop_keeps_the_workload_on_a_tainted_node() {
    Site::run_pods(|site| {
        taint_edge_a(site);
        site.workload(
            "deployments",
            "pinned",
            with_host_port(json!({"nodeName": "edge-a", "tolerations": tolerating(1)})),
        );
        site.wait_for_rollout("deployment/pinned");

        site.disconnect();
        find_and_fix(
            &site.cluster.shell,
            "pod-eviction-loop",
            &["patch-workload", "scale-to-zero"],
        );
        site.reconnect();

        site.wait_for_rollout("deployment/pinned");
        wait_until("the pile to go", || site.pods("pinned").len() == 1);
        assert_eq!(site.pods("pinned")[0]["spec"]["nodeName"], "edge-a");
    });
}

#[test]
fn cloudcore_is_restarted_unstuck_and_scaled_up() {
    Site::run_pods(|site| {
        let shell = &site.cluster.shell;
        let rolled_out = "kubectl rollout status -n kubeedge deployment/cloudcore --timeout 2m";
        let pod_names = || shell.run("kubectl get pods -n kubeedge -o name").stdout;

        let labels = json!({"kubeedge": "cloudcore"});
        let pod_spec = with_host_port(json!({"nodeSelector": only_edge_a()}));
        let deployment = json!({
            "metadata": {"name": "cloudcore"},
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod_spec}},
        });
        site.cluster.create_casecret();
        site.cluster
            .create("/apis/apps/v1/namespaces/kubeedge/deployments", &deployment);
        shell.run(rolled_out).exits(0);

        // The fix of a setting opens an editor, and then replaces the pod.
        shell.write(
            "cloudcore.yaml",
            "modules:\n  syncController: {enable: false}\n",
        );
        shell
            .run("kubectl create configmap cloudcore -n kubeedge --from-file cloudcore.yaml")
            .exits(0);
        let before = pod_names();
        edit_with(shell, "KUBE_EDITOR", "s/false/true/");
        paste(
            shell,
            &finding(shell, "cloudcore-misconfigured")["remedy"],
            &["set-cloudcore", "restart-cloudcore"],
        );
        shell.run(rolled_out).exits(0);
        assert_ne!(pod_names(), before);
        assert!(finding(shell, "cloudcore-misconfigured").is_null());

        shell
            .run("kubectl rollout restart -n kubeedge deployment/cloudcore")
            .exits(0);
        find_and_fix(
            shell,
            "cloudcore-rollout-stuck",
            &["stop-old-cloudcore-first"],
        );
        shell.run(rolled_out).exits(0);

        shell
            .run("kubectl scale -n kubeedge deployment/cloudcore --replicas 0")
            .exits(0);
        find_and_fix(shell, "cloudcore-unavailable", &["start-cloudcore"]);
        shell.run(rolled_out).exits(0);
    });
}

#[test]
fn a_shutdown_costs_no_pod_that_cannot_be_replaced() {
    Site::run(|site| {
        let cluster = &site.cluster;
        site.workload("deployments", "web", json!({}));
        let replaceable = site.start_pod("web");
        let bare = cluster.running_pod("bare", "edge-a", json!({}));

        site.disconnect();
        let ready = json!({
            "type": "Ready",
            "status": "Unknown",
            "message": "node is shutting down",
            "lastTransitionTime": ago(200),
        });
        cluster.set_status(&site.edge_a, &json!({"conditions": [ready]}));

        let report = cluster
            .shell
            .run("edge doctor -o json --only pod-stale-after-shutdown")
            .json();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(findings.len(), 2);
        for finding in findings {
            if finding["object"]["name"] == "bare" {
                paste(&cluster.shell, &finding["remedy"], &["patch"]);
            } else {
                paste(&cluster.shell, &finding["remedy"], &["replace-pod"]);
            }
        }

        wait_until("the replacement", || {
            site.pods("web")
                .iter()
                .any(|pod| name_of(pod) != name_of(&replaceable))
        });
        let bare = cluster.current(&bare).unwrap();
        assert!(!is_terminating(&bare) && !bare["spec"].to_string().contains("tolerationSeconds"));
    });
}

#[test]
fn the_fixes_that_delete_a_pod_clear_their_findings() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    let node = cluster.edge_node("edge-a", "v1.23.1");
    cluster.set_ready(&node, true, 600);

    cluster.running_pod("left-behind", "deleted-node", json!({}));
    find_and_fix(shell, "pod-node-gone", &["force-delete-pod"]);

    let mirror = cluster.running_pod("mirror", "deleted-node", json!({}));
    let owner = json!({"apiVersion": "v1", "kind": "Node", "name": "deleted-node", "uid": "gone"});
    cluster.patch(&mirror, &json!({"metadata": {"ownerReferences": [owner]}}));
    find_and_fix(shell, "mirror-pod-node-gone", &["force-delete-pod"]);

    let owner = json!({
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": "web",
        "uid": "web",
        "controller": true,
    });
    let rejected = cluster.running_pod("rejected", "edge-a", json!({}));
    cluster.patch(
        &rejected,
        &json!({"metadata": {"ownerReferences": [owner]}}),
    );
    cluster.set_status(
        &rejected,
        &json!({"phase": "Failed", "reason": "NodePorts"}),
    );
    find_and_fix(shell, "pod-rejected", &["delete-failed-pods"]);

    let unready = cluster.running_pod("unready", "edge-a", json!({}));
    cluster.patch(&unready, &json!({"metadata": {"ownerReferences": [owner]}}));
    let conditions = json!([
        {"type": "Ready", "status": "False", "lastTransitionTime": ago(900)},
        {"type": "ContainersReady", "status": "True"},
    ]);
    cluster.set_status(&unready, &json!({"conditions": conditions}));
    // The API server sets the pod's age, so the test cannot make the pod older than the threshold.
    shell.write("at-once.yaml", "thresholds: {podUnready: 0s}");
    let at_once = "pod-unready-after-reconnect --config at-once.yaml";
    find_and_fix(shell, at_once, &["replace-pod"]);
}
