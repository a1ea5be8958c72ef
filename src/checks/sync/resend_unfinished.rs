use crate::checks::{Area, Check, Explanation, Finding, Need, Remedy, Severity};
use crate::fleet::Fleet;
use crate::snapshot::UnfinishedResend;

pub static CHECK: Check = Check {
    name: "sync-resend-unfinished",
    area: Area::Sync,
    explanation: Explanation {
        severity: "warning",
        summary: "An interrupted prune has not had an object sent again.",
        meaning: "The object may be missing on the node, and nothing in the cluster shows that.",
        mechanism: "prune-objectsync deletes the ObjectSync of an old UID, and then creates one \
            for the live object. It notes that second step in a journal in the user's state \
            directory. The journal still has the note, and the cluster has no such ObjectSync.",
        releases: "All. Only the user and the machine that ran the prune have its journal.",
        defects: &[],
        look_alikes: "A prune that is running at this moment.",
        fix: "Run prune-objectsync again. It finishes what the journal holds.",
    },
    needs: &[Need::Journal],
    also_reads: &[],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let resends = fleet.snapshot.unfinished_resends.iter();
    resends
        .filter(|resend| resend.is_still_needed(fleet.snapshot))
        .map(|resend| finding(fleet, resend))
        .collect()
}

fn finding(fleet: &Fleet, resend: &UnfinishedResend) -> Finding {
    let UnfinishedResend { node, object, .. } = resend;

    let message = format!(
        "{object} may be missing on node {node}: a prune was interrupted before it had it sent \
         again."
    );
    let prune = [
        "edge",
        "prune-objectsync",
        "--node",
        node,
        "--code",
        "sync-uid-mismatch",
    ];
    let remedy = Remedy::new("Finish the prune. It shows its plan and asks first.")
        .fix(fleet.kubectl(&prune));

    Finding::new(
        CHECK.code(),
        Severity::Warning,
        object.clone(),
        message,
        remedy,
    )
    .on_node(node.as_str())
    .qualified(node)
    .fact(format!(
        "{} does not exist, or has no status",
        resend.new_record
    ))
    .resting_on(resend.evidence())
}
