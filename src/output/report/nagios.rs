//! The convention of Nagios plugins: one line with performance data, and exit statuses of their
//! own.

use super::Shape;
use crate::analysis::report::{ClusterReport, NewerRelease, Report, Summary};
use crate::checks::Severity;
use crate::error::Exit;
use crate::model::printable;
use crate::words::some_of;

const NAMES_SHOWN: usize = 3;

/// The numbers are the exit statuses.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Ok = 0,
    Warning = 1,
    Critical = 2,
    Unknown = 3,
}

impl Status {
    pub fn of(clusters: &[ClusterReport]) -> Self {
        let failing = ClusterReport::successful(clusters).flat_map(Report::failing);

        match failing.map(|finding| finding.severity).max() {
            Some(Severity::Error) => Self::Critical,
            Some(Severity::Warning | Severity::Info) => Self::Warning,
            None if clusters
                .iter()
                .all(|cluster| cluster.exit() == Exit::Success) =>
            {
                Self::Ok
            }
            None => Self::Unknown,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Ok => "OK",
            Self::Warning => "WARNING",
            Self::Critical => "CRITICAL",
            Self::Unknown => "UNKNOWN",
        }
    }
}

/// The line for a run that failed before there was a report.
pub fn unknown(cause: &str) -> String {
    format!("{}\n", line(Status::Unknown, cause))
}

pub(super) fn render(clusters: &[ClusterReport], shape: Shape) -> String {
    let mut sentences = Vec::new();
    for cluster in clusters {
        if shape == Shape::Several {
            sentences.push(format!("{}:", cluster.context));
        }
        sentences.push(cluster.verdict());
        if let Ok(report) = &cluster.report {
            sentences.extend(details(report, shape));
        }
    }

    format!(
        "{} | {}\n",
        line(Status::of(clusters), &sentences.join(" ")),
        performance_data(clusters)
    )
}

fn line(status: Status, text: &str) -> String {
    // A `|` would start the performance data, and Nagios has no way to quote it.
    format!(
        "KUBEEDGE {} - {}",
        status.word(),
        printable(text).replace('|', "/")
    )
}

fn details(report: &Report, shape: Shape) -> Vec<String> {
    let failing = report
        .failing()
        .map(|finding| format!("{} {}", finding.code, finding.object.path()));
    let skipped = report.skipped.iter().map(|check| check.code);
    let skipped_shown = if shape == Shape::One {
        usize::MAX
    } else {
        NAMES_SHOWN
    };

    let lists = [
        ("", some_of(failing, NAMES_SHOWN)),
        (
            "Could not read: ",
            some_of(&report.failed_reads, NAMES_SHOWN),
        ),
        ("Skipped: ", some_of(skipped, skipped_shown)),
    ];
    lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(label, list)| format!("{label}{list}."))
        .chain(NewerRelease::note(&report.versions.newer_than_known))
        .collect()
}

fn performance_data(clusters: &[ClusterReport]) -> String {
    let summary = Summary::of_all(clusters);
    let skipped = ClusterReport::successful(clusters).map(|report| report.skipped.len());
    let nodes: Vec<_> = ClusterReport::successful(clusters)
        .flat_map(|report| report.edge_nodes.iter().flatten())
        .collect();

    let values = [
        ("errors", summary.error),
        ("warnings", summary.warning),
        ("info", summary.info),
        ("ignored", summary.ignored),
        ("skipped", skipped.sum()),
        ("edge_nodes", nodes.len()),
        (
            "edge_nodes_ready",
            nodes.iter().filter(|node| node.ready).count(),
        ),
    ];
    values
        .map(|(name, value)| format!("{name}={value};;;0"))
        .join(" ")
}
