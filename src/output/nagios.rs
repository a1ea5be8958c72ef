//! The convention of Nagios plugins: one line with performance data, and exit statuses of their own.

use super::Shape;
use crate::analysis::report::{Checked, Summary};
use crate::checks::Severity;
use crate::error::Exit;
use crate::model::printable;
use crate::words::some_of;

pub const UNKNOWN: u8 = 3;
const WORDS: [&str; 4] = ["OK", "WARNING", "CRITICAL", "UNKNOWN"];

pub fn status(clusters: &[Checked]) -> u8 {
    let failing = clusters
        .iter()
        .flat_map(|cluster| &cluster.report)
        .flat_map(|report| report.failing());
    match failing.map(|finding| finding.severity).max() {
        Some(Severity::Error) => 2,
        Some(_) => 1,
        None if clusters
            .iter()
            .all(|cluster| cluster.exit() == Exit::Success) =>
        {
            0
        }
        None => UNKNOWN,
    }
}

pub fn unknown(cause: &str) -> String {
    format!("KUBEEDGE UNKNOWN - {}\n", escaped(cause))
}

pub(super) fn render(clusters: &[Checked], shape: Shape) -> String {
    let reports = || clusters.iter().flat_map(|cluster| &cluster.report);
    let describe = |cluster: &Checked| {
        let mut words = vec![cluster.verdict()];
        if let Ok(report) = &cluster.report {
            let lists = [
                (
                    "",
                    some_of(
                        report
                            .failing()
                            .map(|finding| format!("{} {}", finding.code, finding.object.path())),
                        3,
                    ),
                ),
                ("Could not read: ", some_of(&report.failed_reads, 3)),
                (
                    "Skipped: ",
                    some_of(
                        report.skipped.iter().map(|skipped| skipped.code),
                        if shape == Shape::One { usize::MAX } else { 3 },
                    ),
                ),
            ];
            words.extend(
                lists
                    .iter()
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(label, list)| format!("{label}{list}.")),
            );
        }
        if shape == Shape::Several {
            format!("{}: {}", cluster.context, words.join(" "))
        } else {
            words.join(" ")
        }
    };
    let Summary {
        error,
        warning,
        info,
        ignored,
    } = Summary::of_all(clusters);
    let nodes = || reports().flat_map(|report| report.edge_nodes.iter().flatten());
    let counts = [
        ("errors", error),
        ("warnings", warning),
        ("info", info),
        ("ignored", ignored),
        (
            "skipped",
            reports().map(|report| report.skipped.len()).sum(),
        ),
        ("edge_nodes", nodes().count()),
        (
            "edge_nodes_ready",
            nodes().filter(|node| node.ready).count(),
        ),
    ];
    let text = escaped(&clusters.iter().map(describe).collect::<Vec<_>>().join(" "));
    format!(
        "KUBEEDGE {} - {text} | {}\n",
        WORDS[usize::from(status(clusters))],
        counts
            .map(|(name, count)| format!("{name}={count};;;0"))
            .join(" ")
    )
}

/// A bar would start the performance data, and there is no way to quote one.
fn escaped(text: &str) -> String {
    printable(text).replace('|', "/")
}
