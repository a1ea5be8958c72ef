use super::node_gone;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Need};
use crate::model::kinds::pod::Pod;

pub static CHECK: Check = Check {
    name: "mirror-pod-node-gone",
    area: Area::Pod,
    explanation: Explanation {
        severity: "warning",
        summary: "A static pod's mirror is left behind by a deleted node.",
        meaning: "The API still shows a static pod of a node that does not exist or is being \
            deleted.",
        mechanism: "A kubelet creates and removes the mirrors of its static pods, and a drain \
            leaves them alone. Once the Node is gone only the pod garbage collector removes \
            them, after about a minute.",
        releases: "All; this is Kubernetes' behaviour.",
        defects: &[],
        look_alikes: "A dump with only some of the nodes.",
        fix: "Wait a minute, then delete the mirror with --force. A device that is still \
            powered keeps running its pods: remove the manifest there to stop a static pod.",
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
    pod_rank: Some(10),
    run: |fleet| node_gone::findings(fleet, Pod::is_mirror, "It mirrors a static pod of"),
};
inventory::submit!(&CHECK);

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
