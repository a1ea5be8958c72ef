use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::REPLICA_SET;
use crate::model::{HasMeta, ObjectRef};
use std::collections::BTreeMap;

pub static CHECK: Check = Check {
    name: "pod-eviction-loop",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error",
        summary: "nodeName keeps sending replacements to an offline node.",
        meaning: "A workload has more Terminating pods on one offline node than it has \
            replicas, and gains more for as long as the node is away.",
        mechanism: "nodeName in a pod template bypasses the scheduler. Each replacement lands \
            on the same offline node, is evicted when its toleration runs out, and cannot be \
            removed without the node.",
        releases: "All; this is Kubernetes' behaviour.",
        defects: &[],
        look_alikes: "One Terminating pod for each replica is an ordinary eviction.",
        fix: "Replace nodeName with a selector on kubernetes.io/hostname, and tolerate \
            unreachable and not-ready without a time limit. Scale the old ReplicaSet to zero, \
            since the rollout cannot finish while the node is away.",
    },
    needs: &[Need::PODS, Need::NODES, Need::List(REPLICA_SET.kind())],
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
    pod_rank: None,
    run,
};
inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();
    for node in fleet
        .snapshot
        .objects
        .nodes()
        .iter()
        .filter(|node| !node.is_ready())
    {
        let mut by_owner = BTreeMap::<ObjectRef, Vec<&Pod>>::new();
        for pod in fleet
            .pods_on(node.name())
            .filter(|pod| pod.is_owned_by(&REPLICA_SET) && !pod.has_finished())
        {
            if let Some(owner) = pod.metadata.owner() {
                by_owner.entry(owner).or_default().push(pod);
            }
        }
        findings.extend(
            by_owner
                .iter()
                .filter_map(|(replica_set, pods)| finding(fleet, node, replica_set, pods)),
        );
    }
    findings
}

fn finding(fleet: &Fleet, node: &Node, replica_set: &ObjectRef, pods: &[&Pod]) -> Option<Finding> {
    let newest = pods.iter().max_by_key(|pod| pod.metadata.created)?;
    let owner = fleet.top_owner(newest);
    let workload = fleet
        .workload(replica_set)
        .or_else(|| fleet.workload(&owner));
    let pile = pods
        .iter()
        .filter(|pod| pod.metadata.is_terminating())
        .count();
    let (is_pinned, replicas) = match workload {
        Some(workload) => (
            workload.template().node_name.as_deref() == Some(node.name()),
            workload.desired() as usize,
        ),
        // The scheduler leaves this condition on every pod that it places.
        None => (
            newest.condition("PodScheduled").is_none() && !newest.was_seen_by_node(),
            pods.len() - pile,
        ),
    };
    if !is_pinned || replicas == 0 || pile <= replicas {
        return None;
    }
    let message = format!(
        "Its nodeName keeps sending replacements to {}, which is offline, and {pile} pods have \
         piled up.",
        node.name()
    );
    let mut commands = vec![fleet.survival_patch(newest)];
    if owner != *replica_set {
        commands.push(fleet.kubectl_on(&["scale"], replica_set, &["--replicas=0"]));
    }
    let finding = Finding::new(Severity::Error, owner, message)
        .on(node.name())
        .fact(format!(
            "{pile} pods are Terminating, where {replicas} should run"
        ))
        .facts(
            newest
                .metadata
                .created
                .map(|created| format!("the newest was created {}", fleet.when(created))),
        )
        .remedy(
            "Select the node by label and tolerate its outages; the pile goes when the \
            node is back.",
            commands,
        )
        .perhaps_because([PossibleCause::on_node(
            crate::checks::node::offline::CHECK.code(),
            node.name(),
        )])
        .resting_on_pods([*newest]);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

    fn pile(size: usize, node_name: &str) -> Scene {
        let scene = Scene::healthy()
            .offline("edge-b", 2000)
            .deployment("pinned", json!({"nodeName": node_name}));
        (0..size)
            .map(|index| format!("pinned-{index}"))
            .fold(scene, |scene, name| {
                scene
                    .pod(&name, "edge-b")
                    .owned(&name, "ReplicaSet", "pinned-5d")
                    .terminating(&name, 100)
            })
    }

    #[test]
    fn the_deployment_is_the_cause_of_its_pile() {
        let (scene, finding) = (pile(3, "edge-b"), pile(3, "edge-b").only(CHECK.name));
        assert_eq!(finding.object.to_string(), "Deployment plant/pinned");
        assert!(
            finding.remedy.commands[0]
                .contains(r#""nodeName":null,"nodeSelector":{"kubernetes.io/hostname":"edge-b"}"#)
        );
        let stuck = scene.all("pod-stuck-terminating");
        assert_eq!(
            stuck
                .iter()
                .filter(|pod| pod.caused_by.as_ref() == Some(&finding.id))
                .count(),
            3
        );
    }

    #[test]
    fn one_eviction_or_a_scheduled_workload_is_no_loop() {
        pile(1, "edge-b").assert_none(CHECK.name);
        pile(3, "").assert_none(CHECK.name);
    }
}
