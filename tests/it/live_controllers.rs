//! With the real kube-controller-manager.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::edge_player::meanwhile;
use crate::support::cluster::{Cluster, name_of};
use crate::support::kubeedge::PLANT;
use crate::support::process::eventually;

const APPS: &str = "/apis/apps/v1/namespaces/plant";

/// Two edge nodes. `edge-a` is in contact while the flag says so, and `edge-b` always.
struct Site {
    cluster: Cluster,
    node: Value,
    is_linked: Mutex<bool>,
}

impl Site {
    fn run(test: impl FnOnce(&Self)) {
        let mut cluster = Cluster::start();
        let (node, other) = (
            cluster.edge_node("edge-a", "v1.23.1"),
            cluster.edge_node("edge-b", "v1.23.1"),
        );
        cluster.start_controllers();
        let site = Self {
            cluster,
            node,
            is_linked: Mutex::new(true),
        };
        let keep_up = |node: &Value| {
            site.cluster.renew_lease(name_of(node));
            if site.cluster.current(node).unwrap()["status"]["conditions"][0]["status"] != "True" {
                site.cluster.set_ready(node, true, 0);
            }
        };
        let heartbeats = || {
            keep_up(&other);
            if *site.is_linked.lock().unwrap() {
                keep_up(&site.node);
            }
        };
        meanwhile(heartbeats, || test(&site));
    }

    fn link(&self, is_linked: bool) {
        *self.is_linked.lock().unwrap() = is_linked;
        let wanted = if is_linked { "True" } else { "Unknown" };
        eventually("the node's state", || {
            (self.cluster.current(&self.node)?["status"]["conditions"][0]["status"] == wanted)
                .then_some(())
        });
    }

    fn workload(&self, kind: &str, name: &str, mut spec: Value) -> Value {
        spec["containers"] = json!([{"name": "main", "image": "app"}]);
        let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": {"metadata": {"labels": {"app": name}}, "spec": spec}});
        self.cluster.create(
            &format!("{APPS}/{kind}"),
            &json!({"metadata": {"name": name}, "spec": spec}),
        )
    }

    fn pods(&self, app: &str) -> Vec<Value> {
        self.cluster
            .list(&format!("{PLANT}/pods?labelSelector=app={app}"))
    }

    /// Plays the scheduler and the edge for the app's newest pod.
    fn start_pod(&self, app: &str) -> Value {
        let pod = eventually("a pod", || {
            self.pods(app)
                .into_iter()
                .find(|pod| pod["status"]["phase"] == "Pending" && !is_terminating(pod))
        });
        if pod["spec"]["nodeName"].is_null() {
            let binding = json!({"metadata": {"name": name_of(&pod)}, "target": {"kind": "Node", "name": "edge-a"}});
            self.cluster
                .create(&format!("{PLANT}/pods/{}/binding", name_of(&pod)), &binding);
        }
        self.cluster.run_pod(&pod)
    }
}

fn is_terminating(pod: &Value) -> bool {
    pod["metadata"]["deletionTimestamp"].is_string()
}

fn tolerating(seconds: u32) -> Value {
    json!([{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}])
}

#[test]
fn a_daemon_pod_that_fails_on_reconnect_is_found_after_it_is_replaced() {
    Site::run(|site| {
        site.workload(
            "daemonsets",
            "cache",
            json!({"nodeSelector": {"kubernetes.io/hostname": "edge-a"}}),
        );
        let pod = site.start_pod("cache");
        site.link(false);
        site.link(true);
        site.cluster
            .set_status(&pod, &json!({"phase": "Failed", "reason": "NodePorts"}));
        let expected = [format!(
            "daemonset-pod-failed-on-reconnect {} warning",
            name_of(&pod)
        )];
        eventually("the replacement", || {
            site.cluster.current(&pod).is_none().then_some(())
        });
        eventually("the finding", || {
            (site
                .cluster
                .shell
                .run("kubectl edge doctor -o json")
                .findings()
                == expected)
                .then_some(())
        });
    });
}

#[test]
fn the_forecast_comes_true_and_its_patches_prevent_it() {
    Site::run(|site| {
        let (cluster, shell) = (&site.cluster, &site.cluster.shell);
        let forecast = || {
            shell.run("edge forecast edge-a --offline 20s --node-monitor-grace-period 4s -o json")
        };
        for app in ["doomed", "patched"] {
            site.workload("deployments", app, json!({"tolerations": tolerating(2)}));
        }
        let (doomed, first) = (site.start_pod("doomed"), site.start_pod("patched"));
        let bare = cluster.running_pod("bare", "edge-a", json!({"tolerations": tolerating(1)}));
        let patient = cluster.running_pod("patient", "edge-a", json!({}));
        let before = forecast().exits(1);
        assert_eq!(
            before.each("items", &["/owner/name", "/outcome"]),
            ["bare lost", "doomed replaced", "patched replaced"]
        );

        for command in before
            .each("items", &["/remedy/commands/0"])
            .iter()
            .filter(|command| !command.contains("doomed"))
        {
            shell.run(command).exits(0);
        }
        let patched = site.start_pod("patched");
        eventually("the rollout", || {
            is_terminating(&cluster.current(&first)?).then_some(())
        });
        cluster.delete(&first);
        assert_eq!(forecast().each("items", &["/name"]), [name_of(&doomed)]);

        site.link(false);
        eventually("the eviction", || {
            is_terminating(&cluster.current(&doomed)?).then_some(())
        });
        eventually("the replacement", || {
            (site.pods("doomed").len() == 2).then_some(())
        });
        // Had the patches done nothing, these would have gone no later than that one.
        std::thread::sleep(std::time::Duration::from_secs(2));
        assert!(
            [&patched, &bare, &patient]
                .iter()
                .all(|pod| !is_terminating(&cluster.current(pod).unwrap()))
        );
        let report = shell.run("edge doctor -o json").exits(1);
        assert_eq!(
            report.each("findings", &["/code", "/causedBy"]),
            [
                "node-offline null",
                "pod-stuck-terminating node-offline:Node/edge-a"
            ]
        );
        shell
            .run("edge events --node edge-a")
            .says("NodeNotReady")
            .says("TaintManagerEviction");
    });
}

#[test]
fn a_node_name_deployment_piles_up_until_the_remedy_is_pasted() {
    Site::run(|site| {
        let shell = &site.cluster.shell;
        site.workload(
            "deployments",
            "pinned",
            json!({"nodeName": "edge-a", "tolerations": tolerating(1)}),
        );
        site.start_pod("pinned");
        assert_eq!(
            shell
                .run("edge forecast edge-a --offline 5m -o json")
                .each("items", &["/outcome"]),
            ["piles-up"]
        );
        site.link(false);
        eventually("the pile", || {
            (site
                .pods("pinned")
                .iter()
                .filter(|pod| is_terminating(pod))
                .count()
                >= 3)
                .then_some(())
        });
        let loop_of = || {
            shell
                .run("edge doctor -o json --only pod-eviction-loop")
                .json()["findings"][0]
                .clone()
        };
        let finding = loop_of();
        assert_eq!(finding["object"]["name"], "pinned");
        for command in finding["remedy"]["commands"].as_array().unwrap() {
            shell.run(command.as_str().unwrap()).exits(0);
        }
        let is_over = || {
            site.pods("pinned")
                .iter()
                .all(|pod| is_terminating(pod) || pod["spec"]["nodeName"].is_null())
        };
        eventually("the end of the loop", || {
            (is_over() && loop_of().is_null()).then_some(())
        });
    });
}
