//! From a pod to the workload that an operator would edit.

use super::Fleet;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DEPLOYMENT, JOB, REPLICA_SET, Workload};
use crate::model::{HasMeta, ObjectRef, PodSpec, label};

impl<'a> Fleet<'a> {
    /// The workload that `object` names. `None` if `object` is not a workload, or was not read.
    pub fn workload(&self, object: &ObjectRef) -> Option<&'a Workload> {
        let workloads = self.snapshot.objects.of(object.kind.as_workload()?);
        workloads.get(object.namespace(), &object.name)
    }

    /// The pod's top owner: the Deployment, not its ReplicaSet. A bare or static pod is its own top
    /// owner.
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

    /// Whether the pod's template has `nodeName`, which sends every new pod to the same node.
    pub fn is_pinned(&self, pod: &Pod) -> bool {
        match self.template_of(pod) {
            Some(template) => template.node_name.is_some(),
            // The scheduler leaves this condition on every pod that it places.
            None => pod.condition("PodScheduled").is_none(),
        }
    }

    /// The pod template of the pod's owner. `None` if the owner was not read, or has no known
    /// template.
    pub fn template_of(&self, pod: &Pod) -> Option<&'a PodSpec> {
        let owner = pod.metadata.owner()?;
        if owner.kind != JOB {
            let workload = self
                .workload(&owner)
                .or_else(|| self.workload(&self.top_owner(pod)));
            return workload.map(Workload::template);
        }

        let jobs = self.snapshot.whole_objects(&JOB);
        Some(jobs.get(owner.namespace(), &owner.name)?.template())
    }
}

/// A Deployment names its ReplicaSets after itself and the pod's `pod-template-hash`.
fn deployment_by_name(pod: &Pod, replica_set: &ObjectRef) -> Option<ObjectRef> {
    let hash = pod.metadata.labels.get(label::TEMPLATE_HASH)?;
    let name = replica_set.name.strip_suffix(hash)?.strip_suffix('-')?;
    Some(ObjectRef::new(&DEPLOYMENT, pod.namespace(), name))
}
