//! A node's Ready condition, as evidence.

use crate::fleet::Fleet;
use crate::model::kinds::node::Node;

pub(super) fn describe(fleet: &Fleet, node: &Node) -> String {
    let Some(ready) = node.ready_condition() else {
        return "it has no Ready condition".to_owned();
    };

    let mut text = format!(
        "Ready={} ({})",
        ready.status,
        ready.reason.non_empty().unwrap_or("no reason")
    );
    if let Some(since) = ready.since {
        text += &format!(" since {}", fleet.when(since));
    }
    // If the status is Unknown, the message comes from the node controller and is always the same.
    if ready.is_false() && !ready.message.is_empty() {
        text += &format!(": {}", ready.message);
    }
    text
}

/// The program that reports the condition.
pub(super) fn agent_of(node: &Node) -> &'static str {
    if node.is_edge() {
        "edgecore"
    } else {
        "kubelet"
    }
}
