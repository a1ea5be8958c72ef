//! `--baseline`: an earlier JSON report, whose findings are accepted.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::checks::{Code, Finding, Selection, Severity, Skipped};
use crate::error::{Error, Result, plain};
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::node::NODE;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, Kind, ObjectRef, Text};
use crate::{API_VERSION, disk};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    api_version: String,
    kind: String,
    #[serde(default)]
    source: Text,
    findings: Option<Vec<Resolved>>,
    /// Of a report on several clusters.
    #[serde(default)]
    items: Vec<Baseline>,
}

/// As much of an earlier finding as names it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Resolved {
    pub id: Text,
    pub code: Text,
    pub severity: Severity,
    pub object: ObjectRef,
    pub node: Option<Text>,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Self> {
        let refuse = |problem: &str| {
            Error::new(
                format!("cannot use the baseline {}: {problem}", path.display()),
                "save one with `kubectl edge doctor -o json`",
            )
        };
        let text = disk::read_text(path).map_err(|error| refuse(&plain(&error)))?;
        let baseline = serde_json::from_str::<Self>(&text).map_err(|error| {
            refuse(if error.is_eof() {
                "it is cut short"
            } else {
                "it is not a JSON report"
            })
        })?;
        match baseline.kind.as_str() {
            "Report" | "ReportList" if baseline.api_version != API_VERSION => {
                Err(refuse("it is of a format that needs a newer kubectl-edge"))
            }
            "Report" if baseline.findings.is_some() => Ok(baseline),
            "ReportList" => Ok(baseline),
            _ => Err(refuse("it is not a report of doctor")),
        }
    }

    fn findings_for(&self, source: &str) -> &[Resolved] {
        let report = self
            .items
            .iter()
            .find(|report| report.source == source)
            .unwrap_or(self);
        report.findings.as_deref().unwrap_or_default()
    }

    /// A finding that has become more severe is new.
    pub fn mark(&self, source: &str, findings: &mut [Finding]) {
        let accepted: HashMap<_, _> = self
            .findings_for(source)
            .iter()
            .map(|old| (old.id.as_str(), old.severity))
            .collect();
        for finding in findings {
            finding.in_baseline = accepted
                .get(finding.id.as_str())
                .is_some_and(|severity| *severity >= finding.severity);
        }
    }

    /// Only what was looked for again, and could have been seen, is resolved.
    pub fn resolved<'a>(
        &self,
        fleet: &Fleet,
        scope: &Scope,
        current: impl Iterator<Item = &'a Finding>,
        skipped: &[Skipped],
        checks_run: &Selection,
    ) -> Vec<Resolved> {
        let (snapshot, current) = (
            fleet.snapshot,
            current
                .map(|finding| finding.id.as_str())
                .collect::<HashSet<_>>(),
        );
        let was_looked_for = |old: &Resolved| {
            let is_in_scope = scope.namespaces.includes(old.object.namespace())
                && scope
                    .nodes
                    .contains(old.node.as_deref().unwrap_or_default());
            let is_checked = match skipped.iter().any(|each| old.code == each.code.name()) {
                // The check may lack only other kinds than this finding's.
                true if Code::find(&old.code).is_some_and(crate::checks::sync::is_record_code) => {
                    let covers =
                        |kind: &Kind| snapshot.coverage.covers(kind, old.object.namespace());
                    covers(&OBJECT_SYNC)
                        && covers(&NODE)
                        && snapshot
                            .catalog
                            .resolve(None, &old.object.kind.name)
                            .is_some_and(|target| covers(&target.kind))
                }
                is_skipped => !is_skipped,
            };
            Code::find(&old.code).is_none_or(|code| checks_run.contains(code))
                && is_in_scope
                && is_checked
                && snapshot.failures.is_empty()
        };
        self.findings_for(&snapshot.origin.label)
            .iter()
            .filter(|old| !current.contains(old.id.as_str()) && was_looked_for(old))
            .cloned()
            .collect()
    }
}
