//! Two edge nodes in a cluster with the real kube-controller-manager.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::edge_player::in_background;
use crate::support::cluster::{Cluster, name_of};
use crate::support::kubeedge::PLANT;
use crate::support::process::{eventually, wait_until};

const APPS: &str = "/apis/apps/v1/namespaces/plant";

/// A test can disconnect the node `edge-a`. The node `edge-b` is always connected.
pub struct Site {
    pub cluster: Cluster,
    edge_a: Value,
    edge_b: Value,
    is_edge_a_connected: AtomicBool,
}

impl Site {
    /// Starts a site, and sends the heartbeats of its nodes while the test runs.
    pub fn run(test: impl FnOnce(&Self)) {
        let mut cluster = Cluster::start();
        let edge_a = cluster.edge_node("edge-a", "v1.23.1");
        let edge_b = cluster.edge_node("edge-b", "v1.23.1");
        cluster.start_controllers();

        let site = Self {
            cluster,
            edge_a,
            edge_b,
            is_edge_a_connected: AtomicBool::new(true),
        };
        in_background(|| site.send_heartbeats(), || test(&site));
    }

    fn send_heartbeats(&self) {
        self.send_heartbeat(&self.edge_b);
        if self.is_edge_a_connected.load(Ordering::Relaxed) {
            self.send_heartbeat(&self.edge_a);
        }
    }

    fn send_heartbeat(&self, node: &Value) {
        self.cluster.renew_lease(name_of(node));
        if self.ready_status(node) != "True" {
            self.cluster.set_ready(node, true, 0);
        }
    }

    /// The status of the node's Ready condition.
    fn ready_status(&self, node: &Value) -> Value {
        let node = self.cluster.current(node).unwrap();
        node["status"]["conditions"][0]["status"].clone()
    }

    /// Stops the heartbeats of `edge-a`, and waits until the node controller notices.
    pub fn disconnect(&self) {
        self.is_edge_a_connected.store(false, Ordering::Relaxed);
        wait_until("edge-a to go offline", || {
            self.ready_status(&self.edge_a) == "Unknown"
        });
    }

    /// Resumes the heartbeats of `edge-a`, and waits until it is Ready.
    pub fn reconnect(&self) {
        self.is_edge_a_connected.store(true, Ordering::Relaxed);
        wait_until("edge-a to be Ready", || {
            self.ready_status(&self.edge_a) == "True"
        });
    }

    /// Creates a workload whose pods have one container and the label `app=NAME`.
    /// `resource` is a plural such as `deployments`, and `pod_spec` holds any further fields.
    pub fn workload(&self, resource: &str, name: &str, mut pod_spec: Value) -> Value {
        pod_spec["containers"] = json!([{"name": "main", "image": "app"}]);
        let workload = json!({
            "metadata": {"name": name},
            "spec": {
                "selector": {"matchLabels": {"app": name}},
                "template": {"metadata": {"labels": {"app": name}}, "spec": pod_spec},
            },
        });

        self.cluster
            .create(&format!("{APPS}/{resource}"), &workload)
    }

    /// The pods of the workload with this name.
    pub fn pods(&self, app: &str) -> Vec<Value> {
        self.cluster
            .list(&format!("{PLANT}/pods?labelSelector=app={app}"))
    }

    /// Waits for a pending pod of the workload, and does the work of the scheduler and of `edge-a`.
    pub fn start_pod(&self, app: &str) -> Value {
        let is_pending = |pod: &Value| pod["status"]["phase"] == "Pending" && !is_terminating(pod);
        let pod = eventually("a pod", || self.pods(app).into_iter().find(is_pending));

        if pod["spec"]["nodeName"].is_null() {
            let name = name_of(&pod);
            let binding = json!({
                "metadata": {"name": name},
                "target": {"kind": "Node", "name": "edge-a"},
            });
            self.cluster
                .create(&format!("{PLANT}/pods/{name}/binding"), &binding);
        }

        self.cluster.run_pod(&pod)
    }
}

pub fn is_terminating(pod: &Value) -> bool {
    pod["metadata"]["deletionTimestamp"].is_string()
}

/// Tolerations with which a pod is evicted this many seconds after its node becomes unreachable.
pub fn tolerating(seconds: u32) -> Value {
    json!([{
        "key": "node.kubernetes.io/unreachable",
        "operator": "Exists",
        "effect": "NoExecute",
        "tolerationSeconds": seconds,
    }])
}
