use super::record::{self, Suspect};
use super::repeated_deletes::{self, RepeatedDelete};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::defect::ENDLESS_DELETE;
use crate::model::kinds::pod::POD;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::SyncUidMismatch,
    explanation: Explanation {
        severity: "error; info while the node is offline, or if the fault is not proven",
        summary: "An object was re-created, and a node still has the ObjectSync of the old object.",
        meaning: "An object with the name in the ObjectSync exists, but it has another UID. The \
            node may keep the old object, or lose the new object. In a log or a watch, this shows \
            as the same delete again and again.",
        mechanism: "cloudcore sends a delete for such an ObjectSync every 5 seconds. Up to v1.12.0 \
            that delete names the new object, so its acknowledgement never removes the old \
            ObjectSync, and the deletes never end. Later releases name the old UID. But a node \
            deletes an object by name, without checking the UID, unless the object is a pod. So \
            the node can still lose the new object.",
        releases: "All.",
        defects: &[&ENDLESS_DELETE],
        look_alikes: "Both ObjectSyncs exist for some seconds after an object is re-created, \
            and for as long as the node is offline. Nothing is wrong then. Before v1.6, \
            cloudcore logs the same line for an object that is simply gone.",
        fix: "`kubectl edge prune-objectsync` deletes the old ObjectSync where that is safe, and \
            makes cloudcore send the new object again. The command keeps the ObjectSync of an old \
            pod, because nothing else can stop that pod.",
        guards: &[Guard::EdgecoreRestart],
    },
    needs: &[Need::RECORDS, Need::NODES, Need::RecordTargets],
    also_reads: record::READS_OF_DELETE_POLICY,
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings: Vec<_> = record::suspects(fleet, CHECK.code)
        .map(|suspect| from_record(fleet, &suspect))
        .collect();

    for delete in repeated_deletes::find(fleet) {
        if !findings.iter().any(|finding| delete.is_of(&finding.object)) {
            findings.push(from_history(fleet, &delete));
        }
    }
    findings
}

fn from_record(fleet: &Fleet, suspect: &Suspect) -> Finding {
    let Suspect {
        assessment,
        node,
        object,
        ..
    } = suspect;
    let cloudcore = fleet.classifier.cloudcore_for(assessment.node);
    let release_with_defect = cloudcore.filter(|version| ENDLESS_DELETE.affects(*version));

    let message = if suspect.is_waiting() {
        format!(
            "{object} was re-created. The delete of the old one is waiting for node {node}, \
             which is offline."
        )
    } else if release_with_defect.is_some() {
        format!(
            "{object} was re-created, and the old ObjectSync makes node {node} delete the new \
             one every 5 seconds."
        )
    } else {
        format!(
            "{object} was re-created, but node {node} has not acknowledged the delete of the old \
             one."
        )
    };

    let live = assessment.target.present();
    let new_uid = live.map(|live| {
        format!(
            "the new object has UID {}{}",
            live.uid,
            suspect.clause("created", live.created)
        )
    });
    let defect = release_with_defect.map(|version| {
        format!(
            "KubeEdge {version} has the endless delete ({})",
            ENDLESS_DELETE.releases()
        )
    });

    suspect
        .finding(Severity::Error, message, suspect.remedy_for_delete())
        .facts(new_uid)
        .facts(suspect.describe_node())
        .facts(defect)
}

fn from_history(fleet: &Fleet, delete: &RepeatedDelete) -> Finding {
    let object = &delete.object;
    let severity = if delete.is_loop() {
        Severity::Error
    } else {
        Severity::Info
    };

    let is_ambiguous = !delete.is_from_watch()
        && fleet
            .snapshot
            .cloudcore_version()
            .is_none_or(|version| !ENDLESS_DELETE.affects(version));

    let mut message = format!(
        "A node is told again and again to delete {object}. An ObjectSync names an older UID of \
         it"
    );
    message += if is_ambiguous {
        ", or (before v1.6) the object is gone and the node has not acknowledged that."
    } else {
        "."
    };

    let remedy = if object.kind == POD {
        Remedy::new(
            "Keep its ObjectSync: nothing else can stop the pod on its node. Find out \
            why the node does not acknowledge the delete.",
        )
        .look(fleet.kubectl(&["edge", "doctor"]))
    } else {
        Remedy::new(
            "If the object was re-created, delete the old ObjectSync and have the new \
            object sent again. The command checks that first.",
        )
        .fix(
            fleet,
            [Action::Prune {
                code: CHECK.code.name(),
                node: None,
            }],
        )
    };

    Finding::new(CHECK.code, severity, object.clone(), message, remedy)
        .on_node(delete.node(fleet))
        .fact(delete.describe())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::Severity;
    use crate::testing::Scene;

    fn replaced() -> Scene {
        Scene::healthy().patch("ConfigMap", "settings", json!({"metadata": {"uid": "new"}}))
    }

    #[test]
    fn the_remedy_names_the_prune_only_where_the_prune_would_act() {
        let kept = replaced().only("sync-uid-mismatch");
        assert_eq!(
            (
                kept.severity,
                kept.remedy.cluster_commands()[0].contains("prune")
            ),
            (Severity::Error, false)
        );
        let pruned = replaced()
            .release("edge-a", "v1.12.0")
            .only("sync-uid-mismatch");
        assert_eq!(
            pruned.remedy.cluster_commands(),
            ["kubectl edge prune-objectsync --node edge-a --code sync-uid-mismatch"]
        );
    }

    #[test]
    fn a_log_alone_has_two_meanings_and_never_prunes_a_pod() {
        let from_log = |kind: &str| {
            let line = |second| {
                format!(
                    "I1225 11:59:{second}.1 1 objectsync.go:150] {kind}: web has been deleted in \
                     K8s, send the delete event to edge\n"
                )
            };
            Scene::empty()
                .log(&[10, 15, 20].map(line).concat())
                .only("sync-uid-mismatch")
        };

        let of_service = from_log("service");
        assert!(of_service.message.contains("older UID") && of_service.message.contains("is gone"));
        assert!(of_service.remedy.fix_commands()[0].contains("prune-objectsync"));
        assert!(from_log("pod").remedy.fix_commands().is_empty());
    }

    #[test]
    fn on_an_offline_node_it_only_waits() {
        let finding = replaced().offline("edge-a", 100).only("sync-uid-mismatch");
        assert_eq!(
            (finding.severity, finding.caused_by.as_deref()),
            (Severity::Info, Some("node-offline:Node/edge-a"))
        );
    }
}
