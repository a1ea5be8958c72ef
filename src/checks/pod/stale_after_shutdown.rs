use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DAEMON_SET;
use crate::model::placement::{NOT_READY, Taint};
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::snapshot::{Lookup, Observation, Signal};

pub static CHECK: Check = Check {
    name: "pod-stale-after-shutdown",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error; warning in the first minute",
        summary: "A pod is still Running on a node that has shut down.",
        meaning: "The node is off, but the API says that the pod runs. Nothing replaces it \
            until it is evicted, by default after 5 minutes, and it then stays Terminating.",
        mechanism: "In a graceful shutdown the kubelet stops critical pods last, and allows \
            them exactly the time that is left. A pod that uses all of it is killed as the \
            machine goes down, before its final status is written.",
        releases: "All; this is the kubelet's behaviour.",
        defects: &[],
        look_alikes: "DaemonSet and static pods, which belong to their node. Pods that are \
            Failed with reason Terminated were shut down properly.",
        fix: "Delete the pod, so that its replacement starts now. To prevent it, give the \
            pod a terminationGracePeriodSeconds below the kubelet's \
            shutdownGracePeriodCriticalPods, or make it exit on SIGTERM.",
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
    pod_rank: Some(50),
    run,
};
inventory::submit!(&CHECK);

const REMEDY: &str = "Delete the pod so that its replacement starts now.";

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();
    for node in fleet.snapshot.objects.nodes().iter() {
        if let Some(shutdown) = fleet.shutdown_of(node) {
            findings.extend(
                fleet
                    .pods_on(node.name())
                    .filter(|pod| is_stale(pod))
                    .map(|pod| from_pod(fleet, pod, node, shutdown)),
            );
        }
    }
    findings.extend(
        fleet
            .history
            .with_signal(Signal::ShutdownKillingPod)
            .filter_map(|kill| from_log(fleet, kill)),
    );
    findings
}

fn is_stale(pod: &Pod) -> bool {
    pod.is_running() && !pod.is_mirror() && !pod.is_owned_by(&DAEMON_SET)
}

fn from_pod(fleet: &Fleet, pod: &Pod, node: &Node, shutdown: Time) -> Finding {
    let severity = if fleet.now - shutdown > Span::MINUTE {
        Severity::Error
    } else {
        Severity::Warning
    };
    let eviction = match (
        fleet.eviction_of(pod, node),
        pod.spec.eviction_delay(&Taint::no_execute(NOT_READY)),
    ) {
        (Some(due), _) => format!("it will be evicted at {}", fleet.when(due)),
        (None, Some(span)) => {
            format!("it will be evicted {span} after the node gets its NoExecute taint")
        }
        (None, None) => "it tolerates the outage for ever, so it will never be evicted".into(),
    };
    Finding::of_pod(
        severity,
        pod,
        format!(
            "It is still Running, although {} has shut down.",
            node.name()
        ),
    )
    .fact(format!("shutdown announced {}", fleet.when(shutdown)))
    .fact(format!(
        "phase Running, Ready={}",
        if pod.is_ready() { "True" } else { "False" }
    ))
    .fact(eviction)
    .remedy(
        REMEDY,
        [fleet.kubectl_on(&["delete"], &pod.reference(), &["--wait=false"])],
    )
    .perhaps_because([PossibleCause::on_node(
        crate::checks::node::offline::CHECK.code(),
        node.name(),
    )])
}

fn from_log(fleet: &Fleet, kill: &Observation) -> Option<Finding> {
    let later = fleet
        .history
        .of_node(kill.node_name())
        .filter(|each| each.source == kill.source)
        .skip_while(|each| !std::ptr::eq(*each, kill));
    let later: Vec<_> = later
        .skip(1)
        .take_while(|each| each.signal != Signal::ShutdownStarted)
        .collect();
    let time_out = later
        .iter()
        .position(|each| each.signal == Signal::ShutdownTimedOut)?;
    let after_it = |signal| later[time_out..].iter().any(|each| each.signal == signal);
    // A line that was cut before the name may be any pod's.
    let is_its_end = |each: &&Observation| {
        each.signal == Signal::ShutdownKilledPod
            && (each.object.is_none() || each.object == kill.object)
    };
    // While a later group of pods is being stopped, this one can still finish.
    let is_over = after_it(Signal::ShutdownEnded) || !after_it(Signal::ShutdownKillingPod);
    let pod = kill.object.clone()?;
    if !is_over
        || later.iter().any(is_its_end)
        || (!kill.after_state && has_ended(fleet, kill, &pod))
    {
        return None;
    }
    let clock = |sighting: &Observation| {
        sighting
            .first
            .map(|time| format!(" at {}", time.format("%T")))
            .unwrap_or_default()
    };

    let command = fleet.kubectl_on(&["delete"], &pod, &["--wait=false", "--ignore-not-found"]);
    let finding = Finding::new(
        Severity::Error,
        pod,
        "The node's shutdown ran out before this pod's final status was written.",
    )
    .on(kill.node_name().unwrap_or_default())
    .fact(format!(
        "{} shows the kubelet begin to stop it{}",
        kill.seen_in(),
        clock(kill)
    ))
    .fact(format!(
        "its time ran out{}, and it never finished",
        clock(later[time_out])
    ))
    .remedy(REMEDY, [command])
    .perhaps_because([PossibleCause::on_node(
        crate::checks::node::offline::CHECK.code(),
        kill.node_name().unwrap_or_default(),
    )]);
    Some(finding)
}

fn has_ended(fleet: &Fleet, kill: &Observation, pod: &ObjectRef) -> bool {
    let node_has_moved_on = |name: &str| match fleet.snapshot.node(name) {
        Lookup::Present(node) => node.is_ready(),
        other => other.is_absent(),
    };
    match fleet.snapshot.pod(pod) {
        Lookup::Present(pod) => {
            !is_stale(pod)
                || node_has_moved_on(pod.node())
                || (kill.first.is_some() && pod.metadata.created > kill.first)
        }
        Lookup::Absent => true,
        Lookup::Unknown => node_has_moved_on(kill.node_name().unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::Severity;
    use crate::testing::Scene;

    fn shut_down(seconds_ago: i64) -> Scene {
        Scene::healthy().offline("edge-a", seconds_ago).event(
            "Shutdown",
            "Node",
            "edge-a",
            seconds_ago,
            "Shutdown manager detected shutdown event",
        )
    }

    #[test]
    fn it_is_a_warning_for_a_minute_and_says_when_the_eviction_comes() {
        assert_eq!(shut_down(30).only(CHECK.name).severity, Severity::Warning);
        let later = shut_down(120).only(CHECK.name);
        assert_eq!(
            (later.severity, later.evidence[2].as_str()),
            (Severity::Error, "it will be evicted at 12:03:00Z (in 3m)")
        );
    }

    #[test]
    fn a_plain_outage_a_daemon_pod_and_an_earlier_shutdown_are_quiet() {
        Scene::healthy()
            .offline("edge-a", 120)
            .assert_none(CHECK.name);
        shut_down(120)
            .owned("web", "DaemonSet", "web")
            .assert_none(CHECK.name);
        Scene::healthy()
            .offline("edge-a", 120)
            .event("Shutdown", "Node", "edge-a", 3000, "")
            .assert_none(CHECK.name);
    }
}
