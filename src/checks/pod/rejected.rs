use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::defect;
use crate::model::kinds::metadata_only::JOB;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::workload::DAEMON_SET;
use crate::model::{HasMeta, ObjectRef};
use std::collections::{BTreeMap, BTreeSet};

use crate::words::{count, some_of};

pub static CHECK: Check = Check {
    name: "pod-rejected",
    area: Area::Pod,
    explanation: Explanation {
        severity: "warning",
        summary: "An edge node refused a workload's pods at admission.",
        meaning: "Pods are Failed with a reason such as NodePorts, NodeAffinity, OutOfcpu or \
            UnexpectedAdmissionError. Their owner replaces them but does not remove them, so \
            they pile up with each restart.",
        mechanism: "On start, edgecore admits the pods in its database again, before labels and \
            device plugins are known and while the old containers still hold their ports.",
        releases: "Any release can refuse a pod for affinity, resources or devices.",
        defects: &[&defect::HOST_PORT_REJECTION],
        look_alikes: "Failed Jobs, evicted pods, pods ended by a shutdown, and NodeAffinity \
            after the node's labels really changed. DaemonSet pods have their own code.",
        fix: "Delete the failed pods. For host ports, use the Recreate strategy and \
            upgrade an affected release.",
    },
    needs: &[Need::PODS, Need::NODES],
    also_reads: &[
        Need::PODS,
        Need::EVENTS,
        Need::Workloads,
        Need::NodeLeases,
        Need::RecordTargets,
        Need::CloudcorePods,
        Need::CloudcoreSettings,
        Need::TunnelPorts,
    ],
    pod_rank: Some(60),
    run,
};
inventory::submit!(&CHECK);

const PODS_PER_COMMAND: usize = 50;

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut by_owner = BTreeMap::<ObjectRef, Vec<&Pod>>::new();
    for (pod, _) in fleet
        .pods_on_edge_nodes()
        .filter(|(pod, node)| was_rejected(pod, node))
    {
        by_owner.entry(fleet.top_owner(pod)).or_default().push(pod);
    }
    by_owner
        .into_iter()
        .map(|(owner, pods)| finding(fleet, owner, &pods))
        .collect()
}

fn was_rejected(pod: &Pod, node: &Node) -> bool {
    let was_right = pod.status.reason == "NodeAffinity" && !pod.spec.selects(node);
    let has_other_rules = pod.is_owned_by(&DAEMON_SET) || pod.is_owned_by(&JOB) || pod.is_mirror();
    let is_admission_reason = ["NodePorts", "NodeAffinity", "UnexpectedAdmissionError"]
        .contains(&pod.status.reason.as_str())
        || pod.status.reason.starts_with("OutOf")
        || ["Pod was rejected", "Pod Predicate"]
            .iter()
            .any(|start| pod.status.message.starts_with(start));
    pod.failed_admission()
        && is_admission_reason
        && !was_right
        && !has_other_rules
        && !pod.metadata.is_terminating()
}

fn finding(fleet: &Fleet, owner: ObjectRef, pods: &[&Pod]) -> Finding {
    let nodes: BTreeSet<_> = pods.iter().map(|pod| pod.node()).collect();
    let reasons: BTreeSet<_> = pods.iter().map(|pod| &pod.status.reason).collect();
    let message = format!(
        "{} failed at admission on {}, with reason {}.",
        count(pods.len(), "pod"),
        some_of(&nodes, 3),
        some_of(reasons, 3)
    );
    let describe = |pod: &&Pod| {
        let ended = pod
            .ended()
            .map(|time| format!(" at {}", fleet.when(time)))
            .unwrap_or_default();
        format!(
            "{} failed{ended}: {}",
            pod.name(),
            pod.status.message.non_empty().unwrap_or(&pod.status.reason)
        )
    };
    let delete = |pods: &[&Pod]| {
        let references: Vec<_> = pods
            .iter()
            .map(|pod| pod.reference().kubectl_name())
            .collect();
        let words = std::iter::once("delete")
            .chain(references.iter().map(String::as_str))
            .chain(["-n", owner.namespace().unwrap_or_default()]);
        fleet.kubectl(&words.collect::<Vec<_>>())
    };
    let (remedy, commands) = match owner.kind == POD {
        true => (
            "Nothing replaces a bare pod: save its manifest, then delete it and create it again.",
            vec![fleet.kubectl_on(&["get"], &owner, &["-o", "yaml"])],
        ),
        false => (
            "Delete the failed pods, which their owner has already given up on.",
            pods.chunks(PODS_PER_COMMAND).map(delete).collect(),
        ),
    };
    Finding::new(Severity::Warning, owner.clone(), message)
        .on(if nodes.len() == 1 { pods[0].node() } else { "" })
        .on_all(nodes)
        .facts(pods.iter().take(3).map(describe))
        .remedy(remedy, commands)
        .resting_on_pods(pods.iter().copied())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

    fn failed(scene: Scene, name: &str, reason: &str) -> Scene {
        let scene = scene
            .pod(name, "edge-b")
            .owned(name, "ReplicaSet", "api-5d");
        scene.patch(
            "Pod",
            name,
            json!({"status": {"phase": "Failed", "reason": reason}}),
        )
    }

    #[test]
    fn a_pile_is_one_finding_about_its_deployment() {
        let scene = failed(
            failed(
                Scene::healthy().deployment("api", json!({})),
                "api-1",
                "NodePorts",
            ),
            "api-2",
            "OutOfcpu",
        );
        let finding = scene.only(CHECK.name);
        assert_eq!(finding.object.to_string(), "Deployment plant/api");
        assert_eq!(
            finding.remedy.commands,
            ["kubectl delete pod/api-1 pod/api-2 -n plant"]
        );
    }

    #[test]
    fn other_ends_are_quiet() {
        for reason in ["Evicted", "Terminated", "NodeShutdown", "Error", ""] {
            failed(Scene::healthy(), "api-1", reason).assert_quiet();
        }
        failed(Scene::healthy(), "api-1", "NodeAffinity")
            .patch(
                "Pod",
                "api-1",
                json!({"spec": {"nodeSelector": {"gpu": "yes"}}}),
            )
            .assert_quiet();
    }
}
