use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::model::kinds::node::{EDGE_LABEL, Node};
use crate::remedy::Action;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::NodeLabelInvalid,
    explanation: Explanation {
        severity: "error",
        summary: "A node runs edgecore, but its edge label is missing or not empty.",
        meaning: "The node is Ready, and the scheduler places pods on it. But cloudcore does not \
            send the pods to the node, so they stay Pending.",
        mechanism: "cloudcore serves only the nodes that have the label \
            node-role.kubernetes.io/edge with an empty value. No other value matches, not \
            even `true`.",
        releases: "All.",
        defects: &[],
        look_alikes: "An ordinary kubelet on a node that has the edge label.",
        fix: "Set the label to the empty value. If pods stay Pending after that, delete them, so \
            that their owner creates new pods.",
        guards: &[],
    },
    needs: &[Need::NODES],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let has_wrong_label =
        |node: &&Node| node.runs_edgecore() && node.metadata.labels.get(EDGE_LABEL) != Some("");
    fleet
        .nodes()
        .filter(has_wrong_label)
        .map(|node| finding(fleet, node))
        .collect()
}

fn finding(fleet: &Fleet, node: &Node) -> Finding {
    let name = node.name();
    let message = format!("Node {name} has a wrong edge label, so cloudcore sends it no pods.");
    let label = match node.metadata.labels.get(EDGE_LABEL) {
        Some(value) => format!("the label {EDGE_LABEL} has the value {value:?}"),
        None => format!("it has no label {EDGE_LABEL}"),
    };

    let relabel = Action::LabelNode {
        node: name.into(),
        key: EDGE_LABEL,
        value: Some(""),
    };
    let remedy = Remedy::new("Set the label to the empty value.").fix(fleet, [relabel]);

    Finding::of_node(CHECK.code, Severity::Error, name, message, remedy)
        .fact(label)
        .facts(
            node.kubelet_version()
                .map(|version| format!("it runs {version}")),
        )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Scene;

    #[test]
    fn it_is_the_cause_of_undelivered_pods() {
        for value in [json!("true"), json!(null)] {
            let scene = Scene::healthy().patch(
                "Node",
                "edge-b",
                json!({"metadata": {"labels": {super::EDGE_LABEL: value}}}),
            );
            let scene = scene.pending_pod("new", "edge-b", 300);
            assert_eq!(
                scene.only("pod-undelivered").caused_by,
                Some(scene.only("node-label-invalid").id)
            );
        }
    }

    #[test]
    fn a_plain_kubelet_may_have_any_label() {
        let kubelet = json!({
            "metadata": {"labels": {super::EDGE_LABEL: "true"}},
            "status": {"nodeInfo": {"kubeletVersion": "v1.32.3"}},
        });
        Scene::healthy()
            .patch("Node", "edge-b", kubelet)
            .assert_quiet();
    }
}
