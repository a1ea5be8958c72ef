//! The messages of a kubelet, which is also a part of edgecore.

use super::message::Message;
use crate::model::Text;
use crate::snapshot::{Observation, Signal};

/// What follows `Shutdown manager ` in each step of a graceful shutdown.
const SHUTDOWN_STEPS: [(&str, Signal); 5] = [
    ("processing shutdown event", Signal::ShutdownStarted),
    ("killing pod with gracePeriod", Signal::ShutdownKillingPod),
    ("finished killing pod", Signal::ShutdownKilledPod),
    ("pod killing time out", Signal::ShutdownTimedOut),
    ("completed processing shutdown event", Signal::ShutdownEnded),
];

/// The messages in which a kubelet names its own node.
const MESSAGES_WITH_OWN_NODE: [&str; 3] = [
    "Node became not ready",
    "Recording event message for node",
    "Attempting to register node",
];

pub fn observation_in(message: Message) -> Option<Observation> {
    shutdown_step(message).or_else(|| rejected_pod(message))
}

pub fn own_node_in(message: Message<'_>) -> Option<&str> {
    MESSAGES_WITH_OWN_NODE
        .iter()
        .find_map(|start| message.field_of(start, "node"))
}

/// Whether this happens on the node that writes the log.
pub fn is_about_own_node(signal: Signal) -> bool {
    signal == Signal::PodRejected || SHUTDOWN_STEPS.iter().any(|(_, step)| *step == signal)
}

fn shutdown_step(message: Message) -> Option<Observation> {
    let step = message.text.strip_prefix("Shutdown manager ")?;
    let (_, signal) = SHUTDOWN_STEPS
        .iter()
        .find(|(start, _)| step.starts_with(start))?;

    Some(match message.field("pod") {
        Some(pod) => Observation::of_pod(*signal, pod),
        None => Observation::new(*signal),
    })
}

fn rejected_pod(message: Message) -> Option<Observation> {
    let pod = message
        .field_of("Predicate failed on Pod", "pod")
        .or_else(|| message.field_of("Pod admission denied", "pod"))?;

    Some(Observation {
        reason: message.field("reason").map(Text::from),
        ..Observation::of_pod(Signal::PodRejected, pod)
    })
}
