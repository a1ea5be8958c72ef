use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, looks};
use crate::fleet::{Class, Fleet, NodeState, Port, Trouble};
use crate::kubeedge::names::CLOUDCORE_SELECTOR;
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::workload::{DEPLOYMENT, Workload};
use crate::model::{HasMeta, Span, Time, annotation};
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::words::count;

pub static CHECK: Check = Check {
    code: Code::CloudcoreUnavailable,
    explanation: Explanation {
        severity: "error",
        summary: "cloudcore is down, or no edge node can reach it.",
        meaning: "None of cloudcore's pods is ready, or it is scaled to zero, or all edge \
            nodes went offline within one minute. The offline nodes are then only symptoms. \
            They keep running their pods, and get no changes.",
        mechanism: "Edge nodes reach the Kubernetes API only through cloudcore. When it stops, \
            or when its address, load balancer or certificate authority changes, all their \
            Leases run out together.",
        releases: "All. A cloudcore that runs as a host service has no pod, and is judged by \
            its nodes alone.",
        defects: &[],
        look_alikes: "Nodes that went offline one after another, a fleet of one node, and one \
            bad replica among good ones. If all nodes are at one site, an outage of that \
            site's network looks the same.",
        fix: "Read cloudcore's log. If RBAC permissions or CRDs are missing, apply those \
            of its release. Do not delete the Secret casecret to cure a certificate error: \
            every node must then join again.",
        guards: &[Guard::CloudcoreStart],
    },
    needs: &[Need::NODES],
    also_reads: &[
        Need::CloudcorePods,
        Need::CloudcoreDeployment,
        Need::CLUSTER_RECORDS,
        Need::NodeLeases,
        Need::EVENTS,
        Need::DEVICES,
        Need::PODS,
    ],
    run,
};

inventory::submit!(&CHECK);

const TIME_TO_START: Span = Span::MINUTE;
/// By then cloudcore's pod has ended, and the last Lease that it renewed has run out.
const TIME_TO_NOTICE: Span = Span::seconds(90);
/// Nodes that go offline within this time of each other do so together.
const TOGETHER: Span = Span::MINUTE;
/// A large fleet always has a few nodes that were offline before.
const TOGETHER_PERCENT: usize = 80;
/// A node that went offline this long before the last one has a reason of its own.
const LONG_BEFORE: Span = Span::minutes(60);

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    NoReadyPod,
    ScaledToZero,
    NodesWentOfflineTogether,
}

struct OfflineNode<'a> {
    node: &'a Node,
    since: Time,
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let cloudcore_pods = fleet.snapshot.cloudcore_pods();
    let pods: Vec<_> = cloudcore_pods
        .filter(|pod| !pod.has_finished() && !pod.metadata.is_manifest())
        .collect();
    let offline = offline_for_no_known_reason(fleet);
    let together = went_offline_together(fleet, &offline);

    let sign = if is_scaled_to_zero(fleet) {
        Sign::ScaledToZero
    } else if has_no_ready_pod(fleet, &pods) {
        Sign::NoReadyPod
    } else if together.is_some() {
        Sign::NodesWentOfflineTogether
    } else {
        return Vec::new();
    };

    let affected = together.unwrap_or_else(|| latest_within(&offline, LONG_BEFORE));
    let deployment = fleet.snapshot.cloudcore.object(&DEPLOYMENT);
    let mut finding = Finding::new(
        CHECK.code,
        Severity::Error,
        deployment.clone(),
        message(sign).to_owned(),
        remedy(fleet, sign, &pods),
    )
    .on_nodes(affected.iter().map(|offline| offline.node.name()))
    .facts(pods.iter().take(5).map(|pod| describe_pod(fleet, pod)))
    .facts(together.map(|nodes| describe_together(fleet, nodes)))
    .fact_if(sign == Sign::ScaledToZero, "its Deployment has 0 replicas")
    .resting_on(fleet.workload(&deployment).map(|_| deployment.clone()));
    if sign != Sign::ScaledToZero {
        finding = finding.suspecting(Code::DeviceInvalid);
    }

    let finding = finding
        .leaving_the_fix_to_its_cause()
        .resting_on_pods(pods)
        .resting_on(affected.iter().map(|offline| offline.node.reference()));
    vec![finding]
}

fn is_ready_or_starting(fleet: &Fleet, pod: &Pod) -> bool {
    // It has no probes, so between two crashes it shows as ready.
    let keeps_crashing = matches!(fleet.trouble_of(pod), Some(Trouble::CrashLoop(_)));
    (pod.is_ready() && !keeps_crashing)
        || (pod.restarts() == 0 && !fleet.is_older(pod.metadata.created, TIME_TO_START))
}

fn has_no_ready_pod(fleet: &Fleet, pods: &[&Pod]) -> bool {
    if !pods.is_empty() {
        return !pods.iter().any(|pod| is_ready_or_starting(fleet, pod));
    }

    let snapshot = fleet.snapshot;
    if snapshot.cloudcore_was_deleted() {
        // It may have moved to a host service.
        return !snapshot
            .edge_nodes()
            .any(|node| fleet.classifier.is_connected(node));
    }

    // Its Deployment cannot create a pod, as under a quota.
    let were_pods_read = snapshot
        .coverage
        .covers(&POD, Some(snapshot.cloudcore.namespace()));
    let has_had_time =
        |deployment: &Workload| fleet.is_older(deployment.metadata.written, TIME_TO_START);
    were_pods_read
        && deployment(fleet).is_some_and(has_had_time)
        && !is_served_from_elsewhere(fleet)
}

fn is_scaled_to_zero(fleet: &Fleet) -> bool {
    deployment(fleet).is_some_and(|deployment| deployment.desired() == 0)
        && !is_served_from_elsewhere(fleet)
}

/// A Deployment can be left over from before cloudcore moved to a host service. A node that is
/// still in contact long after the Deployment's last change shows that.
fn is_served_from_elsewhere(fleet: &Fleet) -> bool {
    let last_change = deployment(fleet).and_then(|deployment| deployment.metadata.written);
    let mut nodes = fleet.snapshot.edge_nodes();

    fleet.is_older(last_change, TIME_TO_NOTICE)
        && nodes.any(|node| fleet.classifier.is_connected(node))
}

fn deployment<'a>(fleet: &Fleet<'a>) -> Option<&'a Workload> {
    let deployment = fleet.workload(&fleet.snapshot.cloudcore.object(&DEPLOYMENT))?;
    (!deployment.metadata.is_manifest()).then_some(deployment)
}

/// The earliest comes first.
fn offline_for_no_known_reason<'a>(fleet: &Fleet<'a>) -> Vec<OfflineNode<'a>> {
    let mut offline = Vec::new();

    for node in fleet
        .snapshot
        .edge_nodes()
        .filter(|node| fleet.state_of(node) == NodeState::Offline)
    {
        // Nodes that close together say nothing of cloudcore, even once they are overdue.
        let is_meant_to_be_off = node.metadata.annotations.get(annotation::IGNORE) == Some("true")
            || fleet.has_closed_as_planned(node);
        let is_in_a_loop = fleet
            .records_of(node.name())
            .any(|assessment| assessment.class == Class::DisconnectLoop);
        if !is_meant_to_be_off
            && !is_in_a_loop
            && let Some(since) = node.state_since()
        {
            offline.push(OfflineNode { node, since });
        }
    }

    offline.sort_by_key(|offline| offline.since);
    offline
}

/// The nodes that went offline last, if they are most of them, and no node is left in contact.
fn went_offline_together<'o, 'a>(
    fleet: &Fleet,
    offline: &'o [OfflineNode<'a>],
) -> Option<&'o [OfflineNode<'a>]> {
    let is_in_contact = |node: &Node| {
        node.ready_condition()
            .is_some_and(|ready| !ready.is_unknown())
            && fleet.state_of(node) != NodeState::ShuttingDown
    };
    if !fleet.snapshot.coverage.covers(&NODE, None)
        || fleet.snapshot.edge_nodes().any(is_in_contact)
    {
        return None;
    }

    let together = latest_within(offline, TOGETHER);
    let are_most = together.len() * 100 >= offline.len() * TOGETHER_PERCENT;
    (together.len() >= 2 && are_most).then_some(together)
}

/// The nodes that went offline at most `span` before the last one.
fn latest_within<'o, 'a>(offline: &'o [OfflineNode<'a>], span: Span) -> &'o [OfflineNode<'a>] {
    let Some(last) = offline.last() else {
        return offline;
    };
    &offline[offline.partition_point(|earlier| last.since - earlier.since > span)..]
}

fn message(sign: Sign) -> &'static str {
    match sign {
        Sign::NoReadyPod => "No cloudcore pod is ready, so no edge node can reach the cluster.",
        Sign::ScaledToZero => {
            "cloudcore is scaled to zero, so no edge node can reach the \
            cluster."
        }
        Sign::NodesWentOfflineTogether => {
            "All edge nodes went offline at once, so cloudcore is down or cannot be reached."
        }
    }
}

/// Such a pod has no log.
fn has_never_run(fleet: &Fleet, pod: &Pod) -> bool {
    fleet
        .trouble_of(pod)
        .is_some_and(|trouble| !matches!(trouble, Trouble::CrashLoop(_)))
}

fn remedy(fleet: &Fleet, sign: Sign, pods: &[&Pod]) -> Remedy {
    let cloudcore = &fleet.snapshot.cloudcore;
    let namespace = cloudcore.namespace();
    let check_the_way = format!(
        "Then check its address and {}.",
        fleet.installation().describe_port(Port::Websocket)
    );

    if sign == Sign::ScaledToZero {
        Remedy::new("Start cloudcore again.").fix(fleet, [Action::StartCloudcore])
    } else if let Some(pod) = pods
        .iter()
        .find(|pod| has_never_run(fleet, pod))
        .filter(|_| sign == Sign::NoReadyPod)
    {
        Remedy::new("Correct what keeps its pod from starting.")
            .look(looks::describe(fleet, &pod.reference()))
    } else if pods.is_empty() {
        Remedy::new(
            "Check that cloudcore runs (`systemctl status cloudcore` if it is a host service).",
        )
        .and(&check_the_way)
        .look(fleet.kubectl(&["get", "pods", "-n", namespace, "-o", "wide"]))
    } else {
        Remedy::new("Read cloudcore's log.")
            .and(&check_the_way)
            .look(fleet.kubectl(&[
                "logs",
                "-n",
                namespace,
                "-l",
                CLOUDCORE_SELECTOR,
                "--tail=50",
            ]))
    }
}

fn describe_pod(fleet: &Fleet, pod: &Pod) -> String {
    if let Some(trouble) = fleet.trouble_of(pod) {
        return format!("pod {}: {trouble}", pod.name());
    }
    let state = match pod.waiting_reason() {
        _ if pod.is_ready() => "ready",
        Some(reason) => reason,
        None if pod.is_running() => "not ready",
        None => "Pending",
    };
    format!(
        "pod {} is {state}, with {}",
        pod.name(),
        count(pod.restarts() as usize, "restart")
    )
}

/// `nodes` is not empty.
fn describe_together(fleet: &Fleet, nodes: &[OfflineNode]) -> String {
    let first = nodes[0].since;
    let last = nodes[nodes.len() - 1].since;
    format!(
        "{} edge nodes went offline within {}, from {}",
        nodes.len(),
        last - first,
        fleet.when(first)
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::{Scene, ago};

    #[test]
    fn nodes_that_drop_together_have_one_cause() {
        let scene = Scene::healthy()
            .offline("edge-a", 100)
            .offline("edge-b", 111);
        let causes: Vec<_> = scene
            .all("node-offline")
            .into_iter()
            .map(|finding| finding.caused_by)
            .collect();
        assert_eq!(
            causes,
            [
                Some(scene.only(CHECK.code.name()).id),
                Some(scene.only(CHECK.code.name()).id)
            ]
        );
        Scene::healthy()
            .offline("edge-a", 100)
            .offline("edge-b", 400)
            .assert_none(CHECK.code.name());
    }

    #[test]
    fn scaled_to_zero_counts_at_once_unless_another_cloudcore_serves_the_nodes() {
        let scaled_down = |seconds| {
            let metadata =
                json!({"namespace": "kubeedge", "managedFields": [{"time": ago(seconds)}]});
            Scene::healthy().object(
                "Deployment",
                "cloudcore",
                json!({"metadata": metadata, "spec": {"replicas": 0}}),
            )
        };
        let ignored = json!({"metadata": {"annotations": {"kubectl-edge/ignore": "true"}}});
        let closed = |scene: Scene, node| {
            scene
                .offline(node, 9000)
                .patch("Node", node, ignored.clone())
        };

        assert!(
            scaled_down(5)
                .only(CHECK.code.name())
                .message
                .contains("scaled to zero")
        );
        assert!(
            closed(closed(scaled_down(600), "edge-a"), "edge-b")
                .codes()
                .contains(&CHECK.code.name())
        );
        scaled_down(600).assert_quiet();
    }

    #[test]
    fn a_deleted_deployment_counts_once_no_node_is_connected() {
        let in_kubeedge = json!({"metadata": {"namespace": "kubeedge"}});
        let deleted = Scene::healthy()
            .cloudcore_config("router: {}")
            .object("Deployment", "other", in_kubeedge.clone())
            .pod("other", "edge-a")
            .patch("Pod", "other", in_kubeedge);
        let snapshot = deleted
            .clone()
            .offline("edge-a", 100)
            .offline("edge-b", 9000)
            .snapshot();

        deleted.assert_quiet();
        assert_eq!(super::run(&crate::fleet::Fleet::new(&snapshot)).len(), 1);
    }

    #[test]
    fn one_ready_replica_is_enough() {
        let crashing = json!({
            "status": {
                "conditions": [],
                "containerStatuses": [
                    {"restartCount": 7, "state": {"waiting": {"reason": "CrashLoopBackOff"}}},
                ],
            },
        });
        let scene = || {
            Scene::healthy()
                .cloudcore_pod("cloudcore-1", "v1.23.1")
                .patch("Pod", "cloudcore-1", crashing.clone())
        };
        assert_eq!(
            scene().only(CHECK.code.name()).evidence,
            ["pod cloudcore-1: one container keeps crashing, after 7 restarts"]
        );
        scene()
            .cloudcore_pod("cloudcore-2", "v1.23.1")
            .assert_quiet();
    }
}
