//! Markdown, for a ticket or for the summary of a CI job.

use std::collections::HashMap;

use super::{Shape, phrases};
use crate::analysis::report::{ClusterReport, Report};
use crate::checks::{Finding, Severity};
use crate::model::printable;
use crate::output::remedy;

pub(super) fn render(clusters: &[ClusterReport], shape: Shape) -> String {
    let mut text = String::from("# kubectl edge doctor\n");

    if shape == Shape::Several {
        text += "\n| Context | Verdict |\n|---|---|\n";
        for cluster in clusters {
            text += &row(&[&cluster.context, &cluster.verdict()]);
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

    if !report.findings.is_empty() {
        text += &overview(&report.findings);
    }
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info)
    {
        text += &details(finding);
    }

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

fn overview(findings: &[Finding]) -> String {
    let by_id: HashMap<_, _> = findings
        .iter()
        .map(|finding| (&finding.id, finding))
        .collect();
    let mut text = String::from(
        "\n| Severity | Code | Object | Message | Caused by |\n|---|---|---|---|---|\n",
    );

    for finding in findings {
        let mut severity = finding.severity.to_string();
        if finding.in_baseline {
            severity += " (in the baseline)";
        }

        let cause = finding.caused_by.as_ref().and_then(|id| by_id.get(id));
        let cause = cause
            .map(|cause| format!("{} {}", cause.code, cause.object.name))
            .unwrap_or_default();
        text += &row(&[
            &severity,
            finding.code.name(),
            &finding.place(),
            &finding.message,
            &cause,
        ]);
    }
    text
}

fn details(finding: &Finding) -> String {
    let mut text = format!("\n### {}: {}\n\n", finding.code, escape(&finding.place()));
    text += &bullets(&finding.evidence);
    text += &format!("\n{}\n", escape(&finding.remedy.summary));

    text += &code_block(&finding.remedy.fix_commands);

    for (title, commands) in remedy::other_commands(&finding.remedy) {
        text += &format!("\n{title}\n{}", code_block(commands));
    }
    text
}

/// No name can close an indented block, as it could close a fence.
fn code_block(commands: &[String]) -> String {
    if commands.is_empty() {
        return String::new();
    }
    format!("\n    {}\n", commands.join("\n    "))
}

/// Nothing, if there are no items.
fn list(title: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    let bullets = bullets(items);
    if bullets.is_empty() {
        bullets
    } else {
        format!("\n### {title}\n\n{bullets}")
    }
}

fn bullets(items: impl IntoIterator<Item = impl ToString>) -> String {
    items
        .into_iter()
        .map(|item| format!("- {}\n", escape(&item.to_string())))
        .collect()
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| escape(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
