use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Class, Fleet, NodeState};
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DEPLOYMENT;
use crate::model::{HasMeta, ObjectRef, Span, Time, annotation};

pub static CHECK: Check = Check {
    name: "cloudcore-unavailable",
    area: Area::Cloudcore,
    explanation: Explanation {
        severity: "error",
        summary: "cloudcore is down, or no edge node can reach it.",
        meaning: "None of cloudcore's pods is ready, or every edge node dropped within a \
            minute. The nodes are then symptoms: they keep running their pods, and get no \
            changes.",
        mechanism: "Edge nodes reach the API only through cloudcore. When it stops, or its \
            address, load balancer or certificate authority changes, all their Leases run out \
            together.",
        releases: "All. A cloudcore that runs as a host service has no pod, and is judged by \
            its nodes alone.",
        defects: &[],
        look_alikes: "Nodes that went offline one after another, a fleet of one node, and one \
            bad replica among good ones. If all nodes are at one site, that site's link looks \
            the same.",
        fix: "Read cloudcore's log. Missing rights or CRDs are cured by applying those of \
            its release. Do not delete the Secret casecret to cure a certificate error: every \
            node must then rejoin.",
    },
    needs: &[Need::NODES],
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
    run: |fleet| finding(fleet).into_iter().collect(),
};
inventory::submit!(&CHECK);

fn finding(fleet: &Fleet) -> Option<Finding> {
    let (snapshot, namespace) = (fleet.snapshot, fleet.snapshot.cloudcore.namespace());
    let pods: Vec<&Pod> = snapshot
        .cloudcore_pods()
        .filter(|pod| !pod.has_finished() && !pod.metadata.uid.is_empty())
        .collect();
    let drops = drops(fleet);
    let wave = wave_in(fleet, &drops);
    let is_starting =
        |pod: &&Pod| pod.restarts() == 0 && !fleet.is_older(pod.metadata.created, Span::MINUTE);
    let has_no_ready_pod =
        !pods.is_empty() && !pods.iter().any(|pod| pod.is_ready() || is_starting(pod));
    let deployment = ObjectRef::new(&DEPLOYMENT, Some(namespace), "cloudcore");
    let is_scaled_down = fleet
        .workload(&deployment)
        .is_some_and(|each| each.desired() == 0)
        && !drops.is_empty()
        && !snapshot.edge_nodes().any(Node::is_ready);
    let message = match wave {
        _ if has_no_ready_pod => {
            "No cloudcore pod is ready, so no edge node can reach the cluster."
        }
        _ if is_scaled_down => {
            "cloudcore is scaled to zero, so no edge node can reach the cluster."
        }
        Some(_) => "The edge nodes all dropped at once, so cloudcore or the way to it is down.",
        None => return None,
    };
    // A node that was down long before has a reason of its own.
    let earliest = wave
        .map(|wave| wave[0].0)
        .or_else(|| Some(drops.last()?.0 - Span::minutes(60)));
    let victims = || {
        drops
            .iter()
            .filter(|(since, _)| Some(*since) >= earliest)
            .map(|(_, node)| node.name())
    };
    let (remedy, command) = if is_scaled_down {
        (
            "Start cloudcore again.",
            fleet.kubectl_on(&["scale"], &deployment, &["--replicas=1"]),
        )
    } else if pods.is_empty() {
        (
            "Check cloudcore (`systemctl status cloudcore` where it is a host service), then its \
             address and port 10000.",
            fleet.kubectl(&["get", "pods", "-n", namespace, "-o", "wide"]),
        )
    } else {
        (
            "Read cloudcore's log, then check its address and port 10000.",
            fleet.kubectl(&[
                "logs",
                "-n",
                namespace,
                "-l",
                "kubeedge=cloudcore",
                "--tail=50",
            ]),
        )
    };
    let dropped = wave.map(|wave| {
        let (first, last) = (wave[0].0, wave[wave.len() - 1].0);
        format!(
            "{} edge nodes went Unknown within {}, from {}",
            wave.len(),
            last - first,
            fleet.when(first)
        )
    });
    let finding = Finding::new(Severity::Error, deployment, message)
        .on_all(victims())
        .facts(pods.iter().take(5).map(|pod| describe(pod)))
        .facts(dropped)
        .facts(is_scaled_down.then(|| "its Deployment has 0 replicas".into()))
        .remedy(remedy, [command])
        .resting_on_pods(pods.iter().copied());
    Some(victims().fold(finding, |finding, node| {
        finding.resting_on(ObjectRef::node(node))
    }))
}

/// The edge nodes that lost contact for no known reason of their own, earliest first.
fn drops<'a>(fleet: &Fleet<'a>) -> Vec<(Time, &'a Node)> {
    let is_looping = |node: &Node| {
        fleet
            .records_of(node.name())
            .any(|each| each.class == Class::DisconnectLoop)
    };
    let unexplained = fleet.snapshot.edge_nodes().filter(|node| {
        fleet.state_of(node) == NodeState::Offline && !is_looping(node) && !is_meant_to_be_off(node)
    });
    let mut drops: Vec<_> = unexplained
        .filter_map(|node| Some((node.state_since()?, node)))
        .collect();
    drops.sort_by_key(|(since, _)| *since);
    drops
}

fn is_meant_to_be_off(node: &Node) -> bool {
    node.metadata.annotations.get(annotation::IGNORE) == Some("true")
}

/// The last minute's drops, if they left no node in contact. A large fleet always has a few that
/// were down before.
fn wave_in<'d, 'a>(fleet: &Fleet, drops: &'d [(Time, &'a Node)]) -> Option<&'d [(Time, &'a Node)]> {
    let latest = drops.last()?.0;
    let wave = &drops[drops.partition_point(|(since, _)| latest - *since > Span::MINUTE)..];
    let is_in_contact = |node: &Node| {
        node.ready_condition()
            .is_some_and(|ready| ready.status != "Unknown")
            && fleet.state_of(node) != NodeState::ShuttingDown
    };
    let is_whole_fleet = fleet.snapshot.coverage.covers(&NODE, None)
        && !fleet.snapshot.edge_nodes().any(is_in_contact);
    (is_whole_fleet && wave.len() >= 2 && wave.len() * 5 >= drops.len() * 4).then_some(wave)
}

fn describe(pod: &Pod) -> String {
    let state = if pod.is_ready() {
        "ready"
    } else {
        pod.waiting_reason().unwrap_or(if pod.is_running() {
            "not ready"
        } else {
            "Pending"
        })
    };
    format!(
        "pod {} is {state}, with {} restarts",
        pod.name(),
        pod.restarts()
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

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
                Some(scene.only(CHECK.name).id),
                Some(scene.only(CHECK.name).id)
            ]
        );
        Scene::healthy()
            .offline("edge-a", 100)
            .offline("edge-b", 400)
            .assert_none(CHECK.name);
    }

    #[test]
    fn one_ready_replica_is_enough() {
        let crashing = json!({"status": {"conditions": [], "containerStatuses": [{"restartCount": 7, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}});
        let scene = || {
            Scene::healthy()
                .cloudcore_pod("cloudcore-1", "v1.23.1")
                .patch("Pod", "cloudcore-1", crashing.clone())
        };
        assert_eq!(
            scene().only(CHECK.name).evidence,
            ["pod cloudcore-1 is CrashLoopBackOff, with 7 restarts"]
        );
        scene()
            .cloudcore_pod("cloudcore-2", "v1.23.1")
            .assert_quiet();
    }
}
