//! `trace` on a terminal.

use super::page::{Page, Tone};
use super::{Screen, table};
use crate::analysis::Trace;

pub fn draw(trace: &Trace, screen: Screen) -> String {
    let mut page = Page::new(screen);
    page.block(&table::table(&trace.items, screen, true));

    page.gap();
    for advice in &trace.advice {
        page.paragraph(0, Tone::Faint, &advice.summary);
        for command in advice.commands() {
            page.command(2, command);
        }
    }

    page.gap();
    page.paragraph(0, trace.exit().into(), &trace.verdict());
    page.finish()
}
