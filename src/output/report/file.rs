//! The report in a file: how to recognize it, and what it becomes when a later run fails.

use serde_json::Value;

use super::{ReportFormat, Shape, nagios, render};
use crate::analysis::report::ClusterReport;
use crate::disk::Sort;
use crate::error::{Error, Exit};
use crate::output::{Screen, json, yaml};

impl ReportFormat {
    /// How to recognize a file in this format. Each format is a separate sort of file, so that a
    /// table never replaces a baseline.
    pub fn sort(self) -> Sort {
        let (name, start) = match self {
            // The file starts with a headline that ends with the time, or with the summary. Both
            // can have colors. Each line of the headline has a `·`, unless file names fill the
            // whole line.
            Self::Table | Self::Wide => (
                "a report in the format table",
                r"(.*·.*\n|.{60,}\n)*?.*·\S*\s+\S*\d{4}-\d\d-\d\dT[\d:.]+Z\S*\r?\n\r?\n|\S*Summary: \d+ of \d+ cluster",
            ),
            Self::Json => (
                "a report in the format json",
                r#"\{\s*"apiVersion":\s*"kubectl-edge/v1",\s*"kind":\s*"(Report|ReportList|Failure)""#,
            ),
            Self::Yaml => (
                "a report in the format yaml",
                r"apiVersion: kubectl-edge/v1\s+kind: (Report|ReportList|Failure)\s",
            ),
            Self::Junit => (
                "a report in the format junit",
                r#"<\?xml.*\s*<testsuites name="kubectl edge doctor""#,
            ),
            Self::Prometheus => ("a report in the format prometheus", "# HELP kubectl_edge_"),
            Self::Markdown => (
                "a report in the format markdown",
                r"# kubectl edge doctor\s",
            ),
            Self::Html => (
                "a report in the format html",
                r#"(?s)<!DOCTYPE html>.*<link rel="icon" href="data:,">.*cluster-0""#,
            ),
            Self::Nagios => ("a report in the format nagios", "KUBEEDGE [A-Z]+ - "),
        };
        Sort { name, start }
    }
}

/// What a file must hold after a run that failed. `previous` is what it holds now.
///
/// JSON, YAML and the Prometheus gauges keep their findings, because a baseline or a firing alert
/// can depend on them. The other formats show only the failure.
pub fn stale(
    previous: Option<&str>,
    error: &Error,
    format: ReportFormat,
    screen: Screen,
) -> String {
    let error = error.clone().within("any earlier report is stale");

    let marked = previous.and_then(|previous| match format {
        ReportFormat::Json => {
            mark(serde_json::from_str(previous).ok()?, &error).map(|it| json(&it))
        }
        ReportFormat::Yaml => {
            mark(serde_yaml::from_str(previous).ok()?, &error).map(|it| yaml(&it))
        }
        ReportFormat::Prometheus if !previous.is_empty() => Some(mark_gauges(previous)),
        _ => None,
    });
    marked.unwrap_or_else(|| failure(error, format, screen))
}

fn failure(error: Error, format: ReportFormat, screen: Screen) -> String {
    let shape = match format {
        ReportFormat::Nagios => return nagios::unknown(&error.to_string()),
        // These formats show a failed cluster only in the summary of several clusters.
        ReportFormat::Table | ReportFormat::Wide | ReportFormat::Markdown => Shape::Several,
        _ => Shape::One,
    };
    let cluster = ClusterReport {
        context: "doctor".to_owned(),
        report: Err(error),
    };
    render(&[cluster], shape, format, screen)
}

/// Marks a report, or each report in a list, as stale. `None` if the document holds no report.
fn mark(mut document: Value, error: &Error) -> Option<Value> {
    match document["kind"].as_str()? {
        "Report" => {
            document["exitStatus"] = Exit::CouldNotRun.status().into();
            document["verdict"] = format!("Could not run: {error}").into();
        }
        "ReportList" => {
            for item in document["items"].as_array_mut()? {
                if let Some(marked) = mark(item.clone(), error) {
                    *item = marked;
                }
            }
        }
        _ => return None,
    }
    document["stale"] = true.into();
    Some(document)
}

fn mark_gauges(previous: &str) -> String {
    let mark_line = |line: &str| {
        let series = line.rsplit_once(' ').map_or(line, |(series, _)| series);
        match series.split('{').next() {
            Some("kubectl_edge_exit_status") => {
                format!("{series} {}\n", Exit::CouldNotRun.status())
            }
            Some("kubectl_edge_report_stale") => format!("{series} 1\n"),
            _ => format!("{line}\n"),
        }
    };
    previous.lines().map(mark_line).collect()
}
