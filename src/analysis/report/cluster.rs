//! The result for one cluster. `doctor` may check several clusters in one run.

use super::Report;
use crate::error::{Exit, Result};
use crate::model::printable;

pub struct ClusterReport {
    pub context: String,
    /// An error if the cluster could not be read at all.
    pub report: Result<Report>,
}

impl ClusterReport {
    /// The reports of the clusters that could be read.
    pub fn successful(clusters: &[Self]) -> impl Iterator<Item = &Report> {
        clusters
            .iter()
            .filter_map(|cluster| cluster.report.as_ref().ok())
    }

    pub fn exit(&self) -> Exit {
        match &self.report {
            Ok(report) => report.exit(),
            Err(_) => Exit::CouldNotRun,
        }
    }

    pub fn verdict(&self) -> String {
        match &self.report {
            Ok(report) => report.verdict(),
            Err(error) => format!("Could not run: {}", printable(&error.to_string())),
        }
    }
}
