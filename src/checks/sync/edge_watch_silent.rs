use super::record;
use crate::checks::edge_copy;
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::fleet::edge_database::{self, Delivered};
use crate::model::kinds::pod::POD;
use crate::remedy::Remedy;
use crate::snapshot::EdgeStore;

pub static CHECK: Check = Check {
    code: Code::EdgeWatchSilent,
    explanation: Explanation {
        severity: "info",
        summary: "An object is delivered, but applications that use the node's metaserver miss \
            it.",
        meaning: "The node has the object, and pods can mount it. But an application that watches \
            that kind through the node's metaserver never gets the object. While the node is \
            offline, a list does not show the object either. This matters only if such an \
            application runs on the node.",
        mechanism: "The node's database has one table for pods (`meta`), and one table for the \
            metaserver (`meta_v2`). An object that a pod asks for is stored only in `meta`. When a \
            watch starts, cloudcore does not send that version again, because the node has \
            acknowledged it.",
        releases: "All releases that have the metaserver. No fix is known.",
        defects: &[],
        look_alikes: "From the cluster, the ObjectSync looks healthy. Only the node's database \
            shows the fault.",
        fix: "`kubectl edge resync KIND/NAME` changes an annotation on the object, so cloudcore \
            sends the object to the metaserver. It does not help to set the ObjectSync's status to \
            \"0\", or to delete the ObjectSync.",
        guards: &[],
    },
    needs: &[Need::EdgeDatabase, Need::RECORDS],
    also_reads: &[Need::RecordTargets],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();

    for store in &fleet.snapshot.edge_stores {
        for delivered in edge_database::delivered(fleet, store) {
            let object = &delivered.object;
            if object.kind != POD
                && store.stored(object).is_some()
                && store.watched(object).is_none()
            {
                findings.push(finding(fleet, store, delivered));
            }
        }
    }
    findings
}

fn finding(fleet: &Fleet, store: &EdgeStore, delivered: Delivered) -> Finding {
    let Delivered {
        assessment,
        object,
        version,
    } = delivered;
    let node = &store.node;

    let message = format!(
        "{object} is on node {node}, but applications that use that node's metaserver do not get \
         it."
    );
    let remedy = Remedy::new("If an application on the node watches it, have it sent again.")
        .fix(fleet, [record::resync(assessment, node)]);

    let mut finding = edge_copy::finding(
        fleet,
        store,
        CHECK.code,
        Severity::Info,
        object,
        message,
        remedy,
    )
    .fact(format!(
        "the node's database has version {version} for pods, but not for the metaserver"
    ));
    finding.record = Some(assessment.record.metadata.name.clone());
    finding
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn it_ends_when_the_object_is_in_both_tables() {
        let held = || Scene::healthy().edge_holds("ConfigMap", "settings", 10);
        assert_eq!(held().only("edge-watch-silent").object.name, "settings");
        held()
            .edge_serves("ConfigMap", "settings", 10)
            .assert_none("edge-watch-silent");
    }
}
