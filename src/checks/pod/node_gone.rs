use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Fleet, IN_FLIGHT};
use crate::model::kinds::pod::Pod;
use crate::snapshot::Lookup;

pub static CHECK: Check = Check {
    name: "pod-node-gone",
    area: Area::Pod,
    explanation: Explanation {
        severity: "warning",
        summary: "A pod is bound to a node that does not exist or is being deleted.",
        meaning: "No kubelet will report on this pod again, so its status is stale, and its \
            owner still counts it.",
        mechanism: "Deleting a Node does not delete its pods. The pod garbage collector removes \
            them after about a minute, but not while a finalizer keeps the Node or the pod.",
        releases: "All; this is Kubernetes' behaviour.",
        defects: &[],
        look_alikes: "A dump with only some of the nodes.",
        fix: "Wait a minute. If the pod stays, check that kube-controller-manager runs, \
            and delete it with --force. A device that is still powered keeps running its \
            pods.",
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
    pod_rank: Some(20),
    run: |fleet| findings(fleet, |pod| !pod.is_mirror(), "It is bound to"),
};
inventory::submit!(&CHECK);

/// Shared with the check for mirror pods.
pub(in crate::checks) fn findings(
    fleet: &Fleet,
    is_wanted: fn(&Pod) -> bool,
    opening: &str,
) -> Vec<Finding> {
    let finding = |pod: &Pod| {
        let name = pod.node();
        let (fate, fact) = match fleet.snapshot.node(name) {
            Lookup::Absent => ("does not exist", format!("there is no Node {name}")),
            Lookup::Present(node) => (
                "is being deleted",
                format!(
                    "the Node's deletionTimestamp is {}",
                    fleet.when(node.metadata.deletion_timestamp?)
                ),
            ),
            Lookup::Unknown => return None,
        };
        // A dump lists nodes before pods, so a node that has just joined can be missing from it.
        let may_be_new = !fleet.snapshot.confirmed
            && pod
                .metadata
                .created
                .is_some_and(|created| fleet.now - created <= IN_FLIGHT);
        let finding = Finding::of_pod(
            if may_be_new {
                Severity::Info
            } else {
                Severity::Warning
            },
            pod,
            format!("{opening} {name}, which {fate}."),
        )
        .fact(fact)
        .fact(format!(
            "the pod still shows phase {}",
            pod.status.phase.non_empty().unwrap_or("Pending")
        ))
        .remedy(
            "If it is still there in a minute, force the delete; an offline edge node that \
                 is still powered keeps running its pods.",
            [fleet.kubectl_on(
                &["delete"],
                &pod.reference(),
                &["--force", "--grace-period=0"],
            )],
        );
        Some(finding)
    };
    // A manifest has no UID, and is not in any cluster.
    fleet
        .pods()
        .filter(|pod| is_wanted(pod) && !pod.metadata.uid.is_empty())
        .filter_map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn it_is_the_only_finding_of_its_pod() {
        let scene = Scene::healthy()
            .pod("stray", "gone")
            .terminating("stray", 900);
        assert_eq!(scene.codes(), ["pod-node-gone"]);
    }

    #[test]
    fn an_unscheduled_pod_has_no_node_to_lose() {
        Scene::healthy().pod("pending", "").assert_quiet();
    }
}
