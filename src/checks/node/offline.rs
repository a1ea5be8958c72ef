use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::{Fleet, NodeState};
use crate::model::kinds::lease::{LEASE, NODE_LEASE_NAMESPACE};
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, ObjectRef, Span};

pub static CHECK: Check = Check {
    name: "node-offline",
    area: Area::Node,
    explanation: Explanation {
        severity: "warning",
        summary: "A node is not Ready.",
        meaning: "The node is disconnected, is shutting down, never came up, or reports that \
            its container runtime or network plugin is not ready. The finding says which. An \
            edge node keeps running its pods while it is offline.",
        mechanism: "edgecore renews a Lease every 10 seconds through cloudcore. When the \
            renewals stop for 40 to 50 seconds, Kubernetes sets Ready to Unknown and taints \
            the node. Changes wait in the node's sync records, and pods are evicted when \
            their toleration runs out, by default after 5 minutes.",
        releases: "All. Before v1.12.0 edge nodes have no Lease, and post their status every 10 \
            seconds instead.",
        defects: &[],
        look_alikes: "A heartbeat that is minutes old is healthy: status is posted every 5 \
            minutes. A node under a minute old that has not reported yet is still joining. \
            For a device that is meant to be off, set the annotation kubectl-edge/ignore=true \
            on its Node.",
        fix: "Check the device's power and link, then `journalctl -u edgecore` on it. Do \
            not delete its sync records.",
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
    run,
};
inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let nodes = fleet.snapshot.objects.nodes().iter();
    nodes
        .filter(|node| !node.is_ready() && is_overdue(fleet, node))
        .map(|node| finding(fleet, node))
        .collect()
}

fn is_overdue(fleet: &Fleet, node: &Node) -> bool {
    let grace = fleet.thresholds.node_offline;
    match node.ready_condition() {
        None => fleet.is_older(node.metadata.created, grace.max(Span::MINUTE)),
        Some(ready) => {
            grace == Span::ZERO || ready.since.is_none() || fleet.is_older(ready.since, grace)
        }
    }
}

fn finding(fleet: &Fleet, node: &Node) -> Finding {
    let (name, state) = (node.name(), fleet.state_of(node));
    let agent = if node.is_edge() {
        "edgecore"
    } else {
        "the kubelet"
    };
    let lasted = node
        .state_since()
        .map(|since| format!(" for {}", fleet.now - since))
        .unwrap_or_default();
    let (message, remedy) = match state {
        NodeState::ShuttingDown => (
            format!("{name} announced that it is shutting down, and has not come back."),
            "Power it on again, or delete the Node if it is gone for good.".into(),
        ),
        NodeState::NeverJoined => (
            format!("{name} never came up: it was registered, and has not reported since."),
            format!(
                "Read the log of {agent} on the device, and check its server address, \
                token and certificates."
            ),
        ),
        NodeState::RuntimeNotReady => (
            format!("{name} is connected, but its container runtime or CNI is not ready{lasted}."),
            "Start the container runtime on the device, and install a CNI plugin and its \
             configuration."
                .into(),
        ),
        NodeState::NotReady => (
            format!("{name} reports that it is not ready{lasted}."),
            format!("Read the log of {agent} on the device."),
        ),
        NodeState::Offline | NodeState::Ready => (
            format!("{name} has been disconnected{lasted}."),
            format!("Check the device's power and link, and that {agent} is running."),
        ),
    };
    let condition = node
        .ready_condition()
        .map_or("it has no Ready condition".into(), |ready| {
            let since = ready
                .since
                .map(|since| format!(" since {}", fleet.when(since)))
                .unwrap_or_default();
            let said = ready
                .message
                .non_empty()
                .filter(|_| ready.status == "False")
                .map(|text| format!(": {text}"));
            format!(
                "Ready={} ({}){since}{}",
                ready.status,
                ready.reason.non_empty().unwrap_or("no reason"),
                said.unwrap_or_default()
            )
        });
    let contact = fleet.last_contact(node);
    let is_half_alive = state == NodeState::Offline
        && contact
            .zip(node.state_since())
            .is_some_and(|(contact, since)| contact > since);
    let causes = [
        PossibleCause::on_node(crate::checks::sync::disconnect_loop::CHECK.code(), name),
        PossibleCause::on_node(crate::checks::cloudcore::unavailable::CHECK.code(), name),
    ];
    Finding::of_node(Severity::Warning, name, message)
        .fact(condition)
        .facts(contact.map(|contact| format!("last contact {}", fleet.when(contact))))
        .facts(
            is_half_alive
                .then(|| "it was heard from after that, so the link works at times".into()),
        )
        .facts(
            fleet
                .shutdown_of(node)
                .map(|time| format!("shutdown announced {}", fleet.when(time))),
        )
        .remedy(
            remedy,
            [fleet.kubectl_on(&["describe"], &ObjectRef::node(name), &[])],
        )
        .perhaps_because(
            causes
                .into_iter()
                .filter(|_| state != NodeState::ShuttingDown),
        )
        .resting_on(ObjectRef::new(
            &LEASE,
            Some(NODE_LEASE_NAMESPACE),
            if fleet.snapshot.lease(name).is_unknown() {
                ""
            } else {
                name
            },
        ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{Scene, ago};

    fn message_for(condition: serde_json::Value) -> String {
        Scene::healthy()
            .patch(
                "Node",
                "edge-a",
                json!({"status": {"conditions": [condition]}}),
            )
            .only("node-offline")
            .message
    }

    #[test]
    fn it_says_which_way_the_node_is_down() {
        let ready = |status, reason, message| json!({"type": "Ready", "status": status, "reason": reason, "message": message, "lastTransitionTime": ago(300)});
        assert_eq!(
            message_for(ready("Unknown", "NodeStatusUnknown", "")),
            "edge-a has been disconnected for 5m."
        );
        assert!(
            message_for(ready("Unknown", "NodeStatusNeverUpdated", "")).contains("never came up")
        );
        assert!(
            message_for(ready("False", "KubeletNotReady", "node is shutting down"))
                .contains("shutting down")
        );
        assert!(
            message_for(ready(
                "False",
                "KubeletNotReady",
                "cni plugin not initialized"
            ))
            .contains("runtime or CNI")
        );
    }

    #[test]
    fn a_node_that_is_still_joining_is_quiet() {
        let joining = |age| {
            Scene::healthy().patch(
                "Node",
                "edge-a",
                json!({"metadata": {"creationTimestamp": ago(age)}, "status": null}),
            )
        };
        joining(20).assert_quiet();
        assert!(
            joining(90)
                .only("node-offline")
                .message
                .contains("never came up")
        );
    }
}
