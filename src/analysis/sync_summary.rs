//! ObjectSyncs, counted by node and kind.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{HasProblem, SyncRow, SyncState};
use crate::model::Text;

#[derive(Clone, Copy, Default, Serialize)]
pub struct SyncCounts {
    pub delivered: usize,
    /// Waiting for an offline node, or in flight.
    pub waiting: usize,
    pub stale: usize,
    pub unknown: usize,
}

#[derive(Serialize)]
pub struct SummaryRow {
    /// `NODE/KIND`.
    pub name: String,
    pub node: Option<Text>,
    #[serde(serialize_with = "crate::model::empty_as_null")]
    pub kind: Text,
    pub total: usize,
    #[serde(flatten)]
    pub counts: SyncCounts,
}

impl SyncCounts {
    pub(super) fn add(&mut self, state: SyncState) {
        match state {
            SyncState::Delivered => self.delivered += 1,
            SyncState::InFlight | SyncState::Waiting => self.waiting += 1,
            SyncState::Unknown => self.unknown += 1,
            _ => self.stale += 1,
        }
    }

    pub fn total(self) -> usize {
        self.delivered + self.undelivered() + self.unknown
    }

    /// The number of ObjectSyncs that are known not to be delivered.
    pub fn undelivered(self) -> usize {
        self.waiting + self.stale
    }
}

impl SummaryRow {
    pub fn of(rows: &[SyncRow]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, SyncCounts>::new();
        for row in rows {
            let group = (&row.node, &row.object.kind.name);
            groups.entry(group).or_default().add(row.state);
        }

        groups
            .into_iter()
            .map(|((node, kind), counts)| Self::new(node.clone(), kind.clone(), counts))
            .collect()
    }

    fn new(node: Option<Text>, kind: Text, counts: SyncCounts) -> Self {
        let name = match &node {
            Some(node) => format!("{node}/{kind}"),
            None => format!("/{kind}"),
        };

        Self {
            name,
            node,
            kind,
            total: counts.total(),
            counts,
        }
    }
}

impl HasProblem for SummaryRow {
    fn has_problem(&self) -> bool {
        self.counts.undelivered() > 0
    }
}
