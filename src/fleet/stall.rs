//! Why a rollout cannot go on.

use std::collections::BTreeSet;
use std::fmt;

use super::{Fleet, IN_FLIGHT, Revision, Rollout};
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DAEMON_SET, DEPLOYMENT, STATEFUL_SET};
use crate::model::{HasMeta, PodSpec, Span, Time};
use crate::snapshot::Unsaved;
use crate::words::some_of;

pub enum Stall<'a> {
    /// The new pod needs a host port of this old pod, which is stopped only after the new one runs.
    HostPort { old: &'a Pod, port: u32 },
    /// The pods on these nodes count as unavailable, so the controller touches no others.
    OfflineNodes {
        nodes: BTreeSet<&'a str>,
        blocked: Vec<&'a Pod>,
    },
}

impl<'a> Fleet<'a> {
    pub fn stall_of(&self, rollout: &Rollout<'a>) -> Option<Stall<'a>> {
        let workload = rollout.workload;
        let is_rolling = !workload.updates_on_delete()
            && !workload.recreates_its_pods()
            && !workload.is_paused();
        if !is_rolling
            || !rollout.is_seen_by_controller()
            || workload.status.observed_generation.is_none()
        {
            return None;
        }

        self.stall_on_host_port(rollout)
            .or_else(|| self.stall_on_offline_nodes(rollout))
    }

    fn stall_on_host_port(&self, rollout: &Rollout<'a>) -> Option<Stall<'a>> {
        let workload = rollout.workload;
        if rollout.object.kind == STATEFUL_SET || !workload.starts_new_pods_first() {
            return None;
        }

        // With `nodeName`, the node rejects each new pod at once, so there may be none to see.
        let unscheduled = rollout
            .pods
            .iter()
            .filter(|pod| pod.is_active() && pod.node_name().is_none());
        let new = unscheduled.max_by_key(|pod| pod.metadata.created).copied();
        let wanted = new.map(|pod| &pod.spec).or(workload
            .template()
            .node_name
            .as_ref()
            .map(|_| workload.template()))?;

        let is_old = |pod: &Pod| match (rollout.revision_of(pod), new) {
            (Revision::Unknown, Some(new)) => {
                pod.metadata.owner() != new.metadata.owner()
                    && pod.metadata.created < new.metadata.created
            }
            (revision, _) => revision == Revision::Old,
        };
        let is_moving = |pod: &&Pod| {
            let is_changing = pod.metadata.is_terminating() || (!is_old(pod) && !pod.is_ready());
            is_changing && self.node_of(pod).is_some_and(Node::is_online)
        };
        // A controller that is allowed to stop an old pod does so within moments.
        let may_yet_stop_one = self.snapshot.lacks(Unsaved::RolloutSettings)
            && !self.is_older(new?.metadata.created, IN_FLIGHT);
        if (new.is_some() && rollout.pods.iter().any(is_moving))
            || may_yet_stop_one
            || new.is_some_and(|new| is_old(new) || !new.may_wait_for_ports())
        {
            return None;
        }

        let placed = rollout
            .pods
            .iter()
            .filter(|pod| pod.is_active() && pod.node_name().is_some());
        if placed.count() < workload.desired() as usize || self.has_a_free_node(wanted) {
            return None;
        }

        rollout
            .pods
            .iter()
            .filter(|pod| pod.is_active() && is_old(pod))
            .find_map(|old| {
                self.node_of(old).filter(|node| {
                    node.is_edge() && node.is_online() && wanted.could_go_to(node)
                })?;
                let port = wanted
                    .host_ports()
                    .find(|port| old.spec.host_ports().any(|held| held == *port))?;
                Some(Stall::HostPort { old, port })
            })
    }

    fn has_a_free_node(&self, spec: &PodSpec) -> bool {
        self.nodes()
            .filter(|node| spec.could_go_to(node))
            .any(|node| {
                let mut pods = self.pods_on(node.name());
                !pods.any(|pod| !pod.has_finished() && pod.spec.shares_a_host_port_with(spec))
            })
    }

    fn stall_on_offline_nodes(&self, rollout: &Rollout<'a>) -> Option<Stall<'a>> {
        let mut offline = BTreeSet::new();
        let mut blocked = Vec::new();
        let mut last_step = None;

        for pod in &rollout.pods {
            match self.node_of(pod) {
                Some(node) if !node.is_online() => {
                    offline.extend(node.is_edge().then(|| node.name()))
                }
                // A pod that is on its way, or that fails, is what the rollout waits for.
                Some(_) if !pod.is_active() || !pod.is_ready() => return None,
                Some(node) => {
                    last_step = Time::latest([last_step, self.could_start_since(pod)]);
                    let is_abandoned =
                        rollout.object.kind == DAEMON_SET && !rollout.wants_a_pod_on(node);
                    if rollout.revision_of(pod) == Revision::Old && !is_abandoned {
                        blocked.push(*pod);
                    }
                }
                None => {}
            }
        }

        let workload = rollout.workload;
        let unavailable = if rollout.object.kind == DEPLOYMENT {
            let available = rollout
                .pods
                .iter()
                .filter(|pod| pod.is_active() && pod.is_ready())
                .count();
            (workload.desired() as usize).saturating_sub(available)
        } else {
            offline.len()
        };
        let is_used_up = unavailable >= workload.max_unavailable().unwrap_or(1).max(1) as usize;
        let stands_still = self.is_older(
            last_step,
            IN_FLIGHT + Span::seconds(workload.min_ready_seconds()),
        );

        let is_stalled = !offline.is_empty() && !blocked.is_empty() && is_used_up && stands_still;
        is_stalled.then_some(Stall::OfflineNodes {
            nodes: offline,
            blocked,
        })
    }
}

/// A phrase that can follow a colon.
impl fmt::Display for Stall<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::HostPort { old, port } => write!(
                formatter,
                "the new pod needs host port {port}, which the old pod {} still has",
                old.name()
            ),
            Self::OfflineNodes { nodes, .. } => write!(
                formatter,
                "its pods on offline nodes ({}) use up maxUnavailable",
                some_of(nodes, 5)
            ),
        }
    }
}
