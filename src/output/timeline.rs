//! `events`: a strip for each node, then each node's entries with the gaps between them.

use unicode_width::UnicodeWidthStr;

use super::page::{Page, Tone};
use crate::analysis::{Entry, Uptime};
use crate::model::{Span, Time};

/// `entries` are sorted by node, then by time.
pub fn timelines(all: &[Entry]) -> String {
    let mut page = Page::new();
    for of_node in all.chunk_by(|a, b| a.node == b.node) {
        page.gap();
        let day = of_node[0]
            .time
            .map(|time| format!("{} UTC", time.format("%F")))
            .unwrap_or_default();
        page.hanging(
            0,
            2,
            &[
                (
                    Tone::Strong,
                    of_node[0].node.non_empty().unwrap_or("(node unknown)"),
                ),
                (Tone::Faint, &day),
            ],
        );
        entries(&mut page, of_node);
    }
    page.finish()
}

pub(super) fn entries(page: &mut Page, entries: &[Entry]) {
    let mut previous: Option<Time> = None;
    for entry in entries {
        if let Some((_, time)) = previous
            .zip(entry.time)
            .filter(|(previous, time)| previous.format("%F") != time.format("%F"))
        {
            page.paragraph(2, Tone::Faint, &time.format("%F"));
        }
        let gap = previous
            .zip(entry.time)
            .map(|(previous, time)| time - previous)
            .filter(|gap| *gap > Span::ZERO);
        let when = format!(
            "{} {:>7}",
            clock(entry),
            gap.map(|gap| format!("+{gap}")).unwrap_or_default()
        );
        line(page, 2, &when, entry);
        previous = entry.time.or(previous);
    }
}

/// For `--watch`, where the nodes come mixed.
pub fn watched(entry: &Entry) -> String {
    let mut page = Page::new();
    line(
        &mut page,
        0,
        &format!("{} {}", clock(entry), entry.node.non_empty().unwrap_or("-")),
        entry,
    );
    page.finish()
}

fn clock(entry: &Entry) -> String {
    entry
        .time
        .map_or("--:--:--".into(), |time| time.format("%T"))
}

fn line(page: &mut Page, indent: usize, when: &str, entry: &Entry) {
    let description = entry.description();
    let words = description.split(' ').map(|word| (Tone::Plain, word));
    let reason = (
        if entry.is_warning() {
            Tone::Warning
        } else {
            Tone::Notice
        },
        entry.reason.as_str(),
    );
    page.pieces(
        indent,
        when.width().min(20) + 3,
        [(Tone::Faint, when), reason].into_iter().chain(words),
    );
}

pub fn strips(uptimes: &[Uptime], start: Time, end: Time) -> String {
    let mut page = Page::new();
    let label = uptimes
        .iter()
        .map(|uptime| uptime.node.width())
        .max()
        .unwrap_or_default()
        .min(page.width / 2);
    let length = (page.width - label - 2) as i64;
    let slice = |index: i64| start + Span::seconds((end - start).as_seconds() * index / length);
    for uptime in uptimes {
        let cells: Vec<_> = (0..length)
            .map(|index| uptime.between(slice(index), slice(index + 1)))
            .collect();
        let runs = cells.chunk_by(|a, b| a == b).map(|run| match run[0] {
            Some(true) => Tone::Good.paint(&"█".repeat(run.len())),
            Some(false) => Tone::Bad.paint(&"░".repeat(run.len())),
            None => Tone::Faint.paint(&"·".repeat(run.len())),
        });
        let name = super::list::shortened(&uptime.node, label);
        page.block(&format!("{name:label$}  {}\n", runs.collect::<String>()));
    }
    let pattern = if end - start < Span::minutes(24 * 60) {
        "%T"
    } else {
        "%F"
    };
    let (from, to) = (start.format(pattern), end.format(pattern));
    let legend = if length > 44 {
        "█ up  ░ down  · unknown"
    } else {
        ""
    };
    let room = (length as usize).saturating_sub(from.len() + to.len());
    page.block(&format!(
        "{:label$}  {}\n\n",
        "",
        Tone::Faint.paint(&format!("{from}{legend:^room$}{to}"))
    ));
    page.finish()
}
