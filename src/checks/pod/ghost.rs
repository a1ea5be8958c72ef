use super::ghost_remedy;

use crate::checks::{Area, Check, Explanation, Finding, Need, Severity, edge_copy};
use crate::fleet::Fleet;
use crate::kubeedge::defect;

use crate::model::kinds::pod::POD;
use crate::model::kinds::record::Record;
use crate::snapshot::{EdgeObject, EdgeStore};

pub static CHECK: Check = Check {
    name: "edge-ghost-pod",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error; info when the database is outdated",
        summary: "A node runs a pod that the cluster has deleted.",
        meaning: "The node's database has a pod for which the cluster has no object and no \
            ObjectSync. The pod keeps running, and starts again after a reboot.",
        mechanism: "If a pod is deleted while its node is offline, its ObjectSync makes \
            cloudcore stop it later. If that ObjectSync is deleted first, as by `kubectl \
            delete objectsync --all`, nothing ever tells the node.",
        releases: "All.",
        defects: &[
            &defect::IGNORED_POD_DELETE,
            &defect::STUB_DELETE_DROPS_PODS,
            &defect::RESTART_DROPS_PODS,
        ],
        look_alikes: "A deleted pod whose delete is still waiting, a static pod, and a database \
            that was copied before an ordinary delete.",
        fix: "Create the pod's ObjectSync again. cloudcore sees that the pod is gone, and \
            sends the delete. The finding has the commands for the node's release. On \
            v1.14.0, upgrade edgecore first.",
    },
    needs: &[Need::EdgeDatabase, Need::PODS, Need::RECORDS],
    also_reads: &[Need::NodeLeases, Need::NAMESPACES],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for store in &fleet.snapshot.edge_stores {
        for row in &store.stored {
            if row.kind == POD && !row.mirror && edge_copy::is_forgotten(fleet, store, row) {
                findings.push(finding(fleet, store, row));
            }
        }
    }
    findings
}

fn finding(fleet: &Fleet, store: &EdgeStore, row: &EdgeObject) -> Finding {
    let node = &store.node;
    let pod = row.reference();
    let record = Record::reference_for(node, row.namespace(), &row.uid);

    let mut doubt = edge_copy::why_outdated(fleet, store);
    if doubt.is_none() && row.terminating {
        doubt = Some("the node knows that the pod is being deleted");
    }
    let severity = if doubt.is_some() {
        Severity::Info
    } else {
        Severity::Error
    };

    let message = format!(
        "Node {node} still runs {pod}, which is deleted and has no ObjectSync that would stop it."
    );
    let remedy = ghost_remedy::remedy(fleet, node, &pod, &record);

    edge_copy::finding(fleet, store, CHECK.code(), severity, pod, message, remedy)
        .fact(format!("the node's database has it with UID {}", row.uid))
        .facts(doubt.map(|doubt| format!("not proven: {doubt}")))
        .resting_on([record])
}

#[cfg(test)]
mod tests {
    use crate::checks::Severity;
    use crate::testing::Scene;

    #[test]
    fn a_waiting_record_means_that_it_is_no_ghost() {
        let held = || Scene::healthy().edge_holds("Pod", "logger", 5);
        assert_eq!(held().only("edge-ghost-pod").severity, Severity::Error);
        held()
            .record("edge-a", "Pod", "logger", "5")
            .assert_none("edge-ghost-pod");
        held()
            .without_kind("ObjectSync")
            .assert_none("edge-ghost-pod");
    }

    #[test]
    fn a_database_from_before_a_reconnect_proves_nothing() {
        let scene = Scene::healthy()
            .edge_holds("Pod", "logger", 5)
            .back_since("edge-a", 0);
        assert_eq!(scene.only("edge-ghost-pod").severity, Severity::Info);
    }
}
