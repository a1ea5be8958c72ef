//! Turning each finding's possible causes into the id of the one that was raised.

use std::collections::HashMap;

use super::finding::{Finding, PossibleCause, Severity};

/// Of several findings that fit a description, the first is taken.
pub(super) fn link(findings: &mut [Finding]) {
    let mut raised = HashMap::new();
    for finding in findings.iter() {
        let mut descriptions = vec![PossibleCause::About(finding.code, finding.object.clone())];
        for node in finding.concerned_nodes() {
            descriptions.push(PossibleCause::OnNode(finding.code, node.clone()));
        }
        if finding.severity == Severity::Error {
            descriptions.extend([
                PossibleCause::Error(finding.id.clone()),
                PossibleCause::AnyError(finding.code),
            ]);
            descriptions.extend(
                finding
                    .concerned_nodes()
                    .map(|node| PossibleCause::ErrorOnNode(finding.code, node.clone())),
            );
        }

        for description in descriptions {
            raised
                .entry(description)
                .or_insert_with(|| finding.id.clone());
        }
    }

    for finding in findings {
        let possible = std::mem::take(&mut finding.possible_causes);
        finding.caused_by = possible.iter().find_map(|cause| raised.get(cause)).cloned();
    }
}

/// A symptom whose cause is reported prints no fix that points elsewhere.
pub fn leave_fixes_to_causes(findings: &mut [Finding]) {
    let codes: HashMap<_, _> = findings
        .iter()
        .map(|finding| (finding.id.clone(), finding.code))
        .collect();

    for finding in findings
        .iter_mut()
        .filter(|finding| finding.leaves_fix_to_cause)
    {
        if let Some(cause) = finding.caused_by.as_ref().and_then(|id| codes.get(id)) {
            finding
                .remedy
                .keep_only_looks(format!("Fix its cause, {cause}."));
        }
    }
}
