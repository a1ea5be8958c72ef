//! `events`: each node's entries, with the time that passed between them.

use unicode_width::UnicodeWidthStr;

use super::Screen;
use super::page::{Page, Tone, words};
use crate::analysis::TimelineEntry;
use crate::model::kinds::node::NODE;
use crate::model::{Span, Time};

/// A long node name must not push the rest of a wrapped line off the screen.
const WIDEST_PREFIX: usize = 20;

const MOST_ENTRIES: usize = 200;
const MOST_NODES: usize = 10;
const ENTRIES_OF_A_LONG_TIMELINE: usize = 100;

/// Draws a timeline for each node. `entries` must be sorted by node, and then by time.
pub fn by_node(entries: &[TimelineEntry], screen: Screen) -> String {
    let mut page = Page::new(screen);

    let mut nodes: Vec<_> = entries.chunk_by(|a, b| a.node == b.node).collect();
    let mut entries_of_each = entries.len();
    if entries.len() > MOST_ENTRIES {
        // With too many entries, show only the nodes with the newest warnings, and only their last
        // entries.
        nodes.sort_by_key(|of_node| {
            std::cmp::Reverse(
                of_node
                    .iter()
                    .rfind(|entry| entry.is_warning())
                    .map(|entry| entry.time),
            )
        });
        nodes.truncate(MOST_NODES);
        entries_of_each = ENTRIES_OF_A_LONG_TIMELINE / nodes.len();
    }

    let mut shown = 0;
    for of_node in nodes {
        let of_node = &of_node[of_node.len().saturating_sub(entries_of_each)..];
        shown += of_node.len();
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
    if shown < entries.len() {
        page.gap();
        page.left_out(0, entries.len() - shown);
    }
    page.finish()
}

/// One line for `--watch`. The line names its node, because entries of different nodes are mixed.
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
