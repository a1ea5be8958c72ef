//! Whether a workload's controller has finished.
//!
//! Right after `kubectl apply`, the pods that exist are the old ones, and they are all delivered.

use super::{Delivery, TraceRequest};
use crate::fleet::{Fleet, Nodes};
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{REPLICA_SET, Workload};
use crate::model::{HasMeta, ObjectRef};

/// `None` if the rollout has finished, or the object is no workload.
pub(super) fn unfinished(fleet: &Fleet, request: &TraceRequest) -> Option<Delivery> {
    let object = request.object;
    let workload = fleet.workload(object)?;

    // Without any status, no controller runs or the file is a manifest. Only the pods can tell.
    if workload.status.observed_generation.is_none() && pods_of(fleet, object).next().is_some() {
        return None;
    }
    if !is_seen_by_controller(workload) {
        let detail = "not yet seen by its controller";
        return Some(Delivery::of_rollout(fleet, object, detail));
    }

    // The status counts the pods of all nodes, so it says nothing of a few chosen ones.
    if !updates_its_pods(object, workload) || request.scope.nodes != Nodes::All {
        return None;
    }

    let updated = workload.status.updated_replicas.unwrap_or(0) as usize;
    let desired = workload.desired() as usize;
    let skipped = if request.skip_offline {
        pods_on_offline_nodes(fleet, object)
    } else {
        0
    };
    if updated + skipped >= desired {
        return None;
    }

    let detail = format!("{updated} of {desired} pods updated");
    Some(Delivery::of_rollout(fleet, object, &detail))
}

fn is_seen_by_controller(workload: &Workload) -> bool {
    let Some(generation) = workload.metadata.generation else {
        return true;
    };
    let observed = workload.status.observed_generation;
    observed.is_some_and(|observed| observed >= generation)
}

/// Whether the controller re-creates pods by itself when the template changes.
fn updates_its_pods(object: &ObjectRef, workload: &Workload) -> bool {
    let strategy = workload.spec.update_strategy.as_ref();
    let is_manual = strategy.is_some_and(|strategy| strategy.r#type == "OnDelete");
    object.kind != REPLICA_SET && !is_manual
}

fn pods_on_offline_nodes(fleet: &Fleet, workload: &ObjectRef) -> usize {
    pods_of(fleet, workload)
        .filter_map(|pod| fleet.node_of(pod))
        .filter(|node| !node.is_online())
        .count()
}

fn pods_of<'a>(fleet: &Fleet<'a>, workload: &ObjectRef) -> impl Iterator<Item = &'a Pod> {
    fleet
        .pods()
        .filter(|pod| pod.namespace() == workload.namespace() && fleet.top_owner(pod) == *workload)
}
