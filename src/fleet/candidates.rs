//! An index of nodes by label, so that a pod meant for one site is not tested against every node.

use std::collections::HashMap;

use crate::model::kinds::node::Node;
use crate::model::placement::Term;
use crate::model::{HasMeta, PodSpec};

/// The key under which a node affinity names a node.
const NAME_FIELD: &str = "metadata.name";

pub struct Candidates<'a> {
    all: Vec<&'a Node>,
    by_label: HashMap<String, Vec<&'a Node>>,
}

impl<'a> Candidates<'a> {
    pub fn new(nodes: impl Iterator<Item = &'a Node>) -> Self {
        let all: Vec<_> = nodes.collect();
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for node in &all {
            for (key, value) in node
                .metadata
                .labels
                .iter()
                .chain([(NAME_FIELD, node.name())])
            {
                by_label
                    .entry(format!("{key}={value}"))
                    .or_default()
                    .push(*node);
            }
        }
        Self { all, by_label }
    }

    /// Lists of nodes that together include every node that the spec selects. The lists can include
    /// other nodes too.
    pub fn for_pod(&self, spec: &PodSpec) -> Vec<&[&'a Node]> {
        let by_selector = spec
            .node_selector
            .iter()
            .map(|(key, value)| vec![self.with(key, value)]);
        let by_affinity = spec
            .affinity_terms()
            .map(|terms| terms.iter().flat_map(|term| self.for_term(term)).collect());
        self.fewest(by_selector.chain(by_affinity))
    }

    fn for_term(&self, term: &Term) -> Vec<&[&'a Node]> {
        let rules = term
            .match_expressions
            .iter()
            .chain(term.match_fields.iter())
            .filter(|rule| rule.operator == "In");
        self.fewest(rules.map(|rule| {
            rule.values
                .iter()
                .map(|value| self.with(&rule.key, value))
                .collect()
        }))
    }

    fn fewest<'s>(
        &'s self,
        choices: impl Iterator<Item = Vec<&'s [&'a Node]>>,
    ) -> Vec<&'s [&'a Node]> {
        let total = |lists: &Vec<&[&Node]>| lists.iter().map(|nodes| nodes.len()).sum::<usize>();
        choices.min_by_key(total).unwrap_or_else(|| vec![&self.all])
    }

    fn with(&self, key: &str, value: &str) -> &[&'a Node] {
        self.by_label
            .get(&format!("{key}={value}"))
            .map_or(&[], Vec::as_slice)
    }
}
