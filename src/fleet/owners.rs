//! From a pod to the workload that an operator would edit.

use super::Fleet;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DEPLOYMENT, REPLICA_SET, Workload};
use crate::model::{HasMeta, ObjectRef};

impl<'a> Fleet<'a> {
    /// `None` if `object` is of another kind, or was not read.
    pub fn workload(&self, object: &ObjectRef) -> Option<&'a Workload> {
        let workloads = self.snapshot.objects.of(object.kind.as_workload()?);
        workloads.get(object.namespace(), &object.name)
    }

    /// The Deployment rather than its ReplicaSet. A bare or static pod is its own top owner.
    pub fn top_owner(&self, pod: &Pod) -> ObjectRef {
        let owner = match pod.metadata.owner() {
            Some(owner) if owner.kind != NODE => owner,
            _ => return pod.reference(),
        };
        if owner.kind != REPLICA_SET {
            return owner;
        }

        let above = match self.workload(&owner) {
            Some(replica_set) => replica_set.metadata.owner(),
            None => deployment_by_name(pod, &owner),
        };
        above.unwrap_or(owner)
    }

    /// The node that the pod's template names with `nodeName`, which bypasses the scheduler.
    pub fn pinned_node(&self, pod: &Pod) -> Option<&str> {
        let owner = self.workload(&pod.metadata.owner()?);
        let workload = owner.or_else(|| self.workload(&self.top_owner(pod)))?;
        workload.template().node_name.as_deref()
    }
}

/// A Deployment names its ReplicaSets after itself and the pod's `pod-template-hash`.
fn deployment_by_name(pod: &Pod, replica_set: &ObjectRef) -> Option<ObjectRef> {
    let hash = pod.metadata.labels.get("pod-template-hash")?;
    let name = replica_set.name.strip_suffix(hash)?.strip_suffix('-')?;
    Some(ObjectRef::new(&DEPLOYMENT, pod.namespace(), name))
}
