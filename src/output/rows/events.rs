use crate::analysis::TimelineEntry;
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for TimelineEntry {
    const KIND: &'static str = "EventList";
    const NOUN: &'static str = "events";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NODE"),
        Column::always("TIME"),
        Column::if_room("TYPE"),
        Column::always("REASON"),
        Column::name("OBJECT"),
        Column::if_room("COUNT"),
        Column::in_wide("SOURCE"),
        Column::if_room("MESSAGE"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let tone = if self.is_warning() {
            Tone::Warning
        } else {
            Tone::Plain
        };

        vec![
            Cell::optional(self.node.as_ref()),
            Cell::optional(self.time),
            Cell::text(self.r#type),
            Cell::text(&self.reason).toned(tone),
            Cell::text(self.object.kubectl_name()),
            Cell::text(self.count),
            Cell::text(&self.source),
            Cell::text(&self.message),
        ]
    }

    fn reference(&self) -> String {
        format!("event/{}", self.name)
    }
}
