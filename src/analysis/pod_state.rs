//! A pod's status in words. The words say when an offline node cannot update the status.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::model::Text;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::Pod;
use crate::snapshot::{Lookup, Snapshot};

#[derive(Clone, Debug, PartialEq)]
pub enum PodState {
    /// The pod's status can be believed.
    Current(ReportedState),
    RunningNotReady,
    Terminating,
    /// The pod was deleted, but its node cannot be told to stop the pod.
    TerminatingMayStillRun,
    /// The pod's node does not report, so the status may be long out of date.
    LastSeen(ReportedState),
    /// No node has ever reported on the pod.
    NeverSeen,
}

/// What a pod's status says.
#[derive(Clone, Debug, PartialEq)]
pub enum ReportedState {
    Pending,
    /// A container waits for this reason, such as `CrashLoopBackOff`.
    Waiting(Text),
    Running,
    Completed,
    Failed {
        reason: Option<Text>,
    },
    OtherPhase(Text),
}

impl PodState {
    pub(super) fn of(snapshot: &Snapshot, pod: &Pod) -> Self {
        let reported = ReportedState::of(pod);
        let is_stale = has_no_reporting_node(snapshot, pod) && !pod.has_finished();

        if pod.metadata.is_terminating() {
            if is_stale && pod.was_seen_by_node() {
                return Self::TerminatingMayStillRun;
            }
            return Self::Terminating;
        }

        if is_stale && pod.was_seen_by_node() {
            Self::LastSeen(reported)
        } else if is_stale {
            Self::NeverSeen
        } else if reported == ReportedState::Running && !pod.is_ready() {
            Self::RunningNotReady
        } else {
            Self::Current(reported)
        }
    }
}

/// Whether no node reports on the pod. False if nodes were not read, so the status is then trusted.
fn has_no_reporting_node(snapshot: &Snapshot, pod: &Pod) -> bool {
    let Some(name) = pod.node_name() else {
        return snapshot.coverage.covers(&NODE, None);
    };

    match snapshot.node(name) {
        Lookup::Present(node) => !node.is_connected(),
        Lookup::Absent => true,
        Lookup::Unknown => false,
    }
}

impl ReportedState {
    fn of(pod: &Pod) -> Self {
        if pod.has_failed() {
            let reason = Text::optional(&pod.status.reason);
            return Self::Failed { reason };
        }
        if pod.has_succeeded() {
            return Self::Completed;
        }
        if let Some(reason) = pod.waiting_reason() {
            return Self::Waiting(reason.into());
        }

        match pod.status.phase.non_empty() {
            Some("Running") => Self::Running,
            Some("Pending") | None => Self::Pending,
            Some(phase) => Self::OtherPhase(phase.into()),
        }
    }
}

/// These words are also the JSON values.
impl fmt::Display for PodState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Current(reported) => write!(formatter, "{reported}"),
            Self::RunningNotReady => write!(formatter, "Running, not ready"),
            Self::Terminating => write!(formatter, "Terminating"),
            Self::TerminatingMayStillRun => write!(formatter, "Terminating, may still run"),
            Self::LastSeen(reported) => write!(formatter, "unknown, last seen {reported}"),
            Self::NeverSeen => write!(formatter, "Pending, never seen"),
        }
    }
}

impl fmt::Display for ReportedState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pending => write!(formatter, "Pending"),
            Self::Running => write!(formatter, "Running"),
            Self::Completed => write!(formatter, "Completed"),
            Self::Failed { reason: None } => write!(formatter, "Failed"),
            Self::Failed {
                reason: Some(reason),
            } => write!(formatter, "Failed: {reason}"),
            Self::Waiting(text) | Self::OtherPhase(text) => write!(formatter, "{text}"),
        }
    }
}

impl Serialize for PodState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
