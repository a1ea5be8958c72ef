use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Assessment, Confidence, Fleet};
use crate::kubeedge::defect;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, ObjectRef};
use crate::snapshot::{Observation, Signal};
use std::collections::BTreeMap;

use super::record;
use crate::words::count;

pub static CHECK: Check = Check {
    name: "sync-uid-mismatch",
    area: Area::Sync,
    explanation: Explanation {
        severity: "error; info while the node is offline",
        summary: "An object was re-created, and a node still has the record of the old one.",
        meaning: "An object with the record's name exists, but under another UID. The edge may \
            hold the old object, or lose the new one. In a log or a watch it shows as the \
            same delete over and over.",
        mechanism: "Every 5 seconds the sync controller sends a delete for such a record. Up to \
            v1.12.0 that delete names the new object, so its acknowledgement never removes \
            the old record and the loop never ends. Later releases name the old UID, but the \
            edge deletes everything except pods by name, and can drop the new object with it.",
        releases: "All.",
        defects: &[&defect::ENDLESS_DELETE],
        look_alikes: "For some seconds after an object is replaced, and for as long as the node \
            is offline, both records exist and nothing is wrong.",
        fix: "`kubectl edge prune-objectsync` deletes the old record where that is safe, \
            and has the live object sent again. It keeps the record of an old pod, which is \
            the only order that stops that pod.",
    },
    needs: &[Need::RECORDS, Need::NODES, Need::RecordTargets],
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

/// An ordinary delete can be sent twice, when its acknowledgement is slow.
const REPEATS_OF_A_LOOP: u32 = 3;

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings: Vec<_> = record::suspects(fleet, CHECK.code())
        .map(|each| from_record(fleet, each))
        .collect();
    let mut deletes = BTreeMap::<_, Vec<&Observation>>::new();
    for sighting in fleet
        .history
        .with_signal(Signal::WatchDeleted)
        .chain(fleet.history.with_signal(Signal::DeleteSent))
    {
        let Some(object) = &sighting.object else {
            continue;
        };
        deletes
            .entry((
                object.namespace.is_none(),
                subject_of(fleet, object),
                &sighting.uid,
            ))
            .or_default()
            .push(sighting);
    }
    // Watches come first, because a log does not give the namespace.
    for ((_, subject, _), sightings) in deletes {
        let is_known = findings
            .iter()
            .any(|finding| is_same(&finding.object, &subject));
        if !is_known && !has_ended(fleet, &subject, &sightings) {
            findings.extend(from_history(fleet, subject, &sightings));
        }
    }
    findings
}

fn from_record(fleet: &Fleet, assessment: &Assessment) -> Finding {
    let node = assessment.record.node();
    let is_endless = fleet
        .classifier
        .cloudcore_for(assessment.node)
        .filter(|version| defect::ENDLESS_DELETE.affects(*version));
    let message = match (assessment.confidence, is_endless) {
        (Confidence::WaitingForNode, _) => {
            format!(
                "It was re-created while {node} is offline, and the old one's delete is waiting."
            )
        }
        (_, Some(_)) => {
            format!(
                "It was re-created, and the old one's record makes {node} delete the new one \
                 every 5 seconds."
            )
        }
        (_, None) => {
            format!("It was re-created, and {node} has not confirmed the delete of the old one.")
        }
    };
    let live = assessment.target.present().map(|live| {
        let created = live
            .created
            .map(|time| format!(", created {}", fleet.when(time)))
            .unwrap_or_default();
        format!("the live object has UID {}{created}", live.uid)
    });
    let finding = record::finding(fleet, assessment, Severity::Error, message)
        .facts(live)
        .facts(record::node_fact(fleet, assessment))
        .facts(is_endless.map(|version| {
            format!(
                "KubeEdge {version} has the endless delete ({})",
                defect::ENDLESS_DELETE.releases()
            )
        }));
    record::with_delete_remedy(finding, fleet, assessment)
}

fn subject_of(fleet: &Fleet, seen: &ObjectRef) -> ObjectRef {
    let kind = fleet
        .snapshot
        .catalog
        .resolve(None, &seen.kind.name)
        .map_or(&seen.kind, |resource| &resource.kind);
    ObjectRef {
        kind: kind.clone(),
        ..seen.clone()
    }
}

fn is_same(known: &ObjectRef, seen: &ObjectRef) -> bool {
    known.name == seen.name
        && known.kind.name.eq_ignore_ascii_case(&seen.kind.name)
        && (seen.namespace.is_none() || known.namespace == seen.namespace)
}

/// The records were read later, and none of them could still cause it.
fn has_ended(fleet: &Fleet, subject: &ObjectRef, sightings: &[&Observation]) -> bool {
    let coverage = &fleet.snapshot.coverage;
    let are_records_known = match subject.namespace() {
        Some(namespace) => coverage.covers(&OBJECT_SYNC, Some(namespace)),
        None => coverage.has_list(&OBJECT_SYNC),
    };
    let may_cause_it =
        |each: &Assessment| each.target.is_unknown() && is_same(&each.object(), subject);
    are_records_known
        && !sightings.iter().any(|sighting| sighting.after_state)
        && !fleet.records.iter().any(may_cause_it)
}

fn from_history(fleet: &Fleet, subject: ObjectRef, sightings: &[&Observation]) -> Option<Finding> {
    let repeats = sightings
        .iter()
        .fold(0u32, |sum, sighting| sum.saturating_add(sighting.count));
    let (first, last) = (sightings.first()?, sightings.last()?);
    // Many nodes can each be sent one delete in the same pass, and deletes that are far apart are
    // no loop.
    let is_loop = match first.signal {
        Signal::DeleteSent => sightings.iter().any(|run| {
            run.count >= REPEATS_OF_A_LOOP && (run.first.is_none() || run.first != run.last)
        }),
        _ => repeats >= REPEATS_OF_A_LOOP,
    };
    if !is_loop
        && !(repeats > 1
            && (first.signal == Signal::WatchDeleted
                || sightings.len() == 1 && first.first != first.last))
    {
        return None;
    }
    let mut nodes = fleet
        .history
        .with_signal(Signal::RecordNotRemoved)
        .filter(|each| each.count > 1 && each.source == first.source);
    let node = nodes
        .next()
        .filter(|only| nodes.all(|other| other.node == only.node))
        .and_then(Observation::node_name)
        .unwrap_or_default();
    let times = first
        .first
        .zip(last.last)
        .map(|(first, last)| format!(", from {} to {}", first.format("%T"), last.format("%T")));
    let uid = first.uid.as_ref().map(|uid| format!(" of UID {uid}"));
    let severity = if is_loop {
        Severity::Error
    } else {
        Severity::Info
    };
    let finding = Finding::new(
        severity,
        subject,
        "The edge is told again and again to delete it, as happens when a record names an older \
         UID.",
    )
    .on(node)
    .fact(format!(
        "{} shows {}{}{}",
        first.seen_in(),
        count(repeats as usize, "delete"),
        uid.unwrap_or_default(),
        times.unwrap_or_default()
    ))
    .remedy(
        "Delete the old record and have the live object sent again.",
        [fleet.kubectl(&["edge", "prune-objectsync", "--code", CHECK.name])],
    );
    Some(finding)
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
            (kept.severity, kept.remedy.commands[0].contains("prune")),
            (Severity::Error, false)
        );
        let pruned = replaced()
            .release("edge-a", "v1.12.0")
            .only("sync-uid-mismatch");
        assert_eq!(
            pruned.remedy.commands,
            ["kubectl edge prune-objectsync --node edge-a --code sync-uid-mismatch"]
        );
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
