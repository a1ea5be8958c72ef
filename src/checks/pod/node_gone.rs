use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, IN_FLIGHT};
use crate::model::kinds::pod::Pod;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::snapshot::Lookup;

pub static CHECK: Check = Check {
    code: Code::PodNodeGone,
    explanation: Explanation {
        severity: "warning; info for a pod that was created just before a dump was saved",
        summary: "A pod is bound to a node that does not exist, or is being deleted.",
        meaning: "No node will report on this pod again. So the pod's status is out of date, and \
            the pod's owner still counts it as a replica.",
        mechanism: "Deleting a Node does not delete its pods. The pod garbage collector removes \
            the pods after about a minute, unless a finalizer keeps the Node or the pod.",
        releases: "All. This is how Kubernetes works.",
        defects: &[],
        look_alikes: "A dump that has only some of the nodes.",
        fix: "Wait a minute. If the pod stays, check that kube-controller-manager runs, \
            and delete the pod with --force. A device that is still on keeps running its \
            pods.",
        guards: &[Guard::LateDelete],
    },
    needs: &[Need::PODS, Need::NODES],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let pods = fleet.pods().filter(|pod| !pod.is_mirror());
    pods.filter_map(|pod| finding(fleet, CHECK.code, pod))
        .collect()
}

/// The finding for a pod whose node is gone or is being deleted. `code` is a parameter because
/// mirror pods have their own code.
pub(super) fn finding(fleet: &Fleet, code: Code, pod: &Pod) -> Option<Finding> {
    if pod.metadata.is_manifest() {
        return None;
    }

    let node = pod.node_name()?;
    let (state, fact) = match fleet.snapshot.node(node) {
        Lookup::Absent => ("does not exist", format!("there is no Node {node}")),
        Lookup::Present(node) => {
            let deleted = fleet.when(node.metadata.deletion_timestamp?);
            (
                "is being deleted",
                format!("the Node's deletionTimestamp is {deleted}"),
            )
        }
        Lookup::Unknown => return None,
    };

    // A dump lists nodes before pods, so the dump can lack a node that has just joined.
    let is_new = pod
        .metadata
        .created
        .is_some_and(|created| fleet.now - created <= IN_FLIGHT);
    let severity = if is_new && !fleet.snapshot.confirmed {
        Severity::Info
    } else {
        Severity::Warning
    };

    let object = pod.reference();
    let relation = if pod.is_mirror() {
        "mirrors a static pod of"
    } else {
        "is bound to"
    };
    let message = format!("{object} {relation} node {node}, which {state}.");
    let remedy = Remedy::new("If the pod is still there in a minute, force the delete.")
        .and("An offline edge node that is still on keeps running its pods.")
        .fix(fleet, [Action::ForceDeletePod(pod.reference())]);

    let phase = pod.status.phase.non_empty().unwrap_or("Pending");
    Some(
        Finding::of_pod(code, severity, pod, message, remedy)
            .fact(fact)
            .fact(format!("the pod still shows phase {phase}")),
    )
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
