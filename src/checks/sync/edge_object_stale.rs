use super::record;
use crate::checks::edge_copy;
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::fleet::edge_database::{self, Delivered, Staleness};
use crate::remedy::Remedy;
use crate::snapshot::EdgeStore;

pub static CHECK: Check = Check {
    code: Code::EdgeObjectStale,
    explanation: Explanation {
        severity: "warning",
        summary: "The ObjectSync says delivered, but the node's copy is missing or older.",
        meaning: "cloudcore believes that the node is up to date, so cloudcore will not send the \
            object again. While the node is offline, the node's pods see the old content, or \
            cannot mount the object.",
        mechanism: "A node deletes an object by name, without checking the UID, unless the object \
            is a pod. If an object is re-created during an outage, the delete of the old object \
            can arrive after the new object, and then removes the new object. A device that comes \
            back with an older or empty database has the same problem.",
        releases: "All.",
        defects: &[],
        look_alikes: "A database that was copied before the change was delivered. ObjectSyncs \
            that are newer than the copy are not compared.",
        fix: "`kubectl edge resync KIND/NAME` gives the object a new version, which cloudcore \
            sends to every node that has the object.",
        guards: &[],
    },
    needs: &[Need::EdgeDatabase, Need::RECORDS],
    also_reads: &[Need::RecordTargets, Need::PODS],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for store in &fleet.snapshot.edge_stores {
        for delivered in edge_database::delivered(fleet, store) {
            if let Some(staleness) = delivered.staleness(fleet, store) {
                findings.push(finding(fleet, store, delivered, staleness));
            }
        }
    }
    findings
}

fn finding(
    fleet: &Fleet,
    store: &EdgeStore,
    delivered: Delivered,
    staleness: Staleness,
) -> Finding {
    let Delivered {
        assessment,
        object,
        version,
    } = delivered;
    let node = &store.node;

    let message = format!(
        "The copy of {object} on node {node} is missing or old, although its ObjectSync says \
         delivered."
    );
    let remedy = Remedy::new("Have it sent again.").fix(fleet, [record::resync(assessment, node)]);
    let in_database = match staleness {
        Staleness::Missing => "does not have the object".to_owned(),
        Staleness::OtherUid(uid) => format!("has UID {uid}"),
        Staleness::OlderVersion(older) => format!("has version {older}"),
    };

    let mut finding = edge_copy::finding(
        fleet,
        store,
        CHECK.code,
        Severity::Warning,
        object,
        message,
        remedy,
    )
    .fact(format!(
        "the node has acknowledged version {version}, but its database {in_database}"
    ))
    .leaving_the_fix_to_its_cause();
    finding.record = Some(assessment.record.metadata.name.clone());
    finding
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
