use super::nodes::findings_cell;
use crate::analysis::GroupRow;
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for GroupRow {
    const KIND: &'static str = "NodeGroupSummaryList";
    const NOUN: &'static str = "nodes";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("GROUP"),
        Column::always("NODES"),
        Column::always("CONNECTED"),
        Column::always("OFFLINE"),
        Column::if_filled("PLANNED"),
        Column::always("PODS"),
        Column::always("FINDINGS"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let pods = self.pods.map(|pods| (pods.ready, pods.total));
        vec![
            Cell::text(self.title()),
            Cell::text(self.nodes),
            Cell::text(self.connected),
            Cell::text(self.offline).toned(if self.offline > 0 {
                Tone::Bad
            } else {
                Tone::Plain
            }),
            Cell::optional(Some(self.planned).filter(|planned| *planned > 0)),
            Cell::share(pods),
            findings_cell(self.findings),
        ]
    }

    fn reference(&self) -> String {
        match &self.name {
            Some(value) => format!("{}={value}", self.label),
            None => format!("!{}", self.label),
        }
    }
}
