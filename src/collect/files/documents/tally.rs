//! Which kinds and namespaces a group of objects has, and so what may be called absent.

use std::collections::{BTreeMap, BTreeSet};

use crate::collect::files::place::ExpectedList;
use crate::model::kinds::node::NODE;
use crate::model::{Catalog, Kind, Meta, Namespaces, Text};
use crate::snapshot::Coverage;

#[derive(Default)]
pub struct Tally {
    kinds: BTreeMap<Kind, Seen>,
    /// Kinds with an object whose name could not be read. That object could have any name, so no
    /// object of the kind is known to be absent.
    kinds_with_nameless: BTreeSet<Kind>,
}

/// What was seen of one kind.
#[derive(Default)]
struct Seen {
    /// `None` stands for the objects that are in no namespace.
    namespaces: BTreeSet<Option<Text>>,
    count: usize,
}

impl Tally {
    pub fn add(&mut self, kind: Kind, meta: &Meta) {
        let seen = self.kinds.entry(kind).or_default();
        seen.count += 1;

        if !meta.is_manifest() && !seen.namespaces.contains(&meta.namespace) {
            seen.namespaces.insert(meta.namespace.clone());
        }
    }

    pub fn add_nameless(&mut self, kind: Kind) {
        self.kinds_with_nameless.insert(kind);
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn has(&self, kind: &Kind) -> bool {
        self.kinds.contains_key(kind)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.keys()
    }

    /// Whether the objects include both Nodes and records, as a dump does and a small selection
    /// does not.
    pub fn looks_like_a_dump(&self) -> bool {
        self.has(&NODE) && self.kinds().any(Kind::is_record)
    }

    /// Whether every object is of the expected kind and namespace, and has a name.
    pub fn fits(&self, expected: &ExpectedList) -> bool {
        let expected_kind = &expected.resource.kind;
        if self.kinds_with_nameless.contains(expected_kind) {
            return false;
        }

        self.kinds.iter().all(|(kind, seen)| {
            let mut namespaces = seen.namespaces.iter();
            kind == expected_kind && namespaces.all(|namespace| *namespace == expected.namespace)
        })
    }

    /// Takes each kind with at least `min_objects` as complete in the namespaces where it was seen.
    pub fn coverage(&self, catalog: &Catalog, min_objects: usize) -> Coverage {
        let mut coverage = Coverage::default();
        for (kind, seen) in &self.kinds {
            if seen.count < min_objects || self.kinds_with_nameless.contains(kind) {
                continue;
            }

            let resource = catalog.get(kind);
            let is_namespaced = resource.is_some_and(|resource| resource.namespaced);
            for namespace in &seen.namespaces {
                // A pod without a namespace must not mark the pods of all namespaces as listed.
                if namespace.is_some() == is_namespaced {
                    let namespaces = Namespaces::around(namespace.as_deref());
                    coverage.mark_listed(kind, namespaces);
                }
            }
        }
        coverage
    }
}
