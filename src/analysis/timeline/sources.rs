//! The entries that an Event, a Node, a Pod or a log gives.

use std::collections::HashMap;

use super::entry::{Entry, TROUBLE};
use crate::fleet::{Fleet, NodeState};
use crate::model::kinds::event::Event;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{HasMeta, ObjectRef, Time};
use crate::snapshot::{Observation, Signal};

/// Which node a pod is or was on. A record or an Event can remember a pod that is gone.
pub(super) struct Whereabouts<'a>(HashMap<&'a str, &'a str>, &'a Fleet<'a>);

impl<'a> Whereabouts<'a> {
    pub(super) fn of(fleet: &'a Fleet<'a>) -> Self {
        let of_records = fleet
            .records
            .iter()
            .filter(|each| each.is_of(&POD))
            .map(|each| (each.record.uid_or_empty(), each.record.node()));
        Self(
            of_records
                .chain(
                    fleet
                        .pods()
                        .map(|pod| (pod.metadata.uid.as_str(), pod.node())),
                )
                .filter(|(uid, _)| !uid.is_empty())
                .collect(),
            fleet,
        )
    }

    fn node_of(&self, namespace: Option<&str>, name: &str, uid: &str) -> Option<&'a str> {
        let by_name = || {
            self.1
                .snapshot
                .objects
                .pods()
                .get(namespace, name)
                .filter(|_| uid.is_empty())
                .map(Pod::node)
        };
        let by_history = || {
            self.1
                .history
                .of_pod(&ObjectRef::new(&POD, namespace, name))
                .find_map(|sighting| sighting.node_name())
        };
        self.0
            .get(uid)
            .copied()
            .or_else(by_name)
            .or_else(by_history)
    }
}

pub(super) fn of_event(event: &Event, whereabouts: &Whereabouts) -> Option<Entry> {
    let (about, sighting) = (event.object(), Observation::from_event(event));
    let named_pod = event
        .message
        .split_once(" pod: ")
        .map(|(_, name)| name)
        .or(sighting
            .as_ref()
            .and_then(|each| Some(each.object.as_ref()?.name.as_str())));
    let node = match about.kind.name.as_str() {
        "Node" => Some(about.name.as_str()),
        // An Event from the taint manager names no UID.
        "Pod" => event.reporting_node().or_else(|| {
            whereabouts.node_of(
                about.namespace(),
                &about.name,
                event.object_uid().unwrap_or_default(),
            )
        }),
        _ => sighting
            .as_ref()
            .and_then(|each| each.node_name())
            .or_else(|| whereabouts.node_of(about.namespace(), named_pod?, "")),
    };
    let is_eviction = sighting
        .as_ref()
        .is_some_and(|each| each.signal == Signal::PodEvicted);
    // With no node, only what an outage could have caused is of interest.
    let node = node
        .filter(|node| !node.is_empty())
        .or((is_eviction || TROUBLE.contains(&event.reason.as_str())).then_some(""))?;
    let object = about.clone();
    let mut entry = Entry::new(
        event.last_seen(),
        node,
        &event.reason,
        object,
        event.message.as_str(),
    );
    if event.r#type == "Warning" || is_eviction {
        entry.r#type = "Warning";
    }
    Some(Entry {
        name: event.name().into(),
        first_time: event.first_seen(),
        count: event.count(),
        source: "event".into(),
        ..entry
    })
}

pub(super) fn of_node(fleet: &Fleet, node: &Node) -> Vec<Entry> {
    let entry = |time: Option<Time>, reason, message: &str| {
        time.map(|_| {
            Entry::new(
                time,
                node.name(),
                reason,
                ObjectRef::node(node.name()),
                message,
            )
        })
    };
    let state = match fleet.state_of(node) {
        NodeState::Ready => entry(node.state_since(), "NodeReady", "The node became Ready"),
        _ => entry(
            node.state_since(),
            "NodeNotReady",
            "The node stopped being Ready",
        ),
    };
    let taints = node.spec.taints.iter().map(|taint| {
        entry(
            taint.time_added,
            "TaintAdded",
            &format!("{}:{}", taint.key, taint.effect),
        )
    });
    let others = [
        entry(node.metadata.created, "NodeCreated", "The Node was created"),
        entry(
            fleet.last_contact(node).filter(|_| !node.is_ready()),
            "LastContact",
            "The node was last heard from",
        ),
        entry(
            fleet.shutdown_of(node),
            "Shutdown",
            "The node announced its shutdown",
        ),
        state,
        entry(
            node.metadata.deletion_timestamp,
            "NodeDeleted",
            "The Node is being deleted",
        ),
    ];
    others.into_iter().chain(taints).flatten().collect()
}

pub(super) fn of_pod(pod: &Pod) -> impl Iterator<Item = Entry> {
    let entry = |time: Time, reason, message: &str| {
        Entry::new(Some(time), pod.node(), reason, pod.reference(), message)
    };
    let failed = pod
        .ended()
        .filter(|_| pod.status.phase == "Failed")
        .map(|time| entry(time, "PodFailed", &pod.status.reason));
    let deleted = pod
        .metadata
        .deletion_requested()
        .or(pod.metadata.deletion_timestamp)
        .map(|time| entry(time, "PodDeleted", "marked for deletion"));
    failed.into_iter().chain(deleted)
}

pub(super) fn of_sighting(sighting: &Observation, whereabouts: &Whereabouts) -> Option<Entry> {
    let (reason, message) = match sighting.signal {
        Signal::NodeNotReady => ("NodeNotReady", "The controller found the node unresponsive"),
        Signal::NodeReady => ("NodeReady", "The controller found the node healthy again"),
        Signal::NodeRemoved => ("RemovingNode", "The controller saw the Node deleted"),
        Signal::Connected => ("Connected", "It connected to cloudcore"),
        Signal::Disconnected => ("Disconnected", "Its session with cloudcore ended"),
        Signal::KeepaliveTimeout => ("KeepaliveTimeout", "cloudcore got no keepalive in time"),
        Signal::NodeLimitReached => (
            "NodeLimitReached",
            "cloudcore refused it, at its node limit",
        ),
        Signal::DroppedAsDeleted => (
            "DroppedAsDeleted",
            "cloudcore closed its session, believing it deleted",
        ),
        Signal::DeleteSent => ("DeleteSent", "cloudcore sent a delete"),
        Signal::WatchAdded => ("WatchAdded", "a watch saw it added"),
        Signal::WatchDeleted => ("WatchDeleted", "a watch saw it deleted"),
        Signal::PodCreated => ("SuccessfulCreate", "created"),
        Signal::PodNotReady => ("NodeNotReady", "marked not ready"),
        Signal::PodRejected => ("PodRejected", "refused at admission"),
        Signal::PodEvicted => ("TaintManagerEviction", "evicted"),
        Signal::DaemonPodFailed => ("FailedDaemonPod", "found failed by its controller"),
        Signal::ShutdownStarted => ("Shutdown", "The kubelet began its shutdown"),
        Signal::ShutdownKillingPod => ("ShutdownKillingPod", "the kubelet began to stop it"),
        Signal::ShutdownKilledPod => ("ShutdownKilledPod", "stopped"),
        Signal::ShutdownTimedOut => ("ShutdownTimedOut", "The time for a group of pods ran out"),
        Signal::ShutdownEnded => ("ShutdownEnded", "The kubelet finished its shutdown"),
        Signal::RecordNotRemoved | Signal::PodStarted => return None,
    };
    let node = sighting
        .node_name()
        .or_else(|| {
            sighting
                .object
                .as_ref()
                .and_then(|object| whereabouts.node_of(object.namespace(), &object.name, ""))
        })
        .unwrap_or_default();
    let object = sighting
        .object
        .clone()
        .unwrap_or_else(|| ObjectRef::node(node));
    // A state that the controller logs every few seconds is one entry, at its start.
    let is_state = matches!(
        sighting.signal,
        Signal::NodeNotReady | Signal::DaemonPodFailed | Signal::PodNotReady | Signal::PodEvicted
    );
    let entry = Entry::new(
        if is_state {
            sighting.first
        } else {
            sighting.last
        },
        node,
        reason,
        object,
        message,
    );
    Some(Entry {
        first_time: sighting.first,
        count: if is_state { 1 } else { sighting.count },
        source: sighting.seen_in().into(),
        ..entry
    })
}
