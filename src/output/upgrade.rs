//! The output of `upgrade-check`.

use super::page::{Page, Tone};
use super::{Screen, remedy};
use crate::analysis::upgrade::{Level, UpgradeCheck};

const LABEL_WIDTH: usize = 8;

pub fn draw(check: &UpgradeCheck, screen: Screen) -> String {
    let mut page = Page::new(screen);
    let indent = LABEL_WIDTH + 1;

    for item in &check.items {
        let (tone, label) = match item.level {
            Level::Blocks => (Tone::Bad, "BLOCKS"),
            Level::Unknown => (Tone::Warning, "UNKNOWN"),
            Level::Warning => (Tone::Warning, "WARNING"),
            Level::Ok => (Tone::Good, "OK"),
        };
        let label = format!("{label:LABEL_WIDTH$}");
        let message = super::page::words(Tone::Plain, &item.message);
        page.pieces(
            0,
            indent,
            [(tone, label.as_str())].into_iter().chain(message),
        );

        for fact in &item.evidence {
            page.bullet(indent, Tone::Faint, fact);
        }
        if let Some(advice) = &item.remedy {
            remedy::draw(&mut page, indent, advice, screen);
        }
        if item.level != Level::Ok {
            page.gap();
        }
    }

    page.gap();
    page.paragraph(0, check.exit().into(), &check.verdict());
    page.finish()
}
