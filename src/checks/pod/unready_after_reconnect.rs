use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Fleet, IN_FLIGHT};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;

pub static CHECK: Check = Check {
    name: "pod-unready-after-reconnect",
    area: Area::Pod,
    explanation: Explanation {
        severity: "warning",
        summary: "A healthy pod is still marked not ready from an outage.",
        meaning: "The node has been Ready for over two minutes and all the pod's containers \
            are ready, but the pod is still Ready=False. It is left out of its Services.",
        mechanism: "When a node goes offline, Kubernetes marks its pods not ready. The edge \
            sends a pod's status only when it changes there, and from its side nothing has.",
        releases: "Reported on several releases. Related fixes are in v1.12.3 and v1.17.2.",
        defects: &[],
        look_alikes: "A failing readiness probe, a readiness gate, and the first minutes after \
            a reconnect.",
        fix: "Restart edgecore, or delete the pod so that its owner creates another.",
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
    pod_rank: Some(80),
    run: |fleet| {
        fleet
            .pods_on_edge_nodes()
            .filter_map(|(pod, node)| finding(fleet, pod, node))
            .collect()
    },
};
inventory::submit!(&CHECK);

fn finding(fleet: &Fleet, pod: &Pod, node: &Node) -> Option<Finding> {
    let unready_since = pod
        .condition("Ready")
        .filter(|ready| ready.status == "False")?
        .since?;
    let back_since = node.state_since().filter(|_| node.is_ready())?;
    let containers = &pod.status.container_statuses;
    let are_containers_ready = containers
        .iter()
        .all(|container| container.ready == Some(true))
        && pod
            .condition("ContainersReady")
            .map_or(!containers.is_empty(), |condition| condition.is_true());
    let is_from_the_outage = unready_since <= back_since + IN_FLIGHT
        && fleet.is_older(Some(back_since), fleet.thresholds.pod_unready);
    if !(pod.is_running()
        && pod.is_active()
        && are_containers_ready
        && pod.spec.readiness_gates.is_empty()
        && is_from_the_outage)
    {
        return None;
    }
    let subject = pod.reference();
    let (remedy, command) = match pod.metadata.owner().filter(|_| !pod.is_mirror()) {
        Some(_) => (
            "Restart edgecore on the node, or delete the pod so that it is replaced.",
            fleet.kubectl_on(&["delete"], &subject, &["--wait=false"]),
        ),
        None => (
            "Restart edgecore on the node, so that it reports the pod again.",
            fleet.kubectl_on(&["describe"], &subject, &[]),
        ),
    };
    let finding = Finding::of_pod(
        Severity::Warning,
        pod,
        format!(
            "Its containers are ready, but it is still Ready=False from the outage of {}.",
            node.name()
        ),
    )
    .fact(format!("Ready=False since {}", fleet.when(unready_since)))
    .fact(format!(
        "{} is Ready since {}",
        node.name(),
        fleet.when(back_since)
    ))
    .remedy(remedy, [command]);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::{Scene, ago};

    fn unready(containers_ready: &str) -> Scene {
        let conditions = json!([{"type": "Ready", "status": "False", "lastTransitionTime": ago(900)}, {"type": "ContainersReady", "status": containers_ready}]);
        Scene::healthy().patch("Pod", "web", json!({"status": {"conditions": conditions}}))
    }

    #[test]
    fn only_a_mark_that_nothing_explains_counts() {
        assert_eq!(
            unready("True")
                .back_since("edge-a", 300)
                .only(CHECK.name)
                .object
                .name,
            "web"
        );
        unready("True").back_since("edge-a", 60).assert_quiet();
        unready("False").back_since("edge-a", 300).assert_quiet();
        unready("True")
            .back_since("edge-a", 300)
            .patch(
                "Pod",
                "web",
                json!({"spec": {"readinessGates": [{"conditionType": "x"}]}}),
            )
            .assert_quiet();
    }
}
