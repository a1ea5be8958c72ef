use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, looks};
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::{DAEMON_SET, STATEFUL_SET};
use crate::model::placement::{NOT_READY, Taint};
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::snapshot::{Lookup, Observation, Signal};

pub static CHECK: Check = Check {
    code: Code::PodStaleAfterShutdown,
    explanation: Explanation {
        severity: "error; warning in the first minute",
        summary: "A pod is still Running on a node that has shut down.",
        meaning: "The node is off, but the cluster says that the pod runs. Nothing replaces the \
            pod until it is evicted, by default after 5 minutes. The pod then stays Terminating.",
        mechanism: "In a graceful shutdown the kubelet stops critical pods last, and gives them \
            exactly the time that is left. A pod that uses all of that time is killed as the \
            machine goes down, before its final status is written.",
        releases: "All. This is how the kubelet works.",
        defects: &[],
        look_alikes: "The pods of DaemonSets and static pods, which belong to their node. Pods \
            that are Failed with reason Terminated were shut down properly.",
        fix: "Power the node on. Or delete a Deployment's pod, so that its replacement starts now. \
            A StatefulSet's pod needs a forced delete, and a pod without an owner would be lost. \
            To prevent this, give the pod a terminationGracePeriodSeconds below the kubelet's \
            shutdownGracePeriodCriticalPods, or make the pod exit on SIGTERM.",
        guards: &[Guard::LateDelete, Guard::PodReplacement],
    },
    needs: &[Need::PODS, Need::NODES],
    also_reads: &[Need::EVENTS, Need::NodeLeases, Need::Workloads],
    run,
};

inventory::submit!(&CHECK);

/// A pod's final status may still arrive within this time after the shutdown begins.
const TIME_TO_SHUT_DOWN: Span = Span::MINUTE;

const LONGEST_SHUTDOWN: Span = Span::minutes(60);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for node in fleet.nodes() {
        if let Some(shutdown) = fleet.shutdown_of(node) {
            let stale = fleet
                .pods_on(node.name())
                .filter(|pod| should_have_ended(pod));
            findings.extend(stale.map(|pod| from_pod(fleet, pod, node, shutdown)));
        }
    }

    let stops = fleet.history.with_signal(Signal::ShutdownKillingPod);
    findings.extend(stops.filter_map(|stop| from_log(fleet, stop)));
    findings
}

fn should_have_ended(pod: &Pod) -> bool {
    pod.is_running() && !pod.is_mirror() && !pod.is_owned_by(&DAEMON_SET)
}

/// The remedy for a stale pod. A delete helps only if the pod's owner then starts a pod on another
/// node.
fn remedy(fleet: &Fleet, pod: &Pod) -> Remedy {
    let object = pod.reference();

    if pod.metadata.owner().is_none() {
        Remedy::new(
            "Power the node on. Do not delete the pod: it has no owner, so nothing \
            would re-create it.",
        )
        .and("The patch keeps Kubernetes from evicting it in the meantime.")
        .fix(fleet, [Action::protect_pod(fleet, pod)])
    } else if fleet.is_pinned(pod) {
        Remedy::new(
            "Power the node on. A delete does not help: nodeName would send the new pod \
            to the same node.",
        )
        .look(looks::describe(fleet, &object))
    } else if pod.is_owned_by(&STATEFUL_SET) {
        Remedy::new("Power the node on. A StatefulSet replaces the pod only after a forced delete.")
            .and(
                "Force it only if you know that the machine is off: an offline edge node \
                keeps running its pods.",
            )
            .fix(fleet, [Action::ForceDeletePod(pod.reference())])
    } else {
        Remedy::new(
            "Delete the pod, so that its owner creates another now, for any node that can take \
             it.",
        )
        .fix(fleet, [Action::ReplacePod(object)])
    }
}

fn from_pod(fleet: &Fleet, pod: &Pod, node: &Node, shutdown: Time) -> Finding {
    let object = pod.reference();
    let severity = if fleet.now - shutdown > TIME_TO_SHUT_DOWN {
        Severity::Error
    } else {
        Severity::Warning
    };
    let message = format!(
        "{object} is still Running, although node {} has shut down.",
        node.name()
    );

    Finding::of_pod(CHECK.code, severity, pod, message, remedy(fleet, pod))
        .fact(format!("shutdown announced {}", fleet.when(shutdown)))
        .fact(format!(
            "phase Running, Ready={}",
            if pod.is_ready() { "True" } else { "False" }
        ))
        .fact(describe_eviction(fleet, pod, node))
}

fn describe_eviction(fleet: &Fleet, pod: &Pod, node: &Node) -> String {
    if let Some(due) = fleet.eviction_of(pod, node) {
        return format!("it will be evicted at {}", fleet.when(due));
    }

    match pod.spec.eviction_delay(&Taint::no_execute(NOT_READY)) {
        Some(delay) => {
            format!("it will be evicted {delay} after the node gets its NoExecute taint")
        }
        None => {
            "it tolerates the outage without a time limit, so it will never be evicted".to_owned()
        }
    }
}

/// A finding from a log. `stop` is the line in which the kubelet begins to stop a pod.
fn from_log(fleet: &Fleet, stop: &Observation) -> Option<Finding> {
    let object = stop.object.as_ref()?;
    let timeout = timeout_after(fleet, stop)?;
    if state_shows_end(fleet, stop, object) {
        return None;
    }

    let message = format!(
        "A node's shutdown ran out of time before the final status of {object} was written."
    );
    let at = |line: &Observation| {
        line.first
            .map(|time| time.format(" at %T"))
            .unwrap_or_default()
    };

    let remedy = match fleet.snapshot.pod(object).present() {
        Some(pod) => remedy(fleet, pod),
        None => Remedy::new(
            "Power the node on. Whether the pod can be deleted depends on its \
            owner, which a log does not show.",
        )
        .look(fleet.kubectl(&["edge", "doctor"])),
    };

    let finding = Finding::new(CHECK.code, Severity::Error, object.clone(), message, remedy)
        .on_node(stop.node_name())
        .fact(format!(
            "{} shows that the kubelet began to stop it{}",
            stop.seen_in(),
            at(stop)
        ))
        .fact(format!(
            "its time ran out{}, and it never finished",
            at(timeout)
        ));

    Some(finding)
}

/// The log line in which the shutdown timed out, if the pod did not finish in that shutdown.
fn timeout_after<'f>(fleet: &'f Fleet, stop: &Observation) -> Option<&'f Observation> {
    // A line that was cut off before the pod's name may be about any pod.
    let is_its_end = |line: &&Observation| {
        line.signal == Signal::ShutdownKilledPod
            && (line.object.is_none() || line.object == stop.object)
    };
    let mut rest_of_shutdown = Vec::new();
    for line in fleet
        .history
        .after(stop)
        .filter(|line| line.source == stop.source)
    {
        let is_much_later = line
            .first
            .zip(stop.first)
            .is_some_and(|(time, start)| time - start > LONGEST_SHUTDOWN);
        if line.signal == Signal::ShutdownStarted || is_much_later {
            break;
        }
        if is_its_end(&line) {
            return None;
        }
        rest_of_shutdown.push(line);
    }

    // While the kubelet stops a later group of pods, this pod can still finish.
    let timeout = rest_of_shutdown
        .iter()
        .position(|line| line.signal == Signal::ShutdownTimedOut)?;
    let follows = |signal| {
        rest_of_shutdown[timeout..]
            .iter()
            .any(|line| line.signal == signal)
    };
    let is_over = follows(Signal::ShutdownEnded) || !follows(Signal::ShutdownKillingPod);
    is_over.then(|| rest_of_shutdown[timeout])
}

fn state_shows_end(fleet: &Fleet, stop: &Observation, object: &ObjectRef) -> bool {
    let is_back_or_gone = |node: Option<&str>| match fleet.snapshot.node_if_named(node) {
        Lookup::Present(node) => node.is_ready(),
        Lookup::Absent => true,
        Lookup::Unknown => false,
    };

    match fleet.snapshot.pod(object) {
        Lookup::Present(pod) => {
            let is_newer_pod = pod
                .metadata
                .created
                .zip(stop.first)
                .is_some_and(|(created, stopped)| created > stopped);
            is_newer_pod || !should_have_ended(pod) || is_back_or_gone(pod.node_name())
        }
        Lookup::Absent => true,
        Lookup::Unknown => is_back_or_gone(stop.node_name()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
        assert_eq!(
            shut_down(30).only(CHECK.code.name()).severity,
            Severity::Warning
        );
        let later = shut_down(120).only(CHECK.code.name());
        assert_eq!(
            (later.severity, later.evidence[2].as_str()),
            (Severity::Error, "it will be evicted at 12:03:00Z (in 3m)")
        );
    }

    #[test]
    fn only_a_pod_that_will_be_replaced_is_deleted() {
        let fixes = |scene: Scene| scene.only(CHECK.code.name()).remedy.fix_commands().concat();
        let of_deployment = |spec| {
            shut_down(120)
                .deployment("web", spec)
                .owned("web", "ReplicaSet", "web-5d")
        };

        assert!(fixes(shut_down(120)).starts_with("kubectl patch pod/web"));
        assert!(fixes(shut_down(120).owned("web", "StatefulSet", "web")).contains("--force"));
        assert!(fixes(of_deployment(json!({}))).starts_with("kubectl delete pod/web"));
        assert_eq!(fixes(of_deployment(json!({"nodeName": "edge-a"}))), "");
    }

    #[test]
    fn a_plain_outage_a_daemon_pod_and_an_earlier_shutdown_are_quiet() {
        Scene::healthy()
            .offline("edge-a", 120)
            .assert_none(CHECK.code.name());
        shut_down(120)
            .owned("web", "DaemonSet", "web")
            .assert_none(CHECK.code.name());
        Scene::healthy()
            .offline("edge-a", 120)
            .event("Shutdown", "Node", "edge-a", 3000, "")
            .assert_none(CHECK.code.name());
    }
}
