use super::SINCE;
use crate::analysis::{ConnectionState, NodeRow, SyncCounts};
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for NodeRow {
    const KIND: &'static str = "NodeList";
    const NOUN: &'static str = "nodes";
    const COLUMNS: &'static [Column] = &[
        Column::name("NAME"),
        Column::always("STATE"),
        SINCE,
        Column::if_room("LAST-SEEN").or(&["seen", "contact", "lastContact"]),
        Column::if_room("VERSION"),
        Column::always("PODS"),
        Column::always("DELIVERED"),
        Column::in_wide("UNDELIVERED").or(&["records", "ok/wait/stale"]),
        Column::always("FINDINGS"),
        Column::in_wide("CLOUDCORE"),
        Column::in_wide("ADDRESS"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let pods = self
            .pods
            .map(|pods| format!("{}/{}", pods.ready, pods.total));
        let delivered = self
            .records
            .map(|records| format!("{}/{}", records.delivered, records.total()));
        let records = self.records.unwrap_or_default();

        let findings_tone = if self.findings.error > 0 {
            Tone::Bad
        } else if self.findings.warning > 0 {
            Tone::Warning
        } else {
            Tone::Plain
        };

        vec![
            Cell::text(&self.name),
            Cell::text(self.state).toned(tone_of(self.state)),
            Cell::age(self.since, self.now),
            Cell::age(self.last_contact, self.now),
            Cell::optional(self.version.as_ref()),
            Cell::if_known(pods).sorted_as(self.pods.unwrap_or_default().ready),
            Cell::if_known(delivered).sorted_as(records.delivered),
            Cell::if_known(self.records.map(undelivered)).sorted_as(records.undelivered()),
            Cell::text(self.findings.problems()).toned(findings_tone),
            Cell::optional(self.cloudcore.as_ref()),
            Cell::optional(self.address.as_ref()),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.name)
    }
}

pub fn tone_of(state: ConnectionState) -> Tone {
    if state == ConnectionState::Connected {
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
