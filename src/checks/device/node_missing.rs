use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::ObjectRef;
use crate::model::kinds::device::Device;
use crate::remedy::Remedy;
use crate::snapshot::Lookup;

pub static CHECK: Check = Check {
    code: Code::DeviceNodeMissing,
    explanation: Explanation {
        severity: "info; a warning if the node is not an edge node",
        summary: "A Device names a node that does not exist, or is not an edge node.",
        meaning: "The node has not joined yet, was deleted, or is misspelled. The Device arrives \
            when a node of that name joins, if the Device's ObjectSync still exists.",
        mechanism: "cloudcore sends a Device and its model once, and creates an ObjectSync for \
            each of them. Only these ObjectSyncs make cloudcore deliver the objects later, so they \
            are not orphans. But when any Node is deleted, cloudcore itself deletes these \
            ObjectSyncs.",
        releases: "All.",
        defects: &[],
        look_alikes: "A Device whose node exists and is offline.",
        fix: "Join the node, or correct the Device. Do not delete the Device's ObjectSyncs.",
        guards: &[],
    },
    needs: &[Need::NODES, Need::DEVICES],
    also_reads: &[Need::RECORDS, Need::CloudcorePods],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    fleet
        .devices()
        .filter_map(|device| finding(fleet, device).or_else(|| on_cloud_node(fleet, device)))
        .collect()
}

fn on_cloud_node(fleet: &Fleet, device: &Device) -> Option<Finding> {
    let node = fleet
        .node_of_device(device)
        .present()
        .filter(|node| !node.is_edge())?;
    let object = device.reference();
    let message = format!(
        "{object} names node {}, which is no edge node, so it goes nowhere.",
        node.metadata.name
    );
    let remedy = Remedy::new(format!("Correct spec.{}.", device.node_field()))
        .look(fleet.kubectl(&["edge", "nodes"]));

    let finding = Finding::new(
        CHECK.code,
        Severity::Warning,
        object.clone(),
        message,
        remedy,
    );
    Some(finding.resting_on([object, ObjectRef::node(&node.metadata.name)]))
}

fn finding(fleet: &Fleet, device: &Device) -> Option<Finding> {
    let node = device
        .node_name()
        .filter(|node| fleet.snapshot.node(node).is_absent())?;

    let object = device.reference();
    let mut remedy = Remedy::new(format!(
        "Join that node, or correct spec.{}.",
        device.node_field()
    ));
    let message = match fleet.record_of_device(device) {
        Lookup::Present(_) => format!("{object} is waiting for node {node}, which does not exist."),
        Lookup::Absent | Lookup::Unknown => {
            remedy = remedy.and(
                "If the Device has not arrived after the join, doctor says how to have it sent.",
            );
            format!(
                "{object} names node {node}, which does not exist. No ObjectSync of it was found, \
                 so it may not arrive when that node joins."
            )
        }
    };
    let remedy = remedy.look(fleet.kubectl(&["edge", "nodes"]));
    let finding = Finding::new(CHECK.code, Severity::Info, object.clone(), message, remedy);
    Some(
        finding
            .on_node(node)
            .resting_on([object, ObjectRef::node(node)]),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Scene;

    #[test]
    fn only_a_node_that_is_known_not_to_exist_counts() {
        let waiting = Scene::healthy().device("oven", "edge-z");

        assert_eq!(waiting.codes(), [CHECK.code.name()]);
        waiting.without_kind("Node").assert_none(CHECK.code.name());
        Scene::healthy()
            .device("oven", "edge-a")
            .offline("edge-a", 600)
            .assert_none(CHECK.code.name());
    }
}
