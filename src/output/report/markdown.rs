//! Markdown, for a ticket or for the summary of a CI job.

use super::{Shape, phrases};
use crate::analysis::report::{ClusterReport, Report};
use crate::checks::Severity;
use crate::output::markdown::{escape, header, row};
use crate::output::outline::{self, Branch};
use crate::output::{remedy, table};

const MOST_GROUPS: usize = 30;
const LONGEST_LIST: usize = 20;

pub(super) fn render(clusters: &[ClusterReport], shape: Shape) -> String {
    let mut text = String::from("# kubectl edge doctor\n");
    if shape == Shape::Several {
        text += &format!("\n{}", header(["Context", "Verdict"]));
        for cluster in clusters {
            text += &row([cluster.context.as_str(), &cluster.verdict()]);
        }
    }

    text.extend(ClusterReport::successful(clusters).map(section));
    text
}

fn section(report: &Report) -> String {
    let headline = phrases::headline(report).join(" · ");
    let mut text = format!(
        "\n## {}\n\n**{}**\n",
        escape(&headline),
        escape(&report.verdict())
    );

    if !report.groups.is_empty() {
        let (groups, left_out) = phrases::groups(report, MOST_GROUPS);
        text += &format!("\n{}", table::markdown(&groups));
        text.extend(left_out.map(|note| format!("\n{note}\n")));
    }

    let roots = outline::of(&report.findings, false);
    let mut branches = Vec::new();
    flatten(&roots, None, &mut branches);
    if !branches.is_empty() {
        text += &format!(
            "\n{}",
            header(["Severity", "Code", "Object", "Message", "Caused by"])
        );
        text.extend(
            branches
                .iter()
                .map(|(branch, cause)| overview(branch, *cause)),
        );
    }
    let has_details =
        |branch: &&Branch| !branch.is_counted && branch.finding.severity > Severity::Info;
    text.extend(
        branches
            .iter()
            .map(|(branch, _)| *branch)
            .filter(has_details)
            .map(details),
    );

    let resolved = report.resolved.iter().flatten();
    text += &list(
        "Resolved",
        resolved.map(|finding| format!("{} {}", finding.code, finding.object)),
    );
    text += &list("Could not read", &report.failed_reads);
    text += &list("Logs", phrases::logs(report));
    text += &list("Skipped", phrases::skipped(report));
    text += &list("Not applicable", phrases::not_applicable(report));
    text += &list("Notes", &report.notes);
    text
}

/// Lists each branch together with its cause. A cause comes before its symptoms.
fn flatten<'a>(
    branches: &'a [Branch],
    cause: Option<&'a Branch>,
    flat: &mut Vec<(&'a Branch<'a>, Option<&'a Branch<'a>>)>,
) {
    for branch in branches {
        flat.push((branch, cause));
        flatten(&branch.symptoms, Some(branch), flat);
    }
}

fn overview(branch: &Branch, cause: Option<&Branch>) -> String {
    let finding = branch.finding;
    let mut severity = finding.severity.to_string();
    if finding.in_baseline {
        severity += " (in the baseline)";
    }

    let message = if branch.is_counted {
        finding.code.check().explanation.summary
    } else {
        &finding.message
    };
    let cause = match cause {
        Some(cause) if cause.is_counted => cause.finding.code.to_string(),
        Some(cause) => format!("{} {}", cause.finding.code, cause.finding.object.name),
        None => String::new(),
    };
    row([
        severity.as_str(),
        finding.code.name(),
        &branch.subject,
        message,
        &cause,
    ])
}

fn details(branch: &Branch) -> String {
    let finding = branch.finding;
    let mut text = format!("\n### {}: {}\n\n", finding.code, escape(&branch.subject));
    text += &bullets(&finding.evidence);
    text += &format!("\n{}\n", escape(&finding.remedy.summary()));

    for group in remedy::commands(&finding.remedy, false) {
        text.extend(group.title.map(|title| format!("\n{title}\n")));
        // Use an indented code block, because a name with backticks could close a fenced block.
        if !group.shown.is_empty() {
            text += &format!("\n    {}\n", group.shown.join("\n    "));
        }
        text.extend(group.left_out().map(|note| format!("\n{note}\n")));
    }
    text
}

/// A heading with a bullet list, or an empty string if there are no items.
fn list(title: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    let bullets = bullets(items);
    if bullets.is_empty() {
        bullets
    } else {
        format!("\n### {title}\n\n{bullets}")
    }
}

fn bullets(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let mut text: String = items
        .by_ref()
        .take(LONGEST_LIST)
        .map(|item| format!("- {}\n", escape(&item.to_string())))
        .collect();
    if let more @ 1.. = items.count() {
        text += &format!("- and {more} more\n");
    }
    text
}
