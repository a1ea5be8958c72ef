use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::remedy::Action;
use crate::remedy::Remedy;
use crate::snapshot::UnfinishedResend;

pub static CHECK: Check = Check {
    code: Code::SyncResendUnfinished,
    explanation: Explanation {
        severity: "warning",
        summary: "A prune was interrupted before cloudcore was told to send an object again.",
        meaning: "The object may be missing on the node, and cloudcore will not send it.",
        mechanism: "prune-objectsync deletes the ObjectSync of an old UID, and then creates an \
            ObjectSync for the live object. Before the delete, the command creates a reminder, \
            which is an ObjectSync named NODE.resend-UID that cloudcore ignores. The reminder \
            still exists, but the ObjectSync for the live object is missing.",
        releases: "All.",
        defects: &[],
        look_alikes: "A prune that is running at this moment.",
        fix: "Run prune-objectsync again, on any machine. The command creates the ObjectSync, and \
            removes the reminder.",
        guards: &[],
    },
    needs: &[Need::RECORDS, Need::Journal],
    also_reads: &[Need::NODES, Need::RecordTargets],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    fleet
        .unfinished_resends()
        .iter()
        .filter(|resend| resend.is_still_needed(fleet.snapshot))
        .map(|resend| finding(fleet, resend))
        .collect()
}

fn finding(fleet: &Fleet, resend: &UnfinishedResend) -> Finding {
    let node = &resend.node;
    let object = resend.object();

    let message = format!(
        "{object} may be missing on node {node}: a prune was interrupted before it had it sent \
         again."
    );
    let prune = Action::Prune {
        code: "sync-uid-mismatch",
        node: Some(node.clone()),
    };
    let remedy =
        Remedy::new("Finish the prune. It shows its plan and asks first.").fix(fleet, [prune]);

    let mut finding = Finding::new(CHECK.code, Severity::Warning, object, message, remedy)
        .on_node(node.as_str())
        .qualified(node)
        .fact(format!(
            "{} does not exist, or has no status",
            resend.new_record()
        ))
        .resting_on(resend.evidence());

    // A prune that is still running creates the record within seconds.
    finding.may_settle = true;
    finding
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Scene;

    fn reminded() -> Scene {
        let spec = json!({"objectAPIVersion": "kubectl-edge/resend/v1"});
        Scene::healthy()
            .object("Service", "api", json!({}))
            .object("Service", "other", json!({}))
            .record_of_uid("edge-a", "Service", "api", "resend-uid-api", "")
            .patch("ObjectSync", "edge-a.resend-uid-api", json!({"spec": spec}))
    }

    #[test]
    fn a_reminder_counts_only_while_the_resend_is_owed() {
        assert_eq!(reminded().only("sync-resend-unfinished").object.name, "api");

        reminded()
            .record("edge-a", "Service", "api", "10")
            .assert_quiet();
        reminded().without("Service", "api").assert_quiet();

        let not_yet_deleted = reminded().record_of_uid("edge-a", "Service", "api", "old", "5");
        assert_eq!(not_yet_deleted.only("sync-uid-mismatch").object.name, "api");
    }
}
