use super::node_gone;
use crate::checks::{Check, Code, Explanation, Finding, Need};
use crate::fleet::Fleet;
use crate::remedy::Guard;

pub static CHECK: Check = Check {
    code: Code::MirrorPodNodeGone,
    explanation: Explanation {
        severity: "warning; info for a pod that was created just before a dump was saved",
        summary: "The mirror pod of a static pod is left over from a deleted node.",
        meaning: "The cluster still shows a static pod of a node that does not exist, or is \
            being deleted.",
        mechanism: "A kubelet creates and removes the mirror pods of its static pods, and a drain \
            leaves them alone. Once the Node is gone, only the pod garbage collector removes the \
            mirror pods, after about a minute.",
        releases: "All. This is how Kubernetes works.",
        defects: &[],
        look_alikes: "A dump that has only some of the nodes.",
        fix: "Wait a minute, and then delete the mirror pod with --force. A device that is still \
            on keeps running its pods. To stop a static pod, remove its manifest on the device.",
        guards: &[Guard::LateDelete],
    },
    needs: &[Need::PODS, Need::NODES],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mirrors = fleet.pods().filter(|pod| pod.is_mirror());
    mirrors
        .filter_map(|pod| node_gone::finding(fleet, CHECK.code, pod))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{Scene, ago};

    #[test]
    fn a_node_that_is_being_deleted_counts_as_gone() {
        let mirrored = || {
            Scene::healthy()
                .pod("agent-edge-b", "edge-b")
                .owned("agent-edge-b", "Node", "edge-b")
        };
        mirrored().assert_quiet();
        let deleted = mirrored().patch(
            "Node",
            "edge-b",
            json!({"metadata": {"deletionTimestamp": ago(90)}}),
        );
        assert_eq!(deleted.codes(), ["mirror-pod-node-gone"]);
    }
}
