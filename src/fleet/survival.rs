//! The patch that lets a pod's workload sit out any outage.

use serde_json::json;

use super::{Fleet, Subject};
use crate::model::{Pod, Toleration};

const HOSTNAME: &str = "kubernetes.io/hostname";

impl Fleet<'_> {
    /// The node that the pod's template names, which keeps the scheduler out of it.
    pub fn pinned_node(&self, pod: &Pod) -> Option<&str> {
        let workload =
            self.workload(&Subject::owner_of(&pod.metadata)?).or_else(|| self.workload(&self.top_owner(pod)))?;
        workload.template().node_name.non_empty()
    }

    /// A merge patch replaces the whole list of tolerations, so it repeats those that are to stay.
    pub fn survival_patch(&self, pod: &Pod) -> String {
        let owner = self.top_owner(pod);
        if !["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].contains(&owner.kind.as_str()) {
            return self.patch_of_the_pod(pod);
        }
        let template = self.workload(&owner).map_or(&pod.spec, |workload| workload.template());
        let mut spec = json!({});
        if self.pinned_node(pod).is_some()
            || (pod.condition("PodScheduled").is_none() && self.workload(&owner).is_none())
        {
            let hostname = self.node_of(pod).and_then(|node| node.metadata.labels.get(HOSTNAME));
            // Without the label, the tolerations alone still end the evictions.
            spec = hostname.map_or(spec, |hostname| json!({"nodeName": null, "nodeSelector": {HOSTNAME: hostname}}));
        }
        spec["tolerations"] = json!(template.tolerations_for_any_outage());
        self.kubectl_on(
            &["patch"],
            &owner,
            &["--type=merge", "-p", &json!({"spec": {"template": {"spec": spec}}}).to_string()],
        )
    }

    /// A running pod may gain tolerations and lose their time limits, but must keep every one.
    fn patch_of_the_pod(&self, pod: &Pod) -> String {
        let mut tolerations = pod.spec.tolerations_for_any_outage();
        let is_same = |a: &Toleration, b: &Toleration| {
            [&a.key, &a.operator, &a.value, &a.effect] == [&b.key, &b.operator, &b.value, &b.effect]
        };
        let dropped: Vec<_> = pod
            .spec
            .tolerations
            .iter()
            .filter(|old| !tolerations.iter().any(|new| is_same(old, new)))
            .cloned()
            .collect();
        tolerations.extend(dropped);
        self.kubectl_on(
            &["patch"],
            &Subject::pod(pod),
            &["--type=merge", "-p", &json!({"spec": {"tolerations": tolerations}}).to_string()],
        )
    }
}
