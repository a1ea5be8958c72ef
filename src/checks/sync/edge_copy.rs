//! What the `edge-*` checks share: an edge database and the cloud's state are of two different
//! moments.

use crate::checks::{Finding, Severity};
use crate::fleet::{Assessment, Class, Fleet, IN_FLIGHT};
use crate::model::kinds::node::NODE;
use crate::model::kinds::record::Acknowledged;
use crate::model::{HasMeta, ObjectRef, Span};
use crate::snapshot::{EdgeObject, EdgeStore, Lookup};

/// The records that say "delivered" of a version which the copy is new enough to hold.
pub(in crate::checks) fn delivered<'f, 'a>(
    fleet: &'f Fleet<'a>,
    store: &'f EdgeStore,
) -> impl Iterator<Item = (&'f Assessment<'a>, ObjectRef, u64)> {
    let newest = store.newest_version();
    fleet.records_of(&store.node).filter_map(move |assessment| {
        let (Acknowledged::Version(version), key) = (
            assessment.record.acknowledged(),
            assessment.resolved_object()?,
        ) else {
            return None;
        };
        let is_after_the_copy = Some(version) > newest
            || assessment
                .record
                .metadata
                .written
                .zip(store.last_contact)
                .is_some_and(|(written, copied)| written - copied > IN_FLIGHT);
        let is_kept_as_sent = fleet.classifier.is_acknowledged(assessment) && key.kind != NODE;
        (assessment.class == Class::Delivered && is_kept_as_sent && !is_after_the_copy)
            .then_some((assessment, key, version))
    })
}

/// Whether the cloud has neither this object nor a record that would delete it.
pub(in crate::checks) fn is_forgotten(
    fleet: &Fleet,
    store: &EdgeStore,
    object: &EdgeObject,
) -> bool {
    let is_gone = match fleet.snapshot.find(&object.reference()) {
        Lookup::Present(live) => {
            !live.uid.is_empty() && live.uid != object.uid && live.created >= object.created
        }
        lookup => lookup.is_absent(),
    };
    let is_newer_than_the_state = !fleet.snapshot.confirmed
        && object
            .created
            .is_some_and(|created| fleet.now - created < IN_FLIGHT);
    is_gone
        && !object.uid.is_empty()
        && !is_newer_than_the_state
        && fleet
            .snapshot
            .record(&store.node, object.namespace(), &object.uid)
            .is_absent()
}

/// Why the node may have changed since the copy was made.
pub(in crate::checks) fn is_outdated(fleet: &Fleet, store: &EdgeStore) -> Option<&'static str> {
    let node = fleet
        .snapshot
        .node(&store.node)
        .present()
        .filter(|node| node.metadata.uid == store.node_uid)?;
    let copied = store.last_contact? + IN_FLIGHT;
    if node.is_ready() && node.state_since() > Some(copied) {
        Some("the node has reconnected since the database was copied")
    } else if fleet
        .pods_on(node.name())
        .any(|pod| pod.was_seen_by_node() && pod.metadata.created > Some(copied))
    {
        Some("the node has started pods since the database was copied")
    } else {
        (fleet.last_contact(node)? - copied > Span::minutes(60))
            .then_some("the database was copied over an hour before the node's last contact")
    }
}

pub(in crate::checks) fn finding(
    fleet: &Fleet,
    store: &EdgeStore,
    severity: Severity,
    key: ObjectRef,
    message: String,
) -> Finding {
    Finding::new(severity, key.clone(), message)
        .on(&store.node)
        .qualified(&store.node)
        .facts(store.last_contact.map(|time| {
            format!(
                "the database's last contact with the cloud was at {}",
                fleet.when(time)
            )
        }))
        .resting_on(key)
}
