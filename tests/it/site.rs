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
    pub edge_a: Value,
    edge_b: Value,
    is_edge_a_connected: AtomicBool,
}

impl Site {
    /// Starts a site, and sends the heartbeats of its nodes while the test runs.
    pub fn run(test: impl FnOnce(&Self)) {
        let site = Self::start();
        in_background(|| site.send_heartbeats(), || test(&site));
    }

    /// As [`Self::run`], with the real scheduler, and with nodes that run their pods by themselves.
    pub fn run_pods(test: impl FnOnce(&Self)) {
        let mut site = Self::start();
        site.cluster.start_scheduler();

        let play_nodes = || {
            for node in site.connected_nodes() {
                site.send_heartbeat(node);
                site.cluster.play_kubelet(name_of(node));
            }
        };
        in_background(play_nodes, || test(&site));
    }

    fn start() -> Self {
        let mut cluster = Cluster::start();
        let edge_a = cluster.edge_node("edge-a", "v1.23.1");
        let edge_b = cluster.edge_node("edge-b", "v1.23.1");
        cluster.start_controllers();

        Self {
            cluster,
            edge_a,
            edge_b,
            is_edge_a_connected: AtomicBool::new(true),
        }
    }

    fn connected_nodes(&self) -> Vec<&Value> {
        let mut nodes = vec![&self.edge_b];
        if self.is_edge_a_connected.load(Ordering::Relaxed) {
            nodes.push(&self.edge_a);
        }
        nodes
    }

    fn send_heartbeats(&self) {
        for node in self.connected_nodes() {
            self.send_heartbeat(node);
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
        if pod_spec["containers"].is_null() {
            pod_spec["containers"] = json!([{"name": "main", "image": "app"}]);
        }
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

    /// `workload` is such as `deployment/web`.
    #[track_caller]
    pub fn wait_for_rollout(&self, workload: &str) {
        let command = format!("kubectl rollout status -n plant {workload} --timeout 2m");
        self.cluster.shell.run(&command).exits(0);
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
