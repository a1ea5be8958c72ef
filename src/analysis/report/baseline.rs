//! `--baseline`: an earlier JSON report, whose findings are accepted.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::identity::ClusterIdentity;
use crate::checks::{self, Code, Finding, Selection, Severity, Skipped};
use crate::error::{Error, Result, plain};
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::node::NODE;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Kind, ObjectRef, Text};
use crate::snapshot::Snapshot;
use crate::{API_VERSION, disk};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    api_version: String,
    kind: DocumentKind,
    #[serde(default)]
    source: Text,
    /// The cluster's identity. The earliest reports of format version 1 lack this field.
    #[serde(default)]
    cluster: ClusterIdentity,
    edge_nodes: Option<Vec<NamedNode>>,
    findings: Option<Vec<BaselineFinding>>,
    /// One report for each cluster, if the baseline covers several clusters.
    #[serde(default)]
    items: Vec<Baseline>,
}

#[derive(Deserialize)]
struct NamedNode {
    name: Text,
}

#[derive(Deserialize)]
enum DocumentKind {
    Report,
    ReportList,
    #[serde(other)]
    Other,
}

/// The fields that identify a finding of the earlier report.
#[derive(Clone, Deserialize, Serialize)]
pub struct BaselineFinding {
    pub id: Text,
    /// Not a [`Code`], because another release may have written the report.
    pub code: Text,
    pub severity: Severity,
    pub object: ObjectRef,
    pub node: Option<Text>,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Self> {
        let error = |problem: &str, next_step: &'static str| {
            Error::new(
                format!("cannot use the baseline {}: {problem}", path.display()),
                next_step,
            )
        };
        let refuse = |problem: &str| error(problem, "save one with `kubectl edge doctor -o json`");
        let refuse_snapshot = |problem: &str| {
            error(
                problem,
                "make a report of it with `kubectl edge doctor -f SNAPSHOT -o json`",
            )
        };

        if path.extension().is_some_and(|extension| extension == "gz") {
            return Err(refuse_snapshot("it is packed, as a snapshot is"));
        }
        let text = disk::read_text(path).map_err(|error| refuse(&plain(&error)))?;
        if is_snapshot(&text) {
            return Err(refuse_snapshot("it is a snapshot, and not a report"));
        }
        let baseline: Self = match serde_json::from_str(&text) {
            Ok(baseline) => baseline,
            Err(error) if error.is_eof() => return Err(refuse("it is cut short")),
            Err(_) => return Err(refuse("it is not a JSON report")),
        };

        match baseline.kind {
            DocumentKind::Report | DocumentKind::ReportList
                if baseline.api_version != API_VERSION =>
            {
                Err(refuse("its format needs a newer kubectl-edge"))
            }
            DocumentKind::Report if baseline.findings.is_some() => Ok(baseline),
            DocumentKind::ReportList => Ok(baseline),
            _ => Err(refuse("it is not a report of doctor")),
        }
    }

    /// The baseline's report for the snapshot's cluster.
    pub(super) fn report_on(&self, snapshot: &Snapshot) -> Option<&Self> {
        let reports = std::iter::once(self).chain(&self.items);
        let of_cluster =
            reports.filter(|report| report.findings.is_some() && report.is_of(snapshot));

        // Two contexts can lead to one cluster with different permissions, so prefer the report
        // from the same context.
        of_cluster.min_by_key(|report| report.source != snapshot.origin.label.as_str())
    }

    pub fn require_cluster_of(&self, snapshot: &Snapshot) -> Result<()> {
        if self.report_on(snapshot).is_some() {
            return Ok(());
        }
        Err(Error::new(
            format!(
                "the baseline was made of another cluster than {}",
                snapshot.origin.label
            ),
            "save one of this cluster with `kubectl edge doctor -o json`",
        ))
    }

    fn is_of(&self, snapshot: &Snapshot) -> bool {
        self.cluster.matches(snapshot).unwrap_or_else(|| {
            !self.names_another_context(snapshot) && !self.names_other_nodes(snapshot)
        })
    }

    fn names_another_context(&self, snapshot: &Snapshot) -> bool {
        const FILE_MARKS: [&str; 5] = [".json", ".yaml", ".yml", ".gz", "stdin"];

        let Some(context) = &snapshot.origin.context else {
            return false;
        };
        let is_of_files = FILE_MARKS.iter().any(|mark| self.source.contains(mark));
        !is_of_files
            && self.source != context.as_str()
            && self.source != snapshot.origin.label.as_str()
    }

    fn names_other_nodes(&self, snapshot: &Snapshot) -> bool {
        let nodes = self.edge_nodes.as_deref().unwrap_or_default();
        !nodes.is_empty()
            && nodes
                .iter()
                .all(|node| snapshot.node(&node.name).is_absent())
    }

    fn findings(&self) -> &[BaselineFinding] {
        self.findings.as_deref().unwrap_or_default()
    }

    /// Marks the findings that the baseline has. A finding that is now more severe counts as new.
    pub(super) fn mark(&self, findings: &mut [Finding]) {
        let accepted: HashMap<_, _> = self
            .findings()
            .iter()
            .map(|old| (old.id.as_str(), old.severity))
            .collect();

        for finding in findings {
            finding.in_baseline = accepted
                .get(finding.id.as_str())
                .is_some_and(|severity| *severity >= finding.severity);
        }
    }

    /// The baseline's findings that are gone. A finding counts as resolved only if its check ran
    /// again and had the data to find it.
    pub(super) fn resolved<'a>(
        &self,
        fleet: &Fleet,
        scope: &Scope,
        current: impl Iterator<Item = &'a Finding>,
        skipped: &[Skipped],
        asked_for: &Selection,
    ) -> Vec<BaselineFinding> {
        let snapshot = fleet.snapshot;
        if !snapshot.failures.is_empty() {
            return Vec::new();
        }

        let current: Vec<_> = current.collect();
        let current_ids: HashSet<_> = current.iter().map(|finding| finding.id.as_str()).collect();

        // A node that goes from offline to not Ready, or the other way, has not recovered.
        let is_of_a_down_node = |code| matches!(code, Code::NodeOffline | Code::NodeNotReady);
        let down_nodes: HashSet<_> = current
            .iter()
            .filter(|finding| is_of_a_down_node(finding.code))
            .map(|finding| &finding.object)
            .collect();
        let is_still_down = |old: &BaselineFinding| {
            Code::find(&old.code).is_some_and(is_of_a_down_node) && down_nodes.contains(&old.object)
        };

        self.findings()
            .iter()
            .filter(|old| !current_ids.contains(old.id.as_str()) && !is_still_down(old))
            .filter(|old| old.is_in(scope) && old.was_checked(snapshot, skipped, asked_for))
            .cloned()
            .collect()
    }
}

impl BaselineFinding {
    fn is_in(&self, scope: &Scope) -> bool {
        scope.namespaces.includes(self.object.namespace())
            && scope.nodes.includes(self.node.as_deref())
    }

    fn was_checked(&self, snapshot: &Snapshot, skipped: &[Skipped], asked_for: &Selection) -> bool {
        let Some(code) = Code::find(&self.code) else {
            return true;
        };
        if !asked_for.contains(code) {
            return false;
        }
        if !skipped.iter().any(|check| check.code == code) {
            return true;
        }

        // An ObjectSync check can be skipped for lack of one kind, and still have checked the kind
        // of this finding.
        checks::sync::is_record_code(code) && self.kinds_were_read(snapshot)
    }

    fn kinds_were_read(&self, snapshot: &Snapshot) -> bool {
        let was_read = |kind: &Kind| snapshot.coverage.covers(kind, self.object.namespace());
        let resource = snapshot.catalog.resolve(None, &self.object.kind.name);

        was_read(&OBJECT_SYNC)
            && was_read(&NODE)
            && resource.is_some_and(|resource| was_read(&resource.kind))
    }
}

/// Whether the text is a snapshot. A snapshot names its kind at the start of its first line.
fn is_snapshot(text: &str) -> bool {
    let start: String = text
        .chars()
        .take(200)
        .filter(|c| !c.is_whitespace())
        .collect();
    start.contains(r#""kind":"Snapshot""#)
}
