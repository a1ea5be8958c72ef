//! cloudcore's messages about its sessions with nodes, and about deletes.

use super::message::{Message, split_name};
use crate::model::{Kind, ObjectRef, Text};
use crate::snapshot::{Observation, Signal};

pub fn observation_in(message: Message) -> Option<Observation> {
    connection_change(message)
        .or_else(|| record_not_removed(message))
        .or_else(|| delete_sent(message))
        .or_else(|| session_failure(message))
}

/// `edge node NODE for project PROJECT connected`.
fn connection_change(message: Message) -> Option<Observation> {
    let node = message.name_between("edge node ", " for project ")?;

    let word_after_project = message.text.split([' ', '"']).nth(6)?;
    let signal = match word_after_project {
        "connected" => Signal::Connected,
        "disConnected" | "disconnected" => Signal::Disconnected,
        _ => return None,
    };
    Some(Observation::of_node(signal, node))
}

/// `Delete ObjectSync NODE.UID error`.
fn record_not_removed(message: Message) -> Option<Observation> {
    let record = message.name_between("Delete ObjectSync ", " error")?;
    let (node, uid) = record.rsplit_once('.')?;

    Some(Observation {
        uid: Text::optional(uid),
        ..Observation::of_node(Signal::RecordNotRemoved, node)
    })
}

/// `KIND: NAME has been deleted in K8s, send the delete event to edge`.
fn delete_sent(message: Message) -> Option<Observation> {
    let (kind, rest) = message.text.split_once(": ")?;
    if !kind.chars().all(char::is_alphanumeric) {
        return None;
    }

    let (path, rest) = split_name(rest)?;
    if !rest.starts_with(" has been deleted in K8s, send the delete event to edge") {
        return None;
    }
    // With " in sync loop", this line is the ordinary delete of an object that is really gone.
    if rest.contains(" to edge in") {
        return None;
    }

    let kind = Kind::named(kind);
    let object = match path.split_once('/') {
        Some((namespace, name)) => ObjectRef::new(&kind, Some(namespace), name),
        None => ObjectRef::new(&kind, None, path),
    };
    Some(Observation::of_object(Signal::DeleteSent, object))
}

/// cloudcore ended or refused a node's session.
fn session_failure(message: Message) -> Option<Observation> {
    if let Some(node) = timed_out_node(message) {
        return Some(Observation::of_node(Signal::KeepaliveTimeout, node));
    }
    if let Some(node) = message.name_between("Fail to serve node ", ", reach node limit") {
        return Some(Observation::of_node(Signal::NodeLimitReached, node));
    }

    let node = message.name_between("node ", " is deleted, ")?;
    Some(Observation::of_node(Signal::DroppedAsDeleted, node))
}

/// The wording depends on the release.
fn timed_out_node(message: Message<'_>) -> Option<&str> {
    if let Some(node) = message.name_after("timeout to receive keepalive for node ") {
        return Some(node);
    }
    message.name_between(
        "Timeout to receive heart beat from edge node ",
        " for project",
    )
}
