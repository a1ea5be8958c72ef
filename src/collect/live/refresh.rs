//! Reading chosen objects again, consistently, with a number of requests that is bounded by kinds and pages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicUsize;

use super::CONNECTIONS;
use super::list::{PAGE, Query};
use crate::client::{Api, Failure};
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, Kind, Meta, Namespaces, ObjectRef, Resource};
use crate::parallel;
use crate::snapshot::{ReadFailure, Snapshot};

/// Reading this many objects one by one costs the server less than one page of a consistent list.
const SINGLES_PER_PAGE: usize = 4;

pub struct Refresh<'a> {
    api: &'a Api,
    keeps_originals: bool,
}

impl<'a> Refresh<'a> {
    pub fn new(api: &'a Api) -> Self {
        Self {
            api,
            keeps_originals: false,
        }
    }

    pub fn for_repair(api: &'a Api) -> Self {
        Self {
            api,
            keeps_originals: true,
        }
    }

    /// Afterwards each of these objects is as the server has it now, or absent, or unknown if its read failed.
    /// Failures are noted in the snapshot, and the first is returned as well.
    pub fn run(&self, snapshot: &mut Snapshot, keys: &BTreeSet<ObjectRef>) -> Option<Failure> {
        // Records first: an object read after its record is at least as new, so it cannot seem gone or behind.
        let (records, others): (Vec<_>, Vec<_>) = keys.iter().partition(|key| key.kind.is_record());
        let [of_records, of_others] = [records, others].map(|keys| self.stage(snapshot, &keys));
        snapshot.now = snapshot.now.max(self.api.now().unwrap_or_default());
        of_records.or(of_others)
    }

    fn stage(&self, snapshot: &mut Snapshot, keys: &[&ObjectRef]) -> Option<Failure> {
        let mut by_kind = BTreeMap::<&Kind, Vec<&ObjectRef>>::new();
        for key in keys {
            by_kind.entry(&key.kind).or_default().push(key);
        }
        let mut reads = Vec::new();
        for (kind, keys) in &by_kind {
            let Some(resource) = snapshot.catalog.get(kind) else {
                continue;
            };
            // A selection of pods does not show how many there are, but nearly every pod has a record.
            let size = if **kind == POD {
                snapshot.objects.count(&OBJECT_SYNC) / 3
            } else {
                0
            }
            .max(snapshot.objects.count(kind));
            reads.extend(self.reads(resource, keys, SINGLES_PER_PAGE * (1 + size / PAGE)));
        }
        if reads.is_empty() {
            return None;
        }
        let mut first_failure = None;
        let outcomes = parallel::map(&reads, CONNECTIONS, |(query, keys)| {
            query.run(self.api, &AtomicUsize::new(0), &|meta| includes(keys, meta))
        });
        snapshot
            .objects
            .retain(|kind, meta| !by_kind.get(kind).is_some_and(|keys| includes(keys, meta)));
        for ((query, keys), outcome) in reads.iter().zip(outcomes) {
            keys.iter()
                .for_each(|key| snapshot.coverage.mark_unreadable(key));
            match outcome {
                Ok(listing) => {
                    keys.iter()
                        .filter(|_| listing.is_complete())
                        .for_each(|key| snapshot.coverage.mark_requested(key));
                    listing.report_odd_objects(&query.resource.kind, snapshot);
                    snapshot.objects.merge(listing.objects);
                }
                Err(failure) => {
                    snapshot.add_failure(ReadFailure::List {
                        kind: query.resource.kind.clone(),
                        namespaces: Namespaces::around(query.namespace.non_empty()),
                        cause: super::cause(&failure),
                    });
                    first_failure.get_or_insert(failure);
                }
            }
        }
        snapshot.objects.sort();
        first_failure
    }

    /// One request for each object, or for each namespace, or for all: the narrowest that stays within `budget`.
    fn reads<'k>(
        &self,
        resource: &Resource,
        keys: &'k [&'k ObjectRef],
        budget: usize,
    ) -> Vec<(Query, &'k [&'k ObjectRef])> {
        let query = |namespace: Option<&str>| Query {
            keeps_originals: self.keeps_originals,
            ..Query::new(resource.clone(), namespace)
        };
        let namespaces: Vec<_> = keys.chunk_by(|a, b| a.namespace == b.namespace).collect();
        if keys.len() <= budget {
            keys.chunks(1)
                .map(|one| (query(one[0].namespace()).named(&one[0].name), one))
                .collect()
        } else if namespaces.len() <= budget {
            namespaces
                .into_iter()
                .map(|keys| (query(keys[0].namespace()), keys))
                .collect()
        } else {
            vec![(query(None), keys)]
        }
    }
}

/// `keys` are of one kind, and sorted.
fn includes(keys: &[&ObjectRef], meta: &Meta) -> bool {
    keys.binary_search_by(|key| (key.namespace(), &key.name).cmp(&(meta.namespace(), &meta.name)))
        .is_ok()
}
