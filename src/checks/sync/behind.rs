use super::record::{self, Suspect};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::defect;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::SyncBehind,
    explanation: Explanation {
        severity: "error; info while the node is offline, or when the age of the change is \
            unknown",
        summary: "A node is behind: it has not acknowledged an update or a first delivery.",
        meaning: "The object changed, or was first due for delivery, over a minute ago. The node \
            has been Ready for over a minute, but has not acknowledged the change. If an \
            ObjectSync has the status \"0\", its object has never been delivered.",
        mechanism: "cloudcore sends one message at a time to each node, and writes the \
            acknowledged version into the ObjectSync. A message that is not acknowledged blocks \
            the node's other messages for 25 seconds. If the write after an acknowledgement fails, \
            the ObjectSync is behind although the node is up to date.",
        releases: "All.",
        defects: &[&defect::RESTART_DROPS_PODS],
        look_alikes: "A healthy ObjectSync is updated 5 to 10 seconds after its object. The size \
            of the gap between the versions means nothing. Leases, CertificateSigningRequests and, \
            before v1.23.0, Nodes are never acknowledged. The time of a change comes from \
            managedFields, so save dumps with --show-managed-fields. Before Kubernetes 1.25, the \
            change can be later than that time.",
        fix: "`kubectl edge resync KIND/NAME` gives the object a new version, which cloudcore \
            sends. If many objects on one node are behind, restart edgecore on that node.",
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
    let Suspect {
        assessment,
        node,
        object,
        ..
    } = suspect;
    let change = if assessment.record.awaits_first_delivery() {
        "first delivery"
    } else {
        "update"
    };

    let (message, remedy) = if suspect.is_waiting() {
        (
            format!("The {change} of {object} is waiting for node {node}, which is offline."),
            suspect.remedy_for_waiting(),
        )
    } else {
        (
            format!("Node {node} is behind: it has not acknowledged the {change} of {object}."),
            Remedy::new("Have it sent again. If it still does not arrive, read edgecore's log.")
                .fix(suspect.fleet, [suspect.resync()]),
        )
    };

    let live = assessment.target.present();
    let version = live.map(|live| {
        format!(
            "the object is at version {}{}",
            live.resource_version,
            suspect.clause("changed", live.changed())
        )
    });

    suspect
        .finding(Severity::Error, message, remedy)
        .facts(version)
        .facts(suspect.describe_node())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::Severity;
    use crate::testing::{Scene, ago};

    fn changed(writes: serde_json::Value) -> Scene {
        Scene::healthy().patch(
            "ConfigMap",
            "settings",
            json!({"metadata": {"resourceVersion": "900000", "managedFields": writes}}),
        )
    }

    #[test]
    fn only_the_age_of_the_change_counts() {
        changed(json!([{"time": ago(30)}])).assert_quiet();
        assert_eq!(
            changed(json!([{"time": ago(90)}]))
                .only("sync-behind")
                .severity,
            Severity::Error
        );
        assert_eq!(
            changed(json!(null)).only("sync-behind").severity,
            Severity::Info
        );
    }

    #[test]
    fn an_object_that_keeps_changing_hides_no_stuck_record() {
        let busy = || changed(json!([{"time": ago(5)}]));

        let never_delivered = busy().record("edge-a", "ConfigMap", "settings", "0");
        assert_eq!(
            never_delivered.only("sync-behind").severity,
            Severity::Error
        );

        // edge-b acknowledged a newer version a day ago.
        let left_behind = busy().record("edge-b", "ConfigMap", "settings", "500");
        assert_eq!(left_behind.only("sync-behind").node.unwrap(), "edge-a");
    }

    #[test]
    fn a_node_that_just_came_back_gets_its_minute() {
        changed(json!([{"time": ago(900)}]))
            .back_since("edge-a", 20)
            .assert_quiet();
    }

    #[test]
    fn node_records_lag_for_ever_before_1_23() {
        let lagging = |release| {
            Scene::healthy()
                .release("edge-a", release)
                .record("edge-a", "Node", "edge-b", "3")
        };
        lagging("v1.22.0").assert_quiet();
        assert_eq!(lagging("v1.23.0").only("sync-behind").object.name, "edge-b");
    }
}
