use serde::Serialize;

use super::SINCE;
use crate::analysis::{FindingCounts, HasProblem, NodeRow, SyncCounts};
use crate::fleet::NodeState;
use crate::model::printable;
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for NodeRow {
    const KIND: &'static str = "NodeList";
    const NOUN: &'static str = "nodes";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NAME"),
        Column::always("STATE"),
        SINCE,
        Column::if_room("LAST-SEEN"),
        Column::if_room("VERSION"),
        Column::always("PODS"),
        Column::always("DELIVERED"),
        Column::in_wide("UNDELIVERED"),
        Column::always("FINDINGS"),
        Column::in_wide("CLOUDCORE"),
        Column::in_wide("ADDRESS"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let records = self.records.unwrap_or_default();

        let tone = if self.meant_to_be_off.is_some() {
            Tone::Faint
        } else {
            tone_of(self.state)
        };

        vec![
            Cell::text(&self.name),
            Cell::text(self.state_in_words()).toned(tone),
            Cell::age(self.since, self.now),
            Cell::age(self.last_contact, self.now),
            Cell::optional(self.version.as_ref()),
            Cell::share(self.pods.map(|pods| (pods.ready, pods.total))),
            Cell::share(
                self.records
                    .map(|records| (records.delivered, records.total())),
            ),
            Cell::if_known(self.records.map(undelivered)).sorted_as(records.undelivered()),
            findings_cell(self.findings),
            Cell::optional(self.cloudcore.as_ref()),
            Cell::optional(self.address.as_ref()),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.name)
    }
}

/// A node with the columns that `-L` and `--show-labels` add.
#[derive(Serialize)]
#[serde(transparent)]
pub struct LabelledNode<'a> {
    pub node: NodeRow,
    #[serde(skip)]
    pub columns: &'a LabelColumns,
}

pub struct LabelColumns {
    /// Each key with its header.
    keys: Vec<(String, String)>,
    has_all: bool,
}

impl LabelColumns {
    pub fn new(keys: &[String], has_all: bool) -> Self {
        // As in kubectl, the header has no prefix.
        let header = |key: &str| printable(key.rsplit('/').next().unwrap_or(key)).to_uppercase();
        Self {
            keys: keys.iter().map(|key| (key.clone(), header(key))).collect(),
            has_all,
        }
    }
}

impl Row for LabelledNode<'_> {
    const KIND: &'static str = NodeRow::KIND;
    const NOUN: &'static str = NodeRow::NOUN;
    const COLUMNS: &'static [Column<'static>] = NodeRow::COLUMNS;

    fn added_columns(&self) -> Vec<Column<'_>> {
        let mut columns: Vec<_> = self
            .columns
            .keys
            .iter()
            .map(|(_, header)| Column::label(header))
            .collect();
        columns.extend(self.columns.has_all.then_some(Column::label("LABELS")));
        columns
    }

    fn cells(&self) -> Vec<Cell> {
        let labels = &self.node.labels;
        let mut cells = self.node.cells();
        cells.extend(
            self.columns
                .keys
                .iter()
                .map(|(key, _)| Cell::optional(labels.get(key))),
        );
        if self.columns.has_all {
            let mut pairs: Vec<_> = labels
                .iter()
                .map(|(key, value)| format!("{key}={value}"))
                .collect();
            pairs.sort();
            cells.push(Cell::text(pairs.join(",")));
        }
        cells
    }

    fn reference(&self) -> String {
        self.node.reference()
    }
}

impl HasProblem for LabelledNode<'_> {
    fn has_problem(&self) -> bool {
        self.node.has_problem()
    }
}

pub(super) fn findings_cell(findings: FindingCounts) -> Cell {
    let tone = if findings.error > 0 {
        Tone::Bad
    } else if findings.warning > 0 {
        Tone::Warning
    } else {
        Tone::Plain
    };
    Cell::text(findings.problems()).toned(tone)
}

pub fn tone_of(state: NodeState) -> Tone {
    if state == NodeState::Ready {
        Tone::Good
    } else {
        Tone::Bad
    }
}

/// `9 waiting, 1 stale`, or nothing if all are delivered.
pub fn undelivered(counts: SyncCounts) -> String {
    let mut parts = Vec::new();
    for (count, state) in [
        (counts.waiting, "waiting"),
        (counts.stale, "stale"),
        (counts.unknown, "unknown"),
    ] {
        if count > 0 {
            parts.push(format!("{count} {state}"));
        }
    }
    parts.join(", ")
}
