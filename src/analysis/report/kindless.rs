//! ObjectSyncs whose spec has no kind. Neither cloudcore nor a check can look up their objects.

use std::collections::{BTreeSet, HashMap};

use crate::fleet::{Fleet, Scope};
use crate::model::{ObjectRef, Text};
use crate::words::{count, some_of};

pub(super) fn note(fleet: &Fleet, scope: &Scope) -> Option<Text> {
    let kindless: Vec<_> = fleet
        .records
        .iter()
        .filter(|assessment| {
            assessment.record.spec.object_kind.is_empty()
                && scope.includes_record(assessment.record)
        })
        .collect();
    if kindless.is_empty() {
        return None;
    }

    // The UID in a record's name identifies the object, if that object was read.
    let snapshot = fleet.snapshot;
    let mut kinds_by_uid = HashMap::new();
    for resource in snapshot.catalog.iter() {
        kinds_by_uid.extend(
            snapshot
                .objects
                .metas_of(&resource.kind)
                .map(|meta| (meta.uid.as_str(), &resource.kind)),
        );
    }
    let objects: BTreeSet<_> = kindless
        .iter()
        .map(|assessment| {
            let object = assessment.object();
            match assessment
                .record
                .object_uid()
                .and_then(|uid| kinds_by_uid.get(uid))
            {
                Some(kind) => ObjectRef {
                    kind: (*kind).clone(),
                    ..object
                },
                None => object,
            }
        })
        .collect();

    let note = format!(
        "cloudcore can never send these again after an outage, because the spec of {} names no kind: {}.",
        count(kindless.len(), "ObjectSync"),
        some_of(&objects, 3)
    );
    Some(note.into())
}
