use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::{Fleet, NodeState};
use crate::kubeedge::defect;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::STATEFUL_SET;
use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "pod-stuck-terminating",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error; warning on an offline edge node",
        summary: "A pod is Terminating, and nothing will finish the delete.",
        meaning: "The pod is Terminating on a node that is not Ready, or is over a minute past \
            its grace period. It blocks a StatefulSet's replacement and holds on to its \
            volumes. The finding says why: a shutdown, an outage, finalizers, or a node that \
            does not confirm.",
        mechanism: "Only the node can confirm that a pod's containers have stopped. Until it \
            does, and until every finalizer is removed, the API keeps the pod.",
        releases: "All, and any node.",
        defects: &[&defect::STATEFUL_POD_DELETE],
        look_alikes: "A pod within its grace period, and one whose node came back under a \
            minute ago.",
        fix: "Bring the node back. Use --force or the out-of-service taint only for a \
            machine that is known to be off: an offline edge node keeps running its pods, so \
            a StatefulSet would then run twice.",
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
    pod_rank: Some(40),
    run,
};
inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    fleet
        .pods()
        .filter(|pod| pod.metadata.is_terminating())
        .filter_map(|pod| finding(fleet, pod))
        .collect()
}

fn finding(fleet: &Fleet, pod: &Pod) -> Option<Finding> {
    let (node, name, due) = (
        fleet.node_of(pod),
        pod.node(),
        pod.metadata.deletion_timestamp?,
    );
    let state = node.map(|node| fleet.state_of(node));
    let is_down = state.is_some_and(|state| state != NodeState::Ready);
    // The grace period is set to zero when the node confirms, or when a delete is forced.
    let awaits_only_finalizers = !pod.metadata.finalizers.is_empty()
        && (!is_down || pod.metadata.deletion_grace_period_seconds == Some(0));
    let could_act_since = node
        .and_then(Node::state_since)
        .filter(|_| !awaits_only_finalizers)
        .max(Some(due));
    if !is_down && !fleet.is_older(could_act_since, fleet.thresholds.pod_terminating) {
        return None;
    }
    let subject = pod.reference();
    let force = fleet.kubectl_on(&["delete"], &subject, &["--force", "--grace-period=0"]);
    let describe = fleet.kubectl_on(&["describe"], &subject, &[]);
    let is_edge = node.is_some_and(Node::is_edge);
    let (why, remedy, command) = match state {
        _ if awaits_only_finalizers => (
            "its finalizers are not removed".into(),
            "Repair the controller that owns the finalizers.",
            describe,
        ),
        Some(NodeState::ShuttingDown) => (
            format!("{name} shut down before it could confirm"),
            "Power the node on, or force the delete once you know that it is off: an offline \
             edge node keeps running its pods.",
            force,
        ),
        _ if is_down && is_edge => (
            format!("{name} is offline and cannot confirm"),
            "Bring the node back, which finishes the delete; until then the offline edge node \
             keeps running the pod.",
            fleet.kubectl(&["edge", "nodes", name]),
        ),
        _ if is_down => (
            format!("{name} is offline and cannot confirm"),
            "Bring the node back, or force the delete once you know that it is off: a node that \
             is only cut off, like an offline edge node, keeps running its pods.",
            force,
        ),
        _ if is_edge => (
            format!("{name} is Ready but does not confirm the delete"),
            "Restart edgecore on the node, or force the delete: the edge keeps running the pod, \
             as any offline edge node does, until its record is acknowledged.",
            force,
        ),
        _ => (
            "its node does not confirm the delete".into(),
            "Read the kubelet's log on the node.",
            describe,
        ),
    };
    let may_only_wait = (is_down && is_edge) || (node.is_none() && !awaits_only_finalizers);
    let finalizers = &pod.metadata.finalizers;
    let causes = [
        PossibleCause::About(
            crate::checks::pod::eviction_loop::CHECK.code(),
            fleet.top_owner(pod),
        ),
        PossibleCause::on_node(crate::checks::node::offline::CHECK.code(), name),
    ];
    let finding = Finding::of_pod(
        if may_only_wait {
            Severity::Warning
        } else {
            Severity::Error
        },
        pod,
        format!("It is stuck Terminating: {why}."),
    )
    .fact(format!("deletionTimestamp {}", fleet.when(due)))
    .facts(
        (!finalizers.is_empty()).then(|| format!("finalizers: {}", some_of(finalizers.iter(), 5))),
    )
    .facts((is_down && pod.is_ready()).then(|| "it still shows Ready=True".into()))
    .facts(
        pod.is_owned_by(&STATEFUL_SET)
            .then(|| "its StatefulSet cannot replace it until it is gone".into()),
    )
    .remedy(remedy, [command]);
    Some(
        finding.perhaps_because(
            causes
                .into_iter()
                .filter(|_| is_down && !awaits_only_finalizers),
        ),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::checks::Severity;
    use crate::testing::Scene;

    #[test]
    fn on_a_ready_node_it_gets_its_grace_and_a_minute() {
        Scene::healthy().terminating("web", 50).assert_quiet();
        Scene::healthy()
            .terminating("web", 500)
            .back_since("edge-a", 20)
            .assert_quiet();
        let stuck = Scene::healthy().terminating("web", 70).only(CHECK.name);
        assert_eq!(
            (stuck.severity, stuck.message.contains("does not confirm")),
            (Severity::Error, true)
        );
    }

    #[test]
    fn finalizers_are_named_and_never_forced() {
        let scene = Scene::healthy().terminating("web", 70).patch(
            "Pod",
            "web",
            json!({"metadata": {"finalizers": ["example.com/hold"]}}),
        );
        let finding = scene.only(CHECK.name);
        assert_eq!(finding.evidence[1], "finalizers: example.com/hold");
        assert_eq!(
            finding.remedy.commands,
            ["kubectl describe pod/web -n plant"]
        );
    }
}
