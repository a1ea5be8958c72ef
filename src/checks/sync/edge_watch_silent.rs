use super::{edge_copy, record};
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::model::kinds::pod::POD;

pub static CHECK: Check = Check {
    name: "edge-watch-silent",
    area: Area::Sync,
    explanation: Explanation {
        severity: "info",
        summary: "An object is delivered, but metaserver watches cannot see it.",
        meaning: "The node has the object, and pods can mount it. A watch through the edge's \
            metaserver stays empty, and so does a list while the node is offline. It matters \
            only if something on the node watches that kind.",
        mechanism: "An object that the kubelet asks for is stored in table meta only, and \
            watches are served from meta_v2. When a watch starts, cloudcore does not send \
            that version again, because it is already acknowledged.",
        releases: "All that have the metaserver; no fix is known.",
        defects: &[],
        look_alikes: "From the cloud this looks exactly like a healthy record. Only the edge's \
            database shows it.",
        fix: "`kubectl edge resync KIND/NAME` changes an annotation on the object, which \
            sends it to meta_v2. Setting the record to \"0\" or deleting it has no effect.",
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
        for (assessment, key, version) in edge_copy::delivered(fleet, store) {
            let kind = &key.kind;
            if *kind != POD && store.stored(&key).is_some() && store.watched(&key).is_none() {
                let message = format!(
                    "It is on {}, but metaserver watches there will not see it.",
                    store.node
                );
                let mut finding = edge_copy::finding(fleet, store, Severity::Info, key, message)
                    .fact(format!(
                        "version {version} is acknowledged and in table meta, but not in meta_v2"
                    ))
                    .remedy(
                        "If something on the node watches it, have it sent again.",
                        [record::resync_command(fleet, assessment)],
                    );
                finding.record = Some(assessment.record.name().into());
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
    fn it_ends_when_the_object_is_in_both_tables() {
        let held = || Scene::healthy().edge_holds("ConfigMap", "settings", 10);
        assert_eq!(held().only("edge-watch-silent").object.name, "settings");
        held()
            .edge_serves("ConfigMap", "settings", 10)
            .assert_none("edge-watch-silent");
    }
}
