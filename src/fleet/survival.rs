//! The patch that lets a pod's workload survive any outage of its node.

use serde_json::{Value, json};

use super::Fleet;
use crate::model::ObjectRef;
use crate::model::kinds::pod::Pod;
use crate::model::placement::Toleration;

const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";

impl Fleet<'_> {
    /// A merge patch replaces the whole list of tolerations, so it repeats those that are to stay.
    pub fn survival_patch(&self, pod: &Pod) -> String {
        let owner = self.top_owner(pod);
        if !owner.kind.is_workload() {
            return self.patch_of_the_pod(pod);
        }

        let workload = self.workload(&owner);
        let template = workload.map_or(&pod.spec, |workload| workload.template());

        // The scheduler leaves PodScheduled on every pod that it places.
        let seems_pinned = workload.is_none() && pod.condition("PodScheduled").is_none();
        let is_pinned = self.pinned_node(pod).is_some() || seems_pinned;
        let hostname = self
            .node_of(pod)
            .and_then(|node| node.metadata.labels.get(HOSTNAME_LABEL));

        // Without the label, the tolerations alone still end the evictions.
        let mut spec = match hostname {
            Some(hostname) if is_pinned => {
                json!({"nodeName": null, "nodeSelector": {HOSTNAME_LABEL: hostname}})
            }
            _ => json!({}),
        };
        spec["tolerations"] = json!(template.tolerations_for_any_outage());

        self.merge_patch(&owner, &json!({"spec": {"template": {"spec": spec}}}))
    }

    /// A running pod may gain tolerations and lose their time limits, but must keep every one.
    fn patch_of_the_pod(&self, pod: &Pod) -> String {
        let mut tolerations = pod.spec.tolerations_for_any_outage();
        for old in pod.spec.tolerations.iter() {
            if !tolerations.iter().any(|new| is_same_but_for_time(old, new)) {
                tolerations.push(old.clone());
            }
        }

        self.merge_patch(
            &pod.reference(),
            &json!({"spec": {"tolerations": tolerations}}),
        )
    }

    pub fn merge_patch(&self, object: &ObjectRef, patch: &Value) -> String {
        self.kubectl_on(
            &["patch"],
            object,
            &["--type=merge", "-p", &patch.to_string()],
        )
    }
}

fn is_same_but_for_time(a: &Toleration, b: &Toleration) -> bool {
    a.key == b.key && a.operator == b.operator && a.value == b.value && a.effect == b.effect
}
