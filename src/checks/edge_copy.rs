//! What the `edge-*` checks share. They compare a copy of a node's database with the cluster, and
//! the two are of different moments.

use super::{Code, Finding, Severity};
use crate::fleet::{Assessment, Class, Fleet, IN_FLIGHT};
use crate::model::kinds::node::NODE;
use crate::model::kinds::record::Acknowledged;
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::remedy::Remedy;
use crate::snapshot::{EdgeObject, EdgeStore, Lookup};

/// A copy that is older than this says nothing of the present.
const OLDEST_COPY: Span = Span::minutes(60);

/// An object that the node had acknowledged when its database was copied.
pub(super) struct Delivered<'f, 'a> {
    pub assessment: &'f Assessment<'a>,
    pub object: ObjectRef,
    pub version: u64,
}

pub(super) fn delivered<'f, 'a>(fleet: &'f Fleet<'a>, store: &EdgeStore) -> Vec<Delivered<'f, 'a>> {
    let Some(newest_in_copy) = store.newest_version() else {
        return Vec::new();
    };

    let mut delivered = Vec::new();
    for assessment in fleet.records_of(&store.node) {
        if let Some(version) = version_before_copy(fleet, store, assessment)
            && version <= newest_in_copy
        {
            delivered.push(Delivered {
                assessment,
                object: assessment.object(),
                version,
            });
        }
    }
    delivered
}

/// Whether the node had confirmed this object by the time that its database was copied.
pub fn should_be_in_copy(fleet: &Fleet, store: &EdgeStore, assessment: &Assessment) -> bool {
    let version = version_before_copy(fleet, store, assessment);
    version
        .zip(store.newest_version())
        .is_some_and(|(version, newest)| version <= newest)
}

/// The version that the node has confirmed, unless the times show that it did so after the copy.
fn version_before_copy(fleet: &Fleet, store: &EdgeStore, assessment: &Assessment) -> Option<u64> {
    let is_stored_as_sent =
        fleet.classifier.is_acknowledged(assessment) && !assessment.is_of(&NODE);
    let written_and_copied = assessment.record.metadata.written.zip(store.last_contact);
    let was_acknowledged_later =
        written_and_copied.is_some_and(|(written, copied)| written - copied > IN_FLIGHT);

    match assessment.record.acknowledged() {
        Acknowledged::Version(version)
            if assessment.class == Class::Delivered
                && is_stored_as_sent
                && !was_acknowledged_later =>
        {
            Some(version)
        }
        _ => None,
    }
}

/// Whether the cluster has neither this object, nor a record that would delete it from the node.
pub(super) fn is_forgotten(fleet: &Fleet, store: &EdgeStore, row: &EdgeObject) -> bool {
    let snapshot = fleet.snapshot;
    let may_be_newer_than_dump = !snapshot.confirmed
        && row
            .created
            .is_some_and(|created| fleet.now - created < IN_FLIGHT);
    if row.uid.is_empty() || may_be_newer_than_dump {
        return false;
    }

    let is_gone = match snapshot.find(&row.reference()) {
        Lookup::Present(live) => {
            !live.is_manifest() && live.uid != row.uid && !is_after(row.created, live.created)
        }
        Lookup::Absent => true,
        Lookup::Unknown => false,
    };
    is_gone
        && snapshot
            .record(&store.node, row.namespace(), &row.uid)
            .is_absent()
}

/// Why the node may have changed since the copy was made.
pub(super) fn why_outdated(fleet: &Fleet, store: &EdgeStore) -> Option<&'static str> {
    let node = fleet
        .snapshot
        .node(&store.node)
        .present()
        .filter(|node| node.metadata.uid == store.node_uid)?;
    let copied = store.last_contact? + IN_FLIGHT;
    let mut started_pods = fleet
        .pods_on(node.name())
        .filter(|pod| pod.was_seen_by_node());

    if node.is_ready() && is_after(node.state_since(), Some(copied)) {
        Some("the node has reconnected since the database was copied")
    } else if started_pods.any(|pod| is_after(pod.metadata.created, Some(copied))) {
        Some("the node has started pods since the database was copied")
    } else if fleet.last_contact(node)? - copied > OLDEST_COPY {
        Some("the database was copied over an hour before the node was last seen")
    } else {
        None
    }
}

/// False unless both times are known.
fn is_after(time: Option<Time>, other: Option<Time>) -> bool {
    time.zip(other).is_some_and(|(time, other)| time > other)
}

/// Adds what every finding from a database has.
pub(super) fn finding(
    fleet: &Fleet,
    store: &EdgeStore,
    code: Code,
    severity: Severity,
    object: ObjectRef,
    message: String,
    remedy: Remedy,
) -> Finding {
    Finding::new(code, severity, object.clone(), message, remedy)
        .on_node(store.node.as_str())
        .qualified(&store.node)
        .facts(describe_age(fleet, store))
        .resting_on([object])
}

pub(super) fn describe_age(fleet: &Fleet, store: &EdgeStore) -> Option<String> {
    Some(format!(
        "the database was last updated at {}",
        fleet.when(store.last_contact?)
    ))
}
