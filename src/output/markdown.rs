//! Markdown, for a ticket or the summary of a CI job.

use std::collections::HashMap;

use super::Shape;
use crate::analysis::report::{Checked, Report};
use crate::checks::Severity;
use crate::model::HasMeta;
use crate::model::printable;

pub(super) fn render(clusters: &[Checked], shape: Shape) -> String {
    let mut text = String::from("# kubectl edge doctor\n");
    if shape == Shape::Several {
        text += "\n| Context | Verdict |\n|---|---|\n";
        text.extend(
            clusters
                .iter()
                .map(|cluster| row(&[&cluster.context, &cluster.verdict()])),
        );
    }
    text.extend(
        clusters
            .iter()
            .flat_map(|cluster| &cluster.report)
            .map(section),
    );
    text
}

fn section(report: &Report) -> String {
    let mut text = format!(
        "\n## {}\n\n**{}**\n",
        escaped(&report.headline().join(" · ")),
        escaped(&report.verdict())
    );
    let by_id: HashMap<_, _> = report
        .findings
        .iter()
        .map(|finding| (&finding.id, finding))
        .collect();
    if !report.findings.is_empty() {
        text += "\n| Severity | Code | Object | Message | Caused by |\n|---|---|---|---|---|\n";
    }
    for finding in &report.findings {
        let cause = finding
            .caused_by
            .as_ref()
            .and_then(|id| by_id.get(id))
            .map(|cause| format!("{} {}", cause.code, cause.object.name));
        let severity = format!(
            "{}{}",
            finding.severity,
            if finding.in_baseline {
                " (in the baseline)"
            } else {
                ""
            }
        );
        text += &row(&[
            &severity,
            finding.code.name(),
            &finding.place(),
            &finding.message,
            &cause.unwrap_or_default(),
        ]);
    }
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info)
    {
        text += &format!("\n### {}: {}\n\n", finding.code, escaped(&finding.place()));
        text.extend(
            finding
                .evidence
                .iter()
                .map(|fact| format!("- {}\n", escaped(fact))),
        );
        text += &format!("\n{}\n\n", escaped(&finding.remedy.summary));
        // No name can close an indented block, as it could a fence.
        text.extend(
            finding
                .remedy
                .commands
                .iter()
                .map(|command| format!("    {command}\n")),
        );
    }
    let resolved = report
        .resolved
        .iter()
        .flatten()
        .map(|old| format!("{} {}", old.code, old.object));
    let skipped = report
        .skipped_by_reason()
        .into_iter()
        .map(|(reason, codes)| format!("{}: {reason}", codes.join(", ")));
    let lists: [(&str, Vec<String>); 4] = [
        ("Resolved", resolved.collect()),
        (
            "Could not read",
            report
                .failed_reads
                .iter()
                .map(ToString::to_string)
                .collect(),
        ),
        ("Skipped", skipped.collect()),
        (
            "Notes",
            report.notes.iter().map(ToString::to_string).collect(),
        ),
    ];
    for (title, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("\n### {title}\n\n");
        text.extend(items.iter().map(|item| format!("- {}\n", escaped(item))));
    }
    text
}

fn row(cells: &[&str]) -> String {
    format!(
        "| {} |\n",
        cells
            .iter()
            .map(|cell| escaped(cell))
            .collect::<Vec<_>>()
            .join(" | ")
    )
}

fn escaped(text: &str) -> String {
    let escape = |c| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' => format!("\\{c}"),
        c => String::from(c),
    };
    printable(text).chars().map(escape).collect()
}
