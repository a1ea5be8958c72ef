//! A tile for each node. The tile shows the node's state by its symbol and border, not only by its
//! colour.

use std::collections::HashMap;

use maud::{Markup, html};

use crate::analysis::report::{EdgeNode, Report};
use crate::analysis::{GroupRow, HasProblem};
use crate::words::{count, some_of};

/// With more nodes, a tile has only its symbol, and the nodes with problems are named beneath.
const MOST_NAMED_TILES: usize = 48;
const MOST_NAMED_BENEATH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Health {
    Offline,
    Error,
    Warning,
    Planned,
    Well,
}

impl Health {
    const ALL: [Self; 5] = [
        Self::Offline,
        Self::Error,
        Self::Warning,
        Self::Planned,
        Self::Well,
    ];

    fn of(node: &EdgeNode) -> Self {
        let findings = node.row.findings;
        if !node.connected && node.row.meant_to_be_off.is_none() {
            Self::Offline
        } else if findings.error > 0 {
            Self::Error
        } else if findings.warning > 0 || (node.connected && !node.ready) {
            Self::Warning
        } else if node.connected {
            Self::Well
        } else {
            Self::Planned
        }
    }

    /// The CSS class, the symbol and the words.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Offline => ("offline", "✕", "offline"),
            Self::Error => ("error", "!", "with an error"),
            Self::Warning => ("warning", "▲", "with a warning"),
            Self::Planned => ("planned", "–", "off as planned"),
            Self::Well => ("well", "✓", "connected"),
        }
    }
}

pub(super) fn render(report: &Report) -> Markup {
    let nodes = report.edge_nodes.as_deref().unwrap_or_default();
    let has_names = nodes.len() <= MOST_NAMED_TILES;
    let mut by_group = HashMap::<_, Vec<_>>::new();
    for node in nodes {
        by_group.entry(&node.group).or_default().push(node);
    }
    let mut groups: Vec<_> = report.groups.iter().collect();
    groups.sort_by_key(|group| (group.offline == 0, !group.has_problem()));

    html! {
        @if !nodes.is_empty() {
            h2 { (count(nodes.len(), "edge node")) @if let Some(label) = &report.group_by { ", by " (label) } }
            (legend(nodes))
            @if groups.is_empty() {
                (tiles(&Vec::from_iter(nodes), has_names))
            } @else {
                div.groups {
                    @for group in groups {
                        section.group { (heading(group)) (tiles(&by_group[&group.name], has_names)) }
                    }
                }
            }
        }
    }
}

fn legend(nodes: &[EdgeNode]) -> Markup {
    html! {
        ul.legend {
            @for health in Health::ALL {
                @let total = nodes.iter().filter(|node| Health::of(node) == health).count();
                @let (class, symbol, words) = health.look();
                @if total > 0 {
                    li { span class={ "tile " (class) } { (symbol) } b { (total) } " " (words) }
                }
            }
        }
    }
}

fn heading(group: &GroupRow) -> Markup {
    html! { h3 { (group.title()) " " span.faint { (group.connected) " of " (group.nodes) " connected" } } }
}

fn tiles(nodes: &[&EdgeNode], has_names: bool) -> Markup {
    html! {
        div.tiles.named[has_names] {
            @for node in nodes {
                @let (class, symbol, _) = Health::of(node).look();
                @if has_names {
                    div class={ "tile " (class) } { b { (symbol) " " (node.name) } small { (describe(node)) } }
                } @else {
                    span class={ "tile " (class) } title={ (node.name) ": " (describe(node)) } { (symbol) }
                }
            }
        }
        // The names are written out, because a tooltip does not work on a phone or on paper.
        @for health in [Health::Offline, Health::Error, Health::Warning] {
            @let names = some_of(nodes.iter().filter(|node| Health::of(node) == health).map(|node| &node.name), MOST_NAMED_BENEATH);
            @if !has_names && !names.is_empty() {
                p.names { b { (health.look().1) " " } (names) }
            }
        }
    }
}

fn describe(node: &EdgeNode) -> String {
    let row = &node.row;
    let mut parts = vec![row.state_in_words()];
    if !node.connected {
        parts.push(node.offline_for().to_string());
    }
    for (number, noun) in [
        (row.findings.error, "error"),
        (row.findings.warning, "warning"),
    ] {
        if number > 0 && node.connected {
            parts.push(count(number, noun));
        }
    }
    parts.join(", ")
}
