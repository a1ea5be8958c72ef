//! `-n` and `--node`: they narrow what is reported, never what is known.

use std::collections::{HashMap, HashSet};

use crate::checks::Finding;
use crate::fleet::Fleet;
use crate::model::HasMeta;

#[derive(Clone, Default)]
pub struct Scope {
    /// Empty for all of them, as is `nodes`.
    pub namespace: String,
    pub nodes: Vec<String>,
}

impl Scope {
    pub fn has_node(&self, node: &str) -> bool {
        self.nodes.is_empty() || self.nodes.iter().any(|wanted| wanted == node)
    }

    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.namespace.is_empty() || self.namespace == namespace
    }

    /// The findings in scope, and their causes wherever those are.
    pub fn select(&self, fleet: &Fleet, mut findings: Vec<Finding>) -> Vec<Finding> {
        if self.namespace.is_empty() && self.nodes.is_empty() {
            return findings;
        }
        let cause_of: HashMap<_, _> =
            findings.iter().map(|finding| (&finding.id, finding.caused_by.as_ref())).collect();
        let mut wanted = HashSet::new();
        for finding in findings.iter().filter(|finding| self.holds(fleet, finding)) {
            let mut next = Some(&finding.id);
            while let Some(id) = next.filter(|id| wanted.insert(id.to_string())) {
                next = cause_of.get(id).copied().flatten();
            }
        }
        findings.retain(|finding| wanted.contains(&finding.id));
        findings
    }

    fn holds(&self, fleet: &Fleet, finding: &Finding) -> bool {
        // cloudcore serves every node and namespace, and a log may not say whose line it is.
        let concerns_all = finding.code.starts_with("cloudcore-")
            || (finding.concerned_nodes().next().is_none() && finding.rests_on.is_empty());
        let is_on_a_node =
            concerns_all || self.nodes.is_empty() || finding.concerned_nodes().any(|node| self.has_node(node));
        let is_in_namespace = match (finding.object.namespace.as_str(), &finding.node) {
            _ if self.namespace.is_empty() || finding.code.starts_with("cloudcore-") => true,
            ("", Some(node)) if !concerns_all => self.uses_node(fleet, node),
            ("", _) => true,
            (namespace, _) => namespace == self.namespace,
        };
        is_on_a_node && is_in_namespace
    }

    fn uses_node(&self, fleet: &Fleet, node: &str) -> bool {
        fleet.pods_on(node).any(|pod| pod.namespace() == self.namespace)
            || fleet.records_of(node).any(|each| each.record.namespace() == self.namespace)
    }
}
