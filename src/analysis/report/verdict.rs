//! A report's exit status, and the sentence that says the same.

use clap::ValueEnum;
use serde::Serialize;

use super::Report;
use crate::checks::{Code, Finding, Severity};
use crate::error::Exit;
use crate::words::count;

/// The lowest severity that fails the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Info,
    #[default]
    Warning,
    Error,
    Never,
}

impl Report {
    pub fn is_failed_by(&self, finding: &Finding) -> bool {
        let lowest = match self.fail_on {
            FailOn::Info => Severity::Info,
            FailOn::Warning => Severity::Warning,
            FailOn::Error => Severity::Error,
            FailOn::Never => return false,
        };
        finding.severity >= lowest && !finding.in_baseline
    }

    /// The findings that fail the run.
    pub fn failing(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| self.is_failed_by(finding))
    }

    pub fn exit(&self) -> Exit {
        if self.failing().next().is_some() {
            Exit::Findings
        } else if self.failed_reads.is_empty() {
            Exit::Success
        } else {
            Exit::Incomplete
        }
    }

    /// Such as `Needs attention (1 error, 2 warnings).`
    pub fn verdict(&self) -> String {
        let conclusion = self.conclusion();
        let counts = self.counts();

        if counts.is_empty() {
            format!("{conclusion}.")
        } else {
            format!("{conclusion} ({}).", counts.join(", "))
        }
    }

    fn conclusion(&self) -> &'static str {
        let has_problems = self.summary.error + self.summary.warning > 0;

        match self.exit() {
            Exit::Findings => "Needs attention",
            Exit::Incomplete | Exit::CouldNotRun => {
                "Health unknown: some resources could not be read"
            }
            Exit::Success if self.count_in_baseline() > 0 => "Nothing new since the baseline",
            Exit::Success if has_problems => "No findings at or above the --fail-on level",
            Exit::Success if self.covers_the_fleet() => "All is well: no problems found",
            Exit::Success => "No problems found in what was given",
        }
    }

    /// In a log or a few objects, to find nothing does not show that the fleet is healthy.
    fn covers_the_fleet(&self) -> bool {
        let most_checks_ran = self.skipped.len() * 2 < Code::all().count();
        self.edge_nodes.is_some() && most_checks_ran
    }

    /// The counts that are not zero, in words.
    fn counts(&self) -> Vec<String> {
        let summary = self.summary;
        let in_baseline = self.count_in_baseline();
        let skipped = self.skipped_applicable().count();

        let counts = [
            (summary.error, count(summary.error, "error")),
            (summary.warning, count(summary.warning, "warning")),
            (summary.info, format!("{} info", summary.info)),
            (in_baseline, format!("{in_baseline} in the baseline")),
            (summary.ignored, format!("{} ignored", summary.ignored)),
            (skipped, format!("{} skipped", count(skipped, "check"))),
        ];
        counts
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(_, words)| words)
            .collect()
    }

    fn count_in_baseline(&self) -> usize {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.in_baseline).count()
    }
}
