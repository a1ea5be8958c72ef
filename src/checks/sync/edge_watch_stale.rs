use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, edge_copy};
use crate::fleet::Fleet;
use crate::kubeedge::defect;
use crate::model::kinds::pod::POD;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::snapshot::{EdgeObject, EdgeStore};

pub static CHECK: Check = Check {
    code: Code::EdgeWatchStale,
    explanation: Explanation {
        severity: "info",
        summary: "A node's metaserver still serves an object that is deleted.",
        meaning: "The object is gone from the cluster. But applications on the node still get the \
            object from the metaserver: in watches, and in lists while the node is offline.",
        mechanism: "A delete that has waited for the node to come back is sent without the \
            object's kind. The metaserver rejects the delete, and logs `Object 'Kind' is missing`. \
            The node still acknowledges the delete, so cloudcore does not try again.",
        releases: "All releases that have the metaserver. No fix is known.",
        defects: &[&defect::RESTART_DROPS_PODS],
        look_alikes: "An object whose delete is still waiting.",
        fix: "Nothing in the cluster can remove the node's copy. If the copy misleads an \
            application, stop edgecore, delete the object's row from the table `meta_v2` of \
            edgecore.db, and start edgecore again.",
        guards: &[Guard::EdgecoreRestart],
    },
    needs: &[Need::EdgeDatabase, Need::RECORDS],
    also_reads: &[Need::RecordTargets, Need::PODS],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for store in &fleet.snapshot.edge_stores {
        for row in &store.watched {
            if edge_copy::is_forgotten(fleet, store, row) && !is_ghost_pod(store, row) {
                findings.push(finding(fleet, store, row));
            }
        }
    }
    findings
}

/// Whether the row is of a pod that the node still runs. `edge-ghost-pod` reports such a pod.
fn is_ghost_pod(store: &EdgeStore, row: &EdgeObject) -> bool {
    row.kind == POD
        && store
            .stored(&row.reference())
            .is_some_and(|pod| pod.uid == row.uid)
}

fn finding(fleet: &Fleet, store: &EdgeStore, row: &EdgeObject) -> Finding {
    let object = row.reference();

    let message = format!(
        "{object} is deleted, but the metaserver on node {} still serves it.",
        store.node
    );
    let remedy = Remedy::new("If it misleads an application, remove it from the node's database.")
        .look(format!("kubectl edge explain {}", CHECK.code.name()));

    edge_copy::finding(
        fleet,
        store,
        CHECK.code,
        Severity::Info,
        object,
        message,
        remedy,
    )
    .fact(format!(
        "the metaserver has UID {}, for which the cluster has no object and no ObjectSync",
        row.uid
    ))
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn only_a_kind_that_was_listed_can_be_deleted() {
        assert_eq!(
            Scene::healthy()
                .edge_serves("ConfigMap", "old", 5)
                .only("edge-watch-stale")
                .object
                .name,
            "old"
        );
        Scene::healthy()
            .edge_serves("Service", "old", 5)
            .assert_none("edge-watch-stale");
    }
}
