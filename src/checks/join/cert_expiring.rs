use super::certificates::{Expiry, days, nodes_offline_for};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::CertExpiring,
    explanation: Explanation {
        severity: "warning",
        summary: "A certificate expires soon, or a node may have missed its renewal.",
        meaning: "One of cloudcore's certificates has under 30 days left. Or a node has been \
            offline for a tenth of its certificate's life, which is 37 days by default.",
        mechanism: "edgecore renews its certificate at a random time after 70% to 90% of the \
            certificate's life, and only while edgecore can reach cloudcore. Nothing in the \
            cluster shows a node's certificate, so you can read the real expiry date only on the \
            device.",
        releases: "All.",
        defects: &[],
        look_alikes: "A node that went offline soon after a renewal has most of a year left.",
        fix: "Bring the node online before its certificate expires. To replace the stream \
            certificate, see cert-expired.",
        guards: &[Guard::CloudcoreStart],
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
    let mut findings = Vec::new();

    for expiry in Expiry::all(fleet) {
        if (fleet.now..fleet.now + days(30)).contains(&expiry.time) {
            let state = format!("expires in {}", expiry.time - fleet.now);
            findings.push(expiry.finding(fleet, CHECK.code, Severity::Warning, &state));
        }
    }

    let expired = nodes_offline_for(fleet, 100);
    for (node, silence) in nodes_offline_for(fleet, 10) {
        let name = node.name();
        if expired.iter().any(|(other, _)| other.name() == name) {
            continue;
        }

        let message = format!(
            "Node {name} has been offline for {silence}, long enough to miss the renewal of its \
             certificate."
        );
        let remedy = Remedy::new(
            "Bring it online before its certificate expires. After that it has to join again.",
        )
        .look_on_device("openssl x509 -enddate -noout -in /etc/kubeedge/certs/server.crt");
        findings.push(Finding::of_node(
            CHECK.code,
            Severity::Warning,
            name,
            message,
            remedy,
        ));
    }
    findings
}
