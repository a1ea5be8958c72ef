//! `rollout` on a terminal. The nodes that are done are only counted, unless the output is wide.

use super::page::{Page, Tone};
use super::table::{Cell, Column, Row};
use super::{Screen, remedy, table};
use crate::analysis::{HasProblem, RolloutRow, RolloutState, RolloutStatus};
use crate::model::Text;

const LONGEST_LIST: usize = 20;

pub fn draw(status: &RolloutStatus, screen: Screen) -> String {
    let mut page = Page::new(screen);

    let mut rows: Vec<_> = status
        .items
        .iter()
        .filter(|row| screen.wide || row.has_problem())
        .cloned()
        .collect();
    if !screen.wide {
        // Failing nodes come first, because they explain why others wait. Offline nodes explain
        // nothing, so they come last.
        rows.sort_by_key(|row| {
            (
                row.state != RolloutState::Failing,
                row.state == RolloutState::Offline,
                row.state == RolloutState::Old,
            )
        });
    }
    let shown = screen.room_for(rows.len(), LONGEST_LIST);
    if shown > 0 {
        page.block(&table::table(&rows[..shown], screen, true));
        page.left_out(0, rows.len() - shown);
    }

    page.gap();
    page.paragraph(0, status.exit().into(), &status.verdict());
    for advice in &status.advice {
        remedy::draw(&mut page, 0, advice, screen);
    }
    page.finish()
}

impl Row for RolloutRow {
    const KIND: &'static str = "Rollout";
    const NOUN: &'static str = "nodes";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NODE"),
        Column::in_wide("POD"),
        Column::if_room("REVISION"),
        Column::if_room("IMAGE"),
        Column::always("STATE"),
        Column::if_room("SINCE"),
        Column::always("REASON"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let (state, tone) = match self.state {
            RolloutState::Ready => ("ready", Tone::Good),
            RolloutState::Unknown => ("unknown", Tone::Warning),
            RolloutState::Old => ("old", Tone::Notice),
            RolloutState::Starting => ("starting", Tone::Notice),
            RolloutState::Held => ("held", Tone::Notice),
            RolloutState::Undelivered => ("undelivered", Tone::Warning),
            RolloutState::Failing => ("failing", Tone::Bad),
            RolloutState::Offline => ("offline", Tone::Warning),
        };
        let images: Vec<_> = self.images.iter().map(Text::as_str).collect();

        vec![
            Cell::optional(self.node.as_ref()),
            Cell::optional(self.pod.as_ref()),
            Cell::optional(self.revision.as_ref()),
            Cell::text(images.join(",")),
            Cell::text(state).toned(tone),
            Cell::age(self.since, self.now),
            Cell::optional(self.reason.as_ref()),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.name)
    }
}
