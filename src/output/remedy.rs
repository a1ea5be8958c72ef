//! A remedy for people. Only what changes something stands under `Fix:`.

use super::Screen;
use super::page::{Page, Tone};
use crate::checks::Remedy;

const MOST_COMMANDS: usize = 8;

/// A command that names hundreds of objects is of no use on a screen.
const LONGEST_COMMAND: usize = 2000;

pub(super) fn draw(page: &mut Page, indent: usize, remedy: &Remedy, screen: Screen) {
    let label = label(remedy);
    page.hanging(
        indent,
        label.len() + 1,
        &[(Tone::Strong, label), (Tone::Plain, &remedy.summary)],
    );

    for group in commands(remedy, screen.wide) {
        if let Some(title) = group.title {
            page.paragraph(indent, Tone::Faint, title);
        }
        for command in group.shown {
            page.command(indent + 2, command);
        }
        if let Some(note) = group.left_out() {
            page.paragraph(indent + 2, Tone::Faint, &note);
        }
    }
}

pub(super) fn label(remedy: &Remedy) -> &'static str {
    if remedy.fix_commands.is_empty() {
        "To do:"
    } else {
        "Fix:"
    }
}

pub(super) struct Commands<'a> {
    /// `None` for those that change the cluster.
    pub title: Option<&'static str>,
    pub shown: &'a [String],
    total: usize,
}

impl Commands<'_> {
    pub fn left_out(&self) -> Option<String> {
        let left_out = self.total - self.shown.len();
        let what = if self.shown.is_empty() {
            "long command"
        } else {
            "more command"
        };
        (left_out > 0).then(|| {
            format!(
                "{}; -o wide has them all",
                crate::words::count(left_out, what)
            )
        })
    }
}

/// The groups that have any. A command is shown whole or not at all, and never after one that is not.
pub(super) fn commands(remedy: &Remedy, is_wide: bool) -> Vec<Commands<'_>> {
    let groups = [
        (None, &remedy.fix_commands),
        (Some("On the device:"), &remedy.device_commands),
        (Some("To see more:"), &remedy.look_commands),
    ];

    let mut commands = Vec::new();
    for (title, all) in groups.into_iter().filter(|(_, all)| !all.is_empty()) {
        let short = all
            .iter()
            .take(MOST_COMMANDS)
            .take_while(|command| command.len() <= LONGEST_COMMAND);
        let shown = if is_wide { all.len() } else { short.count() };
        commands.push(Commands {
            title,
            shown: &all[..shown],
            total: all.len(),
        });
    }
    commands
}
