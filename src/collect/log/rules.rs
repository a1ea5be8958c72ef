//! Which messages mean something. Each rule is tied to the start of a message, since the rest can quote anything.

use crate::model::{Kind, ObjectRef, Text};
use crate::snapshot::{Observation, Signal};

struct Message<'a>(&'a str);

fn is_name(text: &str) -> bool {
    (1..=507).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._/:".contains(c))
}

impl<'a> Message<'a> {
    fn new(text: &'a str) -> Self {
        Self(text.strip_prefix('"').unwrap_or(text))
    }

    fn starts(&self, text: &str) -> bool {
        self.0.starts_with(text)
    }

    /// The name in `{before}NAME{after}...`. An empty `after` takes the last word of the message.
    fn between(&self, before: &str, after: &str) -> Option<&'a str> {
        let rest = self.0.strip_prefix(before)?;
        let (name, rest) = rest.split_at(rest.find([' ', ',', '"', '\\']).unwrap_or(rest.len()));
        (rest.starts_with(after) && is_name(name)).then_some(name)
    }

    /// The text between `opening` and the next quote. A cut line has no such quote.
    fn quoted(&self, opening: &str) -> Option<&'a str> {
        Some(self.0.split_once(opening)?.1.split_once('"')?.0)
    }

    fn field(&self, key: &str) -> Option<&'a str> {
        self.quoted(&format!(" {key}=\""))
            .filter(|value| is_name(value))
    }

    fn field_of(&self, start: &str, key: &str) -> Option<&'a str> {
        self.starts(start).then(|| self.field(key))?
    }
}

pub fn sighting_in(message: &str) -> Option<Observation> {
    let message = Message::new(message);
    let found = cloudcore(&message)
        .or_else(|| controller_manager(&message))
        .or_else(|| kubelet(&message))?;
    let ok = [
        found.node_name(),
        found.object.as_ref().and_then(ObjectRef::namespace),
        found.object.as_ref().map(|object| object.name.as_str()),
    ]
    .into_iter()
    .flatten()
    .all(is_name);
    ok.then_some(found)
}

pub fn own_node_in(message: &str) -> Option<&str> {
    let message = Message::new(message);
    let starts = [
        "Node became not ready",
        "Recording event message for node",
        "Attempting to register node",
    ];
    starts
        .iter()
        .find_map(|start| message.field_of(start, "node"))
}

fn cloudcore(message: &Message) -> Option<Observation> {
    const OF_NODE: [(&str, &str, Signal); 4] = [
        (
            "timeout to receive keepalive for node ",
            "",
            Signal::KeepaliveTimeout,
        ),
        (
            "Timeout to receive heart beat from edge node ",
            " for project",
            Signal::KeepaliveTimeout,
        ),
        (
            "Fail to serve node ",
            ", reach node limit",
            Signal::NodeLimitReached,
        ),
        ("node ", " is deleted, ", Signal::DroppedAsDeleted),
    ];
    if let Some(node) = message.between("edge node ", " for project ") {
        let signal = match message.0.split([' ', '"']).nth(6)? {
            "connected" => Signal::Connected,
            "disConnected" | "disconnected" => Signal::Disconnected,
            _ => return None,
        };
        return Some(Observation::of_node(signal, node));
    }
    if let Some(record) = message.between("Delete ObjectSync ", " error") {
        let (node, uid) = record.rsplit_once('.')?;
        return Some(Observation {
            uid: Text::optional(uid),
            ..Observation::of_node(Signal::RecordNotRemoved, node)
        });
    }
    // With " in sync loop", this line is the ordinary delete of an object that is really gone.
    if let Some((kind, rest)) = message
        .0
        .split_once(": ")
        .filter(|(kind, _)| kind.chars().all(char::is_alphanumeric))
        && let Some(name) = Message(rest).between(
            "",
            " has been deleted in K8s, send the delete event to edge",
        )
    {
        return (!rest.contains(" to edge in")).then(|| {
            Observation::of_object(
                Signal::DeleteSent,
                match name.split_once('/') {
                    Some((namespace, name)) => {
                        ObjectRef::new(&Kind::named(kind), Some(namespace), name)
                    }
                    None => ObjectRef::new(&Kind::named(kind), None, name),
                },
            )
        });
    }
    OF_NODE.iter().find_map(|(before, after, signal)| {
        Some(Observation::of_node(
            *signal,
            message.between(before, after)?,
        ))
    })
}

fn controller_manager(message: &Message) -> Option<Observation> {
    if message.starts("Event occurred") {
        let (reason, text) = (message.field("reason")?, message.quoted(" message=\"")?);
        return Observation::from_event_parts(
            reason,
            message.field("kind")?,
            message.field("object")?,
            text,
        );
    }
    if message.starts("Event(v1.ObjectReference{") {
        let (reason, text) = message.0.split_once(" reason: '")?.1.split_once("' ")?;
        let path = format!(
            "{}/{}",
            message.quoted("Namespace:\"")?,
            message.quoted(" Name:\"")?
        );
        return Observation::from_event_parts(
            reason,
            message.quoted("Kind:\"")?,
            path.trim_start_matches('/'),
            text,
        );
    }
    if message.starts("Found failed daemon pod on node") {
        return Some(
            Observation::of_pod(Signal::DaemonPodFailed, message.field("pod")?)
                .on_node(message.field("node")?),
        );
    }
    if message.starts("Found failed daemon pod ") && message.0.contains(", will") {
        return Observation::from_event_parts("FailedDaemonPod", "DaemonSet", "", message.0);
    }
    let is_not_ready = message.starts("Recording status change event message")
        && message.field("status") == Some("NodeNotReady");
    let not_ready = (message.between(
        "Recording status change NodeNotReady event message for node ",
        "",
    ))
    .or_else(|| is_not_ready.then(|| message.field("node"))?)
    .or_else(|| message.between("Node ", " is unresponsive as of"))
    .or_else(|| message.field_of("Node is unresponsive", "node"));
    let ready = message
        .between("Node ", " is healthy again")
        .or_else(|| message.field_of("Node is healthy again", "node"));
    let unready_pod = (message.field_of("Updating ready status of pod to false", "pod"))
        .or_else(|| message.between("Updating ready status of pod ", " to false"));
    let is_eviction = message.starts("Deleting pod") && message.0.contains("taint-eviction");
    let evicted_pod = (message.field_of("NoExecuteTaintManager is deleting pod", "pod"))
        .or_else(|| message.between("NoExecuteTaintManager is deleting Pod: ", ""))
        .or_else(|| is_eviction.then(|| message.field("pod"))?);
    (not_ready.map(|node| Observation::of_node(Signal::NodeNotReady, node)))
        .or_else(|| Some(Observation::of_node(Signal::NodeReady, ready?)))
        .or_else(|| Some(Observation::of_pod(Signal::PodNotReady, unready_pod?)))
        .or_else(|| Some(Observation::of_pod(Signal::PodEvicted, evicted_pod?)))
}

fn kubelet(message: &Message) -> Option<Observation> {
    const SHUTDOWN: [(&str, Signal); 5] = [
        ("processing shutdown event", Signal::ShutdownStarted),
        ("killing pod with gracePeriod", Signal::ShutdownKillingPod),
        ("finished killing pod", Signal::ShutdownKilledPod),
        ("pod killing time out", Signal::ShutdownTimedOut),
        ("completed processing shutdown event", Signal::ShutdownEnded),
    ];
    if let Some(step) = message.0.strip_prefix("Shutdown manager ") {
        let (_, signal) = SHUTDOWN.iter().find(|(start, _)| step.starts_with(start))?;
        return Some(
            message
                .field("pod")
                .map_or(Observation::new(*signal), |pod| {
                    Observation::of_pod(*signal, pod)
                }),
        );
    }
    let pod = (message.field_of("Predicate failed on Pod", "pod"))
        .or_else(|| message.field_of("Pod admission denied", "pod"))?;
    let reason = message.field("reason").unwrap_or_default();
    Some(Observation {
        reason: Text::optional(reason),
        ..Observation::of_pod(Signal::PodRejected, pod)
    })
}
