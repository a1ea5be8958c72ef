//! What a check must have to be complete. It always runs on what there is, and is listed as skipped if that is less.

use std::collections::BTreeSet;

use serde::Serialize;

use super::CHECKS;
use crate::fleet::Class;
use crate::fleet::Fleet;
use crate::model::{Kind, kind};

pub(super) enum Need {
    List(&'static Kind),
    /// The objects that the records name.
    Targets,
    EdgeDatabase,
    CloudcoreSettings,
    CloudcoreVersion,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Skipped {
    pub code: &'static str,
    pub reason: String,
}

impl Need {
    pub const NODES: Self = Self::List(&kind::NODE);
    pub const PODS: Self = Self::List(&kind::POD);
    pub const EVENTS: Self = Self::List(&kind::EVENT);
    pub const RECORDS: Self = Self::List(&kind::OBJECT_SYNC);
    pub const CLUSTER_RECORDS: Self = Self::List(&kind::CLUSTER_OBJECT_SYNC);

    fn lack(&self, fleet: &Fleet, unknown_targets: &BTreeSet<String>) -> Option<String> {
        let (snapshot, coverage) = (fleet.snapshot, &fleet.snapshot.coverage);
        match self {
            Self::List(kind) => (!coverage.has_list(kind) || coverage.has_gap(kind)).then(|| coverage.gap(kind)),
            Self::Targets => {
                (!unknown_targets.is_empty()).then(|| Vec::from_iter(unknown_targets.iter().cloned()).join(", "))
            }
            Self::EdgeDatabase => snapshot.edge_stores.is_empty().then(|| "no edge database was given with -f".into()),
            Self::CloudcoreSettings => snapshot
                .cloudcore_settings()
                .is_none()
                .then(|| format!("no cloudcore ConfigMap was read in namespace {}", snapshot.cloudcore.namespace())),
            Self::CloudcoreVersion => snapshot
                .cloudcore_version()
                .is_none()
                .then(|| "cloudcore's version is unknown; see --cloudcore-version".into()),
        }
    }
}

/// `wants_node` says whose records were meant to be judged.
pub fn skipped(fleet: &Fleet, wants_node: impl Fn(&str) -> bool) -> Vec<Skipped> {
    let unknown = fleet.records.iter().filter(|each| each.class == Class::Unknown && wants_node(each.record.node()));
    let unknown_targets = unknown.map(|each| each.gap(fleet.snapshot)).collect();
    let lacking = CHECKS.iter().filter_map(|check| {
        let reason = check.needs.iter().find_map(|need| need.lack(fleet, &unknown_targets))?;
        Some(Skipped { code: check.code, reason })
    });
    lacking.collect()
}
