//! What a support bundle shows as a whole, once all its files are read.

use std::collections::BTreeSet;

use super::place::Uncollected;
use crate::model::kinds::metadata_only::CUSTOM_RESOURCE_DEFINITION;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::{Kind, Namespaces, ObjectRef, Text};
use crate::snapshot::{Coverage, GapReason, Snapshot};

/// What is known of the support bundle that is being read.
#[derive(Clone, Default)]
pub struct Bundle {
    /// The namespaces that were collected. The bundle has a pod list for each, even if the list is
    /// empty.
    pub namespaces: BTreeSet<Text>,
    pub lacks_custom_resources: bool,
    pub is_truncated: bool,
}

impl Bundle {
    pub(super) fn note_collector_error(
        &mut self,
        uncollected: &Uncollected,
        coverage: &mut Coverage,
    ) {
        let kinds: &[&Kind] = match uncollected {
            Uncollected::Kind(kind) => &[kind],
            Uncollected::CustomResources => {
                self.lacks_custom_resources = true;
                &[&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC]
            }
        };

        for kind in kinds {
            coverage.mark_gap(kind, Namespaces::All, GapReason::CollectorFailed);
        }
    }

    /// Marks the records as listed, where the bundle allows that conclusion. A bundle has no file
    /// for a CRD without objects. So a missing file means "no objects", but only if no error could
    /// explain it.
    pub(super) fn close(self, snapshot: &mut Snapshot) {
        let may_lack_files =
            self.lacks_custom_resources || self.is_truncated || !snapshot.failures.is_empty();
        if self.namespaces.is_empty() || may_lack_files {
            return;
        }

        snapshot.objects.sort();
        if has_crd(snapshot, &OBJECT_SYNC) {
            for namespace in self.namespaces {
                snapshot
                    .coverage
                    .mark_listed(&OBJECT_SYNC, Namespaces::Only(namespace));
            }
        }
        if has_crd(snapshot, &CLUSTER_OBJECT_SYNC) {
            snapshot
                .coverage
                .mark_listed(&CLUSTER_OBJECT_SYNC, Namespaces::All);
        }
    }
}

fn has_crd(snapshot: &Snapshot, kind: &Kind) -> bool {
    let name = format!("{}.{}", kind.plural(), kind.group);
    let crd = ObjectRef::new(&CUSTOM_RESOURCE_DEFINITION, None, &name);
    snapshot.objects.meta(&crd).is_some()
}
