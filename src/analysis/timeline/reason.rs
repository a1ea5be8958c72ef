//! The REASON of a timeline entry.

use std::fmt;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::model::Text;

/// Each variant is shown, and written to JSON, under its own name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Reason {
    // Reasons for a node.
    NodeCreated,
    NodeReady,
    NodeNotReady,
    LastContact,
    TaintAdded,
    NodeDeleted,
    RemovingNode,

    // Reasons for a node's connection to cloudcore.
    Connected,
    Disconnected,
    KeepaliveTimeout,
    NodeLimitReached,
    DroppedAsDeleted,
    DeleteSent,

    // Reasons for a graceful shutdown.
    Shutdown,
    ShutdownKillingPod,
    ShutdownKilledPod,
    ShutdownTimedOut,
    ShutdownEnded,

    // Reasons for a pod.
    SuccessfulCreate,
    Scheduled,
    PodRejected,
    PodFailed,
    FailedDaemonPod,
    Evicted,
    TaintManagerEviction,
    SuccessfulDelete,
    PodDeleted,

    // Reasons for a watch.
    WatchAdded,
    WatchDeleted,

    /// Any other reason of an Event.
    #[serde(untagged)]
    Other(Text),
}

impl Reason {
    pub(super) fn named(name: &str) -> Self {
        Self::deserialize(StrDeserializer::<Error>::new(name))
            .unwrap_or_else(|_| Self::Other(name.into()))
    }

    /// Whether this reason means trouble. An Event's type is not enough, because Kubernetes gives
    /// several of these reasons the type Normal.
    pub(super) fn is_trouble(&self) -> bool {
        matches!(
            self,
            Self::NodeNotReady
                | Self::TaintAdded
                | Self::NodeDeleted
                | Self::RemovingNode
                | Self::Disconnected
                | Self::KeepaliveTimeout
                | Self::NodeLimitReached
                | Self::DroppedAsDeleted
                | Self::DeleteSent
                | Self::Shutdown
                | Self::ShutdownTimedOut
                | Self::PodRejected
                | Self::PodFailed
                | Self::FailedDaemonPod
                | Self::Evicted
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_and_other_reasons_keep_their_names() {
        assert_eq!(Reason::named("NodeReady"), Reason::NodeReady);
        assert_eq!(Reason::named("Pulled"), Reason::Other("Pulled".into()));

        for name in ["NodeReady", "Pulled", "Other", ""] {
            assert_eq!(Reason::named(name).to_string(), name);
        }
    }
}
