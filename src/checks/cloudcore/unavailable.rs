use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, looks};
use crate::fleet::{CloudcoreOutage, CloudcoreState, Fleet, OfflineNode, OutageSign, Port};
use crate::kubeedge::names::CLOUDCORE_SELECTOR;
use crate::model::HasMeta;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DEPLOYMENT;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::words::count;

pub static CHECK: Check = Check {
    code: Code::CloudcoreUnavailable,
    explanation: Explanation {
        severity: "error",
        summary: "cloudcore is down, or no edge node can reach it.",
        meaning: "None of cloudcore's pods is ready, or cloudcore is scaled to zero, or all edge \
            nodes went offline within one minute. The offline nodes are then only symptoms. The \
            nodes keep running their pods, and get no changes.",
        mechanism: "Edge nodes reach the Kubernetes API only through cloudcore. When cloudcore \
            stops, or when its address, load balancer or certificate authority changes, the Leases \
            of all edge nodes expire together.",
        releases: "All. A cloudcore that runs as a host service has no pod, so the check looks \
            only at the nodes.",
        defects: &[],
        look_alikes: "Nodes that went offline one after another, nodes that are meant to be off, \
            a fleet of one node, and one bad replica among good replicas. If all nodes are at one site, an outage of that \
            site's network looks the same.",
        fix: "Read cloudcore's log. If RBAC permissions or CRDs are missing, apply the roles and \
            CRDs of cloudcore's release. Do not delete the Secret casecret to fix a certificate \
            error: every node must then join again.",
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

fn run(fleet: &Fleet) -> Vec<Finding> {
    let CloudcoreState::Down(CloudcoreOutage {
        sign,
        pods,
        nodes: affected,
        went_offline_together,
    }) = fleet.cloudcore_state()
    else {
        return Vec::new();
    };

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
    .facts(went_offline_together.then(|| describe_together(fleet, &affected)))
    .fact_if(
        sign == OutageSign::ScaledToZero,
        "its Deployment has 0 replicas",
    )
    .resting_on(fleet.workload(&deployment).map(|_| deployment.clone()));
    if sign != OutageSign::ScaledToZero {
        finding = finding.suspecting(Code::DeviceInvalid);
    }

    let finding = finding
        .leaving_the_fix_to_its_cause()
        .resting_on_pods(pods)
        .resting_on(affected.iter().map(|offline| offline.node.reference()));
    vec![finding]
}

fn message(sign: OutageSign) -> &'static str {
    match sign {
        OutageSign::NoReadyPod => {
            "No cloudcore pod is ready, so no edge node can reach the cluster."
        }
        OutageSign::ScaledToZero => {
            "cloudcore is scaled to zero, so no edge node can reach the \
            cluster."
        }
        OutageSign::NodesWentOfflineTogether => {
            "All edge nodes went offline at once, so cloudcore is down or cannot be reached."
        }
    }
}

/// A pod that has never run has no log.
fn has_never_run(fleet: &Fleet, pod: &Pod) -> bool {
    fleet
        .trouble_of(pod)
        .is_some_and(|trouble| !trouble.is_a_crash())
}

fn remedy(fleet: &Fleet, sign: OutageSign, pods: &[&Pod]) -> Remedy {
    let cloudcore = &fleet.snapshot.cloudcore;
    let namespace = cloudcore.namespace();
    let check_the_way = format!(
        "Then check its address and {}.",
        fleet.installation().describe_port(Port::Websocket)
    );

    if sign == OutageSign::ScaledToZero {
        Remedy::new("Start cloudcore again.").fix(fleet, [Action::StartCloudcore])
    } else if let Some(pod) = pods
        .iter()
        .find(|pod| has_never_run(fleet, pod))
        .filter(|_| sign == OutageSign::NoReadyPod)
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
    fn a_dump_may_lack_the_cloud_nodes_but_no_edge_node() {
        let without_cloud_node = Scene::healthy()
            .offline("edge-a", 100)
            .offline("edge-b", 111)
            .node("hub")
            .without("Node", "hub");
        assert_eq!(
            without_cloud_node
                .only(CHECK.code.name())
                .concerned_nodes()
                .count(),
            2
        );

        let without_edge_node = without_cloud_node.record("hub", "ConfigMap", "settings", "10");
        without_edge_node.assert_none(CHECK.code.name());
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
