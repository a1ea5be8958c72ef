//! A repair on a terminal: the plan before, and the outcome after.

use std::collections::BTreeMap;

use super::page::{Page, Tone};
use crate::repair::{Action, Outcome, Plan, Step};
use crate::words::count;

const STEPS_SHOWN: usize = 10;

pub fn plan(plan: &Plan, is_wide: bool) -> String {
    let mut page = Page::new();
    let place = plan.server.as_ref().map_or_else(
        || format!("Plan for {}", plan.source),
        |server| format!("Plan for context {}, server {server}", plan.source),
    );
    page.hanging(0, 2, &[(Tone::Strong, &place)]);
    let mut groups = BTreeMap::<_, Vec<&Step>>::new();
    for step in &plan.items {
        groups
            .entry((step.action, &step.reason, &step.warning))
            .or_default()
            .push(step);
    }
    for ((action, reason, warning), steps) in groups {
        let (verb, noun, tone) = match action {
            Action::Delete => ("Delete", "record", Tone::Bad),
            Action::Create => ("Create", "record", Tone::Good),
            Action::Restore => ("Restore", "record", Tone::Good),
            Action::Reset => ("Reset", "record", Tone::Good),
            Action::Annotate => ("Annotate", "object", Tone::Warning),
            Action::Keep => ("Keep", "record", Tone::Notice),
        };
        page.gap();
        page.hanging(
            0,
            2,
            &[
                (tone, &format!("{verb} {}:", count(steps.len(), noun))),
                (Tone::Plain, reason),
            ],
        );
        if let Some(warning) = warning {
            page.hanging(2, 2, &[(Tone::Warning, "Warning:"), (Tone::Plain, warning)]);
        }
        // Whatever carries a warning is named in full.
        list(&mut page, &steps, is_wide || warning.is_some(), |step| {
            if is_wide {
                format!("{} ({})", step.place(), step.name)
            } else {
                step.place()
            }
        });
    }
    page.gap();
    if plan.untouched > 0 {
        page.paragraph(
            0,
            Tone::Faint,
            &format!(
                "Not touched: {}, delivered or on the way.",
                count(plan.untouched, "other record")
            ),
        );
    }
    plan.failed_reads.iter().for_each(|failure| {
        page.hanging(
            0,
            2,
            &[(Tone::Bad, "Could not read:"), (Tone::Plain, failure)],
        )
    });
    plan.notes
        .iter()
        .for_each(|note| page.hanging(0, 2, &[(Tone::Faint, "Note:"), (Tone::Faint, note)]));
    if !plan.has_work() {
        page.gap();
        page.paragraph(
            0,
            Tone::Strong,
            if plan.failed_reads.is_empty() {
                "Nothing to do."
            } else {
                "Nothing to do in what could be read."
            },
        );
    }
    page.gap();
    page.finish().trim_end().to_owned() + "\n"
}

pub fn outcome(plan: &Plan, is_wide: bool) -> String {
    let mut page = Page::new();
    let mut groups = BTreeMap::<_, Vec<&Step>>::new();
    for step in plan.items.iter().filter(|step| step.action != Action::Keep) {
        groups
            .entry((step.result, &step.detail))
            .or_default()
            .push(step);
    }
    for ((result, detail), steps) in groups {
        let tone = if result.is_left() {
            Tone::Bad
        } else {
            Tone::Good
        };
        let detail = detail
            .as_ref()
            .map(|detail| format!("({detail})"))
            .unwrap_or_default();
        page.hanging(
            0,
            2,
            &[
                (tone, &format!("{} {}", steps.len(), result.words())),
                (Tone::Plain, &detail),
            ],
        );
        if result.is_left() || result == Outcome::Skipped {
            list(&mut page, &steps, is_wide, Step::place);
        }
    }
    match plan
        .items
        .iter()
        .filter(|step| step.result.is_left())
        .count()
    {
        0 => {}
        left => page.paragraph(
            0,
            Tone::Strong,
            &format!(
                "{} left. Run the command again to finish.",
                count(left, "step")
            ),
        ),
    }
    format!("\n{}", page.finish())
}

fn list(page: &mut Page, steps: &[&Step], in_full: bool, name: impl Fn(&Step) -> String) {
    let shown = if in_full || steps.len() <= STEPS_SHOWN + 1 {
        steps.len()
    } else {
        STEPS_SHOWN
    };
    steps[..shown]
        .iter()
        .for_each(|step| page.hanging(2, 2, &[(Tone::Plain, &name(step))]));
    if shown < steps.len() {
        page.paragraph(
            2,
            Tone::Faint,
            &format!("and {} more; -o wide lists them", steps.len() - shown),
        );
    }
}
