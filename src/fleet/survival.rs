//! The patches that let a pod survive any outage of its node.
//!
//! A merge patch replaces a whole list, so each patch repeats the tolerations that must stay.

use serde_json::{Value, json};

use super::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DEPLOYMENT, Workload};
use crate::model::placement::Toleration;
use crate::model::{HasMeta, PodSpec};

const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";

impl Fleet<'_> {
    /// The patch that protects the running pod, without restarting the pod.
    pub fn patch_of_running_pod(&self, pod: &Pod) -> Value {
        let mut tolerations = pod.spec.tolerations_for_any_outage();

        // The API lets a patch add tolerations and remove time limits, but not remove a toleration.
        for old in pod.spec.tolerations.iter() {
            if !tolerations.iter().any(|new| is_same_but_for_time(old, new)) {
                tolerations.push(old.clone());
            }
        }
        json!({"spec": {"tolerations": tolerations}})
    }

    /// The patch that protects the future pods of this pod's workload. `None` if the pod has no
    /// workload whose template can be changed.
    pub fn patch_of_template(&self, pod: &Pod) -> Option<Value> {
        let owner = self.top_owner(pod);
        if !owner.kind.is_workload() {
            return None;
        }

        let workload = self.workload(&owner);
        let template = workload.map_or(&pod.spec, Workload::template);
        // Keep `nodeName` if the template now names another node. Also keep it if there is an
        // anti-affinity, which the scheduler would start to enforce.
        let is_pinned_here = self.is_pinned(pod) && template.node_name == pod.spec.node_name;
        let keeps_apart = template.has_required_anti_affinity();
        let pod_spec = match self.node_of(pod) {
            Some(node) if is_pinned_here && is_selectable(node) && !keeps_apart => {
                selecting(node, template)
            }
            // The tolerations alone end the evictions.
            _ => json!({"tolerations": template.tolerations_for_any_outage()}),
        };

        let mut spec = json!({"template": {"spec": pod_spec}});
        // Read the host ports from the pod: a template with hostNetwork does not show them.
        if owner.kind == DEPLOYMENT
            && (pod.spec.has_host_port() || (keeps_apart && !is_pinned_here))
            && let Some(strategy) = strategy_that_frees_ports(workload)
        {
            spec["strategy"] = strategy;
        }
        Some(json!({"spec": spec}))
    }
}

fn is_same_but_for_time(a: &Toleration, b: &Toleration) -> bool {
    a.key == b.key && a.operator == b.operator && a.value == b.value && a.effect == b.effect
}

/// Whether the node's hostname label equals its name. Only then is the label sure to select no
/// other node.
fn is_selectable(node: &Node) -> bool {
    node.metadata.labels.get(HOSTNAME_LABEL) == Some(node.name())
}

/// A pod spec patch that replaces `nodeName` with a node selector. The scheduler then places the
/// pod, so the pod must tolerate the taints that `nodeName` bypassed.
fn selecting(node: &Node, template: &PodSpec) -> Value {
    let mut tolerations = template.tolerations_for_any_outage();
    for taint in node.lasting_taints() {
        if taint.effect == "NoSchedule" && !template.tolerates(&taint) {
            tolerations.push(Toleration::of(&taint));
        }
    }

    json!({
        "nodeName": null,
        "nodeSelector": {HOSTNAME_LABEL: node.name()},
        "tolerations": tolerations,
    })
}

/// A strategy that stops the old pod first. By default a Deployment starts the new pod first, and
/// the new pod then waits for the old pod's ports.
fn strategy_that_frees_ports(deployment: Option<&Workload>) -> Option<Value> {
    let recreate = json!({"type": "Recreate", "rollingUpdate": null});
    let one_by_one =
        json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}});

    match deployment {
        Some(deployment) if deployment.recreates_its_pods() => None,
        Some(deployment) if deployment.desired() <= 1 => Some(recreate),
        _ => Some(one_by_one),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scene;

    fn patch_for(template: Value, of_old_replica_set: Value) -> String {
        let scene = Scene::healthy()
            .deployment("hmi", template)
            .patch(
                "ReplicaSet",
                "hmi-5d",
                json!({"spec": {"template": {"spec": of_old_replica_set}}}),
            )
            .owned("web", "ReplicaSet", "hmi-5d");
        let snapshot = scene.snapshot();
        Fleet::new(&snapshot)
            .patch_of_template(&snapshot.objects.pods()[0])
            .unwrap()
            .to_string()
    }

    #[test]
    fn a_workload_that_has_moved_is_not_pinned_to_its_old_node() {
        assert!(patch_for(json!({"nodeName": "edge-a"}), json!({})).contains("nodeSelector"));
        assert!(
            !patch_for(json!({"nodeName": "edge-b"}), json!({"nodeName": "edge-a"}))
                .contains("nodeSelector")
        );
    }

    #[test]
    fn an_anti_affinity_never_makes_the_new_pod_wait_for_the_old() {
        let apart = json!({
            "podAntiAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "host"}],
            },
        });

        assert!(patch_for(json!({"affinity": apart}), json!({})).contains("Recreate"));
        assert!(
            !patch_for(json!({"affinity": apart, "nodeName": "edge-a"}), json!({}))
                .contains("nodeSelector")
        );
    }
}
