use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, PossibleCause, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::record::{Acknowledged, OBJECT_SYNC};
use crate::model::{HasMeta, ObjectRef};
use crate::snapshot::Lookup;

pub static CHECK: Check = Check {
    name: "pod-undelivered",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error",
        summary: "A pod is bound to a Ready edge node, and never arrived there.",
        meaning: "For over two minutes the pod has been Pending with no word from its node, \
            and no record says that the node acknowledged it.",
        mechanism: "cloudcore sends a pod once, when it is bound, and creates its record. The \
            sync controller repeats only what has a record, so a pod that missed that moment \
            is never sent.",
        releases: "All. Before v1.10.0 a pod that was created while its node was offline got no \
            record.",
        defects: &[],
        look_alikes: "A pod in ContainerCreating, or with an acknowledged record, has arrived. \
            A pod with no node is the scheduler's matter. A pod with the condition \
            HeldUpgrade is held on purpose.",
        fix: "Repair the cause, if the finding names one. Then `kubectl edge resync \
            pod/NAME`, or delete the pod so that its owner creates another.",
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
    pod_rank: Some(70),
    run: |fleet| {
        fleet
            .pods_on_edge_nodes()
            .filter_map(|(pod, node)| finding(fleet, pod, node))
            .collect()
    },
};
inventory::submit!(&CHECK);

fn finding(fleet: &Fleet, pod: &Pod, node: &Node) -> Option<Finding> {
    let is_held = pod
        .condition("HeldUpgrade")
        .is_some_and(|held| held.is_true());
    if pod.was_seen_by_node() || !pod.is_active() || pod.is_mirror() || is_held || !node.is_ready()
    {
        return None;
    }
    let bound = pod
        .condition("PodScheduled")
        .and_then(|scheduled| scheduled.since)
        .or(pod.metadata.created)?;
    if !fleet.is_older(
        node.state_since().max(Some(bound)),
        fleet.thresholds.pod_undelivered,
    ) {
        return None;
    }
    let record = fleet
        .snapshot
        .record(node.name(), pod.namespace(), &pod.metadata.uid);
    let of_the_record = match record {
        Lookup::Present(record) if matches!(record.acknowledged(), Acknowledged::Version(1..)) => {
            return None;
        }
        Lookup::Present(record) => {
            format!(
                "its record has status {:?}",
                record.status.object_resource_version.as_str()
            )
        }
        Lookup::Absent => "it has no sync record".into(),
        Lookup::Unknown => "its sync record could not be looked up".into(),
    };
    let subject = pod.reference();
    let (remedy, command) = match pod.metadata.owner() {
        Some(_) => (
            "Delete the pod, so that its owner creates one that is sent.",
            fleet.kubectl_on(&["delete"], &subject, &["--wait=false"]),
        ),
        None => (
            "Have it sent again.",
            fleet.kubectl_on(&["edge", "resync"], &subject, &[]),
        ),
    };
    let record_name = if record.is_unknown() {
        String::new()
    } else {
        format!("{}.{}", node.name(), pod.metadata.uid)
    };
    let finding = Finding::of_pod(
        Severity::Error,
        pod,
        format!(
            "It is bound to {}, which is Ready, and never arrived there.",
            node.name()
        ),
    )
    .fact(format!(
        "bound {}, and still Pending with no status from the node",
        fleet.when(bound)
    ))
    .fact(of_the_record)
    .remedy(remedy, [command])
    .resting_on(ObjectRef::new(&OBJECT_SYNC, pod.namespace(), &record_name))
    .perhaps_because([PossibleCause::on_node(
        crate::checks::node::label_invalid::CHECK.code(),
        node.name(),
    )])
    .perhaps_because(
        [
            crate::checks::sync::wedged::CHECK.code(),
            crate::checks::sync::behind::CHECK.code(),
        ]
        .map(|code| PossibleCause::About(code, subject.clone())),
    );
    Some(finding)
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
            pending(130).only(CHECK.name).evidence[1],
            "it has no sync record"
        );
        pending(110).assert_quiet();
        pending(900).back_since("edge-b", 30).assert_quiet();
        pending(900).offline("edge-b", 600).assert_none(CHECK.name);
        pending(900)
            .record("edge-b", "Pod", "new", "10")
            .assert_quiet();
        pending(900)
            .patch(
                "Pod",
                "new",
                json!({"status": {"containerStatuses": [{"state": {"waiting": {"reason": "ContainerCreating"}}}]}}),
            )
            .assert_quiet();
        pending(900)
            .patch(
                "Pod",
                "new",
                json!({"status": {"conditions": [{"type": "HeldUpgrade", "status": "True"}]}}),
            )
            .assert_quiet();
    }
}
