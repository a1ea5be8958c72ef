use super::certificates::{join_again, secret};
use crate::checks::evidence::edgecore_on;
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, Logged, NodeState};
use crate::kubeedge::Fault;
use crate::model::kinds::node::Node;
use crate::model::kinds::secret::AUTHORITY_SECRET;
use crate::model::{HasMeta, Span};
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::words::{count, some_of};

pub static CHECK: Check = Check {
    code: Code::CertAuthorityChanged,
    explanation: Explanation {
        severity: "error",
        summary: "cloudcore has a new certificate authority, which the nodes do not know.",
        meaning: "The nodes that joined before the Secret casecret was made went offline when \
            casecret was made. Or a log says that a certificate is signed by an unknown authority.",
        mechanism: "cloudcore makes a new authority whenever it starts without casecret: after the \
            Secret or its namespace was deleted, or in a new cluster. The nodes' certificates are \
            signed by the old authority.",
        releases: "All. Up to v1.18.2 and v1.19.1, cloudcore replaces casecret after any error in \
            reading it at startup.",
        defects: &[],
        look_alikes: "A casecret that was restored from a backup is new too, but the nodes then \
            reconnect. A proxy that terminates TLS causes the same log line.",
        fix: "Restore casecret and cloudcoresecret from a backup, and restart cloudcore. Without a \
            backup, every node must join again.",
        guards: &[Guard::CloudcoreStart, Guard::EdgecoreRestart],
    },
    needs: &[Need::CloudcoreSecrets],
    also_reads: &[Need::NodeLeases, Need::CloudcorePods],
    run,
};

inventory::submit!(&CHECK);

/// A node that is able to reconnect does so within this time.
const TIME_TO_RECONNECT: Span = Span::minutes(2);

/// cloudcore may have been down for this long before it started with the new authority.
const LONGEST_REINSTALL: Span = Span::minutes(60);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let logged = fleet.logged(|fault| fault == Fault::AuthorityChanged);
    let of_logs = logged.iter().map(|logged| from_log(fleet, logged));
    of_logs.chain(from_secret(fleet)).collect()
}

fn from_log(fleet: &Fleet, logged: &Logged) -> Finding {
    let message = format!(
        "{} and cloudcore have certificates of different authorities.",
        edgecore_on(logged.node())
    );
    let before = "If every node is affected, restore the Secrets casecret and cloudcoresecret from a backup. Otherwise:";
    let remedy = join_again(fleet, before, logged.node());

    Finding::of_logged_node(fleet, CHECK.code, Severity::Error, logged, message, remedy)
        .suspecting(CHECK.code)
}

fn from_secret(fleet: &Fleet) -> Option<Finding> {
    let secret = secret(fleet, AUTHORITY_SECRET);
    let authority = fleet.snapshot.cloudcore_credentials().authority;
    let made = authority
        .map(|authority| authority.not_before)
        .or_else(|| fleet.snapshot.find(&secret).present()?.created)?;
    if !fleet.is_older(Some(made), TIME_TO_RECONNECT) {
        return None;
    }

    let older = || {
        fleet
            .snapshot
            .edge_nodes()
            .filter(|node| node.metadata.created.is_some_and(|created| created < made))
    };
    let has_dropped = |node: &&Node| {
        let dropped_then = node.state_since().is_some_and(|since| {
            (made - LONGEST_REINSTALL..made + TIME_TO_RECONNECT).contains(&since)
        });
        dropped_then && fleet.state_of(node) == NodeState::Offline
    };
    let dropped: Vec<_> = older().filter(has_dropped).map(HasMeta::name).collect();

    // If most of the older nodes have connected since the authority was made, they know it.
    let let_in = older().filter(|node| {
        node.is_connected()
            || node
                .state_since()
                .is_some_and(|since| since >= made + TIME_TO_RECONNECT)
    });
    if dropped.len() <= let_in.count() {
        return None;
    }

    let message = format!(
        "{secret} holds a new certificate authority, so {} that joined under the old one cannot \
         connect.",
        count(dropped.len(), "node")
    );
    let remedy = Remedy::new(
        "Put the Secrets casecret and cloudcoresecret back from a backup, \
        and restart cloudcore. The nodes then come back by themselves.",
    )
    .fix(fleet, [Action::RestartCloudcore])
    .and(
        "Without a backup, give each node a fresh token in modules.edgeHub.token, \
            and move /etc/kubeedge/certs/server.crt away. With a node's log, doctor prints the \
            commands for that node.",
    );

    let finding = Finding::new(CHECK.code, Severity::Error, secret, message, remedy)
        .fact(format!("the authority was made {}", fleet.when(made)))
        .fact(format!("offline since then: {}", some_of(&dropped, 5)))
        .on_nodes(dropped);
    Some(finding)
}
