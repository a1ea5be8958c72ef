//! Turning each finding's possible causes into the id of the one that was raised.

use std::collections::HashMap;

use super::finding::{Finding, PossibleCause};

/// Of several findings that fit a description, the first is taken.
pub(super) fn link(findings: &mut [Finding]) {
    let mut raised = HashMap::new();
    for finding in findings.iter() {
        let mut descriptions = vec![PossibleCause::About(finding.code, finding.object.clone())];
        for node in finding.concerned_nodes() {
            descriptions.push(PossibleCause::OnNode(finding.code, node.clone()));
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
