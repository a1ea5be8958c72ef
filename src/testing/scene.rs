//! Building a fleet, object by object.

use serde_json::{Value, json};

use super::{NOW, ago};
use crate::collect::files;
use crate::model::kinds::node::EDGE_LABEL;
use crate::model::kinds::secret::CLOUDCORE_SECRETS;
use crate::model::placement::{NOT_READY, UNREACHABLE};
use crate::model::{Catalog, Kind, Namespaces};
use crate::snapshot::{EdgeObject, EdgeStore, GapReason, Snapshot};

const DAY: i64 = 86_400;

/// Objects are in the namespace `plant`, a day old, at version 10, and have the UID `uid-NAME`.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(super) items: Vec<Value>,
    log: String,
    store: Option<EdgeStore>,
    only_metadata: Vec<&'static Kind>,
}

/// Objects of any kind.
impl Scene {
    pub fn empty() -> Self {
        Self::default()
    }

    /// The nodes `edge-a` and `edge-b`. `edge-a` runs the pod `web` with the ConfigMap `settings`,
    /// and both are delivered.
    pub fn healthy() -> Self {
        let volumes = json!([{"configMap": {"name": "settings"}}]);

        Self::empty()
            .node("edge-a")
            .node("edge-b")
            .pod("web", "edge-a")
            .object("ConfigMap", "settings", json!({}))
            .patch("Pod", "web", json!({"spec": {"volumes": volumes}}))
            .record("edge-a", "Pod", "web", "10")
            .record("edge-a", "ConfigMap", "settings", "10")
    }

    /// Adds an object, and replaces any object with the same kind and name.
    pub fn object(mut self, kind: &str, name: &str, fields: Value) -> Self {
        let resource = Catalog::default().find(kind).unwrap().clone();
        let metadata = json!({
            "name": name,
            "namespace": if resource.namespaced { "plant" } else { "" },
            "uid": format!("uid-{name}"),
            "resourceVersion": "10",
            "creationTimestamp": ago(DAY),
            "managedFields": [{"time": ago(DAY)}],
        });
        let mut object =
            json!({"apiVersion": resource.api_version, "kind": kind, "metadata": metadata});
        merge(&mut object, fields);

        self.items.retain(|item| !is_named(item, kind, name));
        self.items.push(object);
        self
    }

    /// Applies a JSON merge patch.
    pub fn patch(mut self, kind: &str, name: &str, patch: Value) -> Self {
        let object = self
            .items
            .iter_mut()
            .find(|item| is_named(item, kind, name));
        merge(object.unwrap(), patch);
        self
    }

    pub fn without(mut self, kind: &str, name: &str) -> Self {
        self.items.retain(|item| !is_named(item, kind, name));
        self
    }

    pub fn without_kind(mut self, kind: &str) -> Self {
        self.items.retain(|item| item["kind"] != kind);
        self
    }

    /// As from a snapshot file that saved only the metadata of this kind.
    pub fn with_only_metadata_of(mut self, kind: &'static Kind) -> Self {
        self.only_metadata.push(kind);
        self
    }

    pub fn event(
        self,
        reason: &str,
        kind: &str,
        name: &str,
        seconds_ago: i64,
        message: &str,
    ) -> Self {
        let namespace = if kind == "Node" { "" } else { "plant" };
        let event = json!({
            "involvedObject": {"kind": kind, "name": name, "namespace": namespace},
            "reason": reason,
            "message": message,
            "lastTimestamp": ago(seconds_ago),
        });
        self.object("Event", &format!("{name}.{reason}"), event)
    }

    pub fn log(self, lines: &str) -> Self {
        Self {
            log: lines.into(),
            ..self
        }
    }

    /// The dump, followed by the log.
    pub fn text(&self) -> String {
        let dump = json!({"apiVersion": "v1", "kind": "List", "items": self.items});
        format!("{dump}\n{}", self.log)
    }

    pub fn snapshot(&self) -> Snapshot {
        let gathered = files::from_bytes("scene", self.text().as_bytes()).unwrap();
        let mut snapshot = gathered.into_snapshot(Some(NOW)).unwrap();
        assert_eq!(snapshot.failures, []);

        snapshot.edge_stores.extend(self.store.clone());
        for kind in &self.only_metadata {
            snapshot
                .coverage
                .mark_gap(kind, Namespaces::All, GapReason::OnlyMetadata);
        }
        snapshot
    }
}

/// Nodes.
impl Scene {
    /// An edge node that has been connected for a day.
    pub fn node(self, name: &str) -> Self {
        let labels = json!({EDGE_LABEL: "", "kubernetes.io/hostname": name});
        let lease = json!({
            "metadata": {"namespace": "kube-node-lease", "managedFields": null},
            "spec": {"renewTime": ago(3)},
        });

        self.object("Node", name, json!({"metadata": {"labels": labels}}))
            .object("Lease", name, lease)
            .release(name, "v1.23.1")
            .back_since(name, DAY)
    }

    pub fn release(self, node: &str, release: &str) -> Self {
        let info = json!({"kubeletVersion": format!("v1.32.10-kubeedge-{release}")});
        self.patch("Node", node, json!({"status": {"nodeInfo": info}}))
    }

    pub fn back_since(self, node: &str, seconds: i64) -> Self {
        let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": ago(seconds)});
        self.patch("Node", node, json!({"status": {"conditions": [ready]}}))
    }

    /// The node is connected, and has reported for an hour that it is not ready.
    pub fn without_cni(self, node: &str) -> Self {
        let ready = json!({
            "type": "Ready",
            "status": "False",
            "message": "cni plugin not initialized",
            "lastTransitionTime": ago(3600),
        });
        self.patch("Node", node, json!({"status": {"conditions": [ready]}}))
    }

    pub fn offline(self, node: &str, seconds: i64) -> Self {
        let ready = json!({
            "type": "Ready",
            "status": "Unknown",
            "reason": "NodeStatusUnknown",
            "lastTransitionTime": ago(seconds),
        });
        let taint = json!({"key": UNREACHABLE, "effect": "NoExecute", "timeAdded": ago(seconds)});
        let lease = json!({"spec": {"renewTime": ago(seconds + 45)}});

        self.patch("Node", node, json!({"spec": {"taints": [taint]}}))
            .patch("Node", node, json!({"status": {"conditions": [ready]}}))
            .patch("Lease", node, lease)
    }
}

/// Pods and workloads.
impl Scene {
    /// A pod that is Running and Ready, with Kubernetes' default tolerations.
    pub fn pod(self, name: &str, node: &str) -> Self {
        let toleration = |key| {
            json!({
                "key": key,
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": 300,
            })
        };
        let condition = |name| json!({"type": name, "status": "True"});

        let pod = json!({
            "spec": {"nodeName": node, "tolerations": ([UNREACHABLE, NOT_READY].map(toleration))},
            "status": {"phase": "Running", "conditions": (["Ready", "PodScheduled"].map(condition))},
        });
        self.object("Pod", name, pod)
    }

    pub fn pending_pod(self, name: &str, node: &str, age: i64) -> Self {
        let pod = json!({
            "metadata": {"creationTimestamp": ago(age)},
            "spec": {"nodeName": node},
            "status": {"phase": "Pending"},
        });
        self.object("Pod", name, pod)
    }

    /// The pod's one container, with the image `app:1`, waits for this reason.
    pub fn waiting(self, pod: &str, reason: &str, message: &str) -> Self {
        let container =
            json!({"name": "main", "state": {"waiting": {"reason": reason, "message": message}}});
        let patch = json!({
            "spec": {"containers": [{"name": "main", "image": "app:1"}]},
            "status": {"phase": "Pending", "conditions": [], "containerStatuses": [container]},
        });
        self.patch("Pod", pod, patch)
    }

    pub fn owned(self, pod: &str, kind: &str, owner: &str) -> Self {
        let owners = json!([{"kind": kind, "name": owner, "controller": true}]);
        self.patch("Pod", pod, json!({"metadata": {"ownerReferences": owners}}))
    }

    /// The pod's grace period ended this many seconds ago.
    pub fn terminating(self, pod: &str, overdue: i64) -> Self {
        let metadata = json!({"deletionTimestamp": ago(overdue), "deletionGracePeriodSeconds": 30});
        self.patch("Pod", pod, json!({"metadata": metadata}))
    }

    /// A Deployment with one replica, and its ReplicaSet `NAME-5d`.
    pub fn deployment(self, name: &str, pod_spec: Value) -> Self {
        let spec = json!({"replicas": 1, "template": {"spec": pod_spec}});
        let owners = json!([{"kind": "Deployment", "name": name}]);
        let replica_set = json!({"metadata": {"ownerReferences": owners}, "spec": spec});

        self.object("Deployment", name, json!({"spec": spec}))
            .object("ReplicaSet", &format!("{name}-5d"), replica_set)
    }
}

/// KubeEdge's own objects.
impl Scene {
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
        let record = json!({
            "spec": {"objectAPIVersion": api_version, "objectKind": kind, "objectName": name},
            "status": {"objectResourceVersion": status},
        });

        let record_kind = if kind == "Node" {
            "ClusterObjectSync"
        } else {
            "ObjectSync"
        };
        self.object(record_kind, &format!("{node}.{uid}"), record)
    }

    /// A Device of the model `thermometer` that is delivered, and has not reported.
    pub fn device(self, name: &str, node: &str) -> Self {
        let spec = json!({"nodeName": node, "deviceModelRef": {"name": "thermometer"}});
        self.object("Device", name, json!({"spec": spec}))
            .object("DeviceModel", "thermometer", json!({}))
            .object("DeviceStatus", name, json!({"spec": {}}))
            .record(node, "Device", name, "10")
    }

    /// The records that cloudcore creates for a Device and its model, before they are delivered.
    pub fn device_records(self, node: &str, device: &str, model: &str) -> Self {
        let model_spec = json!({"objectAPIVersion": "devices.kubeedge.io/v1beta1"});

        self.record(node, "Device", device, "0")
            .record(node, "DeviceModel", model, "0")
            .patch(
                "ObjectSync",
                &format!("{node}.uid-{model}"),
                json!({"spec": model_spec}),
            )
    }

    pub fn cloudcore_pod(self, name: &str, tag: &str) -> Self {
        let patch = json!({
            "metadata": {"namespace": "kubeedge", "labels": {"kubeedge": "cloudcore"}},
            "spec": {"containers": [{"image": format!("kubeedge/cloudcore:{tag}")}]},
        });
        self.pod(name, "")
            .patch("Pod", name, patch)
            .owned(name, "ReplicaSet", "cloudcore-5d")
    }

    /// [`Self::healthy`], with cloudcore v1.23.1 as its Helm chart installs it.
    pub fn installed() -> Self {
        let helm = json!({"metadata": {"namespace": "kubeedge", "annotations": {"meta.helm.sh/release-name": "cloudcore"}}});
        let spec = json!({
            "serviceAccountName": "cloudcore",
            "containers": [{"name": "cloudcore", "image": "kubeedge/cloudcore:v1.23.1", "ports": [{"hostPort": 10000}]}],
            "volumes": [{"secret": {"secretName": "cloudcore"}}],
        });

        let mut scene = Self::healthy()
            .cloudcore_pod("cloudcore-1", "v1.23.1")
            .patch("Pod", "cloudcore-1", json!({"spec": spec}))
            .object("Deployment", "cloudcore", helm.clone())
            .patch(
                "Deployment",
                "cloudcore",
                json!({"spec": {"replicas": 1, "template": {"spec": spec}}}),
            )
            .cloudcore_config("cloudHub: {advertiseAddress: [192.0.2.1]}")
            .patch("ConfigMap", "cloudcore", helm);
        for secret in CLOUDCORE_SECRETS {
            scene = scene.object(
                "Secret",
                secret,
                json!({"metadata": {"namespace": "kubeedge"}}),
            );
        }
        scene
    }

    pub fn cloudcore_config(self, modules: &str) -> Self {
        let config_map = json!({
            "metadata": {"namespace": "kubeedge"},
            "data": {"cloudcore.yaml": format!("modules:\n  {modules}\n")},
        });
        self.object("ConfigMap", "cloudcore", config_map)
    }

    /// Adds a row to the table `meta` of `edge-a`, whose database was copied half a minute ago.
    pub fn edge_holds(mut self, kind: &str, name: &str, version: u64) -> Self {
        self.store().stored.push(edge_row(kind, name, version));
        self
    }

    /// Adds a row to the table `meta_v2` of `edge-a`.
    pub fn edge_serves(mut self, kind: &str, name: &str, version: u64) -> Self {
        self.store().watched.push(edge_row(kind, name, version));
        self
    }

    fn store(&mut self) -> &mut EdgeStore {
        let empty = json!({"node": "edge-a", "nodeUid": "uid-edge-a", "lastContact": ago(30)});
        self.store
            .get_or_insert_with(|| serde_json::from_value(empty).unwrap())
    }
}

fn edge_row(kind: &str, name: &str, version: u64) -> EdgeObject {
    let row = json!({
        "kind": kind,
        "namespace": "plant",
        "name": name,
        "uid": format!("uid-{name}"),
        "resourceVersion": version,
    });
    serde_json::from_value(row).unwrap()
}

fn is_named(item: &Value, kind: &str, name: &str) -> bool {
    item["kind"] == kind && item["metadata"]["name"] == name
}

fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                if value.is_null() {
                    target.remove(&key);
                } else {
                    merge(target.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (target, patch) => *target = patch,
    }
}
