//! What state a node is in, and what that state will do to its pods.

use super::Fleet;
use crate::model::{HasMeta, Node, Pod, Span, Time};
use crate::snapshot::Signal;

pub const SHUTDOWN_PHRASE: &str = "node is shutting down";
pub const RUNTIME_PHRASES: [&str; 5] = [
    "NetworkPluginNotReady",
    "cni plugin not initialized",
    "container runtime",
    "PLEG is not healthy",
    "pleg has yet to be successful",
];

/// No graceful shutdown takes longer. A node that was heard from after that had come back.
const LONGEST_SHUTDOWN: Span = Span::minutes(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    Ready,
    Disconnected,
    ShuttingDown,
    NeverJoined,
    RuntimeNotReady,
    /// The node itself says so, for another reason.
    NotReady,
}

impl Fleet<'_> {
    pub fn state_of(&self, node: &Node) -> NodeState {
        let Some(ready) = node.ready_condition() else { return NodeState::NeverJoined };
        if ready.is_true() {
            NodeState::Ready
        } else if ready.message.contains(SHUTDOWN_PHRASE) || self.shutdown_of(node).is_some() {
            NodeState::ShuttingDown
        } else if ready.reason == "NodeStatusNeverUpdated" || self.fell_silent_at_once(node) {
            NodeState::NeverJoined
        } else if ready.status != "False" {
            NodeState::Disconnected
        } else if RUNTIME_PHRASES.iter().any(|phrase| ready.message.contains(phrase)) {
            NodeState::RuntimeNotReady
        } else {
            NodeState::NotReady
        }
    }

    /// It registered and was never heard from again. Status is posted rarely, so only a missing Lease shows that.
    fn fell_silent_at_once(&self, node: &Node) -> bool {
        let is_silent = node.ready_condition().is_some_and(|ready| ready.status == "Unknown");
        let lifetime = self.last_contact(node).zip(node.metadata.created).map(|(contact, created)| contact - created);
        is_silent
            && self.snapshot.lease(node.name()).is_absent()
            && lifetime.is_some_and(|lifetime| (Span::ZERO..=Span::seconds(2)).contains(&lifetime))
            && !self.pods_on(node.name()).any(Pod::was_seen_by_node)
    }

    /// By the node's own clock.
    pub fn last_contact(&self, node: &Node) -> Option<Time> {
        let renewed = self.snapshot.lease(node.name()).present().and_then(|lease| lease.spec.renew_time);
        renewed.max(node.ready_condition().and_then(|ready| ready.heartbeat))
    }

    /// When a node that is not Ready announced the shutdown that it has not come back from.
    pub fn shutdown_of(&self, node: &Node) -> Option<Time> {
        let ready = node.ready_condition().filter(|ready| !ready.is_true())?;
        if ready.message.contains(SHUTDOWN_PHRASE) {
            return ready.since.or(ready.heartbeat).or(Some(self.now));
        }
        // A minute later the controller overwrites the condition, and only the history remembers.
        let latest = |signal| {
            self.history.of_node(node.name()).filter(|each| each.signal == signal).filter_map(|each| each.last).max()
        };
        let announced = latest(Signal::ShutdownStarted)?;
        let has_returned = latest(Signal::NodeReady) > Some(announced)
            || self.last_contact(node).or(ready.since).is_some_and(|contact| contact - announced > LONGEST_SHUTDOWN);
        (!has_returned).then_some(announced)
    }

    /// When the taints that the node has now will evict this pod.
    pub fn eviction_of(&self, pod: &Pod, node: &Node) -> Option<Time> {
        let taints = node.spec.taints.iter().filter(|taint| taint.effect == "NoExecute" && !node.is_ready());
        let due = taints.filter_map(|taint| {
            // The timer runs on when `not-ready` is swapped for `unreachable`.
            let started =
                self.shutdown_of(node).filter(|_| node.state_since() > self.shutdown_of(node)).or(taint.time_added)?;
            Some(started.max(pod.metadata.created.unwrap_or(started)) + pod.spec.endures(taint)?)
        });
        due.min().filter(|_| pod.is_active() && !pod.is_mirror())
    }
}
