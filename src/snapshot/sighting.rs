//! Things that happened, as a log, a watch or an Event told them. Only names are kept, never the line.

use serde::{Deserialize, Serialize};

use crate::model::{Event, Text, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Signal {
    NodeNotReady,
    NodeReady,
    NodeRemoved,
    Connected,
    Disconnected,
    KeepaliveTimeout,
    NodeLimitReached,
    /// cloudcore closed the session because it believes that the node was deleted.
    DroppedAsDeleted,
    /// cloudcore sent a delete for an object that exists under another UID.
    DeleteSent,
    /// cloudcore failed to remove a record after the edge acknowledged a delete.
    RecordNotRemoved,
    WatchAdded,
    WatchDeleted,
    PodCreated,
    PodStarted,
    PodNotReady,
    PodRejected,
    PodEvicted,
    DaemonPodFailed,
    ShutdownStarted,
    ShutdownKillingPod,
    ShutdownKilledPod,
    ShutdownTimedOut,
    ShutdownEnded,
}

/// One signal, or an unbroken run of the same one. Fields that the source did not give are empty.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub signal: Signal,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub count: u32,
    #[serde(default)]
    pub node: Text,
    #[serde(default)]
    pub kind: Text,
    #[serde(default)]
    pub namespace: Text,
    #[serde(default)]
    pub name: Text,
    #[serde(default)]
    pub uid: Text,
    #[serde(default)]
    pub reason: Text,
    /// The log or watch that it came from. Empty for an Event.
    #[serde(default)]
    pub source: Text,
    /// It happened after the cluster state was read, so that state cannot show it to be over.
    #[serde(default)]
    pub after_state: bool,
}

impl Sighting {
    pub fn of_node(signal: Signal, node: &str) -> Self {
        let none = Text::default;
        Self {
            signal,
            first: None,
            last: None,
            count: 1,
            node: node.into(),
            kind: none(),
            namespace: none(),
            name: none(),
            uid: none(),
            reason: none(),
            source: none(),
            after_state: false,
        }
    }

    /// `path` is `namespace/name`, or a bare name.
    pub fn of_object(signal: Signal, kind: &str, path: &str, node: &str) -> Self {
        let (namespace, name) = path.split_once('/').unwrap_or(("", path));
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into(), ..Self::of_node(signal, node) }
    }

    pub fn of_pod(signal: Signal, path: &str, node: &str) -> Self {
        Self::of_object(signal, "Pod", path, node)
    }

    pub fn is_from_event(&self) -> bool {
        self.source.is_empty()
    }

    /// Where it was seen, for evidence.
    pub fn seen_in(&self) -> &str {
        self.source.non_empty().unwrap_or("an Event")
    }

    /// The last time up to `limit` at which it is known to have happened.
    pub fn latest_until(&self, limit: Time) -> Option<Time> {
        [self.last, self.first].into_iter().flatten().find(|time| *time <= limit)
    }

    pub fn from_event(event: &Event) -> Option<Self> {
        let about = &event.about;
        let path =
            if about.kind == "Node" { about.name.to_string() } else { format!("{}/{}", about.namespace, about.name) };
        let mut sighting = Self::from_event_parts(&event.reason, &about.kind, &path, &event.message)?;
        if sighting.node.is_empty() {
            sighting.node = event.source.host.clone();
        }
        Some(Self { first: event.first_seen(), last: event.last_seen(), count: event.count(), ..sighting })
    }

    /// Shared with the log reader, since controllers log the Events that they send.
    pub fn from_event_parts(reason: &str, kind: &str, path: &str, message: &str) -> Option<Self> {
        let word_after = |marker: &str| message.split_once(marker)?.1.split([' ', ',']).next();
        Some(match (kind, reason) {
            ("Node", "NodeNotReady") => Self::of_node(Signal::NodeNotReady, path),
            ("Node", "NodeReady") => Self::of_node(Signal::NodeReady, path),
            ("Node", "RemovingNode") => Self::of_node(Signal::NodeRemoved, path),
            ("Node", "Shutdown") if !message.contains("cancel") => Self::of_node(Signal::ShutdownStarted, path),
            ("Pod", "NodeNotReady") => Self::of_pod(Signal::PodNotReady, path, ""),
            ("Pod", "Scheduled") => Self::of_pod(Signal::PodCreated, path, word_after(" to ").unwrap_or_default()),
            ("Pod", "Started") => Self::of_pod(Signal::PodStarted, path, ""),
            ("Pod", "Evicted" | "Preempting" | "Preempted") => Self::of_pod(Signal::PodEvicted, path, ""),
            ("Pod", "TaintManagerEviction") if message.starts_with("Marking") => {
                Self::of_pod(Signal::PodEvicted, word_after("Pod ").unwrap_or(path), "")
            }
            (_, "FailedDaemonPod") => {
                Self::of_pod(Signal::DaemonPodFailed, word_after(" pod ")?, word_after(" node ")?)
            }
            (_, "SuccessfulCreate") => {
                let namespace = path.split_once('/')?.0;
                Self::of_pod(Signal::PodCreated, &format!("{namespace}/{}", word_after("Created pod: ")?), "")
            }
            _ => return None,
        })
    }
}
