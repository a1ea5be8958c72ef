use crate::analysis::{DevicePod, InApi};
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for DevicePod {
    const KIND: &'static str = "DevicePodList";
    const NOUN: &'static str = "pods";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::NAMESPACE,
        Column::name("NAME"),
        Column::always("IN-API"),
        Column::always("AGE"),
        Column::in_wide("UID"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let (in_api, tone) = match self.in_api {
            InApi::Yes => ("yes", Tone::Good),
            InApi::Static => ("static pod", Tone::Plain),
            InApi::Deleted => ("deleted", Tone::Warning),
            InApi::Ghost => ("no: a ghost pod", Tone::Bad),
            InApi::Unknown => ("unknown", Tone::Warning),
        };

        vec![
            Cell::text(&self.namespace),
            Cell::text(&self.name),
            Cell::text(in_api).toned(tone),
            Cell::age(self.started, self.now),
            Cell::text(&self.uid),
        ]
    }

    fn reference(&self) -> String {
        format!("pod/{}", self.name)
    }
}
