//! kube-controller-manager's messages about nodes and their pods.
//!
//! Most have two wordings: the plain one of older releases, and a structured one.

use super::message::Message;
use crate::snapshot::{Observation, Signal};

pub fn observation_in(message: Message) -> Option<Observation> {
    if message.starts_with("Event occurred") {
        return structured_event(message);
    }
    if message.starts_with("Event(v1.ObjectReference{") {
        return plain_event(message);
    }
    if message.starts_with("Found failed daemon pod ") {
        return failed_daemon_pod(message);
    }

    if let Some(node) = not_ready_node(message) {
        return Some(Observation::of_node(Signal::NodeNotReady, node));
    }
    if let Some(node) = ready_node(message) {
        return Some(Observation::of_node(Signal::NodeReady, node));
    }
    if let Some(pod) = not_ready_pod(message) {
        return Some(Observation::of_pod(Signal::PodNotReady, pod));
    }
    if let Some(pod) = evicted_pod(message) {
        return Some(Observation::of_pod(Signal::PodEvicted, pod));
    }
    None
}

/// `"Event occurred" object="PATH" kind="KIND" reason="REASON" message="TEXT"`.
fn structured_event(message: Message) -> Option<Observation> {
    let reason = message.field("reason")?;
    let text = message.quoted_after(" message=\"")?;
    let kind = message.field("kind")?;
    let path = message.field("object")?;

    Observation::from_event_parts(reason, kind, path, text)
}

/// `Event(v1.ObjectReference{Kind:"KIND", Namespace:"NS", Name:"NAME"}): reason: 'REASON' TEXT`.
fn plain_event(message: Message) -> Option<Observation> {
    let (_, from_reason) = message.text.split_once(" reason: '")?;
    let (reason, text) = from_reason.split_once("' ")?;

    let kind = message.quoted_after("Kind:\"")?;
    let namespace = message.quoted_after("Namespace:\"")?;
    let name = message.quoted_after(" Name:\"")?;
    // The namespace of a cluster-scoped object is empty.
    let path = format!("{namespace}/{name}");

    Observation::from_event_parts(reason, kind, path.trim_start_matches('/'), text)
}

fn failed_daemon_pod(message: Message) -> Option<Observation> {
    if message.starts_with("Found failed daemon pod on node") {
        let pod = message.field("pod")?;
        let node = message.field("node")?;
        return Some(Observation::of_pod(Signal::DaemonPodFailed, pod).on_node(node));
    }

    // Without the words after it, the node's name may have been cut.
    if !message.text.contains(", will") {
        return None;
    }
    // The plain wording is that of the Event, which names the pod and not the DaemonSet.
    Observation::from_event_parts("FailedDaemonPod", "DaemonSet", "", message.text)
}

fn not_ready_node(message: Message<'_>) -> Option<&str> {
    if message.starts_with("Recording status change event message")
        && message.field("status") == Some("NodeNotReady")
    {
        return message.field("node");
    }

    message
        .name_after("Recording status change NodeNotReady event message for node ")
        .or_else(|| message.name_between("Node ", " is unresponsive as of"))
        .or_else(|| message.field_of("Node is unresponsive", "node"))
}

fn ready_node(message: Message<'_>) -> Option<&str> {
    message
        .name_between("Node ", " is healthy again")
        .or_else(|| message.field_of("Node is healthy again", "node"))
}

fn not_ready_pod(message: Message<'_>) -> Option<&str> {
    message
        .field_of("Updating ready status of pod to false", "pod")
        .or_else(|| message.name_between("Updating ready status of pod ", " to false"))
}

fn evicted_pod(message: Message<'_>) -> Option<&str> {
    if message.starts_with("Deleting pod") && message.text.contains("taint-eviction") {
        return message.field("pod");
    }

    message
        .field_of("NoExecuteTaintManager is deleting pod", "pod")
        .or_else(|| message.name_after("NoExecuteTaintManager is deleting Pod: "))
}
