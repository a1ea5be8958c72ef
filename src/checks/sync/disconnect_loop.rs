use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Assessment, Fleet};
use crate::kubeedge::defect;
use crate::model::kinds::record::CLUSTER_OBJECT_SYNC;
use crate::model::{ObjectRef, Span};
use crate::snapshot::{Lookup, Observation, Signal};
use std::collections::BTreeSet;

use super::record;

pub static CHECK: Check = Check {
    name: "sync-disconnect-loop",
    area: Area::Sync,
    explanation: Explanation {
        severity: "error",
        summary: "A record of a deleted Node keeps a healthy node disconnected.",
        meaning: "A node holds a record of a Node object that is gone or was replaced. \
            cloudcore drops that node within 5 seconds of each reconnect, so it stays \
            NotReady although nothing is wrong with it.",
        mechanism: "The sync controller sends a delete for the Node. cloudcore takes any Node \
            delete to mean that the receiving node was deleted, and closes its session. That \
            delete is never acknowledged, so the record stays. Such records come from \
            metaserver watches on Nodes, and from v1.23.0 each edge node has one of its own \
            Node.",
        releases: "cloudcore only.",
        defects: &[&defect::DISCONNECT_LOOP],
        look_alikes: "One `node N is deleted` line in cloudcore's log is the ordinary end of a \
            node that was really deleted.",
        fix: "`kubectl edge prune-objectsync` deletes the record. The node stays connected \
            from its next attempt.",
    },
    needs: &[Need::CLUSTER_RECORDS, Need::NODES],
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

const REMEDY: &str = "Delete the record; the node stays connected from its next attempt.";

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings: Vec<_> = record::suspects(fleet, CHECK.code())
        .map(|each| from_record(fleet, each))
        .collect();
    let dropped: BTreeSet<_> = fleet
        .history
        .with_signal(Signal::DroppedAsDeleted)
        .filter_map(|sighting| sighting.node.as_ref())
        .collect();
    for node in dropped {
        if !findings
            .iter()
            .any(|finding| finding.node.as_ref() == Some(node))
        {
            findings.extend(from_log(fleet, node));
        }
    }
    findings
}

fn from_record(fleet: &Fleet, assessment: &Assessment) -> Finding {
    let (node, other) = (assessment.record.node(), assessment.object_name());
    let fate = if assessment.target.is_absent() {
        "no longer exists"
    } else {
        "was re-created with another UID"
    };
    let message = format!(
        "A leftover record of Node {other} makes cloudcore drop {node} each time it connects."
    );
    record::finding(fleet, assessment, Severity::Error, message)
        .fact(format!("Node {other} {fate}"))
        .facts(record::node_fact(fleet, assessment))
        .remedy(REMEDY, [record::prune_command(fleet, assessment)])
}

fn from_log(fleet: &Fleet, node: &str) -> Option<Finding> {
    let steps: Vec<&Observation> = fleet
        .history
        .of_node(Some(node))
        .filter(|each| matches!(each.signal, Signal::Connected | Signal::DroppedAsDeleted))
        .collect();
    let drops: Vec<&Observation> = (steps.windows(2))
        .filter(|pair| {
            (pair[0].signal, pair[1].signal) == (Signal::Connected, Signal::DroppedAsDeleted)
        })
        .filter(|pair| {
            pair[0]
                .last
                .zip(pair[1].first)
                .is_none_or(|(connected, dropped)| dropped - connected <= Span::MINUTE)
        })
        .map(|pair| pair[1])
        .collect();
    let last = drops.last()?;
    let total = steps
        .iter()
        .filter(|step| step.signal == Signal::DroppedAsDeleted)
        .count();
    let has_stayed = steps
        .last()?
        .last
        .zip(last.last)
        .is_some_and(|(connected, dropped)| {
            connected > dropped && fleet.now - connected > Span::MINUTE
        });
    let state_shows_its_end = match fleet.snapshot.node(node) {
        Lookup::Absent => true,
        Lookup::Present(node) if node.is_ready() => fleet.is_older(last.last, Span::MINUTE),
        _ => fleet.snapshot.coverage.has_list(&CLUSTER_OBJECT_SYNC),
    };
    if total < 2 || has_stayed || (state_shows_its_end && !last.after_state) {
        return None;
    }
    let latest = last
        .last
        .map(|time| format!(", last at {}", time.format("%T")))
        .unwrap_or_default();
    let finding = Finding::new(
        Severity::Error,
        ObjectRef::node(node),
        format!("cloudcore drops {node} as deleted each time it connects."),
    )
    .on(node)
    .fact(format!(
        "{} shows it dropped {total} times{latest}",
        last.seen_in()
    ))
    .remedy(
        REMEDY,
        [fleet.kubectl(&[
            "edge",
            "prune-objectsync",
            "--node",
            node,
            "--code",
            CHECK.name,
        ])],
    );
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    const CONNECT: &str = "I1225 11:59:00.1 9 h.go:1] edge node edge-a for project p connected\n";
    const DROP: &str =
        "W1225 11:59:04.1 9 s.go:1] node edge-a is deleted, message for node will be cleaned up\n";

    #[test]
    fn it_is_the_cause_of_its_nodes_outage() {
        let scene = Scene::healthy()
            .record("edge-a", "Node", "worker", "3")
            .offline("edge-a", 100);
        assert_eq!(
            scene.only("node-offline").caused_by,
            Some(scene.only("sync-disconnect-loop").id)
        );
    }

    #[test]
    fn one_drop_in_a_log_is_a_node_that_was_really_deleted() {
        let once = format!("{CONNECT}{DROP}");
        Scene::empty().log(&once).assert_quiet();
        let twice = format!("{once}{}", once.replace("59:0", "59:3"));
        assert_eq!(
            Scene::empty()
                .log(&twice)
                .only("sync-disconnect-loop")
                .node
                .unwrap(),
            "edge-a"
        );
    }
}
