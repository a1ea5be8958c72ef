//! For unit tests: a small fleet that is written out as a dump, and read back like any other.

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::checks::{self};
use crate::checks::{Finding, Selection};
use crate::collect::files;
use crate::fleet::Fleet;
use crate::model::kinds::node::EDGE_LABEL;
use crate::model::placement::{NOT_READY, UNREACHABLE};
use crate::model::{Catalog, HasMeta, Span, Time};
use crate::snapshot::{EdgeObject, EdgeStore, Snapshot};

/// 2026-12-25T12:00:00Z.
pub const NOW: Time = Time::from_unix(1_798_200_000);
const DAY: i64 = 86_400;

pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(3445),
        cases: 256,
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn ago(seconds: i64) -> String {
    (NOW - Span::seconds(seconds)).to_string()
}

/// A JSON merge patch.
fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                match value {
                    Value::Null => drop(target.remove(&key)),
                    value => merge(target.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (target, patch) => *target = patch,
    }
}

/// Objects are in namespace `plant`, a day old, at version 10, and have the UID `uid-NAME`.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    items: Vec<Value>,
    log: String,
    store: Option<EdgeStore>,
}

impl Scene {
    pub fn empty() -> Self {
        Self::default()
    }

    /// Nodes `edge-a` and `edge-b`. `edge-a` runs the pod `web` with the ConfigMap `settings`, both
    /// delivered.
    pub fn healthy() -> Self {
        (Self::empty()
            .node("edge-a")
            .node("edge-b")
            .pod("web", "edge-a")
            .object("ConfigMap", "settings", json!({})))
        .patch(
            "Pod",
            "web",
            json!({"spec": {"volumes": [{"configMap": {"name": "settings"}}]}}),
        )
        .record("edge-a", "Pod", "web", "10")
        .record("edge-a", "ConfigMap", "settings", "10")
    }

    pub fn object(mut self, kind: &str, name: &str, rest: Value) -> Self {
        let resource = Catalog::default().find(kind).unwrap().clone();
        let mut object = json!({"apiVersion": resource.api_version, "kind": kind, "metadata": {
            "name": name, "namespace": if resource.namespaced { "plant" } else { "" }, "uid": format!("uid-{name}"),
            "resourceVersion": "10", "creationTimestamp": ago(DAY), "managedFields": [{"time": ago(DAY)}],
        }});
        merge(&mut object, rest);
        self.items
            .retain(|item| item["kind"] != kind || item["metadata"]["name"] != name);
        self.items.push(object);
        self
    }

    pub fn patch(mut self, kind: &str, name: &str, patch: Value) -> Self {
        merge(
            self.items
                .iter_mut()
                .find(|item| item["kind"] == kind && item["metadata"]["name"] == name)
                .unwrap(),
            patch,
        );
        self
    }

    pub fn without_kind(mut self, kind: &str) -> Self {
        self.items.retain(|item| item["kind"] != kind);
        self
    }

    pub fn node(self, name: &str) -> Self {
        (self.object("Node", name, json!({"metadata": {"labels": {EDGE_LABEL: "", "kubernetes.io/hostname": name}}})))
            .object("Lease", name, json!({"metadata": {"namespace": "kube-node-lease", "managedFields": null}, "spec": {"renewTime": ago(3)}}))
            .release(name, "v1.23.1")
            .back_since(name, DAY)
    }

    pub fn release(self, node: &str, release: &str) -> Self {
        self.patch(
            "Node",
            node,
            json!({"status": {"nodeInfo": {"kubeletVersion": format!("v1.32.10-kubeedge-{release}")}}}),
        )
    }

    pub fn back_since(self, node: &str, seconds: i64) -> Self {
        self.patch("Node", node, json!({"status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": ago(seconds)}]}}))
    }

    pub fn offline(self, node: &str, seconds: i64) -> Self {
        let ready = json!({"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": ago(seconds)});
        let taint = json!({"key": UNREACHABLE, "effect": "NoExecute", "timeAdded": ago(seconds)});
        (self.patch(
            "Node",
            node,
            json!({"spec": {"taints": [taint]}, "status": {"conditions": [ready]}}),
        ))
        .patch(
            "Lease",
            node,
            json!({"spec": {"renewTime": ago(seconds + 45)}}),
        )
    }

    pub fn pod(self, name: &str, node: &str) -> Self {
        let tolerations = [UNREACHABLE, NOT_READY]
            .map(|key| json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}));
        let conditions =
            ["Ready", "PodScheduled"].map(|name| json!({"type": name, "status": "True"}));
        self.object("Pod", name, json!({"spec": {"nodeName": node, "tolerations": tolerations}, "status": {"phase": "Running", "conditions": conditions}}))
    }

    pub fn pending_pod(self, name: &str, node: &str, age: i64) -> Self {
        self.object("Pod", name, json!({"metadata": {"creationTimestamp": ago(age)}, "spec": {"nodeName": node}, "status": {"phase": "Pending"}}))
    }

    pub fn owned(self, pod: &str, kind: &str, owner: &str) -> Self {
        self.patch(
            "Pod",
            pod,
            json!({"metadata": {"ownerReferences": [{"kind": kind, "name": owner, "controller": true}]}}),
        )
    }

    pub fn terminating(self, pod: &str, overdue: i64) -> Self {
        self.patch(
            "Pod",
            pod,
            json!({"metadata": {"deletionTimestamp": ago(overdue), "deletionGracePeriodSeconds": 30}}),
        )
    }

    /// With one replica, and the ReplicaSet `NAME-5d`.
    pub fn deployment(self, name: &str, template: Value) -> Self {
        let spec = json!({"replicas": 1, "template": {"spec": template}});
        (self.object("Deployment", name, json!({"spec": spec}))).object(
            "ReplicaSet",
            &format!("{name}-5d"),
            json!({"metadata": {"ownerReferences": [{"kind": "Deployment", "name": name}]}, "spec": spec}),
        )
    }

    pub fn record(self, node: &str, kind: &str, name: &str, status: &str) -> Self {
        self.record_of_uid(node, kind, name, &format!("uid-{name}"), status)
    }

    pub fn record_of_uid(
        self,
        node: &str,
        kind: &str,
        name: &str,
        uid: &str,
        status: &str,
    ) -> Self {
        let api_version = Catalog::default()
            .find(kind)
            .map(|resource| resource.api_version.clone());
        let spec = json!({"objectAPIVersion": api_version, "objectKind": kind, "objectName": name});
        let record_kind = if kind == "Node" {
            "ClusterObjectSync"
        } else {
            "ObjectSync"
        };
        self.object(
            record_kind,
            &format!("{node}.{uid}"),
            json!({"spec": spec, "status": {"objectResourceVersion": status}}),
        )
    }

    pub fn event(
        self,
        reason: &str,
        kind: &str,
        name: &str,
        seconds_ago: i64,
        message: &str,
    ) -> Self {
        let about = json!({"kind": kind, "name": name, "namespace": if kind == "Node" { "" } else { "plant" }});
        self.object(
            "Event",
            &format!("{name}.{reason}"),
            json!({"involvedObject": about, "reason": reason, "message": message, "lastTimestamp": ago(seconds_ago)}),
        )
    }

    pub fn cloudcore_pod(self, name: &str, tag: &str) -> Self {
        let containers = json!([{"image": format!("kubeedge/cloudcore:{tag}")}]);
        self.pod(name, "").patch("Pod", name, json!({"metadata": {"namespace": "kubeedge", "labels": {"kubeedge": "cloudcore"}}, "spec": {"containers": containers}}))
    }

    pub fn cloudcore_config(self, modules: &str) -> Self {
        self.object("ConfigMap", "cloudcore", json!({"metadata": {"namespace": "kubeedge"}, "data": {"cloudcore.yaml": format!("modules:\n  {modules}\n")}}))
    }

    pub fn log(self, lines: &str) -> Self {
        Self {
            log: lines.into(),
            ..self
        }
    }

    /// A row in table `meta` of `edge-a`, whose database was copied half a minute ago.
    pub fn edge_holds(self, kind: &str, name: &str, version: u64) -> Self {
        self.edge_row(kind, name, version, |store| &mut store.stored)
    }

    /// A row in table `meta_v2`.
    pub fn edge_serves(self, kind: &str, name: &str, version: u64) -> Self {
        self.edge_row(kind, name, version, |store| &mut store.watched)
    }

    fn edge_row(
        mut self,
        kind: &str,
        name: &str,
        version: u64,
        table: fn(&mut EdgeStore) -> &mut Vec<EdgeObject>,
    ) -> Self {
        let store = json!({"node": "edge-a", "nodeUid": "uid-edge-a", "lastContact": ago(30)});
        let row = json!({"kind": kind, "namespace": "plant", "name": name, "uid": format!("uid-{name}"), "resourceVersion": version});
        table(
            self.store
                .get_or_insert(serde_json::from_value(store).unwrap()),
        )
        .push(serde_json::from_value(row).unwrap());
        self
    }

    pub fn text(&self) -> String {
        format!(
            "{}\n{}",
            json!({"apiVersion": "v1", "kind": "List", "items": self.items}),
            self.log
        )
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = files::from_bytes("scene", self.text().as_bytes())
            .unwrap()
            .into_snapshot(Some(NOW))
            .unwrap();
        assert_eq!(snapshot.failures, []);
        snapshot.edge_stores.extend(self.store.clone());
        snapshot
    }

    pub fn findings(&self) -> Vec<Finding> {
        checks::run(&Fleet::new(&self.snapshot()), &Selection::all())
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.findings()
            .iter()
            .map(|finding| finding.code.name())
            .collect()
    }

    pub fn all(&self, code: &str) -> Vec<Finding> {
        self.findings()
            .into_iter()
            .filter(|finding| finding.code.name() == code)
            .collect()
    }

    #[track_caller]
    pub fn only(&self, code: &str) -> Finding {
        let mut found = self.all(code);
        assert_eq!(
            found.len(),
            1,
            "expected one {code} among {:?}",
            self.codes()
        );
        found.remove(0)
    }

    #[track_caller]
    pub fn assert_none(&self, code: &str) {
        assert!(!self.codes().contains(&code), "{:#?}", self.all(code));
    }

    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.codes(), [""; 0]);
    }
}
