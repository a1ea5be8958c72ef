//! Whether a pod failed because its node came back from an outage.

use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::{ObjectRef, Span, Time};
use crate::snapshot::Signal;

/// A failure this soon after the node's return is part of that return.
const RIGHT_AFTER: Span = Span::minutes(5);
/// The longest time between two signals that are still linked. Edge nodes send no Events, so much
/// can happen unseen in a longer gap.
const LONGEST_SILENCE: Span = Span::minutes(15);
/// A margin for comparing times. The pod's status and the node's status arrive in either order, and
/// their times come from different clocks.
const CLOCK_TOLERANCE: Span = Span::MINUTE;
/// If a node is Ready this soon after its creation, it has just joined. It has not come back from
/// an outage.
const FIRST_JOIN: Span = Span::seconds(5);

pub(super) struct PodFailure<'a> {
    pub pod: &'a ObjectRef,
    pub node: &'a str,
    pub created: Option<Time>,
    pub failed: Option<Time>,
}

/// An outage of which the start, the end or both are known.
pub(super) struct Reconnect {
    went_offline: Option<Time>,
    came_back: Option<Time>,
}

impl Reconnect {
    /// The outage that explains the failure, if there is such an outage.
    pub fn before(fleet: &Fleet, failure: &PodFailure) -> Option<Self> {
        let node = fleet.snapshot.node(failure.node).present();
        if node.is_some_and(|node| !node.is_edge()) {
            return None;
        }

        let latest = |signals: &[Signal]| failure.latest_signal(fleet, signals);
        let went_offline = latest(&[Signal::PodNotReady, Signal::NodeNotReady]);
        let shutdown = latest(&[Signal::ShutdownStarted, Signal::ShutdownKillingPod]);
        let was_shut_down = shutdown.is_some_and(|shutdown| {
            went_offline.is_none_or(|offline| offline - shutdown < LONGEST_SILENCE)
        });
        if was_shut_down || latest(&[Signal::PodEvicted]).is_some() {
            return None;
        }

        let ready_since = node
            .filter(|node| node.is_ready())
            .and_then(Node::state_since);
        let ready_before_failure = ready_since.filter(|since| *since <= failure.horizon(fleet));
        let reconnect = Self {
            went_offline,
            came_back: Time::latest([ready_before_failure, latest(&[Signal::NodeReady])]),
        };

        let last_sign_of_life = Time::latest([failure.created, latest(&[Signal::PodStarted])]);
        let explains_it = reconnect.is_right_before(failure, node)
            || reconnect.is_last_news(failure, last_sign_of_life);
        explains_it.then_some(reconnect)
    }

    /// Whether the node came back just before the failure, and the pod was there during the outage.
    fn is_right_before(&self, failure: &PodFailure, node: Option<&Node>) -> bool {
        let Some(came_back) = self.came_back else {
            return false;
        };

        let node_created = node.and_then(|node| node.metadata.created);
        let is_first_join = node_created.is_some_and(|created| came_back - created <= FIRST_JOIN);
        let pod_is_older = failure.created.is_none_or(|created| created < came_back);
        let was_in_outage = self.went_offline.is_some() || (pod_is_older && !is_first_join);

        was_in_outage && failure.delay_after(came_back) <= RIGHT_AFTER
    }

    /// Whether the outage is the last known event of the pod before the pod failed.
    fn is_last_news(&self, failure: &PodFailure, last_sign_of_life: Option<Time>) -> bool {
        let Some(went_offline) = self.went_offline else {
            return false;
        };
        if last_sign_of_life.is_some_and(|time| time > went_offline) {
            return false;
        }
        self.end()
            .is_none_or(|came_back| failure.delay_after(came_back) <= LONGEST_SILENCE)
    }

    /// When the node came back. `None` if the known return belongs to an earlier outage.
    fn end(&self) -> Option<Time> {
        self.came_back.filter(|came_back| {
            self.went_offline
                .is_none_or(|offline| *came_back >= offline)
        })
    }

    pub fn facts(&self, fleet: &Fleet, node: &str) -> Vec<String> {
        let mut facts = Vec::new();
        facts.extend(
            self.went_offline
                .map(|time| format!("node {node} was not Ready at {}", fleet.when(time))),
        );
        facts.extend(
            self.end()
                .map(|time| format!("node {node} was Ready again at {}", fleet.when(time))),
        );
        facts
    }
}

impl PodFailure<'_> {
    /// The latest time at which something can have caused the failure.
    fn horizon(&self, fleet: &Fleet) -> Time {
        self.failed
            .map_or(fleet.now, |failed| failed + CLOCK_TOLERANCE)
    }

    /// How long after `time` the pod failed. Zero if the failure's time is unknown, because the
    /// failure may have followed at once.
    fn delay_after(&self, time: Time) -> Span {
        self.failed.map_or(Span::ZERO, |failed| failed - time)
    }

    /// The last time before the failure at which the pod or its node gave one of these signals.
    fn latest_signal(&self, fleet: &Fleet, signals: &[Signal]) -> Option<Time> {
        let horizon = self.horizon(fleet);
        let of_node = signals
            .iter()
            .map(|signal| fleet.history.last_of_node(self.node, *signal, horizon));
        let of_pod = fleet
            .history
            .of_pod(self.pod)
            .filter(|observation| signals.contains(&observation.signal));
        Time::latest(
            of_pod
                .map(|observation| observation.latest_until(horizon))
                .chain(of_node),
        )
    }
}
