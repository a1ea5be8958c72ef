use super::edge_copy;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, ObjectRef};

pub static CHECK: Check = Check {
    name: "edge-watch-stale",
    area: Area::Sync,
    explanation: Explanation {
        severity: "info",
        summary: "A deleted object is still served by the edge's metaserver.",
        meaning: "The object is gone from the cloud, but watches and offline lists on the node \
            still show it.",
        mechanism: "A delete that waited out an outage is sent as a stub without a kind. The \
            metaserver's store rejects it, logging `Object 'Kind' is missing`, but the edge \
            acknowledges it, so the record goes and nothing tries again.",
        releases: "All that have the metaserver; no fix is known.",
        defects: &[],
        look_alikes: "An object whose record is still waiting.",
        fix: "Nothing in the cloud removes the row. If a client on the node is misled, \
            stop edgecore, delete the row from table meta_v2, and start it again.",
    },
    needs: &[Need::EdgeDatabase, Need::RECORDS],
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
    let mut findings = Vec::new();
    for store in &fleet.snapshot.edge_stores {
        for object in store
            .watched
            .iter()
            .filter(|object| edge_copy::is_forgotten(fleet, store, object))
        {
            let is_ghost = object.kind == POD
                && store
                    .stored(&object.reference())
                    .is_some_and(|pod| pod.uid == object.uid);
            if !is_ghost {
                let key = ObjectRef::new(&object.kind, object.namespace(), &object.name);
                let finding = edge_copy::finding(
                    fleet,
                    store,
                    Severity::Info,
                    key,
                    format!(
                        "It is deleted, but the metaserver on {} still serves it.",
                        store.node
                    ),
                )
                .fact(format!(
                    "table meta_v2 holds UID {}, of which the cloud has no object or record",
                    object.uid
                ))
                .remedy(
                    "If a client on the node is misled, remove the row there while edgecore is \
                     stopped.",
                    ["kubectl edge explain edge-watch-stale".into()],
                );
                findings.push(finding);
            }
        }
    }
    findings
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
