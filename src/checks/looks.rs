//! Commands that only read, and that several remedies end with.

use crate::fleet::Fleet;
use crate::model::ObjectRef;

pub(super) fn describe(fleet: &Fleet, object: &ObjectRef) -> String {
    fleet.kubectl_on(&["describe"], object, &[])
}

/// The kubectl-edge command that shows a node's details.
pub(super) fn show_node(fleet: &Fleet, node: &str) -> String {
    fleet.kubectl(&["edge", "nodes", node])
}

pub(super) fn probe_node(fleet: &Fleet, node: &str) -> String {
    fleet.kubectl(&["edge", "nodes", node, "--probe"])
}
