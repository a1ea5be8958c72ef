use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::Fault;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::NodeNameDuplicate,
    explanation: Explanation {
        severity: "error",
        summary: "Two devices use one node name, and keep taking the session from each other.",
        meaning: "The Node stays Ready. Each device gets only some of the changes, and both \
            run the node's pods.",
        mechanism: "cloudcore has one session for each node name. When a second device connects, \
            cloudcore closes the session of the first device. The first device connects again half \
            a minute later. A disk image that was cloned, or the name default-edge-node, often \
            leads to this.",
        releases: "cloudcore logs this fault from v1.12.0.",
        defects: &[],
        look_alikes: "A node may reconnect before cloudcore has noticed that the old connection is \
            lost. The node then replaces its own session, but only once.",
        fix: "Stop edgecore on one of the devices, and join that device again under a different \
            name.",
        guards: &[],
    },
    needs: &[Need::Logs],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let logged = fleet.logged(|fault| fault == Fault::SessionTaken);
    logged
        .iter()
        .filter_map(|logged| Some(finding(fleet, logged.node()?, logged)))
        .collect()
}

fn finding(fleet: &Fleet, name: &str, logged: &Logged) -> Finding {
    let address = fleet
        .snapshot
        .node(name)
        .present()
        .and_then(|node| node.internal_ip());

    let message = format!(
        "Two devices use the node name {name}, and keep taking its session from each other."
    );
    let remedy = Remedy::new(
        "Find the two devices; the Node's address changes between theirs. \
        Stop edgecore on the wrong one, and have it join under a name of its own.",
    )
    .look(fleet.kubectl(&["get", "node", name, "-o", "wide", "--watch"]));
    Finding::of_logged_node(fleet, CHECK.code, Severity::Error, logged, message, remedy)
        .facts(address.map(|address| format!("the last to report was {address}")))
}
