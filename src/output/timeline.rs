//! `events`: each node's entries, with the time that passed between them.

use unicode_width::UnicodeWidthStr;

use super::Screen;
use super::page::{Page, Tone, words};
use crate::analysis::TimelineEntry;
use crate::model::kinds::node::NODE;
use crate::model::{Span, Time};

/// A long node name must not push the rest of a wrapped line off the screen.
const WIDEST_PREFIX: usize = 20;

/// `entries` are sorted by node, and then by time.
pub fn by_node(entries: &[TimelineEntry], screen: Screen) -> String {
    let mut page = Page::new(screen);

    for of_node in entries.chunk_by(|a, b| a.node == b.node) {
        let first = &of_node[0];
        let node = first.node.as_deref().unwrap_or("(node unknown)");
        let day = first
            .time
            .map(|time| time.format("%F UTC"))
            .unwrap_or_default();

        page.gap();
        page.hanging(0, 2, &[(Tone::Strong, node), (Tone::Faint, &day)]);
        draw_entries(&mut page, of_node);
    }
    page.finish()
}

/// One line for `--watch`, where the nodes come mixed.
pub fn watched(entry: &TimelineEntry, screen: Screen) -> String {
    let prefix = format!("{} {}", clock(entry), entry.node.as_deref().unwrap_or("-"));

    let mut page = Page::new(screen);
    draw_entry(&mut page, 0, &prefix, entry);
    page.finish()
}

pub(super) fn draw_entries(page: &mut Page, entries: &[TimelineEntry]) {
    let mut previous: Option<Time> = None;

    for entry in entries {
        let mut elapsed = String::new();
        if let (Some(previous), Some(time)) = (previous, entry.time) {
            if previous.format("%F") != time.format("%F") {
                page.paragraph(2, Tone::Faint, &time.format("%F"));
            }
            if time - previous > Span::ZERO {
                elapsed = format!("+{}", time - previous);
            }
        }

        draw_entry(page, 2, &format!("{} {elapsed:>7}", clock(entry)), entry);
        previous = entry.time.or(previous);
    }
}

fn draw_entry(page: &mut Page, indent: usize, prefix: &str, entry: &TimelineEntry) {
    let tone = if entry.is_warning() {
        Tone::Warning
    } else {
        Tone::Notice
    };
    let reason = entry.reason.to_string();
    let description = describe(entry);

    let pieces = [(Tone::Faint, prefix), (tone, &reason)]
        .into_iter()
        .chain(words(Tone::Plain, &description));
    page.pieces(indent, prefix.width().min(WIDEST_PREFIX) + 3, pieces);
}

fn clock(entry: &TimelineEntry) -> String {
    entry
        .time
        .map_or("--:--:--".into(), |time| time.format("%T"))
}

fn describe(entry: &TimelineEntry) -> String {
    let TimelineEntry {
        object,
        message,
        count,
        ..
    } = entry;

    let is_object_named = object.kind == NODE || message.contains(&object.path());
    let text = if is_object_named {
        message.clone()
    } else if message.is_empty() {
        object.to_string()
    } else {
        format!("{object}: {message}")
    };

    match entry.first_time {
        _ if *count < 2 => text,
        Some(first) => format!("{text} (x{count} since {})", first.format("%T")),
        None => format!("{text} (x{count})"),
    }
}
