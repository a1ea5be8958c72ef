//! What a copy of a node's database should hold, and what the copy holds instead.
//!
//! The copy and the cluster's state are from different moments, so a difference alone proves nothing.

use super::{Assessment, Class, Fleet, IN_FLIGHT};
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::record::Acknowledged;
use crate::model::{ObjectRef, Text};
use crate::snapshot::EdgeStore;

/// What the node's database has in place of the acknowledged version.
pub enum Staleness<'a> {
    Missing,
    OtherUid(&'a Text),
    OlderVersion(u64),
}

/// An object that the node had acknowledged when its database was copied.
pub struct Delivered<'f, 'a> {
    pub assessment: &'f Assessment<'a>,
    pub object: ObjectRef,
    pub version: u64,
}

pub fn delivered<'f, 'a>(fleet: &'f Fleet<'a>, store: &EdgeStore) -> Vec<Delivered<'f, 'a>> {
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

/// The version that the node has confirmed, unless the confirmation came after the copy.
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

impl Delivered<'_, '_> {
    /// How the database's copy is out of date. `None` if the database has the acknowledged version,
    /// or need not have the object.
    pub fn staleness<'s>(&self, fleet: &Fleet, store: &'s EdgeStore) -> Option<Staleness<'s>> {
        if !should_be_stored(fleet, store, &self.object) {
            return None;
        }
        let Some(copy) = store.stored(&self.object) else {
            return Some(Staleness::Missing);
        };
        if !copy.uid.is_empty() && self.assessment.record.object_uid() != Some(&copy.uid) {
            return Some(Staleness::OtherUid(&copy.uid));
        }

        let version = copy.resource_version?;
        (version < self.version).then_some(Staleness::OlderVersion(version))
    }
}

/// A node stores only its own active pods. An application can watch other pods through the node.
fn should_be_stored(fleet: &Fleet, store: &EdgeStore, object: &ObjectRef) -> bool {
    if object.kind != POD {
        return true;
    }

    let pod = fleet.snapshot.pod(object).present();
    pod.is_some_and(|pod| {
        pod.is_active() && !pod.is_mirror() && pod.node_name() == Some(&store.node)
    })
}

impl Fleet<'_> {
    pub(super) fn is_stale_in_database(&self, pod: &Pod) -> bool {
        let stale = self.stale_pods.get_or_init(|| {
            let stores = self.snapshot.edge_stores.iter();
            let of_store = |store| {
                delivered(self, store).into_iter().filter(move |delivered| {
                    delivered.object.kind == POD && delivered.staleness(self, store).is_some()
                })
            };
            stores
                .flat_map(of_store)
                .map(|stale| stale.object)
                .collect()
        });
        !stale.is_empty() && stale.contains(&pod.reference())
    }
}
