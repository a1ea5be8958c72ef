//! What state a node is in, and what that state will do to its pods.

use super::Fleet;
use crate::kubeedge::names::RUNTIME_PHRASES;
use crate::model::kinds::node::{Node, SHUTDOWN_PHRASE};
use crate::model::kinds::pod::Pod;
use crate::model::placement::Taint;
use crate::model::{Condition, HasMeta, Span, Time};
use crate::snapshot::Signal;

/// No graceful shutdown takes longer. A node that was heard from after that had come back.
const LONGEST_SHUTDOWN: Span = Span::minutes(15);
/// A node posts its first status within this time of being created.
const REGISTRATION: Span = Span::seconds(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    Ready,
    /// It stopped reporting.
    Offline,
    ShuttingDown,
    NeverJoined,
    /// It reports that its container runtime or network plugin is not ready.
    RuntimeNotReady,
    /// It reports that it is not ready, for another reason.
    NotReady,
}

impl Fleet<'_> {
    pub fn state_of(&self, node: &Node) -> NodeState {
        let Some(ready) = node.ready_condition() else {
            return NodeState::NeverJoined;
        };

        // The kubelet gives one reason, KubeletNotReady, for every cause. Only its message tells.
        if ready.is_true() {
            NodeState::Ready
        } else if self.shutdown_of(node).is_some() {
            NodeState::ShuttingDown
        } else if ready.reason == "NodeStatusNeverUpdated" || self.only_registered(node) {
            NodeState::NeverJoined
        } else if !ready.is_false() {
            NodeState::Offline
        } else if RUNTIME_PHRASES
            .iter()
            .any(|phrase| ready.message.contains(phrase))
        {
            NodeState::RuntimeNotReady
        } else {
            NodeState::NotReady
        }
    }

    /// It registered, and was never heard from again.
    fn only_registered(&self, node: &Node) -> bool {
        let (Some(last_contact), Some(created)) = (self.last_contact(node), node.metadata.created)
        else {
            return false;
        };

        // A status is posted rarely, so an old one proves nothing without the missing Lease.
        node.ready_condition().is_some_and(Condition::is_unknown)
            && self.snapshot.lease(node.name()).is_absent()
            && (Span::ZERO..=REGISTRATION).contains(&(last_contact - created))
            && !self.pods_on(node.name()).any(Pod::was_seen_by_node)
    }

    /// The last Lease renewal or heartbeat, by the node's own clock.
    pub fn last_contact(&self, node: &Node) -> Option<Time> {
        let lease = self.snapshot.lease(node.name()).present();
        let renewal = lease.and_then(|lease| lease.spec.renew_time);
        let heartbeat = node.ready_condition().and_then(|ready| ready.heartbeat);

        Time::latest([renewal, heartbeat])
    }

    /// When a node that is not Ready announced the shutdown that it has not come back from.
    pub fn shutdown_of(&self, node: &Node) -> Option<Time> {
        let ready = node.ready_condition()?;
        if ready.is_true() {
            return None;
        }
        if ready.message.contains(SHUTDOWN_PHRASE) {
            return Some(ready.since.or(ready.heartbeat).unwrap_or(self.now));
        }

        // A minute later the controller overwrites the condition, and only the history remembers.
        let announced = self.last_signal(node, Signal::ShutdownStarted)?;
        let was_ready_again = self
            .last_signal(node, Signal::NodeReady)
            .is_some_and(|time| time > announced);
        let last_contact = self.last_contact(node).or(ready.since);
        let was_heard_again = last_contact.is_some_and(|time| time - announced > LONGEST_SHUTDOWN);

        if was_ready_again || was_heard_again {
            None
        } else {
            Some(announced)
        }
    }

    fn last_signal(&self, node: &Node, signal: Signal) -> Option<Time> {
        let observations = self.history.of_node(Some(node.name()));
        let matching = observations.filter(|observation| observation.signal == signal);
        Time::latest(matching.map(|observation| observation.last))
    }

    /// When the taints that the node has now will evict this pod.
    pub fn eviction_of(&self, pod: &Pod, node: &Node) -> Option<Time> {
        if node.is_ready() || !pod.is_active() || pod.is_mirror() {
            return None;
        }

        let taints = node
            .spec
            .taints
            .iter()
            .filter(|taint| taint.effect == "NoExecute");
        taints
            .filter_map(|taint| self.eviction_by(taint, pod, node))
            .min()
    }

    fn eviction_by(&self, taint: &Taint, pod: &Pod, node: &Node) -> Option<Time> {
        // After a shutdown, `not-ready` is swapped for `unreachable`, and the timer runs on.
        let tainted = match (self.shutdown_of(node), node.state_since()) {
            (Some(shutdown), Some(unreachable)) if unreachable > shutdown => shutdown,
            _ => taint.time_added?,
        };
        let timer_start = pod
            .metadata
            .created
            .map_or(tainted, |created| created.max(tainted));

        Some(timer_start + pod.spec.eviction_delay(taint)?)
    }
}
