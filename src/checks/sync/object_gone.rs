use super::record;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Confidence, Fleet};
use crate::kubeedge::defect;

pub static CHECK: Check = Check {
    name: "sync-object-gone",
    area: Area::Sync,
    explanation: Explanation {
        severity: "warning; info while the node is offline",
        summary: "An object is deleted, and the edge has not confirmed it.",
        meaning: "The object is gone from the API, but its record remains. The edge may still \
            run the pod or hold the Secret.",
        mechanism: "The sync controller sends a delete every 5 seconds until the edge \
            acknowledges it, which removes the record. The edge does not compare its state \
            with the cloud's on reconnect, so this record is the only way the delete can \
            reach it. Deletes of Nodes, Leases and CertificateSigningRequests are never \
            acknowledged.",
        releases: "All. Up to v1.9.1 such a record is never cleared.",
        defects: &[&defect::IGNORED_POD_DELETE],
        look_alikes: "The first seconds after a delete, and any time while the node is offline. \
            A kind that could not be read is unknown, and raises nothing.",
        fix: "Bring the node back, or restart edgecore. Do not delete the record: a pod \
            whose record is deleted keeps running with no trace in the API. For a device that \
            will be wiped, use `prune-objectsync --include-pending-deletes`.",
    },
    needs: &[Need::RECORDS, Need::NODES, Need::RecordTargets],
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
        let message = match assessment.confidence {
            Confidence::WaitingForNode => {
                format!("It is deleted, and the delete waits for {node} to come back.")
            }
            _ => format!("It is deleted, and {node} has not confirmed the delete."),
        };
        let finding = record::finding(fleet, assessment, Severity::Warning, message)
            .fact(format!(
                "there is no {} of that name",
                assessment.object().kind
            ))
            .facts(record::node_fact(fleet, assessment));
        record::with_delete_remedy(finding, fleet, assessment)
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::Severity;
    use crate::testing::{Scene, ago};

    #[test]
    fn an_object_is_gone_only_if_its_kind_was_listed() {
        let finding = Scene::healthy()
            .record("edge-a", "ConfigMap", "old", "5")
            .only("sync-object-gone");
        assert_eq!(finding.severity, Severity::Warning);
        Scene::healthy()
            .record("edge-a", "Secret", "old", "5")
            .assert_quiet();
        Scene::healthy()
            .record("edge-a", "", "old", "5")
            .assert_quiet();
    }

    #[test]
    fn in_a_dump_a_young_record_may_be_newer_than_the_list_of_objects() {
        let scene = Scene::healthy().record("edge-a", "ConfigMap", "new", "5");
        let scene = scene.patch(
            "ObjectSync",
            "edge-a.uid-new",
            json!({"metadata": {"creationTimestamp": ago(10)}}),
        );
        assert_eq!(scene.only("sync-object-gone").severity, Severity::Info);
    }
}
