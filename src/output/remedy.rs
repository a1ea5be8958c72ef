//! A remedy as text for people. The label `Fix:` is used only for a remedy that changes something.

use super::Screen;
use super::page::{Page, Tone};
use crate::remedy::{Action, Place, Remedy, Role, Step};

const MOST_COMMANDS: usize = 8;

/// Longer commands are shown only with `-o wide`. A command that names hundreds of objects is of no
/// use on a screen.
const LONGEST_COMMAND: usize = 2000;

pub(super) fn draw(page: &mut Page, indent: usize, remedy: &Remedy, screen: Screen) {
    let label = label(remedy);
    let hang = label.len() + 1;
    for (position, paragraph) in remedy.paragraphs().iter().enumerate() {
        if position == 0 {
            page.hanging(
                indent,
                hang,
                &[(Tone::Strong, label), (Tone::Plain, paragraph)],
            );
        } else {
            page.bullet(indent + hang, Tone::Plain, paragraph);
        }
    }

    for group in commands(remedy, screen.wide) {
        if let Some(title) = group.title {
            page.paragraph(indent, Tone::Faint, title);
        }
        for command in &group.shown {
            page.command(indent + 2, command);
        }
        if let Some(note) = group.left_out() {
            page.paragraph(indent + 2, Tone::Faint, &note);
        }
    }
}

pub(super) fn label(remedy: &Remedy) -> &'static str {
    if remedy.fix_commands().is_empty() {
        "To do:"
    } else {
        "Fix:"
    }
}

pub(super) struct Commands<'a> {
    /// The group's title. `None` if the group comes first and its commands change the cluster.
    pub title: Option<&'static str>,
    pub shown: Vec<&'a str>,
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

/// Groups the steps' commands in order, with a new title wherever the place to run them changes.
/// Commands that only show more information come last.
///
/// A command is shown whole or not at all. After a command is left out, the later steps of the fix
/// are left out too.
pub(super) fn commands(remedy: &Remedy, is_wide: bool) -> Vec<Commands<'_>> {
    let mut steps: Vec<_> = remedy.steps.iter().collect();
    steps.sort_by_key(|step| title(step) == SEE_MORE);

    let mut groups = Vec::new();
    let mut is_cut = false;
    for (position, steps) in steps.chunk_by(|a, b| title(a) == title(b)).enumerate() {
        let title = title(steps[0]);
        let mut shown: Vec<_> = steps
            .iter()
            .flat_map(|step| &step.commands)
            .map(String::as_str)
            .collect();
        let total = shown.len();

        // A release has few CRDs, and cloudcore needs all of them.
        let applies_crds = steps
            .iter()
            .any(|step| matches!(step.action, Action::ApplyCrd { .. }));
        let most = if applies_crds { total } else { MOST_COMMANDS };

        if !is_wide {
            let short = shown
                .iter()
                .take(most)
                .take_while(|command| command.len() <= LONGEST_COMMAND);
            let room = if is_cut && title != SEE_MORE {
                0
            } else {
                short.count()
            };
            shown.truncate(room);
            is_cut |= room < total;
        }
        groups.push(Commands {
            title: (position > 0 || title != IN_CLUSTER).then_some(title),
            shown,
            total,
        });
    }
    groups
}

const IN_CLUSTER: &str = "Then run:";
const SEE_MORE: &str = "To see more:";

fn title(step: &Step) -> &'static str {
    match (step.place, step.role) {
        (_, Role::Alternative) => "Only if that is not possible, or does not help:",
        (Place::Cluster, Role::Precondition) => "Look first:",
        (Place::Cluster, Role::Step) if step.is_read_only() => SEE_MORE,
        (Place::Cluster, Role::Step) => IN_CLUSTER,
        (Place::Device, Role::Precondition) => "Look first, on the device:",
        (Place::Device, Role::Step) => "On the device:",
        (Place::CloudHost, _) => "On cloudcore's host:",
    }
}
