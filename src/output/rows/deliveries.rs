use super::{VERSION_IN_CLUSTER, VERSION_ON_NODE, state_cell};
use crate::analysis::Delivery;
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for Delivery {
    const KIND: &'static str = "Trace";
    const NOUN: &'static str = "deliveries";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NODE"),
        Column::name("OBJECT"),
        Column::always("STATE"),
        Column::if_room("SINCE"),
        Column::in_wide(VERSION_ON_NODE),
        Column::in_wide(VERSION_IN_CLUSTER),
        Column::in_wide("OBJECTSYNC"),
        Column::always("DETAIL"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let state = match self.state.as_sync_state() {
            Some(state) => state_cell(state),
            None => Cell::text("pending").toned(Tone::Warning),
        };

        let mut details = Vec::new();
        details.extend(self.detail.as_ref().map(ToString::to_string));
        details.extend(self.node_copy.as_ref().map(ToString::to_string));

        vec![
            Cell::optional(self.node.as_ref()),
            Cell::text(self.object.kubectl_name()),
            state,
            Cell::age(self.since, self.now),
            Cell::optional(self.acknowledged_version.as_ref()),
            Cell::optional(self.live_version.as_ref()),
            Cell::optional(self.record.as_ref()),
            Cell::text(details.join("; ")),
        ]
    }

    fn reference(&self) -> String {
        self.object.kubectl_name()
    }
}
