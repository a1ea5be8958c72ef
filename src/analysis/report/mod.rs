//! The findings that were asked for, and the verdict on them. Every format is drawn from this.

mod baseline;
mod config;
mod ignore;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use baseline::{Baseline, Resolved};
use clap::ValueEnum;
pub use config::Config;
pub use ignore::Ignores;
use serde::Serialize;

use crate::API_VERSION;
use crate::checks::{self};
use crate::checks::{Code, Finding, Selection, Severity, Skipped};
use crate::error::{Exit, Result};
use crate::fleet::{Confidence, Fleet, Scope};
use crate::model::kinds::node::NODE;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, Text, Time};
use crate::words::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Info,
    #[default]
    Warning,
    Error,
    Never,
}

/// What the user wants to hear of.
#[derive(Default)]
pub struct Policy {
    pub ignores: Ignores,
    pub fail_on: FailOn,
    pub baseline: Option<Baseline>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    api_version: &'static str,
    kind: &'static str,
    pub as_of: Time,
    /// The context or the files.
    pub source: Text,
    pub versions: Versions,
    pub fail_on: FailOn,
    pub summary: Summary,
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    pub ignored: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<Vec<Resolved>>,
    pub failed_reads: Vec<Text>,
    pub notes: Vec<Text>,
    /// `None` if no nodes could be read.
    pub edge_nodes: Option<Vec<EdgeNode>>,
    /// The codes that `--only` leaves.
    #[serde(skip)]
    pub asked_for: Vec<Code>,
}

#[derive(Serialize)]
pub struct Versions {
    pub kubernetes: Option<Text>,
    pub cloudcore: Option<String>,
    pub edgecore: BTreeSet<Text>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Summary {
    pub error: usize,
    pub warning: usize,
    pub info: usize,
    pub ignored: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EdgeNode {
    pub name: Text,
    pub ready: bool,
    /// `None` if the records could not be read.
    pub waiting_records: Option<usize>,
}

/// One cluster of several, which may not have answered.
pub struct Checked {
    pub context: String,
    pub report: Result<Report>,
}

impl Report {
    pub fn new(fleet: &Fleet, scope: &Scope, policy: &Policy, checks_run: &Selection) -> Self {
        let snapshot = fleet.snapshot;
        let in_scope = crate::checks::in_scope(fleet, &scope, checks::run(fleet, checks_run));
        let (ignored, mut findings) = policy.ignores.split(fleet, in_scope);
        adopt_orphans(&mut findings, &ignored);
        let mut skipped = checks::skipped(fleet, scope);
        let source = Text::from(snapshot.origin.label.as_str());
        let resolved = policy.baseline.as_ref().map(|baseline| {
            baseline.mark(&source, &mut findings);
            baseline.resolved(
                fleet,
                scope,
                findings.iter().chain(&ignored),
                &skipped,
                checks_run,
            )
        });
        skipped.retain(|each| policy.ignores.reports(each.code));

        let of = |severity| {
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        let nodes = || {
            snapshot
                .edge_nodes()
                .filter(|node| scope.nodes.contains(node.name()))
        };
        let waiting = |node| {
            fleet
                .records_of(node)
                .filter(|each| each.confidence == Confidence::WaitingForNode)
                .count()
        };
        let edge_nodes = nodes().map(|node| EdgeNode {
            name: node.metadata.name.clone(),
            ready: node.is_ready(),
            waiting_records: snapshot
                .coverage
                .has_list(&OBJECT_SYNC)
                .then(|| waiting(node.name())),
        });
        let texts = |lines: &[String]| lines.iter().map(|line| Text::from(line.as_str())).collect();
        Self {
            api_version: API_VERSION,
            kind: "Report",
            as_of: fleet.now,
            source,
            versions: Versions {
                kubernetes: snapshot.kubernetes_version.clone(),
                cloudcore: snapshot
                    .cloudcore_version()
                    .map(|version| version.to_string()),
                edgecore: nodes()
                    .filter_map(|node| node.edgecore_version())
                    .map(Text::from)
                    .collect(),
            },
            fail_on: policy.fail_on,
            summary: Summary {
                error: of(Severity::Error),
                warning: of(Severity::Warning),
                info: of(Severity::Info),
                ignored: ignored.len(),
            },
            edge_nodes: (snapshot.coverage.has_list(&NODE) || !snapshot.objects.nodes().is_empty())
                .then(|| edge_nodes.collect()),
            failed_reads: texts(&snapshot.failure_messages()),
            notes: texts(&snapshot.notes),
            asked_for: Code::all()
                .filter(|code| policy.ignores.reports(*code))
                .collect(),
            findings,
            skipped,
            ignored,
            resolved,
        }
    }

    pub fn is_failed_by(&self, finding: &Finding) -> bool {
        let least = match self.fail_on {
            FailOn::Info => Severity::Info,
            FailOn::Warning => Severity::Warning,
            FailOn::Error => Severity::Error,
            FailOn::Never => return false,
        };
        finding.severity >= least && !finding.in_baseline
    }

    pub fn failing(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| self.is_failed_by(finding))
    }

    pub fn exit(&self) -> Exit {
        match self.failing().next() {
            Some(_) => Exit::Findings,
            None if self.failed_reads.is_empty() => Exit::Success,
            None => Exit::Incomplete,
        }
    }

    pub fn skipped_by_reason(&self) -> Vec<(String, Vec<&str>)> {
        let mut reasons: Vec<(String, Vec<&str>)> = Vec::new();
        for skipped in &self.skipped {
            match reasons
                .iter_mut()
                .find(|(reason, _)| *reason == skipped.lack.to_string())
            {
                Some((_, codes)) => codes.push(skipped.code.name()),
                None => reasons.push((skipped.lack.to_string(), vec![skipped.code.name()])),
            }
        }
        reasons
    }

    /// The context, the versions, the edge nodes and the time.
    pub fn headline(&self) -> Vec<String> {
        let edgecore = &self.versions.edgecore;
        let ready = |nodes: &Vec<EdgeNode>| {
            format!(
                "{}/{} edge nodes ready",
                nodes.iter().filter(|node| node.ready).count(),
                nodes.len()
            )
        };
        let parts = [
            Some(self.source.to_string()),
            self.versions
                .kubernetes
                .as_ref()
                .map(|version| format!("Kubernetes {version}")),
            self.versions
                .cloudcore
                .as_ref()
                .map(|version| format!("cloudcore {version}")),
            (!edgecore.is_empty())
                .then(|| format!("KubeEdge {}", crate::words::some_of(edgecore, 2))),
            self.edge_nodes.as_ref().map(ready),
            Some(self.as_of.to_string()),
        ];
        parts.into_iter().flatten().collect()
    }

    pub fn verdict(&self) -> String {
        let Summary {
            error,
            warning,
            info,
            ignored,
        } = self.summary;
        let known = self
            .findings
            .iter()
            .filter(|finding| finding.in_baseline)
            .count();
        let counts = [
            (error, count(error, "error")),
            (warning, count(warning, "warning")),
            (info, format!("{info} info")),
            (known, format!("{known} in the baseline")),
            (ignored, format!("{ignored} ignored")),
            (
                self.skipped.len(),
                format!("{} skipped", count(self.skipped.len(), "check")),
            ),
        ];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(_, words)| words)
            .collect();
        // From a log or a few objects, no findings is not yet health.
        let saw_the_fleet =
            self.edge_nodes.is_some() && self.skipped.len() * 2 < Code::all().count();
        let opening = match self.exit() {
            Exit::Findings => "Needs attention",
            Exit::Incomplete | Exit::CouldNotRun => {
                "Health is not established, because a read failed"
            }
            Exit::Success if known > 0 => "Nothing new",
            Exit::Success if error + warning > 0 => "Nothing at the --fail-on level",
            Exit::Success if saw_the_fleet => "All is well: no problems found",
            Exit::Success => "No problems found in what was given",
        };
        if counts.is_empty() {
            format!("{opening}.")
        } else {
            format!("{opening} ({}).", counts.join(", "))
        }
    }
}

/// A finding whose cause is ignored moves up to that cause's cause, or stands alone.
pub fn adopt_orphans(findings: &mut [Finding], ignored: &[Finding]) {
    let cause_of: HashMap<_, _> = ignored
        .iter()
        .map(|finding| (&finding.id, &finding.caused_by))
        .collect();
    for finding in findings.iter_mut().filter(|_| !cause_of.is_empty()) {
        let mut visited = HashSet::new();
        while let Some((id, above)) = finding
            .caused_by
            .as_ref()
            .and_then(|cause| cause_of.get_key_value(cause))
        {
            finding.caused_by = (*above).clone().filter(|_| visited.insert(*id));
        }
    }
}

impl Checked {
    pub fn exit(&self) -> Exit {
        self.report.as_ref().map_or(Exit::CouldNotRun, Report::exit)
    }

    pub fn verdict(&self) -> String {
        self.report.as_ref().map_or_else(
            |error| crate::model::printable(&format!("Could not run: {error}")).into_owned(),
            Report::verdict,
        )
    }
}

impl Summary {
    pub fn of_all(clusters: &[Checked]) -> Self {
        let each = clusters
            .iter()
            .filter_map(|cluster| cluster.report.as_ref().ok())
            .map(|report| report.summary);
        each.fold(Self::default(), |sum, more| Self {
            error: sum.error + more.error,
            warning: sum.warning + more.warning,
            info: sum.info + more.info,
            ignored: sum.ignored + more.ignored,
        })
    }
}
