use super::record;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;

pub static CHECK: Check = Check {
    name: "sync-node-gone",
    area: Area::Sync,
    explanation: Explanation {
        severity: "warning",
        summary: "A sync record belongs to a node that does not exist.",
        meaning: "The record is left over from a deleted node. If a device joins under that \
            name with an empty database, the record tells cloudcore that the object is \
            already there.",
        mechanism: "cloudcore removes a node's records only when it starts and when it sees the \
            Node deleted. It does not forget which ConfigMaps and Secrets the node used, so \
            the next change to one creates a record again.",
        releases: "All. ClusterObjectSyncs are removed with their node from v1.16.6, v1.17.5, \
            v1.18.3 and v1.19.2.",
        defects: &[],
        look_alikes: "A dump with only some of the nodes. Without any list of nodes this check \
            is skipped.",
        fix: "`kubectl edge prune-objectsync` deletes these records. If they come back, \
            restart cloudcore.",
    },
    needs: &[Need::RECORDS, Need::NODES],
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
    let findings = record::suspects(fleet, CHECK.code()).map(|assessment| {
        let node = assessment.record.node();
        record::finding(
            fleet,
            assessment,
            Severity::Warning,
            format!("Its record belongs to {node}, which no longer exists."),
        )
        .fact(format!("there is no Node {node}"))
        .remedy(
            "Delete the records of that node; nothing is sent to any edge.",
            [record::prune_command(fleet, assessment)],
        )
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::Severity;
    use crate::testing::{Scene, ago};

    #[test]
    fn a_young_record_counts_only_if_the_node_is_known_to_have_been_deleted() {
        let young = json!({"metadata": {"creationTimestamp": ago(20)}});
        let scene = Scene::healthy()
            .record("new", "ConfigMap", "settings", "0")
            .patch("ObjectSync", "new.uid-settings", young);
        assert_eq!(scene.only("sync-node-gone").severity, Severity::Info);
        assert_eq!(
            scene
                .event("RemovingNode", "Node", "new", 90, "")
                .only("sync-node-gone")
                .severity,
            Severity::Warning
        );
    }

    #[test]
    fn a_node_is_gone_only_if_the_nodes_were_listed() {
        let orphaned = || Scene::healthy().record("ghost.north.1", "ConfigMap", "settings", "10");
        assert_eq!(
            orphaned().only("sync-node-gone").node.unwrap(),
            "ghost.north.1"
        );
        orphaned().without_kind("Node").assert_quiet();
    }
}
