//! KubeEdge's side, played by writing what cloudcore and edgecore would write.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::cluster::{Cluster, name_of};
use super::process::eventually;

pub const RECORDS: &str = "/apis/reliablesyncs.kubeedge.io/v1alpha1";
pub const PLANT: &str = "/api/v1/namespaces/plant";
const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

pub fn ago(seconds: i64) -> String {
    (Timestamp::now() - SignedDuration::from_secs(seconds))
        .strftime("%FT%TZ")
        .to_string()
}

impl Cluster {
    pub fn start() -> Self {
        let cluster = Self::bare();
        cluster.install_records();
        cluster
    }

    pub fn install_records(&self) {
        self.define("reliablesyncs.kubeedge.io", "ObjectSync", "Namespaced");
        self.define("reliablesyncs.kubeedge.io", "ClusterObjectSync", "Cluster");
    }

    /// A CRD at version v1alpha1, with a status subresource.
    pub fn define(&self, group: &str, kind: &str, scope: &str) {
        let plural = format!("{}s", kind.to_lowercase());
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version = json!({"name": "v1alpha1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": schema});
        let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]});
        self.create(
            "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            &json!({"metadata": {"name": format!("{plural}.{group}")}, "spec": spec}),
        );
        eventually("the CRD", || {
            (self
                .call(
                    "GET",
                    &format!("/apis/{group}/v1alpha1/{plural}?resourceVersion=0"),
                    &Value::Null,
                )
                .0
                == 200)
                .then_some(())
        });
    }

    /// Ready for an hour, with a Lease that outlasts any test.
    pub fn edge_node(&self, name: &str, release: &str) -> Value {
        let labels = json!({"node-role.kubernetes.io/edge": "", "kubernetes.io/hostname": name});
        let status = json!({"nodeInfo": {"kubeletVersion": format!("v1.32.10-kubeedge-{release}")}, "conditions": [ready(true, 3600)]});
        let node = self.create(
            "/api/v1/nodes",
            &json!({"metadata": {"name": name, "labels": labels}, "status": status}),
        );
        self.call(
            "POST",
            LEASES,
            &json!({"metadata": {"name": name}, "spec": {"leaseDurationSeconds": 86_400, "renewTime": micro_now()}}),
        );
        node
    }

    pub fn renew_lease(&self, node: &str) {
        self.call(
            "PATCH",
            &format!("{LEASES}/{node}"),
            &json!({"spec": {"renewTime": micro_now()}}),
        );
    }

    pub fn set_ready(&self, node: &Value, is_ready: bool, seconds_ago: i64) -> Value {
        self.set_status(node, &json!({"conditions": [ready(is_ready, seconds_ago)]}))
    }

    /// `spec` adds to a pod with one container.
    pub fn running_pod(&self, name: &str, node: &str, mut spec: Value) -> Value {
        (spec["nodeName"], spec["containers"]) =
            (node.into(), json!([{"name": "main", "image": "app"}]));
        self.run_pod(&self.create(
            &format!("{PLANT}/pods"),
            &json!({"metadata": {"name": name}, "spec": spec}),
        ))
    }

    pub fn run_pod(&self, pod: &Value) -> Value {
        self.set_status(
            pod,
            &json!({"phase": "Running", "startTime": ago(0), "conditions": [{"type": "Ready", "status": "True"}]}),
        )
    }

    /// A ConfigMap, a Secret or a Service in the namespace `plant`.
    pub fn object(&self, kind: &str, name: &str) -> Value {
        let mut object =
            json!({"metadata": {"name": name, "annotations": {"note": "canary-annotation"}}});
        match kind {
            "Service" => object["spec"] = json!({"clusterIP": "None"}),
            "Secret" => object["stringData"] = json!({"key": "canary-secret"}),
            _ => object["data"] = json!({"key": "canary-value"}),
        }
        self.create(&format!("{PLANT}/{}s", kind.to_lowercase()), &object)
    }

    pub fn delivered(&self, node: &str, object: &Value) -> Value {
        self.record(
            node,
            object,
            object["metadata"]["resourceVersion"].as_str().unwrap(),
        )
    }

    /// An empty `status` is none at all.
    pub fn record(&self, node: &str, object: &Value, status: &str) -> Value {
        let (collection, kind) = match object["metadata"]["namespace"].as_str() {
            Some(namespace) => (
                format!("{RECORDS}/namespaces/{namespace}/objectsyncs"),
                "ObjectSync",
            ),
            None => (format!("{RECORDS}/clusterobjectsyncs"), "ClusterObjectSync"),
        };
        let record = self.create(&collection, &json!({
            "apiVersion": "reliablesyncs.kubeedge.io/v1alpha1",
            "kind": kind,
            "metadata": {"name": format!("{node}.{}", object["metadata"]["uid"].as_str().unwrap())},
            "spec": {"objectAPIVersion": object["apiVersion"], "objectKind": object["kind"], "objectName": name_of(object)},
        }));
        if status.is_empty() {
            record
        } else {
            self.set_status(&record, &json!({"objectResourceVersion": status}))
        }
    }
}

fn ready(is_ready: bool, seconds_ago: i64) -> Value {
    let (status, reason) = if is_ready {
        ("True", "EdgeReady")
    } else {
        ("Unknown", "NodeStatusUnknown")
    };
    json!({"type": "Ready", "status": status, "reason": reason, "lastTransitionTime": ago(seconds_ago), "lastHeartbeatTime": ago(0)})
}

fn micro_now() -> String {
    Timestamp::now().strftime("%FT%T%.6fZ").to_string()
}
