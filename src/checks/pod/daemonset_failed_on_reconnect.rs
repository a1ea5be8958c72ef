use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::{Version, defect};
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DAEMON_SET;
use crate::model::{ObjectRef, Span, Time};
use crate::snapshot::{Lookup, Observation, Signal};

pub static CHECK: Check = Check {
    name: "daemonset-pod-failed-on-reconnect",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error; warning once the pod is replaced",
        summary: "A DaemonSet pod failed as its edge node came back.",
        meaning: "A pod that ran through the outage was refused when edgecore started again. \
            The DaemonSet controller replaces it within seconds, so often only a \
            FailedDaemonPod event is left. `kubectl get pods` shows the failed pod as \
            Completed.",
        mechanism: "On start, edgecore admits the pods in its database again. A pod can then \
            lose against its own host port (NodePorts), against labels that are not loaded \
            yet (NodeAffinity), or against a device plugin that has not registered \
            (UnexpectedAdmissionError).",
        releases: "Any release can refuse a pod for affinity, resources or devices.",
        defects: &[&defect::HOST_PORT_REJECTION],
        look_alikes: "An eviction, a pod ended by a graceful shutdown, and a failure with no \
            outage before it.",
        fix: "Upgrade edgecore where the release is affected. Delete a failed pod that the \
            controller has not replaced.",
    },
    needs: &[Need::PODS, Need::EVENTS],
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
    pod_rank: Some(30),
    run,
};
inventory::submit!(&CHECK);

const AS_IT_CAME_BACK: Span = Span::minutes(5);
/// Edge nodes send no Events, so silence between an outage and a failure proves little once the
/// node is long back.
const LONGEST_SILENCE: Span = Span::minutes(15);

struct Failure<'a> {
    pod: ObjectRef,
    node: &'a str,
    created: Option<Time>,
    at: Option<Time>,
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let failed = fleet
        .pods()
        .filter(|pod| pod.is_owned_by(&DAEMON_SET) && pod.failed_admission());
    let mut findings: Vec<_> = failed.filter_map(|pod| from_pod(fleet, pod)).collect();
    let mut sightings: Vec<_> = fleet.history.with_signal(Signal::DaemonPodFailed).collect();
    sightings.sort_by_key(|sighting| !sighting.is_from_event());
    findings.extend(
        sightings
            .into_iter()
            .filter_map(|sighting| from_sighting(fleet, sighting)),
    );
    findings
}

fn from_pod(fleet: &Fleet, pod: &Pod) -> Option<Finding> {
    let failure = Failure {
        pod: pod.reference(),
        node: pod.node(),
        created: pod.metadata.created,
        at: pod.ended(),
    };
    let outage = outage_before(fleet, &failure)?;
    let owner = pod.metadata.owner();
    let is_replaced = fleet
        .pods_on(pod.node())
        .any(|other| other.is_active() && other.metadata.owner() == owner);
    let severity = if is_replaced {
        Severity::Warning
    } else {
        Severity::Error
    };
    let reason = &pod.status.reason;
    let finding = Finding::of_pod(
        severity,
        pod,
        format!(
            "It failed with reason {reason} as {} came back.",
            pod.node()
        ),
    )
    .fact(format!(
        "phase Failed, reason {reason}: {}",
        pod.status.message.non_empty().unwrap_or("no message")
    ))
    .facts(outage)
    .remedy(
        format!(
            "Delete the failed pod so that it is replaced; {}.",
            prevention(fleet, pod.node())
        ),
        [fleet.kubectl_on(
            &["delete"],
            &failure.pod,
            &["--wait=false", "--ignore-not-found"],
        )],
    );
    Some(
        finding.perhaps_because(
            (*reason == "NodePorts")
                .then(|| defect_of(fleet, pod.node()))
                .flatten(),
        ),
    )
}

fn from_sighting(fleet: &Fleet, sighting: &Observation) -> Option<Finding> {
    let subject = sighting.object.clone()?;
    let (node, pod) = (
        sighting.node_name().unwrap_or_default(),
        fleet.snapshot.pod(&subject),
    );
    // The pod's own status is the better witness, and the fault of a node that is gone has ended.
    if pod.present().is_some_and(Pod::has_finished)
        || (fleet.snapshot.node(node).is_absent() && !sighting.after_state)
    {
        return None;
    }
    let created = fleet
        .history
        .of_pod(&subject)
        .find(|each| each.signal == Signal::PodCreated);

    let failure = Failure {
        pod: subject,
        node,
        created: created.and_then(|each| each.first),
        at: sighting.first,
    };
    let outage = outage_before(fleet, &failure)?;
    let has_ended = !sighting.is_from_event() && !sighting.after_state && pod.is_absent();
    let severity = if has_ended {
        Severity::Info
    } else {
        Severity::Warning
    };
    let time = sighting
        .first
        .map(|time| format!(" at {}", fleet.when(time)))
        .unwrap_or_default();
    let finding = Finding::new(
        severity,
        failure.pod,
        format!("It failed as {node} came back, and the DaemonSet controller replaced it."),
    )
    .on(node)
    .fact(format!("FailedDaemonPod{time}, in {}", sighting.seen_in()))
    .facts(outage)
    .remedy(
        format!("Nothing is left to repair; {}.", prevention(fleet, node)),
        [fleet.kubectl(&["edge", "events", "--node", node])],
    );
    Some(finding.perhaps_because(defect_of(fleet, node)))
}

/// The evidence that the node's return and the failure belong together, or `None` if they do not.
fn outage_before(fleet: &Fleet, failure: &Failure) -> Option<Vec<String>> {
    let node = match fleet.snapshot.node(failure.node) {
        Lookup::Present(node) if !node.is_edge() => return None,
        lookup => lookup.present(),
    };
    // The pod's status and the node's arrive in either order, and by different clocks.
    let until = failure.at.map_or(fleet.now, |at| at + Span::MINUTE);
    let of_pod = || fleet.history.of_pod(&failure.pod);
    let of_both = || {
        of_pod().chain(
            fleet
                .history
                .of_node(Some(failure.node))
                .filter(|each| each.object.is_none()),
        )
    };
    let latest = |signals: &[Signal]| {
        of_both()
            .filter(|each| signals.contains(&each.signal))
            .filter_map(|each| each.latest_until(until))
            .max()
    };

    let went_down = latest(&[Signal::PodNotReady, Signal::NodeNotReady]);
    let was_shut_down = latest(&[Signal::ShutdownStarted, Signal::ShutdownKillingPod])
        .is_some_and(|shutdown| went_down.is_none_or(|down| down - shutdown < LONGEST_SILENCE));
    if was_shut_down || latest(&[Signal::PodEvicted]).is_some() {
        return None;
    }
    let ready_since = node
        .filter(|node| node.is_ready())
        .and_then(Node::state_since);
    let came_back = ready_since
        .filter(|since| *since <= until)
        .max(latest(&[Signal::NodeReady]));
    let since_return = came_back.map(|back| failure.at.unwrap_or(back) - back);

    let is_first_join = came_back
        .zip(node.and_then(|node| node.metadata.created))
        .is_some_and(|(back, created)| back - created <= Span::seconds(5));
    let lived_through_it = !is_first_join
        && came_back.is_some_and(|back| failure.created.is_none_or(|created| created < back));
    let is_at_return = since_return.is_some_and(|span| span <= AS_IT_CAME_BACK)
        && (went_down.is_some() || lived_through_it);
    let is_next_thing = went_down.is_some_and(|down| {
        let has_news = failure.created.max(latest(&[Signal::PodStarted])) > Some(down);
        !has_news && (came_back < Some(down) || since_return <= Some(LONGEST_SILENCE))
    });
    let facts = [
        went_down.map(|time| format!("{} was not Ready at {}", failure.node, fleet.when(time))),
        came_back
            .filter(|back| Some(*back) >= went_down)
            .map(|time| format!("it was Ready again at {}", fleet.when(time))),
    ];
    (is_at_return || is_next_thing).then(|| facts.into_iter().flatten().collect())
}

fn fix_for(fleet: &Fleet, node: &str) -> Option<Version> {
    defect::HOST_PORT_REJECTION.fix_for(Version::of_edgecore(fleet.snapshot.node(node).present()?)?)
}

fn defect_of(fleet: &Fleet, node: &str) -> Option<PossibleCause> {
    fix_for(fleet, node)
        .map(|_| PossibleCause::on_node(crate::checks::node::version_defect::CHECK.code(), node))
}

fn prevention(fleet: &Fleet, node: &str) -> String {
    match fix_for(fleet, node) {
        Some(fixed) => format!("to stop it from recurring, upgrade edgecore to {fixed} or later"),
        None => "edgecore's log from its start says why the pod was refused".into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::checks::Severity;
    use crate::testing::{Scene, ago};

    fn failed(reason: &str) -> Scene {
        let status = json!({"phase": "Failed", "reason": reason, "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": ago(50)}]});
        Scene::healthy()
            .pod("agent-1", "edge-a")
            .owned("agent-1", "DaemonSet", "agent")
            .patch("Pod", "agent-1", json!({"status": status}))
    }

    #[test]
    fn any_admission_failure_counts_but_only_after_an_outage() {
        assert_eq!(
            failed("OutOfcpu")
                .back_since("edge-a", 60)
                .only(CHECK.name)
                .severity,
            Severity::Error
        );
        failed("OutOfcpu").assert_quiet();
        failed("Evicted").back_since("edge-a", 60).assert_quiet();
    }

    #[test]
    fn events_alone_are_enough() {
        let failure = |scene: Scene| {
            scene.event(
                "FailedDaemonPod",
                "DaemonSet",
                "agent",
                60,
                "Found failed daemon pod plant/agent-1 on node edge-a, will try to kill it",
            )
        };
        let outage = || Scene::empty().event("NodeNotReady", "Pod", "agent-1", 900, "");
        assert_eq!(
            failure(outage()).only(CHECK.name).severity,
            Severity::Warning
        );
        failure(Scene::empty()).assert_quiet();
        failure(outage().event("Started", "Pod", "agent-1", 500, "")).assert_quiet();
        failure(outage().event("Evicted", "Pod", "agent-1", 70, "")).assert_quiet();
    }
}
