//! The one verdict on a node's state, and what that state will do to the node's pods.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Fleet;
use super::meant_to_be_off::is_annotated_to_ignore;
use crate::kubeedge::names::RUNTIME_PHRASES;
use crate::model::kinds::node::{Node, SHUTDOWN_PHRASE};
use crate::model::kinds::pod::Pod;
use crate::model::placement::Taint;
use crate::model::{Condition, HasMeta, Span, Time};
use crate::snapshot::{Answer, Signal};

/// The code of the finding about a node that is connected and not Ready.
const NOT_READY_CODE: &str = "node-not-ready";

/// No graceful shutdown takes longer. Contact from a node after this time shows that it came back.
const LONGEST_SHUTDOWN: Span = Span::minutes(15);
/// A node posts its first status within this time of being created.
const REGISTRATION: Span = Span::seconds(2);
/// How long a new node, or an edgecore that has just started, may take to become Ready.
const TIME_TO_START: Span = Span::MINUTE;

/// What a kubelet says only in the first seconds after its start.
const START_PHRASES: [&str; 3] = [
    "container runtime status check may not have completed yet",
    "pleg has yet to be successful",
    "CSINode is not yet initialized",
];

/// What a kubelet says when its runtime works, and has no network for pods.
const NETWORK_PHRASES: [&str; 4] = [
    "container runtime network not ready",
    "NetworkPluginNotReady",
    "cni plugin not initialized",
    "cni config uninitialized",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    Ready,
    /// The node is connected, and reports a fault of its own.
    NotReady,
    /// The node has stopped reporting.
    Offline,
    ShuttingDown,
    NeverJoined,
}

/// Why a connected node is not Ready.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NotReadyReason {
    Runtime,
    NetworkPlugin,
    DiskFull,
    Other,
}

impl NodeState {
    /// Always the same as [`Node::is_connected`].
    pub fn is_connected(self) -> bool {
        matches!(self, Self::Ready | Self::NotReady)
    }
}

/// These words are also the JSON values.
impl fmt::Display for NodeState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Ready => "connected",
            Self::NotReady => "not ready",
            Self::Offline => "offline",
            Self::ShuttingDown => "shutting down",
            Self::NeverJoined => "never joined",
        })
    }
}

impl Serialize for NodeState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Fleet<'_> {
    pub fn state_of(&self, node: &Node) -> NodeState {
        let never_reported = |ready: &Condition| ready.reason == "NodeStatusNeverUpdated";

        if node.is_ready() && !self.answers_that_its_runtime_is_down(node) {
            NodeState::Ready
        } else if node.is_connected() {
            NodeState::NotReady
        } else if self.shutdown_of(node).is_some() {
            NodeState::ShuttingDown
        } else if node.ready_condition().is_none_or(never_reported) || self.only_registered(node) {
            NodeState::NeverJoined
        } else {
            NodeState::Offline
        }
    }

    /// Whether the node's state is a problem: the node is down, and no operator has accepted that.
    pub fn is_at_fault(&self, node: &Node) -> bool {
        let is_accepted = if node.is_connected() {
            is_annotated_to_ignore(&node.metadata, NOT_READY_CODE)
        } else {
            self.meant_to_be_off(node).is_some()
        };
        self.is_down(node) && !is_accepted
    }

    /// Whether the node has not been Ready for longer than a start takes or the threshold allows.
    pub fn is_down(&self, node: &Node) -> bool {
        let threshold = self.thresholds.node_offline;

        match (self.state_of(node), node.ready_condition()) {
            (NodeState::Ready, _) => false,
            (_, None) => self.is_older(node.metadata.created, threshold.max(TIME_TO_START)),
            (NodeState::NotReady, Some(ready)) => !self.is_within_its_start(node, ready),
            (_, Some(ready)) => {
                threshold == Span::ZERO
                    || ready.since.is_none()
                    || self.is_older(ready.since, threshold)
            }
        }
    }

    /// Whether the node is not Ready yet, and it is too early to call that a fault.
    pub fn is_starting(&self, node: &Node) -> bool {
        self.state_of(node) == NodeState::NotReady && !self.is_down(node)
    }

    /// Every node says Ready=False for a moment when it joins, and when its edgecore starts.
    fn is_within_its_start(&self, node: &Node, ready: &Condition) -> bool {
        let is_recent = |time: Option<Time>| {
            time.is_some_and(|time| {
                self.now - time <= TIME_TO_START && time - self.now <= TIME_TO_START
            })
        };
        let mut phrases = ready.message.split(", ");
        let says_it_starts = phrases.any(|phrase| START_PHRASES.contains(&phrase));

        !self.answers_that_its_runtime_is_down(node)
            && (is_recent(node.metadata.created) || (says_it_starts && is_recent(ready.since)))
    }

    /// The kubelet gives the reason KubeletNotReady for every cause, so the message is used
    /// instead.
    pub fn why_not_ready(&self, node: &Node) -> NotReadyReason {
        let message = node.ready_condition().map_or("", |ready| &ready.message);
        let is_of_network = |phrase: &str| NETWORK_PHRASES.contains(&phrase);
        let is_of_runtime = |phrase: &str| {
            !is_of_network(phrase) && RUNTIME_PHRASES.iter().any(|known| phrase.contains(known))
        };

        if message.contains("no space left on device") {
            NotReadyReason::DiskFull
        } else if self.answers_that_its_runtime_is_down(node)
            || message.split(", ").any(is_of_runtime)
        {
            NotReadyReason::Runtime
        } else if message.split(", ").any(is_of_network) {
            NotReadyReason::NetworkPlugin
        } else {
            NotReadyReason::Other
        }
    }

    /// The answer to a probe shows a dead runtime half a minute before the Ready condition does.
    pub fn answers_that_its_runtime_is_down(&self, node: &Node) -> bool {
        self.current_probe(node.name())
            .is_some_and(|probe| probe.answer == Answer::RuntimeDown)
    }

    /// The node registered, and was never heard from again.
    fn only_registered(&self, node: &Node) -> bool {
        let (Some(last_contact), Some(created)) = (self.last_contact(node), node.metadata.created)
        else {
            return false;
        };

        // A node posts its status rarely. So an old status counts only if the Lease is missing too.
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

    /// When the node announced a shutdown, if the node has not come back since.
    pub fn shutdown_of(&self, node: &Node) -> Option<Time> {
        let ready = node.ready_condition()?;
        if node.is_connected() {
            return None;
        }
        if ready.message.contains(SHUTDOWN_PHRASE) {
            return Some(ready.since.or(ready.heartbeat).unwrap_or(self.now));
        }

        // The controller overwrites the condition after a minute. Then only the history shows the
        // shutdown.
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
        // After a shutdown, the taint `unreachable` replaces `not-ready`, but the eviction timer
        // keeps running.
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
