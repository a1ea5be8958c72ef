//! Why a trace or a forecast may be incomplete.

use serde::{Serialize, Serializer};

use crate::model::{Kind, Namespaces};
use crate::snapshot::{Gap, ReadFailure, Snapshot};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MissingData {
    #[error("{0}")]
    NotListed(Gap),
    #[error("{0}")]
    ReadFailed(ReadFailure),
}

impl MissingData {
    /// A gap for each of `kinds` that was not listed in its namespaces, then every failed read.
    pub(super) fn of(snapshot: &Snapshot, kinds: &[(&Kind, &Namespaces)]) -> Vec<Self> {
        let coverage = &snapshot.coverage;
        let not_listed = kinds
            .iter()
            .filter(|(kind, namespaces)| !coverage.has_list_in(kind, namespaces));
        let gaps =
            not_listed.map(|(kind, namespaces)| Self::NotListed(coverage.gap(kind, namespaces)));
        let failures = snapshot.failures.iter().cloned().map(Self::ReadFailed);

        // A failed list is also a gap, and can fail in several namespaces. No line is shown twice.
        let mut lines = std::collections::HashSet::new();
        gaps.chain(failures)
            .filter(|missing| lines.insert(missing.to_string()))
            .collect()
    }
}

impl Serialize for MissingData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
