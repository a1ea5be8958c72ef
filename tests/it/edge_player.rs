//! What KubeEdge and its operators do while a test runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::cluster::{Cluster, name_of, path_of};
use crate::support::kubeedge::{PLANT, RECORDS, record_name};
use crate::support::process::wait_until;

/// The resources that [`Cluster::grant_all_but`] can grant.
const RESOURCES: [&str; 14] = [
    "nodes",
    "pods",
    "events",
    "configmaps",
    "secrets",
    "services",
    "namespaces",
    "leases",
    "daemonsets",
    "deployments",
    "replicasets",
    "statefulsets",
    "objectsyncs",
    "clusterobjectsyncs",
];

/// Repeats `task` on another thread until `test` is over.
pub fn in_background<T>(mut task: impl FnMut() + Send, test: impl FnOnce() -> T) -> T {
    let is_over = AtomicBool::new(false);

    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                task();
                std::thread::sleep(Duration::from_millis(100));
            }
        });

        // The thread must also stop when the test panics, or the scope would never end.
        let _stop = SetOnDrop(&is_over);
        test()
    })
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Cluster {
    /// One pass of cloudcore's sync controller, with edge nodes that acknowledge at once.
    pub fn acknowledge_all(&self) {
        for record in self.records() {
            // cloudcore skips a wedged record.
            if record["status"].is_object() {
                self.acknowledge(&record);
            }
        }
    }

    /// Brings the record up to date, or deletes it if its object is gone or was replaced.
    fn acknowledge(&self, record: &Value) {
        let kind = record["spec"]["objectKind"].as_str().unwrap();
        let name = record["spec"]["objectName"].as_str().unwrap();
        let path = format!("{PLANT}/{}s/{name}", kind.to_lowercase());
        let (_, object) = self.call("GET", &path, &Value::Null);

        let uid = object["metadata"]["uid"].as_str();
        if uid.is_some_and(|uid| name_of(record).ends_with(uid)) {
            let version = &object["metadata"]["resourceVersion"];
            let patch = json!({"status": {"objectResourceVersion": version}});
            self.call("PATCH", &format!("{}/status", path_of(record)), &patch);
        } else {
            self.call("DELETE", &path_of(record), &Value::Null);
        }
    }

    /// Every ObjectSync. ClusterObjectSyncs are not included.
    pub fn records(&self) -> Vec<Value> {
        self.list(&format!("{RECORDS}/objectsyncs"))
    }

    /// Delivers the object to the node and then deletes it. Returns the record, which stays.
    pub fn delivered_then_deleted(&self, node: &str, object: &Value) -> Value {
        let record = self.delivered(node, object);
        self.delete(object);
        record
    }

    /// Delivers an object, deletes it, and creates another with the same name.
    /// Returns the record of the first object, and the second object.
    pub fn replaced(&self, node: &str, kind: &str, name: &str) -> (Value, Value) {
        let old_record = self.delivered_then_deleted(node, &self.object(kind, name));
        let successor = self.object(kind, name);
        (old_record, successor)
    }

    pub fn record_of(&self, node: &str, object: &Value) -> Option<Value> {
        let name = record_name(node, object);
        self.records()
            .into_iter()
            .find(|record| name_of(record) == name)
    }

    /// Creates an edge node that went offline `seconds_ago`.
    pub fn offline_node(&self, name: &str, release: &str, seconds_ago: i64) -> Value {
        let node = self.edge_node(name, release);
        self.set_ready(&node, false, seconds_ago)
    }

    /// Lets `guest` do anything, except with this resource.
    pub fn grant_all_but(&self, denied: &str) {
        let mut allowed = RESOURCES.to_vec();
        allowed.retain(|resource| *resource != denied);
        let role = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRole",
            "metadata": {"name": "guest"},
            "rules": [{"apiGroups": ["*"], "verbs": ["*"], "resources": allowed}],
        });
        self.shell.write("role.json", role.to_string());
        self.shell
            .run("kubectl apply --validate=false -f role.json")
            .exits(0);

        // This fails if an earlier call created the binding, which does no harm.
        self.shell
            .run("kubectl create clusterrolebinding guest --clusterrole guest --user guest");

        wait_until("the role", || {
            self.guest_may_list("events") && !self.guest_may_list(denied)
        });
    }

    fn guest_may_list(&self, resource: &str) -> bool {
        let line = format!("kubectl auth can-i list {resource} -A --as guest");
        self.shell.run(&line).status == 0
    }
}
