//! Turning each finding's possible causes into the id of the one that was raised.

use std::collections::HashMap;

use super::{Finding, PossibleCause};

pub(in crate::checks) fn link(findings: &mut [Finding]) {
    let mut raised = HashMap::new();
    for finding in findings.iter() {
        let on_nodes = finding
            .concerned_nodes()
            .map(|node| PossibleCause::OnNode(finding.code, node.clone()));
        for description in
            on_nodes.chain([PossibleCause::About(finding.code, finding.object.clone())])
        {
            raised
                .entry(description)
                .or_insert_with(|| finding.id.clone());
        }
    }
    for finding in findings {
        finding.caused_by = std::mem::take(&mut finding.possible_causes)
            .iter()
            .find_map(|cause| raised.get(cause))
            .cloned();
    }
}
