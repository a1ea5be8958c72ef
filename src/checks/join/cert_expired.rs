use super::certificates::{Expiry, join_again, nodes_offline_for, renew_server};
use crate::checks::evidence::edgecore_on;
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::fault::{ExpiryFault, Fault};
use crate::model::HasMeta;
use crate::remedy::Guard;

pub static CHECK: Check = Check {
    code: Code::CertExpired,
    explanation: Explanation {
        severity: "error",
        summary: "A node's certificate, or a certificate of cloudcore, has expired.",
        meaning: "A node with an expired certificate never connects again by itself. A node that \
            has been offline for longer than its certificate lasts is reported too. An expired \
            stream certificate breaks kubectl logs and exec where the API server verifies \
            kubelets, as k3s does.",
        mechanism: "A node's certificate lasts 365 days, and edgecore renews the certificate after \
            70% to 90% of that time. For the renewal, edgecore must show the old certificate, and \
            cloudcore refuses an expired certificate. The Helm chart makes the stream certificate \
            once, for 365 days.",
        releases: "All. cloudcore's log names the node from v1.18.0.",
        defects: &[],
        look_alikes: "A certificate that is not yet valid means that a clock is wrong: see \
            node-clock-skew.",
        fix: "On a node: move the certificate away, set a fresh token, and restart \
            edgecore. For the stream certificate: replace the Secret cloudcore, and restart \
            cloudcore.",
        guards: &[Guard::CloudcoreStart, Guard::EdgecoreRestart],
    },
    needs: &[Need::CloudcoreSecrets],
    also_reads: &[
        Need::NodeLeases,
        Need::CloudcoreSettings,
        Need::CloudcorePods,
    ],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let logged = fleet.logged_in::<ExpiryFault>();
    let mut findings: Vec<_> = logged
        .iter()
        .map(|(fault, logged)| from_log(fleet, *fault, logged))
        .collect();

    for expiry in Expiry::all(fleet)
        .iter()
        .filter(|expiry| expiry.time < fleet.now)
    {
        findings.push(expiry.finding(fleet, CHECK.code, Severity::Error, "has expired"));
    }

    for (node, silence) in nodes_offline_for(fleet, 100) {
        let name = node.name();
        let message = format!(
            "Node {name} has been offline for {silence}, which is longer than its certificate \
             lasts."
        );
        let finding = Finding::of_node(
            CHECK.code,
            Severity::Error,
            name,
            message,
            join_again(fleet, "", Some(name)),
        );
        findings.push(
            finding.qualified(&Fault::Expiry(ExpiryFault::EdgeCertificateExpired).to_string()),
        );
    }
    findings
}

fn from_log(fleet: &Fleet, fault: ExpiryFault, logged: &Logged) -> Finding {
    let subject = edgecore_on(logged.node());

    let (message, remedy) = match fault {
        ExpiryFault::EdgeCertificateExpired => (
            format!(
                "The certificate of {subject} has expired, so cloudcore refuses it. It cannot \
                 renew it by itself."
            ),
            join_again(fleet, "", logged.node()),
        ),
        ExpiryFault::CloudCertificateExpired => {
            let remedy = renew_server(
                fleet,
                "First check the device's clock. If that is right:",
                None,
            )
            .look_on_device("date -u");
            (
                format!("By the clock of {subject}, cloudcore's certificate has expired."),
                remedy,
            )
        }
    };
    Finding::of_logged_node(fleet, CHECK.code, Severity::Error, logged, message, remedy)
}
