use super::{SINCE, VERSION_IN_CLUSTER, VERSION_ON_NODE, state_cell, word_to_explain};
use crate::analysis::{CloudObject, SummaryRow, SyncRow};
use crate::model::ObjectRef;
use crate::model::kinds::record::Record;
use crate::output::table::{Cell, Column, Row};

impl Row for SyncRow {
    const KIND: &'static str = "SyncList";
    const NOUN: &'static str = "ObjectSyncs";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NODE"),
        Column::name("KIND"),
        Column::name("OBJECT"),
        Column::always("STATE"),
        SINCE,
        Column::if_room(VERSION_ON_NODE),
        Column::if_room(VERSION_IN_CLUSTER),
        Column::in_wide("NAME"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let in_cluster = match self.cloud_object {
            CloudObject::Same => Cell::optional(self.live_version.as_ref()),
            CloudObject::Recreated => Cell::text("re-created"),
            CloudObject::Deleted => Cell::text("deleted"),
            CloudObject::Unknown => Cell::text("?"),
        };

        vec![
            Cell::optional(self.node.as_ref()),
            Cell::text(&self.object.kind),
            Cell::text(self.object.path()),
            state_cell(self.state),
            Cell::age(self.since, self.now),
            Cell::text(&self.acknowledged_version),
            in_cluster,
            Cell::text(&self.name),
        ]
    }

    fn reference(&self) -> String {
        let namespace = self.namespace.as_deref();
        ObjectRef::new(Record::kind_in(namespace), namespace, &self.name).kubectl_name()
    }

    fn unfamiliar_word(&self) -> Option<&'static str> {
        word_to_explain(self.state)
    }
}

impl Row for SummaryRow {
    const KIND: &'static str = "SyncSummaryList";
    const NOUN: &'static str = SyncRow::NOUN;
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NODE"),
        Column::name("KIND"),
        Column::always("TOTAL"),
        Column::always("DELIVERED"),
        Column::always("WAITING"),
        Column::always("STALE"),
        Column::always("UNKNOWN"),
    ];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::optional(self.node.as_ref()),
            Cell::text(&self.kind),
            Cell::text(self.total),
            Cell::text(self.counts.delivered),
            Cell::text(self.counts.waiting),
            Cell::text(self.counts.stale),
            Cell::text(self.counts.unknown),
        ]
    }

    fn reference(&self) -> String {
        self.name.clone()
    }

    fn unfamiliar_word(&self) -> Option<&'static str> {
        (self.counts.stale > 0).then_some("stale")
    }
}
