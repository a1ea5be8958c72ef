//! `trace` on a terminal.

use super::list::{self, Layout};
use super::page::{Page, Tone};
use super::report_table::tone_of;
use crate::analysis::Trace;

pub fn table(trace: &Trace, is_wide: bool) -> String {
    let mut page = Page::new();
    page.block(&list::table(
        &trace.items,
        Layout {
            is_wide,
            has_headers: true,
        },
    ));
    page.gap();
    for advice in &trace.advice {
        page.paragraph(0, Tone::Faint, &advice.summary);
        advice
            .commands
            .iter()
            .for_each(|command| page.command(2, command));
    }
    page.gap();
    page.paragraph(0, tone_of(trace.exit()), &trace.verdict());
    page.finish()
}
