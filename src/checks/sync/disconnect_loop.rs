use std::collections::BTreeSet;

use super::record::{self, Suspect};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::defect;
use crate::model::kinds::record::CLUSTER_OBJECT_SYNC;
use crate::model::{ObjectRef, Span};
use crate::remedy::Remedy;
use crate::snapshot::{Lookup, Observation, Signal};

pub static CHECK: Check = Check {
    code: Code::SyncDisconnectLoop,
    explanation: Explanation {
        severity: "error",
        summary: "The ObjectSync of a deleted Node keeps a healthy node offline.",
        meaning: "A node has an ObjectSync for a Node that was deleted or re-created. cloudcore \
            disconnects that node within 5 seconds of each reconnect, so the node stays offline \
            (NotReady in kubectl) although it is healthy.",
        mechanism: "cloudcore sends a delete for the Node. Whenever cloudcore sends a delete for \
            any Node, cloudcore assumes that the receiving node was deleted, and closes the \
            connection. For example, the delete of Node edge-b disconnects edge-a. So the delete \
            is never acknowledged, and the ObjectSync stays. Such ObjectSyncs come from \
            applications that watch Nodes through the metaserver. From v1.23.0, each edge node \
            also has an ObjectSync for its own Node.",
        releases: "Only cloudcore's release matters.",
        defects: &[&defect::DISCONNECT_LOOP],
        look_alikes: "A single line `node N is deleted` in cloudcore's log is the ordinary end \
            of a node that was really deleted.",
        fix: "`kubectl edge prune-objectsync` deletes the ObjectSync. The node stays \
            connected from its next attempt.",
        guards: &[],
    },
    needs: &[Need::CLUSTER_RECORDS, Need::NODES],
    also_reads: &[Need::RECORDS, Need::CloudcorePods],
    run,
};

inventory::submit!(&CHECK);

/// A node in a disconnect loop never stays connected for this long.
const STABLE_CONNECTION: Span = Span::MINUTE;

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut findings = Vec::new();
    let drops = fleet.history.with_signal(Signal::DroppedAsDeleted);
    let mut only_in_logs: BTreeSet<_> = drops.filter_map(Observation::node_name).collect();

    for suspect in record::suspects(fleet, CHECK.code) {
        only_in_logs.remove(suspect.node);
        findings.push(from_record(fleet, &suspect));
    }

    findings.extend(
        only_in_logs
            .into_iter()
            .filter_map(|node| from_log(fleet, node)),
    );
    findings
}

fn remedy(fleet: &Fleet, node: &str) -> Remedy {
    Remedy::new("Delete the ObjectSync. The node stays connected from its next attempt.")
        .fix(fleet, [record::prune(node, CHECK.code)])
}

fn from_record(fleet: &Fleet, suspect: &Suspect) -> Finding {
    let Suspect {
        assessment,
        node,
        object,
        ..
    } = suspect;

    let message = format!(
        "A leftover ObjectSync of {object} makes cloudcore disconnect node {node} each time it \
         connects."
    );
    let state = if assessment.target.is_absent() {
        "no longer exists"
    } else {
        "was re-created with another UID"
    };

    suspect
        .finding(Severity::Error, message, remedy(fleet, node))
        .fact(format!("{object} {state}"))
        .facts(suspect.describe_node())
}

fn from_log(fleet: &Fleet, node: &str) -> Option<Finding> {
    let is_step = |observation: &&Observation| {
        matches!(
            observation.signal,
            Signal::Connected | Signal::DroppedAsDeleted
        )
    };
    let steps: Vec<_> = fleet.history.of_node(Some(node)).filter(is_step).collect();

    let drops = steps
        .iter()
        .filter(|step| step.signal == Signal::DroppedAsDeleted)
        .count();
    let last_drop = steps
        .windows(2)
        .rfind(|pair| is_quick_drop(pair[0], pair[1]))?[1];
    if drops < 2
        || has_stayed_connected(fleet, steps.last()?, last_drop)
        || state_shows_end(fleet, node, last_drop)
    {
        return None;
    }

    let message = format!(
        "cloudcore disconnects node {node} each time it connects, because it takes it for \
         deleted."
    );
    let last_time = last_drop
        .last
        .map(|time| format!(", last at {}", time.format("%T")))
        .unwrap_or_default();

    let finding = Finding::new(
        CHECK.code,
        Severity::Error,
        ObjectRef::node(node),
        message,
        remedy(fleet, node),
    )
    .on_node(node)
    .fact(format!(
        "{} shows it disconnected {drops} times{last_time}",
        last_drop.seen_in()
    ));
    Some(finding)
}

fn is_quick_drop(first: &Observation, second: &Observation) -> bool {
    let is_quick = first
        .last
        .zip(second.first)
        .is_none_or(|(connected, dropped)| dropped - connected <= STABLE_CONNECTION);
    first.signal == Signal::Connected && second.signal == Signal::DroppedAsDeleted && is_quick
}

fn has_stayed_connected(fleet: &Fleet, last_step: &Observation, last_drop: &Observation) -> bool {
    let (Some(connected), Some(dropped)) = (last_step.last, last_drop.last) else {
        return false;
    };
    connected > dropped && fleet.now - connected > STABLE_CONNECTION
}

fn state_shows_end(fleet: &Fleet, node: &str, last_drop: &Observation) -> bool {
    match fleet.snapshot.node(node) {
        Lookup::Absent => true,
        Lookup::Present(node) if node.is_ready() => {
            fleet.runs_ahead(last_drop.seen_in())
                || fleet.is_older(last_drop.last, STABLE_CONNECTION)
        }
        // If the records were read, the loop is over, because no record causes it.
        _ => fleet.snapshot.coverage.has_list(&CLUSTER_OBJECT_SYNC),
    }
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
