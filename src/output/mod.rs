//! One file for each format. Renderers return text, and never print.

mod data;
mod describe;
pub mod explanation;
mod findings;
pub mod forecast;
mod junit;
pub mod list;
mod markdown;
pub mod nagios;
mod page;
pub mod plan;
mod prometheus;
mod report_table;
pub mod timeline;
pub mod trace;

pub use data::{Items, json, json_line, yaml};
pub use describe::describe_node;
pub use page::Tone;
pub use report_table::{cluster_summary, report_table};
use serde::Serialize;

use crate::analysis::report::{Checked, Report, Summary};
use crate::cli::ReportFormat;

/// Whether one cluster was asked for, or a list of them. A list of one keeps the form of a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    One,
    Several,
}

pub fn reports(clusters: &[Checked], shape: Shape, format: ReportFormat) -> String {
    let document = || match (shape, clusters) {
        (Shape::One, [only]) => Document::of(only),
        _ => Document::List(
            Items::new("ReportList", clusters.iter().map(Document::of).collect()).with(
                ListSummary {
                    summary: Summary::of_all(clusters),
                },
            ),
        ),
    };
    match format {
        ReportFormat::Table | ReportFormat::Wide => {
            let tables = clusters
                .iter()
                .flat_map(|cluster| &cluster.report)
                .map(|report| report_table(report, format == ReportFormat::Wide));
            tables
                .chain((shape == Shape::Several).then(|| cluster_summary(clusters)))
                .collect::<Vec<_>>()
                .join("\n")
        }
        ReportFormat::Json => json(&document()),
        ReportFormat::Yaml => yaml(&document()),
        ReportFormat::Junit => junit::render(clusters),
        ReportFormat::Prometheus => prometheus::render(clusters, shape),
        ReportFormat::Markdown => markdown::render(clusters, shape),
        ReportFormat::Nagios => nagios::render(clusters, shape),
    }
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Document<'a> {
    Report {
        #[serde(flatten)]
        report: &'a Report,
        name: &'a str,
        verdict: String,
        exit_status: u8,
    },
    Failure {
        api_version: &'static str,
        kind: &'static str,
        name: &'a str,
        error: String,
        exit_status: u8,
    },
    List(Items<Document<'a>, ListSummary>),
}

#[derive(Serialize)]
struct ListSummary {
    summary: Summary,
}

impl<'a> Document<'a> {
    fn of(cluster: &'a Checked) -> Self {
        let (name, exit_status) = (cluster.context.as_str(), cluster.exit().status());
        match &cluster.report {
            Ok(report) => Self::Report {
                report,
                name,
                verdict: report.verdict(),
                exit_status,
            },
            Err(error) => Self::Failure {
                api_version: crate::API_VERSION,
                kind: "Failure",
                name,
                error: error.to_string(),
                exit_status,
            },
        }
    }
}
