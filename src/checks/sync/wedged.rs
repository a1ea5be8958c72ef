use super::record;
use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Class, Fleet, Wedge};
use crate::kubeedge::defect;

pub static CHECK: Check = Check {
    name: "sync-wedged",
    area: Area::Sync,
    explanation: Explanation {
        severity: "error",
        summary: "A sync record's status blocks updates, and cannot heal.",
        meaning: "The record's status is empty, is not a number, or is ahead of the object. \
            The edge keeps its old copy, whether or not the node is online.",
        mechanism: "cloudcore sends only versions that are newer than the status. With no \
            status it drops updates in silence, and a status that is no number crashes it. \
            The status is a second write after the record is created, so a failed write or a \
            restore that drops status leaves it empty.",
        releases: "All.",
        defects: &[&defect::EMPTY_STATUS_BLOCKS],
        look_alikes: "For a moment after it is created every record has no status. In a dump, a \
            record can be ahead because it was listed after its object.",
        fix: "`kubectl edge resync --wedged` sets each such status to \"0\", which sends \
            the object again. After a status that was ahead, restart cloudcore too: it \
            remembers the version in memory.",
    },
    needs: &[Need::RECORDS, Need::RecordTargets],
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
    let findings = record::suspects(fleet, CHECK.code()).map(|assessment| {
        let (problem, and_then) = match assessment.class {
            Class::Wedged(Wedge::Ahead) => ("is ahead of the object", ", then restart cloudcore"),
            Class::Wedged(Wedge::NotANumber) => ("is not a number", ""),
            _ => ("is empty", ""),
        };
        let message = format!(
            "The status of its record {problem}, so no update reaches {}.",
            assessment.record.node()
        );
        record::finding(fleet, assessment, Severity::Error, message)
            .facts(
                assessment
                    .target
                    .present()
                    .map(|live| format!("the object is at version {}", live.resource_version)),
            )
            .remedy(
                format!("Set the status to \"0\" so that the object is sent again{and_then}."),
                [record::resync_command(fleet, assessment)],
            )
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use crate::checks::Severity;
    use crate::testing::Scene;

    #[test]
    fn every_wedge_is_an_error_even_offline() {
        for status in ["", "abc", "-1", "+10", "11"] {
            let finding = Scene::healthy()
                .record("edge-b", "ConfigMap", "settings", status)
                .offline("edge-b", 600)
                .only("sync-wedged");
            assert_eq!(
                (finding.severity, finding.caused_by),
                (Severity::Error, None),
                "{status:?}"
            );
        }
    }
}
