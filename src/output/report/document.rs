//! The report in JSON and YAML. `docs/report.schema.json` describes the structure.

use serde::Serialize;

use super::Shape;
use crate::API_VERSION;
use crate::analysis::report::{ClusterReport, Report, Summary};

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Document<'a> {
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
    List {
        api_version: &'static str,
        kind: &'static str,
        summary: Summary,
        items: Vec<Document<'a>>,
    },
}

impl<'a> Document<'a> {
    pub fn new(clusters: &'a [ClusterReport], shape: Shape) -> Self {
        if let (Shape::One, [only]) = (shape, clusters) {
            return Self::of_cluster(only);
        }

        Self::List {
            api_version: API_VERSION,
            kind: "ReportList",
            summary: Summary::of_all(clusters),
            items: clusters.iter().map(Self::of_cluster).collect(),
        }
    }

    fn of_cluster(cluster: &'a ClusterReport) -> Self {
        let name = &cluster.context;
        let exit_status = cluster.exit().status();

        match &cluster.report {
            Ok(report) => Self::Report {
                report,
                name,
                verdict: report.verdict(),
                exit_status,
            },
            Err(error) => Self::Failure {
                api_version: API_VERSION,
                kind: "Failure",
                name,
                error: error.to_string(),
                exit_status,
            },
        }
    }
}
