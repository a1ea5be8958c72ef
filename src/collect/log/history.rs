//! Making an observation from a line that fits a signature.

use super::matcher::{Match, is_name};
use crate::kubeedge::signatures::Meaning;
use crate::model::{Kind, ObjectRef, Text};
use crate::snapshot::{Observation, Signal};

pub fn observation_in(found: &Match) -> Option<Observation> {
    let meaning = found.signature.meaning;
    let observation = if meaning == Meaning::Event {
        of_event(found)?
    } else {
        of_signal(meaning.signal()?, found)
    };

    has_valid_names(&observation).then_some(observation)
}

fn of_signal(signal: Signal, found: &Match) -> Observation {
    let text = |name| found.part(name).and_then(Text::optional);
    let about = match (found.part("pod"), found.part("kind"), found.part("object")) {
        (Some(pod), ..) => Observation::of_pod(signal, pod),
        (None, Some(kind), Some(path)) => Observation::of_object(signal, object(kind, path)),
        _ => Observation::new(signal),
    };

    Observation {
        node: text("node"),
        uid: text("uid"),
        reason: text("reason"),
        ..about
    }
}

/// `path` is `NAMESPACE/NAME`, or the name alone.
fn object(kind: &str, path: &str) -> ObjectRef {
    let kind = Kind::named(kind);
    match path.split_once('/') {
        Some((namespace, name)) => ObjectRef::new(&kind, Some(namespace), name),
        None => ObjectRef::new(&kind, None, path),
    }
}

fn of_event(found: &Match) -> Option<Observation> {
    // The namespace is empty for a cluster-scoped object, and missing if `object` includes it.
    let namespace = found.part("namespace").unwrap_or_default();
    let path = format!("{namespace}/{}", found.part("object")?);

    Observation::from_event_parts(
        found.part("reason")?,
        found.part("kind")?,
        path.trim_start_matches('/'),
        found.part("message")?,
    )
}

/// A damaged line could otherwise put any text of the log into a report.
fn has_valid_names(observation: &Observation) -> bool {
    let has_valid_object = observation
        .object
        .as_ref()
        .is_none_or(|object| is_name(&object.name) && object.namespace().is_none_or(is_name));

    has_valid_object
        && observation.node_name().is_none_or(is_name)
        && observation.uid.as_deref().is_none_or(is_name)
}
