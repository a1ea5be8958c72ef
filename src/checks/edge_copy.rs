//! What the `edge-*` checks share. These checks compare the cluster with a copy of a node's
//! database, which was made at another time.

use super::{Code, Finding, Severity};
use crate::fleet::{Fleet, IN_FLIGHT};
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::remedy::Remedy;
use crate::snapshot::{EdgeObject, EdgeStore, Lookup};

/// A copy that is older than this says nothing of the present.
const OLDEST_COPY: Span = Span::minutes(60);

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

/// A finding from a node's database, with the parts that all such findings share.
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
