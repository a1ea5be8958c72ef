//! Reading chosen objects again, consistently. The number of requests is bounded by kinds and
//! pages.

use std::collections::BTreeSet;

use super::list::PAGE_SIZE;
use super::{CONNECTIONS, Query, Reader, cause_of};
use crate::client::RequestError;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::kinds::secret::SECRET;
use crate::model::{Kind, Meta, Namespaces, ObjectRef};
use crate::parallel;
use crate::progress::Silent;
use crate::snapshot::{ReadFailure, Snapshot};

/// Reading this many objects one by one costs the server less than one page of a consistent list.
const SINGLE_READS_PER_PAGE: usize = 4;

/// One request, and the objects that it is made for.
struct Batch<'a> {
    query: Query,
    /// The objects, all of one kind and sorted.
    objects: &'a [&'a ObjectRef],
}

impl Reader<'_> {
    /// Reads these objects again. Afterwards each object is current, or absent, or unknown if its
    /// read failed. Failures are noted in the snapshot.
    pub fn refresh(&self, snapshot: &mut Snapshot, objects: &BTreeSet<ObjectRef>) {
        // The snapshot notes every failure, so the returned error is not needed.
        let _ = self.try_refresh(snapshot, objects);
    }

    /// As [`Self::refresh`], but also returns the first failure.
    pub fn try_refresh(
        &self,
        snapshot: &mut Snapshot,
        objects: &BTreeSet<ObjectRef>,
    ) -> Result<(), RequestError> {
        // Read the records first. Each object is then at least as new as its record, so a new
        // object cannot look deleted.
        let (records, others): (Vec<_>, Vec<_>) =
            objects.iter().partition(|object| object.kind.is_record());
        let of_records = self.refresh_together(snapshot, &records);
        let of_others = self.refresh_together(snapshot, &others);

        if let Some(server_time) = self.client.server_time() {
            snapshot.now = snapshot.now.max(server_time);
        }
        of_records.and(of_others)
    }

    /// Reads these objects again, in parallel. `objects` must be sorted.
    fn refresh_together(
        &self,
        snapshot: &mut Snapshot,
        objects: &[&ObjectRef],
    ) -> Result<(), RequestError> {
        let by_kind: Vec<_> = objects.chunk_by(|a, b| a.kind == b.kind).collect();
        let batches: Vec<_> = by_kind
            .iter()
            .flat_map(|objects| batches_for(snapshot, objects))
            .collect();
        if batches.is_empty() {
            return Ok(());
        }

        let results = parallel::map(&batches, CONNECTIONS, |batch| {
            self.list(&batch.query, &Silent, &|meta| includes(batch.objects, meta))
        });

        // Drop the old copies of these objects, whether or not the new read worked.
        snapshot.objects.retain(|kind, meta| {
            !by_kind
                .iter()
                .any(|objects| objects[0].kind == *kind && includes(objects, meta))
        });

        let mut first_error = None;
        for (batch, result) in batches.iter().zip(results) {
            let is_complete = result.as_ref().is_ok_and(|listing| listing.is_complete());
            for object in batch.objects {
                if is_complete {
                    snapshot.coverage.mark_requested(object);
                } else {
                    snapshot.coverage.mark_unreadable(object);
                }
            }

            match result {
                Ok(listing) => listing.add_to(snapshot, batch.query.kind()),
                // The first read has already noted this refusal, as a failure or as a gap.
                Err(error)
                    if error.is_forbidden()
                        && *batch.query.kind() == SECRET
                        && snapshot.may_not_list_secrets() =>
                {
                    first_error.get_or_insert(error);
                }
                Err(error) => {
                    snapshot.add_failure(ReadFailure::List {
                        kind: batch.query.kind().clone(),
                        namespaces: batch.query.namespaces.clone(),
                        cause: cause_of(&error),
                    });
                    first_error.get_or_insert(error);
                }
            }
        }

        snapshot.objects.sort();
        first_error.map_or(Ok(()), Err)
    }
}

/// Plans one request for each object, or one for each namespace, or one for all objects. Chooses
/// the narrowest plan that costs no more than a full list. `objects` must be of one kind, and
/// sorted.
fn batches_for<'a>(snapshot: &Snapshot, objects: &'a [&'a ObjectRef]) -> Vec<Batch<'a>> {
    let kind = &objects[0].kind;
    let Some(resource) = snapshot.catalog.get(kind) else {
        return Vec::new();
    };
    let query_around =
        |object: &ObjectRef| Query::new(resource.clone(), &Namespaces::around(object.namespace()));

    let pages = 1 + estimated_count(snapshot, kind) / PAGE_SIZE as usize;
    let most_requests = SINGLE_READS_PER_PAGE * pages;

    if objects.len() <= most_requests {
        let single = |objects: &'a [&ObjectRef]| Batch {
            query: query_around(objects[0]).named(&objects[0].name),
            objects,
        };
        return objects.chunks(1).map(single).collect();
    }

    let by_namespace: Vec<_> = objects
        .chunk_by(|a, b| a.namespace == b.namespace)
        .collect();
    if by_namespace.len() <= most_requests {
        return by_namespace
            .into_iter()
            .map(|objects| Batch {
                query: query_around(objects[0]),
                objects,
            })
            .collect();
    }

    vec![Batch {
        query: Query::new(resource.clone(), &Namespaces::All),
        objects,
    }]
}

/// Estimates how many objects of this kind the cluster has.
fn estimated_count(snapshot: &Snapshot, kind: &Kind) -> usize {
    let count = snapshot.objects.count(kind);

    // A filtered list of pods does not show their total, but about every third record belongs to a
    // pod.
    if *kind == POD {
        count.max(snapshot.objects.count(&OBJECT_SYNC) / 3)
    } else {
        count
    }
}

/// Whether `meta` is among `objects`, which must be of one kind, and sorted.
fn includes(objects: &[&ObjectRef], meta: &Meta) -> bool {
    objects
        .binary_search_by(|object| {
            (&object.namespace, &object.name).cmp(&(&meta.namespace, &meta.name))
        })
        .is_ok()
}
