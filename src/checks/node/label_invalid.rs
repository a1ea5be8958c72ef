use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::node::{EDGE_LABEL, Node};
use crate::model::{HasMeta, ObjectRef};

pub static CHECK: Check = Check {
    name: "node-label-invalid",
    area: Area::Node,
    explanation: Explanation {
        severity: "error",
        summary: "A node runs edgecore, but its edge label is missing or not empty.",
        meaning: "The node is Ready and the scheduler places pods on it, but cloudcore sends \
            it none. They stay Pending.",
        mechanism: "cloudcore selects its nodes by the label node-role.kubernetes.io/edge with \
            the empty value. Any other value, even `true`, is no match.",
        releases: "All.",
        defects: &[],
        look_alikes: "An ordinary kubelet on a node that someone labelled as edge.",
        fix: "Set the label to the empty value. Delete pods that stay Pending afterwards, \
            so that they are created again.",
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
    let finding = |node: &Node| {
        let label = match node.metadata.labels.get(EDGE_LABEL) {
            Some("") => return None,
            Some(value) => format!("{EDGE_LABEL} is {value:?}"),
            None => format!("it has no label {EDGE_LABEL}"),
        };
        let command = fleet.kubectl_on(
            &["label"],
            &ObjectRef::node(node.name()),
            &[&format!("{EDGE_LABEL}="), "--overwrite"],
        );
        let finding = Finding::of_node(
            Severity::Error,
            node.name(),
            "Its edge label is wrong, so cloudcore sends it no pods.",
        )
        .fact(label)
        .fact(format!(
            "it runs {}",
            node.kubelet_version().unwrap_or_default()
        ))
        .remedy("Set the label to the empty value.", [command]);
        Some(finding)
    };
    fleet
        .snapshot
        .edge_nodes()
        .filter(|node| node.runs_edgecore())
        .filter_map(finding)
        .collect()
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
        let kubelet = json!({"metadata": {"labels": {super::EDGE_LABEL: "true"}}, "status": {"nodeInfo": {"kubeletVersion": "v1.32.3"}}});
        Scene::healthy()
            .patch("Node", "edge-b", kubelet)
            .assert_quiet();
    }
}
