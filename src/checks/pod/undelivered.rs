use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, PodFault};
use crate::kubeedge::names;
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::record::Record;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::snapshot::Lookup;

pub static CHECK: Check = Check {
    code: Code::PodUndelivered,
    explanation: Explanation {
        severity: "error",
        summary: "A pod is bound to a Ready edge node, but never arrived there.",
        meaning: "The pod has been Pending for over two minutes. The node has never reported on \
            the pod, and no ObjectSync says that the node has acknowledged the pod.",
        mechanism: "cloudcore sends a pod once, when the pod is bound to a node, and creates an \
            ObjectSync for the pod. cloudcore retries only objects that have an ObjectSync. So if \
            cloudcore misses that moment, the pod is never sent.",
        releases: "All. Before v1.10.0, a pod that was created while its node was offline got \
            no ObjectSync.",
        defects: &[],
        look_alikes: "A pod in ContainerCreating, or with an acknowledged ObjectSync, has \
            arrived. A pod with no node waits for the scheduler. A pod with the condition \
            HeldUpgrade is held on purpose.",
        fix: "Repair the cause, if the finding names one. Then run `kubectl edge resync pod/NAME`, \
            or delete the pod, so that its owner creates a new pod.",
        guards: &[Guard::PodReplacement],
    },
    needs: &[Need::PODS, Need::NODES],
    also_reads: &[Need::RECORDS],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    fleet
        .lasting_faults_on_edge_nodes()
        .filter(|(.., fault)| matches!(fault, PodFault::Undelivered))
        .filter_map(|(pod, node, _)| finding(fleet, pod, node))
        .collect()
}

fn finding(fleet: &Fleet, pod: &Pod, node: &Node) -> Option<Finding> {
    let bound = pod.bound_since()?;
    let node = node.name();
    let record = fleet
        .snapshot
        .record(node, pod.namespace(), &pod.metadata.uid);
    let record_fact = match record {
        Lookup::Present(record) => format!(
            "its ObjectSync has status {:?}",
            record.status.object_resource_version.as_str()
        ),
        Lookup::Absent => match names::word_without_record(node, &pod.reference()) {
            Some(word) => format!(
                "it never gets an ObjectSync, because its name, namespace or node has \"{word}\" \
                 in it"
            ),
            None => "it has no ObjectSync".to_owned(),
        },
        Lookup::Unknown => "its ObjectSync could not be read".to_owned(),
    };

    let object = pod.reference();
    let message =
        format!("{object} is bound to node {node}, which is Ready, but never arrived there.");
    let mut finding = Finding::of_pod(
        CHECK.code,
        Severity::Error,
        pod,
        message,
        remedy(fleet, pod),
    )
    .fact(format!(
        "bound {}, and still Pending with no status from the node",
        fleet.when(bound)
    ))
    .fact(record_fact);

    // If the ObjectSync could not be read the first time, a second read is not needed.
    if !record.is_unknown() {
        finding = finding.resting_on([Record::reference_for(
            node,
            pod.namespace(),
            &pod.metadata.uid,
        )]);
    }
    Some(finding)
}

fn remedy(fleet: &Fleet, pod: &Pod) -> Remedy {
    let object = pod.reference();
    match pod.metadata.owner() {
        Some(_) => Remedy::new("Delete the pod, so that its owner creates another.")
            .fix(fleet, [Action::ReplacePod(pod.reference())]),
        None => {
            Remedy::new("Have it sent again.").fix(fleet, [Action::Resync { object, node: None }])
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

    #[test]
    fn only_a_pod_that_never_reached_a_ready_node_counts() {
        let pending = |age| Scene::healthy().pending_pod("new", "edge-b", age);
        assert_eq!(
            pending(130).only(CHECK.code.name()).evidence[1],
            "it has no ObjectSync"
        );
        pending(110).assert_quiet();
        pending(900).back_since("edge-b", 30).assert_quiet();
        pending(900)
            .offline("edge-b", 600)
            .assert_none(CHECK.code.name());
        pending(900)
            .record("edge-b", "Pod", "new", "10")
            .assert_none(CHECK.code.name());
        pending(900)
            .patch(
                "Pod",
                "new",
                json!({
                    "status": {
                        "containerStatuses": [
                            {"state": {"waiting": {"reason": "ContainerCreating"}}}]}}),
            )
            .assert_none(CHECK.code.name());
        pending(900)
            .patch(
                "Pod",
                "new",
                json!({"status": {"conditions": [{"type": "HeldUpgrade", "status": "True"}]}}),
            )
            .assert_quiet();
    }
}
