//! A condition of a Node or a Pod.

use serde::{Deserialize, Serialize};

use super::{Text, Time};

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

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub fn is_false(&self) -> bool {
        self.status == "False"
    }

    pub fn is_unknown(&self) -> bool {
        self.status == "Unknown"
    }
}
