use super::{edge_copy, record};
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Assessment, Fleet};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{HasMeta, ObjectRef};
use crate::snapshot::EdgeStore;

pub static CHECK: Check = Check {
    name: "edge-object-stale",
    area: Area::Sync,
    explanation: Explanation {
        severity: "warning",
        summary: "The record says delivered, but the edge's copy is missing or older.",
        meaning: "The cloud believes that the node is current, so it will not send the object \
            again. While the node is offline, pods there see the old content or cannot mount \
            it.",
        mechanism: "The edge deletes everything except pods by name. When an object is \
            re-created during an outage, the old one's delete can arrive after the new one, \
            and remove it. A device that rejoins with an older or empty database has the same \
            effect.",
        releases: "All.",
        defects: &[],
        look_alikes: "A database that was copied before the change was delivered. Records newer \
            than the copy are not compared.",
        fix: "`kubectl edge resync KIND/NAME` gives the object a new version, which is \
            sent to every node that holds it.",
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
    let stores = fleet.snapshot.edge_stores.iter();
    let delivered =
        stores.flat_map(|store| edge_copy::delivered(fleet, store).map(move |each| (store, each)));
    delivered
        .filter_map(|(store, (assessment, key, version))| {
            finding(fleet, store, assessment, key, version)
        })
        .collect()
}

fn finding(
    fleet: &Fleet,
    store: &EdgeStore,
    assessment: &Assessment,
    key: ObjectRef,
    version: u64,
) -> Option<Finding> {
    // The edge keeps no row for a pod that it is done with, nor for other nodes' pods that a client
    // watches.
    let runs_there = |pod: &Pod| pod.is_active() && !pod.is_mirror() && store.node == pod.node();
    if key.kind == POD && !fleet.snapshot.pod(&key).present().is_some_and(runs_there) {
        return None;
    }
    let held = match store.stored(&key) {
        None => "has no row for it".into(),
        Some(copy) if !copy.uid.is_empty() && copy.uid != assessment.record.uid_or_empty() => {
            format!("holds UID {}", copy.uid)
        }
        Some(copy) => format!(
            "holds version {}",
            copy.resource_version.filter(|held| *held < version)?
        ),
    };
    let message = format!(
        "Its record says delivered, but the copy on {} is missing or older.",
        store.node
    );
    let mut finding = edge_copy::finding(fleet, store, Severity::Warning, key, message)
        .fact(format!(
            "the record has acknowledged version {version}, and table meta {held}"
        ))
        .remedy(
            "Have it sent again.",
            [record::resync_command(fleet, assessment)],
        );
    finding.record = Some(assessment.record.name().into());
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn an_older_copy_is_stale_unless_the_whole_database_is_older() {
        let with_pod_at = |version| Scene::healthy().edge_holds("Pod", "web", version);
        assert_eq!(
            with_pod_at(10)
                .edge_holds("ConfigMap", "settings", 7)
                .only("edge-object-stale")
                .object
                .name,
            "settings"
        );
        assert_eq!(
            with_pod_at(10).only("edge-object-stale").object.name,
            "settings"
        );
        with_pod_at(10)
            .edge_holds("ConfigMap", "settings", 10)
            .assert_none("edge-object-stale");
        with_pod_at(8)
            .edge_holds("ConfigMap", "settings", 7)
            .assert_none("edge-object-stale");
    }
}
