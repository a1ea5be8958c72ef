use std::collections::BTreeMap;

use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DEPLOYMENT, REPLICA_SET};
use crate::model::{HasMeta, ObjectRef};
use crate::remedy::Action;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::PodEvictionLoop,
    explanation: Explanation {
        severity: "error",
        summary: "nodeName keeps sending new pods to an offline node.",
        meaning: "A workload has more Terminating pods on one offline node than it has replicas. \
            The number grows for as long as the node is offline.",
        mechanism: "nodeName in a pod template bypasses the scheduler. So each new pod goes to the \
            same offline node, and is evicted when its toleration runs out. The evicted pod cannot \
            be removed until the node is back.",
        releases: "All. This is how Kubernetes works.",
        defects: &[],
        look_alikes: "One Terminating pod for each replica is an ordinary eviction.",
        fix: "Replace nodeName with a node selector on kubernetes.io/hostname, and \
            tolerate unreachable and not-ready without a time limit. Also tolerate the node's \
            NoSchedule taints, which nodeName has bypassed. Scale the old ReplicaSet to zero, \
            because the rollout cannot finish while the node is offline.",
        guards: &[],
    },
    needs: &[Need::PODS, Need::NODES, Need::List(REPLICA_SET.kind())],
    also_reads: &[Need::List(DEPLOYMENT.kind())],
    run,
};

inventory::submit!(&CHECK);

/// The pods of one ReplicaSet that have piled up on one node.
struct Pile<'a> {
    node: &'a str,
    replica_set: ObjectRef,
    newest: &'a Pod,
    terminating: usize,
    replicas: usize,
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for node in fleet.nodes().filter(|node| !node.is_connected()) {
        let mut by_replica_set = BTreeMap::<_, Vec<_>>::new();
        for pod in fleet.pods_on(node.name()).filter(|pod| !pod.has_finished()) {
            if let Some(owner) = pod
                .metadata
                .owner()
                .filter(|owner| owner.kind == REPLICA_SET)
            {
                by_replica_set.entry(owner).or_default().push(pod);
            }
        }

        let piles = by_replica_set
            .into_iter()
            .filter_map(|(replica_set, pods)| pile(fleet, node.name(), replica_set, &pods));
        findings.extend(piles.map(|pile| finding(fleet, &pile)));
    }
    findings
}

fn pile<'a>(
    fleet: &Fleet,
    node: &'a str,
    replica_set: ObjectRef,
    pods: &[&'a Pod],
) -> Option<Pile<'a>> {
    let newest = *pods.iter().max_by_key(|pod| pod.metadata.created)?;
    let terminating = pods
        .iter()
        .filter(|pod| pod.metadata.is_terminating())
        .count();

    let workload = fleet
        .workload(&replica_set)
        .or_else(|| fleet.workload(&fleet.top_owner(newest)));
    let replicas = workload.map_or(pods.len() - terminating, |workload| {
        workload.desired() as usize
    });
    let is_pinned = match workload {
        Some(workload) => workload.template().node_name.as_deref() == Some(node),
        // The scheduler leaves this condition on every pod that it places.
        None => newest.condition("PodScheduled").is_none() && !newest.was_seen_by_node(),
    };

    let is_loop = is_pinned && replicas > 0 && terminating > replicas;
    is_loop.then_some(Pile {
        node,
        replica_set,
        newest,
        terminating,
        replicas,
    })
}

fn finding(fleet: &Fleet, pile: &Pile) -> Finding {
    let Pile {
        node,
        newest,
        terminating,
        replicas,
        ..
    } = *pile;
    let owner = fleet.top_owner(newest);

    let has_moved = fleet
        .workload(&owner)
        .is_some_and(|workload| workload.template().node_name.as_deref() != Some(node));
    let template = if has_moved {
        format!("an old ReplicaSet of {owner}")
    } else {
        owner.to_string()
    };

    let message = format!(
        "The nodeName of {template} keeps sending new pods to node {node}, which is offline. \
         {terminating} pods have piled up."
    );
    let mut remedy = Remedy::new(
        "Scale the old ReplicaSet down. The Terminating pods go away when the node is back.",
    );
    if !has_moved {
        remedy = Remedy::new("Change the template so that its pods survive the node's outages.")
            .and(
                "That replaces its pod when the node is back, and the Terminating pods \
                then go away.",
            );
        remedy = remedy.fix(fleet, Action::protect_template(fleet, newest));
    }
    if owner != pile.replica_set {
        remedy = remedy.fix(fleet, [Action::ScaleToZero(pile.replica_set.clone())]);
    }

    Finding::new(CHECK.code, Severity::Error, owner, message, remedy)
        .on_node(node)
        .fact(format!(
            "{terminating} pods are Terminating, where {replicas} should run"
        ))
        .facts(
            newest
                .metadata
                .created
                .map(|time| format!("the newest was created {}", fleet.when(time))),
        )
        .resting_on_pods([newest])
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
        let (scene, finding) = (pile(3, "edge-b"), pile(3, "edge-b").only(CHECK.code.name()));
        assert_eq!(finding.object.to_string(), "Deployment plant/pinned");
        assert!(
            finding.remedy.cluster_commands()[0]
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
    fn the_fix_tolerates_what_node_name_has_bypassed() {
        let taints = json!([
            {"key": "dedicated", "value": "plc", "effect": "NoSchedule"},
            {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
        ]);
        let scene = pile(3, "edge-b").patch("Node", "edge-b", json!({"spec": {"taints": taints}}));

        let patch = scene.only(CHECK.code.name()).remedy.fix_commands()[0].to_owned();

        assert!(patch.contains(r#"{"key":"dedicated","operator":"Exists","effect":"NoSchedule"}"#));
        assert_eq!(patch.matches("NoSchedule").count(), 1);
    }

    #[test]
    fn one_eviction_or_a_scheduled_workload_is_no_loop() {
        pile(1, "edge-b").assert_none(CHECK.code.name());
        pile(3, "").assert_none(CHECK.code.name());
    }
}
