//! What a report says about its logs, apart from the findings in those logs.

use serde::Serialize;

use crate::checks::{Code, Finding, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::Program;
use crate::model::{Text, Time};
use crate::snapshot::Log;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogSummary {
    pub name: Text,
    pub program: Option<Program>,
    pub release: Option<Text>,
    pub node: Option<Text>,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub unknown_errors: u32,
}

impl LogSummary {
    pub(super) fn of(log: &Log) -> Self {
        Self {
            name: log.name.clone(),
            program: log.program,
            release: log.release.clone(),
            node: log.node.clone(),
            first: log.first,
            last: log.last,
            unknown_errors: log.unknown_errors,
        }
    }
}

/// Suggests `--logs` if a finding has no known cause, and cloudcore's log may show the cause.
pub(super) fn hint(fleet: &Fleet, findings: &[Finding]) -> Option<Text> {
    let snapshot = fleet.snapshot;
    let could_be_read =
        snapshot.origin.context.is_some() && snapshot.cloudcore_pods().any(|pod| pod.is_running());
    let was_read = snapshot
        .logs
        .iter()
        .any(|log| log.program == Some(Program::Cloudcore));

    let codes = [Code::NodeOffline, Code::CloudcoreUnavailable];
    let is_unexplained = |finding: &Finding| {
        codes.contains(&finding.code)
            && finding.severity > Severity::Info
            && finding.caused_by.is_none()
    };

    (could_be_read && !was_read && findings.iter().any(is_unexplained))
        .then(|| "cloudcore's log may tell more: run doctor with --logs.".into())
}

pub(super) fn running_ahead(fleet: &Fleet) -> Option<Text> {
    let lead = fleet.logs_ahead.values().max()?;
    let note = format!(
        "The times in {} are up to {lead} ahead of the cluster's state, so where they disagree the \
         state counts. For a log in local time, give --log-timezone. For a newer log, save the state again.",
        crate::words::some_of(fleet.logs_ahead.keys(), 3)
    );
    Some(note.into())
}
