//! `nodes NAME`.

use super::findings::Tree;
use super::list::{self, Layout};
use super::page::{Page, Tone};
use super::timeline;
use crate::analysis::NodeDetail;

const LATEST_ENTRIES: usize = 15;
const WAITING_ROWS: usize = 20;

pub fn describe_node(detail: &NodeDetail, is_wide: bool) -> String {
    let mut page = Page::new();
    for (label, cell) in detail.node.fields() {
        let label = format!("{label:13}");
        page.pieces(
            0,
            14,
            [(Tone::Strong, label.as_str()), (cell.tone, &cell.text)].into_iter(),
        );
    }
    let section = |page: &mut Page, title: &str, is_empty: bool| {
        page.gap();
        page.hanging(
            0,
            2,
            &[
                (Tone::Strong, title),
                (Tone::Plain, if is_empty { "none" } else { "" }),
            ],
        );
    };
    section(
        &mut page,
        "Not delivered:",
        detail.waiting.is_empty() && detail.node.records.is_some(),
    );
    let shown = if is_wide {
        detail.waiting.len()
    } else {
        detail.waiting.len().min(WAITING_ROWS)
    };
    if shown > 0 {
        page.block(&list::table(
            &detail.waiting[..shown],
            Layout {
                is_wide,
                has_headers: true,
            },
        ));
    }
    if shown < detail.waiting.len() {
        page.paragraph(
            0,
            Tone::Faint,
            &format!(
                "and {} more; -o wide lists them",
                detail.waiting.len() - shown
            ),
        );
    } else if detail.node.records.is_none() {
        page.paragraph(2, Tone::Warning, "unknown, because no records were read");
    }
    section(&mut page, "Findings:", detail.finding_list.is_empty());
    Tree::draw(&mut page, &detail.finding_list, is_wide);
    section(
        &mut page,
        "Recent history (UTC):",
        detail.history.is_empty(),
    );
    timeline::entries(
        &mut page,
        &detail.history[if is_wide {
            0
        } else {
            detail.history.len().saturating_sub(LATEST_ENTRIES)
        }..],
    );
    page.finish()
}
