//! Nodes and their Leases.

use serde::{Deserialize, Serialize};

use super::meta::REPLICA_ANNOTATION;
use super::{List, Object, Taint, Text, Time};

/// cloudcore serves a node only if this label is there with an empty value.
pub const EDGE_LABEL: &str = "node-role.kubernetes.io/edge";

pub type Node = Object<NodeSpec, NodeStatus>;
pub type Lease = Object<LeaseSpec, Nothing>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct NodeSpec {
    pub taints: List<Taint>,
    pub unschedulable: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    conditions: List<Condition>,
    addresses: List<Address>,
    daemon_endpoints: Option<DaemonEndpoints>,
    node_info: Option<NodeInfo>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: Text,
    pub status: Text,
    pub reason: Text,
    pub message: Text,
    #[serde(rename = "lastTransitionTime")]
    pub since: Option<Time>,
    #[serde(rename = "lastHeartbeatTime")]
    pub heartbeat: Option<Time>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Address {
    r#type: Text,
    address: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct DaemonEndpoints {
    kubelet_endpoint: Option<Endpoint>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Endpoint {
    #[serde(rename = "Port", alias = "port")]
    port: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseSpec {
    pub renew_time: Option<Time>,
    pub lease_duration_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Nothing {}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

impl Node {
    pub fn is_edge(&self) -> bool {
        self.metadata.labels.get(EDGE_LABEL).is_some() || self.runs_edgecore()
    }

    pub fn runs_edgecore(&self) -> bool {
        self.kubelet_version().contains("-kubeedge-")
    }

    pub fn kubelet_version(&self) -> &str {
        self.status.node_info.as_ref().map_or("", |info| &info.kubelet_version)
    }

    /// The KubeEdge half of `v1.32.10-kubeedge-v1.23.1`, as it is written.
    pub fn edgecore_version(&self) -> Option<&str> {
        self.kubelet_version().split_once("-kubeedge-").map(|(_, version)| version)
    }

    pub fn ready_condition(&self) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.name == "Ready")
    }

    pub fn is_ready(&self) -> bool {
        self.ready_condition().is_some_and(Condition::is_true)
    }

    /// When the node entered its present state, Ready or not.
    pub fn state_since(&self) -> Option<Time> {
        self.ready_condition().and_then(|ready| ready.since)
    }

    pub fn internal_ip(&self) -> Option<&str> {
        self.status.addresses.iter().find(|address| address.r#type == "InternalIP")?.address.non_empty()
    }

    pub fn kubelet_port(&self) -> Option<u32> {
        Some(self.status.daemon_endpoints.as_ref()?.kubelet_endpoint.as_ref()?.port.unwrap_or(0))
    }

    /// The cloudcore replica that the node last connected to. Set from KubeEdge 1.18, and never cleared.
    pub fn cloudcore_replica(&self) -> Option<&str> {
        self.metadata.annotations.get(REPLICA_ANNOTATION)
    }

    pub(crate) fn trim(&mut self) {
        self.status.conditions.retain(|condition| condition.name == "Ready");
        self.status.addresses.retain(|address| address.r#type == "InternalIP");
    }
}
