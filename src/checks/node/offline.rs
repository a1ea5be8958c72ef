use super::ready_condition;
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, looks};
use crate::fleet::{Fleet, NodeState};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::NodeOffline,
    explanation: Explanation {
        severity: "warning",
        summary: "A node does not report to the cluster.",
        meaning: "The node is offline, is shutting down, or never joined. The finding says which \
            case applies. An edge node keeps running its pods while it is offline.",
        mechanism: "edgecore renews a Lease through cloudcore every 10 seconds. After 40 to 50 \
            seconds without a renewal, Kubernetes sets Ready to Unknown and taints the node. \
            Changes then wait in the node's ObjectSyncs. Pods are evicted when their \
            toleration runs out, by default after 5 minutes.",
        releases: "All. Before v1.12.0 an edge node has no Lease, and posts its status every 10 \
            seconds.",
        defects: &[],
        look_alikes: "A heartbeat that is a few minutes old is healthy, because the status is \
            posted every 5 minutes. A node that is under a minute old may still be joining. A node \
            that reports Ready=False is connected, and is reported as node-not-ready. If a device \
            is meant to be off, give its Node the annotation kubectl-edge/offline-until, or a \
            window in the config file. The node is overdue if it has not come back by the end of \
            the planned downtime.",
        fix: "Check the device's power and network, and then read `journalctl -u edgecore` on the \
            device. Do not delete the node's ObjectSyncs.",
        guards: &[],
    },
    needs: &[Need::NODES],
    also_reads: &[Need::NodeLeases, Need::EVENTS, Need::PODS],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let offline = fleet
        .nodes()
        .filter(|node| !node.is_connected() && fleet.is_down(node));
    offline.map(|node| finding(fleet, node)).collect()
}

fn finding(fleet: &Fleet, node: &Node) -> Finding {
    let name = node.name();
    let state = fleet.state_of(node);

    let last_contact = fleet.last_contact(node);
    let was_heard_again = last_contact
        .zip(node.state_since())
        .is_some_and(|(contact, since)| contact > since);

    let finding = Finding::of_node(
        CHECK.code,
        Severity::Warning,
        name,
        message(fleet, node, state),
        remedy(fleet, node, state),
    )
    .fact(ready_condition::describe(fleet, node))
    .facts(last_contact.map(|time| format!("last seen {}", fleet.when(time))))
    .fact_if(
        state == NodeState::Offline && was_heard_again,
        "it was seen after it went offline, so its connection works at times",
    )
    .facts(
        fleet
            .shutdown_of(node)
            .map(|time| format!("shutdown announced {}", fleet.when(time))),
    )
    .facts(
        fleet
            .planned_until(node)
            .map(|end| format!("it may be off until {}", fleet.when(end))),
    )
    .resting_on(fleet.snapshot.known_lease(name));

    match state {
        // The shutdown explains the finding, so no other finding is its cause.
        NodeState::ShuttingDown => finding.without_a_cause(),
        NodeState::Offline => finding
            .suspecting(Code::NodeClockSkew)
            .suspecting(Code::SiteOffline)
            .leaving_the_fix_to_its_cause(),
        _ => finding.leaving_the_fix_to_its_cause(),
    }
}

fn message(fleet: &Fleet, node: &Node, state: NodeState) -> String {
    let name = node.name();
    let duration = node
        .state_since()
        .map(|since| format!(" for {}", fleet.now - since))
        .unwrap_or_default();

    if let Some(end) = fleet.overdue_since(node) {
        return format!(
            "Node {name} is overdue: its planned downtime ended {} ago, and it has been offline{duration}.",
            fleet.now - end
        );
    }

    match state {
        NodeState::ShuttingDown => {
            format!("Node {name} announced that it is shutting down, and has not come back.")
        }
        NodeState::NeverJoined => {
            format!("Node {name} never joined: it was registered, and has not reported since.")
        }
        _ => format!("Node {name} has been offline{duration}."),
    }
}

fn remedy(fleet: &Fleet, node: &Node, state: NodeState) -> Remedy {
    let agent = ready_condition::agent_of(node);
    let summary = match state {
        NodeState::ShuttingDown => {
            let summary = "Power it on again, or delete the Node if it is gone for good.";
            return Remedy::new(summary).look(looks::describe(fleet, &node.reference()));
        }
        NodeState::NeverJoined => {
            format!("Check the server address, the token and the certificates of {agent}.")
        }
        _ => format!("Check the device's power and network, and that {agent} runs."),
    };

    Remedy::new(summary)
        .look_on_device(format!("journalctl -u {agent} -n 100"))
        .look(looks::describe(fleet, &node.reference()))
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
        let ready = |status, reason, message| {
            json!({
                "type": "Ready",
                "status": status,
                "reason": reason,
                "message": message,
                "lastTransitionTime": ago(300),
            })
        };
        assert_eq!(
            message_for(ready("Unknown", "NodeStatusUnknown", "")),
            "Node edge-a has been offline for 5m."
        );
        assert!(
            message_for(ready("Unknown", "NodeStatusNeverUpdated", "")).contains("never joined")
        );
        assert!(
            message_for(ready("False", "KubeletNotReady", "node is shutting down"))
                .contains("shutting down")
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
                .contains("never joined")
        );
    }
}
