//! What happened on each node: Events, and the changes that only objects and logs show.

mod entry;
mod pod_locations;
mod reason;
mod sources;

use std::collections::{HashMap, HashSet};

pub use entry::{EntrySource, TimelineEntry};
pub use reason::Reason;

use self::pod_locations::PodLocations;
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::node::NODE;
use crate::model::{HasMeta, Span, Text, Time};

/// The times that two sources give for the same change can differ by this much.
const SAME_MOMENT: Span = Span::seconds(6);

/// The timeline's entries in scope, sorted by node and then by time.
pub fn timeline(fleet: &Fleet, scope: &Scope) -> Vec<TimelineEntry> {
    let mut entries = gather(fleet, scope);
    let names = names_in_namespace(fleet, scope);
    entries.retain(|entry| is_in_scope(entry, scope, &names));
    drop_duplicates(&mut entries);
    entries.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
    entries
}

/// Collects the entries of all sources. Events come first, so that an Event is kept and its
/// duplicates are dropped.
fn gather(fleet: &Fleet, scope: &Scope) -> Vec<TimelineEntry> {
    let snapshot = fleet.snapshot;
    let locations = PodLocations::new(fleet);

    let events = snapshot.objects.events().iter();
    let of_events = events.filter_map(|event| sources::of_event(event, &locations));
    let of_nodes = fleet
        .nodes()
        .filter(|node| scope.nodes.contains(node.name()))
        .flat_map(|node| sources::of_node(fleet, node));
    let of_pods = fleet.pods().flat_map(sources::of_pod);
    let of_logs = snapshot
        .history
        .iter()
        .filter_map(|observation| sources::of_observation(observation, &locations));

    of_events
        .chain(of_nodes)
        .chain(of_pods)
        .chain(of_logs)
        .collect()
}

/// The names of the objects that are or were in the namespace of `-n`. A log can name an object
/// without its namespace, and the object is then matched by name.
fn names_in_namespace(fleet: &Fleet, scope: &Scope) -> HashSet<Text> {
    let Some(namespace) = scope.namespaces.single() else {
        return HashSet::new();
    };

    let objects = &fleet.snapshot.objects;
    let existing = objects
        .metas()
        .filter(|meta| meta.namespace() == Some(namespace))
        .map(|meta| meta.name.clone());
    let of_events = objects.events().iter().map(|event| event.object());
    let of_logs = fleet
        .snapshot
        .history
        .iter()
        .filter_map(|observation| observation.object.clone());
    let earlier = of_events
        .chain(of_logs)
        .filter(|object| object.namespace() == Some(namespace));
    existing.chain(earlier.map(|object| object.name)).collect()
}

fn is_in_scope(entry: &TimelineEntry, scope: &Scope, names: &HashSet<Text>) -> bool {
    let object = &entry.object;
    let is_in_namespace = match (scope.namespaces.single(), object.namespace()) {
        (None, _) => true,
        (Some(chosen), Some(own)) => chosen == own,
        (Some(_), None) => object.kind == NODE || names.contains(&object.name),
    };
    is_in_namespace && scope.nodes.includes(entry.node.as_deref())
}

/// What an entry says, apart from its time and its source.
#[derive(PartialEq, Eq, Hash)]
struct Occurrence {
    object: Text,
    reason: Reason,
    /// The message of a taint entry. A node gets several taints at once, and only their messages
    /// differ.
    taint: Option<String>,
}

/// Drops an entry if an earlier entry reports the same change at about the same time. An Event is
/// always kept.
fn drop_duplicates(entries: &mut Vec<TimelineEntry>) {
    let mut known_times = HashMap::<Occurrence, Vec<Time>>::new();

    entries.retain(|entry| {
        let occurrence = Occurrence {
            object: entry.object.name.clone(),
            reason: entry.reason.clone(),
            taint: match entry.reason {
                Reason::TaintAdded => Some(entry.message.clone()),
                _ => None,
            },
        };
        let times = known_times.entry(occurrence).or_default();

        let is_kept = entry.source == EntrySource::Event || !starts_near(entry, times);
        times.extend([entry.time, entry.first_time].into_iter().flatten());
        is_kept
    });
}

fn starts_near(entry: &TimelineEntry, times: &[Time]) -> bool {
    let Some(start) = entry.first_time else {
        return false;
    };
    times
        .iter()
        .any(|time| (start - SAME_MOMENT..=start + SAME_MOMENT).contains(time))
}

/// The fields are compared in this order, and `false` comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey<'a> {
    has_no_node: bool,
    node: Option<&'a str>,
    has_time: bool,
    time: Option<Time>,
    // Within one second, causes come first. A node's entry explains the entries of its pods. A
    // failure or a delete explains why the next pod is scheduled.
    is_not_of_the_node: bool,
    is_normal: bool,
    is_not_a_delete: bool,
    is_scheduling: bool,
}

fn sort_key(entry: &TimelineEntry) -> SortKey<'_> {
    SortKey {
        has_no_node: entry.node.is_none(),
        node: entry.node.as_deref(),
        has_time: entry.time.is_some(),
        time: entry.time,
        is_not_of_the_node: entry.object.kind != NODE,
        is_normal: !entry.is_warning(),
        is_not_a_delete: entry.reason != Reason::SuccessfulDelete,
        is_scheduling: entry.reason == Reason::Scheduled,
    }
}
