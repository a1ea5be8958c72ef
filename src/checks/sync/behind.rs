use super::record;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Assessment, Confidence, Fleet};
use crate::model::kinds::record::Acknowledged;

pub static CHECK: Check = Check {
    name: "sync-behind",
    area: Area::Sync,
    explanation: Explanation {
        severity: "error; info while the node is offline, or when the age of the change is \
            unknown",
        summary: "An update, or a first delivery, is overdue.",
        meaning: "The object changed over a minute ago, the node has been Ready that long, and \
            it has not acknowledged the change. A record at \"0\" has never been delivered.",
        mechanism: "cloudcore sends one message at a time to each node, and writes the \
            acknowledged version into the record. A message that is not acknowledged blocks \
            the others for 25 seconds. If the write after an acknowledgement fails, the \
            record lags although the edge is current.",
        releases: "All.",
        defects: &[],
        look_alikes: "A healthy record trails by 5 to 10 seconds, and the size of a version gap \
            means nothing. Leases, CertificateSigningRequests and, before v1.23.0, Nodes are \
            never acknowledged. The time of a change comes from managedFields: save dumps \
            with --show-managed-fields. Before Kubernetes 1.25 that time is only a lower \
            bound.",
        fix: "`kubectl edge resync KIND/NAME` gives the object a new version, which is \
            sent afresh. If many records of one node lag, restart its edgecore.",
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
    record::suspects(fleet, CHECK.code())
        .map(|assessment| finding(fleet, assessment))
        .collect()
}

fn finding(fleet: &Fleet, assessment: &Assessment) -> Finding {
    let node = assessment.record.node();
    let what = if assessment.record.acknowledged() == Acknowledged::Version(0) {
        "first delivery"
    } else {
        "update"
    };
    let message = match assessment.confidence {
        Confidence::WaitingForNode => format!("Its {what} waits for {node} to come back."),
        _ => format!("Its {what} has not been acknowledged by {node}."),
    };
    let live = assessment.target.present().map(|live| {
        let changed = live
            .changed()
            .map(|time| format!(", changed {}", fleet.when(time)))
            .unwrap_or_default();
        format!(
            "the object is at version {}{changed}",
            live.resource_version
        )
    });
    let finding = record::finding(fleet, assessment, Severity::Error, message)
        .facts(live)
        .facts(record::node_fact(fleet, assessment));
    match assessment.confidence {
        Confidence::WaitingForNode => record::with_waiting_remedy(finding, fleet, node),
        _ => finding.remedy(
            "Have it sent again; if that does not arrive, restart edgecore.",
            [record::resync_command(fleet, assessment)],
        ),
    }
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
