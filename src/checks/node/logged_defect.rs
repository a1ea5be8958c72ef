//! The defects of cloudcore that only its log shows.

use crate::checks::{Code, Finding, Severity, evidence};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::defect::{DELETE_NEVER_SENT, NULL_NAMESPACE};
use crate::kubeedge::fault::DefectFault;
use crate::remedy::Remedy;

pub(super) fn findings(fleet: &Fleet) -> Vec<Finding> {
    let logged = fleet.logged_in::<DefectFault>();
    logged
        .iter()
        .filter_map(|(fault, logged)| finding(fleet, *fault, logged))
        .collect()
}

fn finding(fleet: &Fleet, fault: DefectFault, logged: &Logged) -> Option<Finding> {
    let defect = match fault {
        DefectFault::NullNamespace => &NULL_NAMESPACE,
        DefectFault::DeleteNeverSent => &DELETE_NEVER_SENT,
    };

    // The log may be from before an upgrade.
    let release = fleet.snapshot.cloudcore_version();
    if release.is_some_and(|release| !defect.affects(release)) {
        return None;
    }

    let fixed_in = defect.fix_for(release.unwrap_or(defect.first_release()))?;
    let message = format!("cloudcore runs a release in which {}.", defect.summary);
    let remedy = Remedy::new(format!(
        "Upgrade cloudcore, and then edgecore, to {fixed_in} or later."
    ));
    let finding = Finding::of_cloudcore(
        fleet,
        Code::VersionDefect,
        Severity::Warning,
        message,
        remedy,
    )
    .qualified(defect.name)
    .fact(evidence::seen(fleet, logged))
    .fact(format!("{}: {}", defect.name, defect.releases()));
    Some(finding)
}
