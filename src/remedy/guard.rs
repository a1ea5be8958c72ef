//! The kinds of step that can do harm, and the text that says what must hold before each step.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// Any step after which a new cloudcore starts.
    CloudcoreStart,
    EdgecoreRestart,
    /// Any step that tells a node to delete a pod that the API no longer has.
    LateDelete,
    PodReplacement,
}

impl Guard {
    /// How a remedy begins when its step is withheld.
    pub(super) fn refusal(self) -> &'static str {
        match self {
            Self::CloudcoreStart => "Do not restart cloudcore yet",
            Self::EdgecoreRestart => "Do not restart edgecore yet",
            Self::LateDelete => "Do not remove the pod yet",
            Self::PodReplacement => "Do not delete the pod yet",
        }
    }

    /// The guard's conditions in words, for `explain`, which has no fleet to test the guard on.
    pub fn conditions(self) -> &'static str {
        match self {
            Self::CloudcoreStart => {
                "Restart cloudcore only if its settings are valid, the Secret casecret and the \
                 Secrets that its pod mounts exist, every Device with a node has a deviceModelRef, \
                 and it has its CRDs and permissions. A start without casecret locks every node out."
            }
            Self::EdgecoreRestart => {
                "Do not restart edgecore v1.13.0 or v1.14.0, or on a node that has a held pod: \
                 every pod there can stop. From v1.12.0 a restart can also empty the ConfigMap and emptyDir \
                 volumes of running pods, and stops any pod that the node's database has lost."
            }
            Self::LateDelete => {
                "Do not force a delete or stop a ghost pod on edgecore v1.14.0, or on a node that \
                 has a held pod: every pod there can stop."
            }
            Self::PodReplacement => {
                "Do not delete a pod that has no owner, a pod whose replacement would be held, or a \
                 StatefulSet's pod on edgecore v1.13.0 or v1.14.0, where it stays Terminating."
            }
        }
    }
}
