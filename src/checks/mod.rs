//! The checks. Each file holds one code's explanation, rule and tests, and is a plain function of the fleet.

mod causes;
mod cloudcore_misconfigured;
mod cloudcore_unavailable;
mod daemonset_not_for_edge;
mod daemonset_pod_failed_on_reconnect;
mod edge_copy;
mod edge_ghost_pod;
mod edge_object_stale;
mod edge_watch_silent;
mod edge_watch_stale;
mod finding;
mod mirror_pod_node_gone;
mod need;
mod node_label_invalid;
mod node_offline;
mod pod_eviction_loop;
mod pod_node_gone;
mod pod_rejected;
mod pod_stale_after_shutdown;
mod pod_stuck_terminating;
mod pod_undelivered;
mod pod_unready_after_reconnect;
mod record;
mod sync_behind;
mod sync_disconnect_loop;
mod sync_node_gone;
mod sync_object_gone;
mod sync_uid_mismatch;
mod sync_wedged;
mod tunnel_broken;
mod version_defect;
mod version_skew;

use std::collections::HashSet;

pub use cloudcore_misconfigured::METASERVER_CLIENTS;
pub use daemonset_not_for_edge::CLOUD_ONLY_DAEMON_SETS;
pub use finding::{Finding, Remedy, Severity};
pub use need::{Skipped, skipped};

use self::finding::Cause;
use self::need::Need;
use crate::error::{Error, Result};
use crate::fleet::Fleet;

pub struct Check {
    pub code: &'static str,
    pub severity: &'static str,
    pub summary: &'static str,
    pub meaning: &'static str,
    pub mechanism: &'static str,
    /// `explain` adds the defects in the release table that name this code.
    pub releases: &'static str,
    pub look_alikes: &'static str,
    pub fix: &'static str,
    needs: &'static [Need],
    run: fn(&Fleet) -> Vec<Finding>,
}

pub static CHECKS: [&Check; 27] = [
    &node_offline::CHECK,
    &sync_uid_mismatch::CHECK,
    &sync_node_gone::CHECK,
    &sync_object_gone::CHECK,
    &sync_behind::CHECK,
    &sync_wedged::CHECK,
    &sync_disconnect_loop::CHECK,
    &daemonset_pod_failed_on_reconnect::CHECK,
    &pod_stale_after_shutdown::CHECK,
    &pod_stuck_terminating::CHECK,
    &pod_node_gone::CHECK,
    &mirror_pod_node_gone::CHECK,
    &edge_ghost_pod::CHECK,
    &edge_object_stale::CHECK,
    &edge_watch_silent::CHECK,
    &edge_watch_stale::CHECK,
    &cloudcore_unavailable::CHECK,
    &cloudcore_misconfigured::CHECK,
    &node_label_invalid::CHECK,
    &pod_undelivered::CHECK,
    &pod_eviction_loop::CHECK,
    &pod_rejected::CHECK,
    &pod_unready_after_reconnect::CHECK,
    &daemonset_not_for_edge::CHECK,
    &tunnel_broken::CHECK,
    &version_defect::CHECK,
    &version_skew::CHECK,
];

/// A pod gets only the first of these that fits.
static MOST_SPECIFIC_FIRST: [&Check; 8] = [
    &mirror_pod_node_gone::CHECK,
    &pod_node_gone::CHECK,
    &daemonset_pod_failed_on_reconnect::CHECK,
    &pod_stuck_terminating::CHECK,
    &pod_stale_after_shutdown::CHECK,
    &pod_rejected::CHECK,
    &pod_undelivered::CHECK,
    &pod_unready_after_reconnect::CHECK,
];

pub fn codes() -> impl Iterator<Item = &'static str> {
    CHECKS.iter().map(|check| check.code)
}

pub fn find(code: &str) -> Result<&'static Check> {
    let found = CHECKS.iter().find(|check| check.code == code).copied();
    found.ok_or_else(|| Error::unknown("code", code, codes(), "`kubectl edge explain` lists them"))
}

/// Every finding, worst first, each linked to its cause.
pub fn run(fleet: &Fleet) -> Vec<Finding> {
    let rank = |code: &str| MOST_SPECIFIC_FIRST.iter().position(|check| check.code == code);
    let mut findings: Vec<Finding> = Vec::new();
    for check in CHECKS {
        findings.extend((check.run)(fleet).into_iter().map(|finding| finding.raised_by(check.code)));
    }
    findings.sort_by_key(|finding| rank(finding.code));
    let (mut ids, mut pods) = (HashSet::new(), HashSet::new());
    findings.retain(|finding| {
        let is_of_a_pod = rank(finding.code).is_some() && finding.object.kind == "Pod";
        ids.insert(finding.id.clone()) && (!is_of_a_pod || pods.insert(finding.object.clone()))
    });
    findings.sort_by(|a, b| b.severity.cmp(&a.severity).then_with(|| a.id.cmp(&b.id)));
    causes::link(&mut findings);
    findings
}
