use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, ObjectRef};
use crate::snapshot::{EdgeObject, EdgeStore};
use serde_json::json;

use crate::checks::sync::edge_copy;
use crate::fleet::quoted;

pub static CHECK: Check = Check {
    name: "edge-ghost-pod",
    area: Area::Pod,
    explanation: Explanation {
        severity: "error; info when the database is outdated",
        summary: "The edge runs a pod that the cloud knows nothing of.",
        meaning: "The node's database holds a pod for which the cloud has neither an object \
            nor a sync record. It keeps running, and comes back after a reboot.",
        mechanism: "A pod that is removed while its node is offline is stopped later through \
            its record. If that record is deleted first, as `kubectl delete objectsync --all` \
            does, nothing ever tells the edge.",
        releases: "All.",
        defects: &[],
        look_alikes: "A deleted pod whose record is still waiting, a static pod, and a database \
            that was copied before an ordinary delete.",
        fix: "Create the pod's record again, with its name and spec. cloudcore sees that \
            the pod is gone and sends the delete. The finding has the command.",
    },
    needs: &[Need::EdgeDatabase, Need::PODS, Need::RECORDS],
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
    let pods = fleet
        .snapshot
        .edge_stores
        .iter()
        .flat_map(|store| store.stored.iter().map(move |object| (store, object)));
    let ghosts = pods.filter(|(store, object)| {
        object.kind == POD && !object.mirror && edge_copy::is_forgotten(fleet, store, object)
    });
    ghosts
        .map(|(store, pod)| finding(fleet, store, pod))
        .collect()
}

fn finding(fleet: &Fleet, store: &EdgeStore, pod: &EdgeObject) -> Finding {
    let doubt = edge_copy::is_outdated(fleet, store).or(pod
        .terminating
        .then_some("the edge knows that the pod is being deleted"));
    let name = format!("{}.{}", store.node, pod.uid);
    let record = json!({
        "apiVersion": OBJECT_SYNC.resource().api_version,
        "kind": "ObjectSync",
        "metadata": {"namespace": pod.namespace, "name": name},
        "spec": {"objectAPIVersion": "v1", "objectKind": "Pod", "objectName": pod.name},
    });
    let severity = if doubt.is_some() {
        Severity::Info
    } else {
        Severity::Error
    };
    let message = format!(
        "{} still runs it, and the cloud has neither the pod nor a record to stop it.",
        store.node
    );
    edge_copy::finding(
        fleet,
        store,
        severity,
        ObjectRef::new(&POD, pod.namespace(), &pod.name),
        message,
    )
    .fact(format!("table meta holds it with UID {}", pod.uid))
    .facts(doubt.map(|doubt| format!("not proven: {doubt}")))
    .resting_on(ObjectRef::new(&OBJECT_SYNC, pod.namespace(), &name))
    .remedy(
        "Create its record again, so that cloudcore sends the delete.",
        [format!(
            "echo {} | {}",
            quoted(&record.to_string()),
            fleet.kubectl(&["create", "-f", "-"])
        )],
    )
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
