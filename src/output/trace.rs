//! `trace` on a terminal.

use super::page::{Page, Tone};
use super::{Screen, table};
use crate::analysis::{HasProblem, Trace};

const LONGEST_LIST: usize = 60;

pub fn draw(trace: &Trace, screen: Screen) -> String {
    let mut page = Page::new(screen);
    let mut rows = trace.items.clone();
    let shown = screen.room_for(rows.len(), LONGEST_LIST);
    if shown < rows.len() {
        rows.sort_by_key(|row| !row.has_problem());
    }
    page.block(&table::table(&rows[..shown], screen, true));
    page.left_out(0, rows.len() - shown);

    page.gap();
    for advice in &trace.advice {
        page.paragraph(0, Tone::Faint, &advice.summary());
        for command in advice.cluster_commands() {
            page.command(2, command);
        }
    }

    page.gap();
    page.paragraph(0, trace.exit().into(), &trace.verdict());
    page.finish()
}
