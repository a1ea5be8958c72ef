//! What happened on each node: Events, joined with what only the objects and the logs tell.

mod entry;
mod sources;

use std::collections::HashMap;

pub use entry::Entry;

use self::sources::{Whereabouts, of_event, of_node, of_pod, of_sighting};

use crate::fleet::{Fleet, Scope};
use crate::model::kinds::node::NODE;
use crate::model::{HasMeta, Span, Time};

/// Two sources date the same thing this far apart.
const SAME_MOMENT: Span = Span::seconds(6);

/// Sorted by node, then by time.
pub fn timeline(fleet: &Fleet, scope: &Scope) -> Vec<Entry> {
    let whereabouts = Whereabouts::of(fleet);
    let mut entries: Vec<_> = fleet
        .snapshot
        .objects
        .events()
        .iter()
        .filter_map(|event| of_event(event, &whereabouts))
        .collect();
    let mut known = HashMap::<_, Vec<_>>::new();
    let mut is_new = |entry: &Entry| {
        let times = known
            .entry((
                entry.object.name.clone(),
                entry.reason.clone(),
                (entry.reason == "TaintAdded").then(|| entry.message.clone()),
            ))
            .or_default();
        let is_near = |other: &Time| {
            entry
                .first_time
                .is_some_and(|time| (time - *other).max(*other - time) <= SAME_MOMENT)
        };
        let is_new = entry.source == "event" || !times.iter().any(is_near);
        times.extend(entry.time.into_iter().chain(entry.first_time));
        is_new
    };
    entries.extend(
        fleet
            .snapshot
            .objects
            .nodes()
            .iter()
            .filter(|node| scope.nodes.contains(node.name()))
            .flat_map(|node| of_node(fleet, node)),
    );
    entries.extend(
        fleet
            .pods()
            .filter(|pod| !pod.node().is_empty())
            .flat_map(of_pod),
    );
    entries.extend(
        fleet
            .snapshot
            .history
            .iter()
            .filter_map(|sighting| of_sighting(sighting, &whereabouts)),
    );
    entries.retain(|entry| {
        scope.nodes.contains(&entry.node)
            && (entry.object.namespace.is_none()
                || scope.namespaces.includes(entry.object.namespace()))
            && is_new(entry)
    });
    // Within one second, the node's own news explains its pods', and a failure explains the replacement.
    let rank = |entry: &Entry| {
        (
            entry.object.kind != NODE,
            !entry.is_warning(),
            entry.reason != "SuccessfulDelete",
            entry.reason == "Scheduled",
        )
    };
    entries.sort_by(|a, b| {
        (a.node.is_empty(), &a.node, a.time, rank(a)).cmp(&(
            b.node.is_empty(),
            &b.node,
            b.time,
            rank(b),
        ))
    });
    entries
}
