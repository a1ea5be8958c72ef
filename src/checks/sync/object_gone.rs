use super::record::{self, Suspect};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::defect;
use crate::remedy::Guard;

pub static CHECK: Check = Check {
    code: Code::SyncObjectGone,
    explanation: Explanation {
        severity: "warning; info while the node is offline, or if the fault is not proven",
        summary: "An object is deleted, but a node has not acknowledged the delete.",
        meaning: "The object is gone from the cluster, but its ObjectSync remains. The node \
            may still run the pod, or hold the Secret.",
        mechanism: "cloudcore sends the delete every 5 seconds until the node acknowledges it, and \
            then removes the ObjectSync. A node does not compare its objects with the cluster's \
            when it reconnects, so the delete can reach the node in no other way. Deletes of \
            Nodes, Leases and CertificateSigningRequests are never acknowledged.",
        releases: "All. Up to v1.9.1 such an ObjectSync is never removed.",
        defects: &[&defect::IGNORED_POD_DELETE, &defect::RESTART_DROPS_PODS],
        look_alikes: "The first seconds after a delete, and any time while the node is offline. \
            An object that could not be read is unknown, and gives no finding.",
        fix: "Bring the node back, or restart edgecore. Do not delete the ObjectSync: the \
            pod would keep running, with no trace in the cluster. For a device that will be \
            wiped, use `prune-objectsync --include-pending-deletes`.",
        guards: &[Guard::EdgecoreRestart],
    },
    needs: &[Need::RECORDS, Need::NODES, Need::RecordTargets],
    also_reads: &[Need::CloudcorePods],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    record::suspects(fleet, CHECK.code)
        .map(|suspect| finding(&suspect))
        .collect()
}

fn finding(suspect: &Suspect) -> Finding {
    let Suspect { node, object, .. } = suspect;

    let message = if suspect.is_waiting() {
        format!("The delete of {object} is waiting for node {node}, which is offline.")
    } else {
        format!("{object} is deleted, but node {node} has not acknowledged the delete.")
    };

    suspect
        .finding(Severity::Warning, message, suspect.remedy_for_delete())
        .fact(format!("there is no {} of that name", object.kind))
        .facts(suspect.describe_node())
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
