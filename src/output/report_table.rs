//! `doctor` on a terminal: a header line, the findings, what is not known, and the verdict.

use super::findings::Tree;
use super::page::{Page, Tone};
use crate::analysis::report::{Checked, Report};
use crate::error::Exit;
use crate::words::{count, some_of};

pub fn report_table(report: &Report, is_wide: bool) -> String {
    let mut page = Page::new();
    let headline = report.headline();
    let parts: Vec<_> = headline
        .iter()
        .enumerate()
        .map(|(index, part)| {
            if index + 1 < headline.len() {
                format!("{part} ·")
            } else {
                part.clone()
            }
        })
        .collect();
    page.pieces(0, 2, parts.iter().map(|part| (Tone::Strong, part.as_str())));
    Tree::draw(&mut page, &report.findings, is_wide);

    page.gap();
    let mut line = |tone, label: &str, text: &str| {
        page.hanging(
            0,
            2,
            &[
                (tone, label),
                (
                    if tone == Tone::Faint {
                        tone
                    } else {
                        Tone::Plain
                    },
                    text,
                ),
            ],
        )
    };
    for resolved in report.resolved.iter().flatten() {
        line(
            Tone::Good,
            "Resolved:",
            &format!("{} {}", resolved.code, resolved.object),
        );
    }
    if !report.ignored.is_empty() {
        let names = report
            .ignored
            .iter()
            .map(|finding| format!("{} {}", finding.code, finding.object.path()));
        line(
            Tone::Faint,
            "Ignored:",
            &if is_wide {
                some_of(names, usize::MAX)
            } else {
                count(report.ignored.len(), "finding") + "; -o wide lists them"
            },
        );
    }
    for failure in &report.failed_reads {
        line(Tone::Bad, "Could not read:", failure);
    }
    for (reason, codes) in report.skipped_by_reason() {
        line(
            Tone::Faint,
            "Skipped:",
            &format!("{} ({reason})", codes.join(", ")),
        );
    }
    for note in &report.notes {
        line(Tone::Faint, "Note:", note);
    }
    page.gap();
    page.hanging(0, 2, &[(tone_of(report.exit()), &report.verdict())]);
    page.finish()
}

pub fn cluster_summary(clusters: &[Checked]) -> String {
    let mut page = Page::new();
    let healthy = clusters
        .iter()
        .filter(|cluster| cluster.exit() == Exit::Success)
        .count();
    page.paragraph(
        0,
        Tone::Strong,
        &format!(
            "Summary: {healthy} of {} passed.",
            count(clusters.len(), "cluster")
        ),
    );
    for cluster in clusters {
        page.hanging(
            2,
            2,
            &[
                (Tone::Strong, &format!("{}:", cluster.context)),
                (tone_of(cluster.exit()), &cluster.verdict()),
            ],
        );
    }
    page.finish()
}

pub(super) fn tone_of(exit: Exit) -> Tone {
    match exit {
        Exit::Success => Tone::Good,
        Exit::Incomplete => Tone::Warning,
        Exit::CouldNotRun | Exit::Findings => Tone::Bad,
    }
}
