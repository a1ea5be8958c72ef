//! Events of both APIs, `v1` and `events.k8s.io/v1`, in one shape.

use serde::{Deserialize, Serialize};

use super::{HasMeta, Meta, Text, Time, nullable};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub metadata: Meta,
    #[serde(rename = "involvedObject", alias = "regarding", deserialize_with = "nullable")]
    pub about: Involved,
    pub reason: Text,
    #[serde(alias = "note")]
    pub message: Text,
    pub r#type: Text,
    #[serde(alias = "deprecatedSource", deserialize_with = "nullable")]
    pub source: Reporter,
    #[serde(alias = "deprecatedFirstTimestamp")]
    first_timestamp: Option<Time>,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Time>,
    #[serde(alias = "deprecatedCount")]
    count: Option<u32>,
    event_time: Option<Time>,
    series: Option<Series>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Involved {
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Reporter {
    /// The node, when a kubelet sent it.
    pub host: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Series {
    count: Option<u32>,
    last_observed_time: Option<Time>,
}

/// Reasons whose message Kubernetes builds from names alone. Others can quote a probe's output or a hook's command.
const QUOTABLE_REASONS: [&str; 18] = [
    "DeletingAllPods",
    "DeletingNode",
    "Evicted",
    "FailedDaemonPod",
    "FailedPlacement",
    "FailedScheduling",
    "NodeNotReady",
    "NodeNotSchedulable",
    "NodeReady",
    "NodeSchedulable",
    "RegisteredNode",
    "RemovingNode",
    "ScalingReplicaSet",
    "Scheduled",
    "Shutdown",
    "SuccessfulCreate",
    "SuccessfulDelete",
    "TaintManagerEviction",
];

impl Event {
    pub fn first_seen(&self) -> Option<Time> {
        self.first_timestamp.or(self.event_time).or(self.last_timestamp).or(self.metadata.created)
    }

    pub fn last_seen(&self) -> Option<Time> {
        self.series.as_ref().and_then(|series| series.last_observed_time).or(self.last_timestamp).or(self.first_seen())
    }

    pub fn count(&self) -> u32 {
        self.series.as_ref().and_then(|series| series.count).or(self.count).unwrap_or(1).max(1)
    }

    pub(crate) fn trim(&mut self) {
        if !QUOTABLE_REASONS.contains(&self.reason.as_str()) {
            self.message = Text::default();
        }
    }
}

impl HasMeta for Event {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}
