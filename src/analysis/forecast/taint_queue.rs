//! kube-controller-manager taints the nodes of a zone one after another, in no known order.

use std::collections::{BTreeMap, HashMap};

use super::Outage;
use super::eviction_limits::Zone;
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, Span};

pub(super) struct TaintQueue<'a> {
    nodes_per_second: f64,
    /// For each node that has yet to be tainted, how many such nodes its zone has.
    length_by_node: HashMap<&'a str, usize>,
}

impl<'a> TaintQueue<'a> {
    pub fn new(outage: &Outage<'a>) -> Self {
        let mut by_zone = BTreeMap::<_, Vec<_>>::new();
        for node in outage.nodes.iter().filter(|node| !is_tainted(node)) {
            by_zone.entry(Zone::of(node)).or_default().push(node.name());
        }

        let mut length_by_node = HashMap::new();
        for nodes in by_zone.into_values() {
            length_by_node.extend(nodes.iter().map(|node| (*node, nodes.len())));
        }
        Self {
            nodes_per_second: outage.eviction_rate,
            length_by_node,
        }
    }

    /// How long this node waits for its taint after the first node of its zone, if it comes last.
    pub fn longest_wait(&self, node: &Node) -> Span {
        let ahead = self
            .length_by_node
            .get(node.name())
            .map_or(0, |length| length - 1);
        Span::seconds((ahead as f64 / self.nodes_per_second).round() as i64)
    }

    /// How many nodes of one zone are tainted within `span` after the first taint.
    pub fn reached_within(&self, span: Span) -> usize {
        1 + (span.as_seconds() as f64 * self.nodes_per_second) as usize
    }

    pub fn interval(&self) -> Span {
        Span::seconds(self.nodes_per_second.recip().round() as i64)
    }
}

pub(super) fn is_tainted(node: &Node) -> bool {
    !node.is_ready()
        && node
            .spec
            .taints
            .iter()
            .any(|taint| taint.effect == "NoExecute")
}
