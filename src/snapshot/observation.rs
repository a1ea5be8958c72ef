//! Things that happened, as a log, a watch or an Event told them. Only names are kept, never a
//! line.

use serde::{Deserialize, Serialize};

pub use crate::kubeedge::Signal;
use crate::model::kinds::event::Event;
use crate::model::kinds::pod::POD;
use crate::model::{Kind, ObjectRef, Text, Time};

/// One signal, or an unbroken run of the same signal. A field that the source did not give is
/// `None`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(from = "StoredObservation", into = "StoredObservation")]
pub struct Observation {
    pub signal: Signal,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub count: u32,
    pub node: Option<Text>,
    /// `None` for a signal about the node itself. The kind is spelled as the source spells it.
    pub object: Option<ObjectRef>,
    pub uid: Option<Text>,
    pub reason: Option<Text>,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Event,
    /// A log or a watch, by its name.
    Stream(Text),
}

impl Observation {
    /// An observation of which nothing else is known yet.
    pub fn new(signal: Signal) -> Self {
        Self {
            signal,
            first: None,
            last: None,
            count: 1,
            node: None,
            object: None,
            uid: None,
            reason: None,
            source: Source::Event,
        }
    }

    pub fn of_node(signal: Signal, node: &str) -> Self {
        Self::new(signal).on_node(node)
    }

    pub fn of_object(signal: Signal, object: ObjectRef) -> Self {
        Self {
            object: Some(object),
            ..Self::new(signal)
        }
    }

    /// `path` is `namespace/name`, or the bare name that older logs give.
    pub fn of_pod(signal: Signal, path: &str) -> Self {
        let (namespace, name) = match path.split_once('/') {
            Some((namespace, name)) => (Text::optional(namespace), name),
            None => (None, path),
        };
        let pod = Text::optional(name).map(|name| ObjectRef {
            kind: POD.clone(),
            namespace,
            name,
        });

        Self {
            object: pod,
            ..Self::new(signal)
        }
    }

    pub fn on_node(self, node: &str) -> Self {
        Self {
            node: Text::optional(node),
            ..self
        }
    }

    pub fn node_name(&self) -> Option<&str> {
        self.node.as_deref()
    }

    pub fn is_from_event(&self) -> bool {
        self.source == Source::Event
    }

    /// The name of the source, for the evidence of a finding.
    pub fn seen_in(&self) -> &str {
        match &self.source {
            Source::Event => "an Event",
            Source::Stream(name) => name,
        }
    }

    /// The last time up to `limit` at which the signal is known to have happened.
    pub fn latest_until(&self, limit: Time) -> Option<Time> {
        [self.last, self.first]
            .into_iter()
            .flatten()
            .find(|time| *time <= limit)
    }

    pub fn from_event(event: &Event) -> Option<Self> {
        let object = event.object();
        let observation = Self::from_event_parts(
            &event.reason,
            &object.kind.name,
            &object.path(),
            &event.message,
        )?;

        Some(Self {
            node: observation.node.or(event.reporting_node().map(Text::from)),
            first: event.first_seen(),
            last: event.last_seen(),
            count: event.count(),
            ..observation
        })
    }

    /// The log reader uses this function too, because controllers log the Events that they send.
    ///
    /// Kubernetes gives some names only inside an Event's message, so they are taken from there.
    pub fn from_event_parts(reason: &str, kind: &str, path: &str, message: &str) -> Option<Self> {
        let word_after = |marker: &str| message.split_once(marker)?.1.split([' ', ',']).next();

        Some(match (kind, reason) {
            ("Node", "NodeNotReady") => Self::of_node(Signal::NodeNotReady, path),
            ("Node", "NodeReady") => Self::of_node(Signal::NodeReady, path),
            ("Node", "RemovingNode") => Self::of_node(Signal::NodeRemoved, path),
            ("Node", "Shutdown") if !message.contains("cancel") => {
                Self::of_node(Signal::ShutdownStarted, path)
            }
            ("Pod", "NodeNotReady") => Self::of_pod(Signal::PodNotReady, path),
            ("Pod", "Scheduled") => Self {
                node: word_after(" to ").and_then(Text::optional),
                ..Self::of_pod(Signal::PodCreated, path)
            },
            ("Pod", "Started") => Self::of_pod(Signal::PodStarted, path),
            ("Pod", "Evicted" | "Preempting" | "Preempted") => {
                Self::of_pod(Signal::PodEvicted, path)
            }
            ("Pod", "TaintManagerEviction") if message.starts_with("Marking") => {
                Self::of_pod(Signal::PodEvicted, word_after("Pod ").unwrap_or(path))
            }
            (_, "FailedDaemonPod") => Self::of_pod(Signal::DaemonPodFailed, word_after(" pod ")?)
                .on_node(word_after(" node ")?),
            (_, "SuccessfulCreate") => {
                let (namespace, _) = path.split_once('/')?;
                let pod = word_after("Created pod: ")?;
                Self::of_pod(Signal::PodCreated, &format!("{namespace}/{pod}"))
            }
            _ => return None,
        })
    }
}

/// An observation in the form of version 1 of the snapshot file: flat, and with the empty string
/// for an unknown value.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredObservation {
    signal: Signal,
    first: Option<Time>,
    last: Option<Time>,
    count: u32,
    #[serde(default)]
    node: Text,
    #[serde(default)]
    kind: Text,
    #[serde(default)]
    namespace: Text,
    #[serde(default)]
    name: Text,
    #[serde(default)]
    uid: Text,
    #[serde(default)]
    reason: Text,
    #[serde(default)]
    source: Text,
}

impl From<StoredObservation> for Observation {
    fn from(stored: StoredObservation) -> Self {
        let name = stored.name.non_empty();
        let object = name.map(|name| {
            ObjectRef::new(
                &Kind::named(&stored.kind),
                stored.namespace.non_empty(),
                name,
            )
        });

        Self {
            signal: stored.signal,
            first: stored.first,
            last: stored.last,
            count: stored.count,
            node: Text::optional(&stored.node),
            object,
            uid: Text::optional(&stored.uid),
            reason: Text::optional(&stored.reason),
            source: Text::optional(&stored.source).map_or(Source::Event, Source::Stream),
        }
    }
}

impl From<Observation> for StoredObservation {
    fn from(observation: Observation) -> Self {
        let (kind, namespace, name) = match observation.object {
            Some(object) => (
                object.kind.name,
                object.namespace.unwrap_or_default(),
                object.name,
            ),
            None => Default::default(),
        };

        Self {
            signal: observation.signal,
            first: observation.first,
            last: observation.last,
            count: observation.count,
            node: observation.node.unwrap_or_default(),
            kind,
            namespace,
            name,
            uid: observation.uid.unwrap_or_default(),
            reason: observation.reason.unwrap_or_default(),
            source: match observation.source {
                Source::Event => Text::default(),
                Source::Stream(name) => name,
            },
        }
    }
}
