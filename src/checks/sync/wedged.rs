use super::record::{self, Suspect};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Class, Fleet, Wedge};
use crate::kubeedge::defect;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::SyncWedged,
    explanation: Explanation {
        severity: "error; info if the fault is not proven",
        summary: "An ObjectSync has an invalid status, so cloudcore sends no updates.",
        meaning: "The ObjectSync's status is empty, is not a number, or is ahead of the \
            object's version. The node keeps its old copy of the object, and this does not \
            heal by itself.",
        mechanism: "cloudcore sends only versions that are newer than the status. If there is no \
            status, cloudcore drops updates and logs nothing. A status that is not a number \
            crashes cloudcore. The status is written after the ObjectSync is created, so a failed \
            write, or a backup tool that drops the status, leaves the status empty.",
        releases: "All.",
        defects: &[&defect::EMPTY_STATUS_BLOCKS],
        look_alikes: "A new ObjectSync always has no status for a moment. In a dump, an ObjectSync \
            can be ahead because it was listed after its object.",
        fix: "`kubectl edge resync --wedged` sets each such status to \"0\", which makes \
            cloudcore send the object again. If the status was ahead, also restart cloudcore, \
            which remembers that version.",
        guards: &[Guard::CloudcoreStart],
    },
    needs: &[Need::RECORDS, Need::RecordTargets],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    record::suspects(fleet, CHECK.code)
        .filter_map(|suspect| finding(fleet, &suspect))
        .collect()
}

fn finding(fleet: &Fleet, suspect: &Suspect) -> Option<Finding> {
    let Suspect {
        assessment,
        node,
        object,
        ..
    } = suspect;
    let Class::Wedged(wedge) = assessment.class else {
        return None;
    };

    let problem = match wedge {
        Wedge::Empty => "is empty",
        Wedge::NotANumber => "is not a number",
        Wedge::Ahead => "is ahead of the object",
    };
    let message = format!(
        "No update of {object} reaches node {node}, because the status of its ObjectSync \
         {problem}."
    );

    let mut remedy =
        Remedy::new("Set the status to \"0\", so that cloudcore sends the object again.")
            .fix(suspect.fleet, [suspect.resync()]);
    if wedge == Wedge::Ahead {
        remedy = remedy
            .and("Then restart cloudcore, which remembers that version.")
            .fix(fleet, [Action::RestartCloudcore]);
    }

    let version = assessment
        .target
        .present()
        .map(|live| format!("the object is at version {}", live.resource_version));
    Some(
        suspect
            .finding(Severity::Error, message, remedy)
            .facts(version),
    )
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
