//! A remedy on a terminal. Only what changes something stands under `Fix:`.

use super::page::{Page, Tone};
use crate::checks::Remedy;

pub(super) fn draw(page: &mut Page, indent: usize, remedy: &Remedy) {
    let label = label(remedy);
    page.hanging(
        indent,
        label.len() + 1,
        &[(Tone::Strong, label), (Tone::Plain, &remedy.summary)],
    );

    for command in &remedy.fix_commands {
        page.command(indent + 2, command);
    }
    for (title, commands) in other_commands(remedy) {
        page.paragraph(indent, Tone::Faint, title);
        for command in commands {
            page.command(indent + 2, command);
        }
    }
}

fn label(remedy: &Remedy) -> &'static str {
    if remedy.fix_commands.is_empty() {
        "To do:"
    } else {
        "Fix:"
    }
}

/// The commands that do not change the cluster, in groups with a title.
pub(super) fn other_commands(remedy: &Remedy) -> Vec<(&'static str, &[String])> {
    let mut groups = vec![
        ("On the device:", remedy.device_commands.as_slice()),
        ("To see more:", &remedy.look_commands),
    ];
    groups.retain(|(_, commands)| !commands.is_empty());
    groups
}
