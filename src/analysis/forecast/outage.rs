//! The outage that a forecast is made for.

use crate::model::kinds::node::Node;
use crate::model::{Namespaces, Span};

pub struct Outage<'a> {
    pub nodes: Vec<&'a Node>,
    pub length: Span,
    /// The time from a node's last contact until Kubernetes taints the node.
    pub detection: Span,
    /// How many nodes of one zone Kubernetes taints in a second.
    pub eviction_rate: f64,
    /// The pods of other namespaces are left out of the forecast.
    pub namespaces: &'a Namespaces,
}
