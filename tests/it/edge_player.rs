//! What KubeEdge and its operators keep doing while a test runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::cluster::{Cluster, name_of, path_of};
use crate::support::kubeedge::{PLANT, RECORDS};
use crate::support::process::eventually;

/// Repeats `chore` until `test` is over.
pub fn meanwhile<T>(mut chore: impl FnMut() + Send, test: impl FnOnce() -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                chore();
                std::thread::sleep(Duration::from_millis(100));
            }
        });
        let _stop = Stop(&is_over);
        test()
    })
}

impl Cluster {
    /// One pass of cloudcore's sync controller, with edges that acknowledge at once. It passes over wedged records.
    pub fn acknowledge_all(&self) {
        for record in self
            .records()
            .iter()
            .filter(|record| record["status"].is_object())
        {
            let (kind, name) = (
                record["spec"]["objectKind"].as_str().unwrap(),
                record["spec"]["objectName"].as_str().unwrap(),
            );
            let (_, live) = self.call(
                "GET",
                &format!("{PLANT}/{}s/{name}", kind.to_lowercase()),
                &Value::Null,
            );
            match live["metadata"]["uid"].as_str().is_some_and(|uid| name_of(record).ends_with(uid)) {
                true => self.call(
                    "PATCH",
                    &format!("{}/status", path_of(record)),
                    &json!({"status": {"objectResourceVersion": live["metadata"]["resourceVersion"]}}),
                ),
                false => self.call("DELETE", &path_of(record), &Value::Null),
            };
        }
    }

    pub fn records(&self) -> Vec<Value> {
        self.list(&format!("{RECORDS}/objectsyncs"))
    }

    /// Returns the old object's record, and the new object.
    pub fn replaced(&self, node: &str, kind: &str, name: &str) -> (Value, Value) {
        let old = self.object(kind, name);
        let record = self.delivered(node, &old);
        self.delete(&old);
        (record, self.object(kind, name))
    }

    pub fn record_of(&self, node: &str, object: &Value) -> Option<Value> {
        let name = format!("{node}.{}", object["metadata"]["uid"].as_str().unwrap());
        self.records()
            .into_iter()
            .find(|record| name_of(record) == name)
    }

    /// Lets `guest` do anything, except with this resource.
    pub fn grant_all_but(&self, denied: &str) {
        let all = [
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
        let rule = json!({"apiGroups": ["*"], "verbs": ["*"], "resources": all.iter().filter(|each| **each != denied).collect::<Vec<_>>()});
        let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "guest"}, "rules": [rule]});
        self.shell.write("role.json", role.to_string());
        self.shell.run("kubectl apply --validate=false -f role.json && { kubectl create clusterrolebinding guest --clusterrole guest --user guest || true; }").exits(0);
        let may = |resource: &str| {
            self.shell
                .run(&format!("kubectl auth can-i list {resource} -A --as guest"))
                .status
                == 0
        };
        eventually("the role", || (may("events") && !may(denied)).then_some(()));
    }
}
