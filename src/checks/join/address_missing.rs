use super::certificates::{renew_server, secret};
use crate::checks::evidence::{self, edgecore_on};
use crate::checks::{Area, Check, Explanation, Finding, Need, Remedy, Severity};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::Fault;
use crate::model::Text;
use crate::model::credentials::covers_host;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::secret::SERVER_SECRET;
use crate::model::settings::EdgecoreSettings;
use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "cert-address-missing",
    area: Area::Join,
    explanation: Explanation {
        severity: "error; warning before any node has failed of it",
        summary: "The address that nodes dial is not in cloudcore's certificate.",
        meaning: "A node that dials that address refuses cloudcore, with `x509: certificate is \
            valid for A, not B`.",
        mechanism: "cloudcore puts advertiseAddress and dnsNames into its certificate only when \
            the Secret cloudcoresecret does not exist. So a later change of those settings \
            has no effect.",
        releases: "All.",
        defects: &[],
        look_alikes: "A node that is connected, whatever its file says.",
        fix: "Add the address to cloudcore's settings, delete the Secret cloudcoresecret, \
            and restart cloudcore. Never delete casecret: every node would have to join \
            again.",
    },
    needs: &[],
    also_reads: &[
        Need::NodeLeases,
        Need::CloudcoreSettings,
        Need::CloudcoreSecrets,
        Need::CloudcorePods,
    ],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let logged = fleet.logged(|fault| {
        matches!(
            fault,
            Fault::AddressNotInCertificate | Fault::CertificateHasNoValidAddress
        )
    });

    let mut findings: Vec<_> = logged
        .iter()
        .map(|logged| from_log(fleet, logged))
        .collect();
    findings.extend(
        fleet
            .snapshot
            .edge_settings
            .iter()
            .filter_map(|settings| from_settings(fleet, settings)),
    );
    findings.extend(from_secret(fleet));
    findings
}

/// `advertiseAddress` and `dnsNames`. It is empty if they are not known.
fn advertised<'a>(fleet: &Fleet<'a>) -> &'a [Text] {
    let hub = fleet
        .snapshot
        .cloudcore_settings()
        .and_then(|settings| settings.hub.as_ref());
    hub.map_or(&[], |hub| &hub.addresses)
}

fn from_log(fleet: &Fleet, logged: &Logged) -> Finding {
    let values = logged.values();
    let subject = edgecore_on(logged.node());

    let (message, remedy) = match &values.address {
        Some(address) => (
            format!("{subject} dials {address}, which is not in cloudcore's certificate."),
            add_address(fleet, address),
        ),
        None if logged.fault() == Fault::AddressNotInCertificate => (
            format!("{subject} dials an address that is not in cloudcore's certificate."),
            after_edit(
                fleet,
                "Add it to modules.cloudHub.advertiseAddress in cloudcore.yaml, or to dnsNames \
                 if it is a name.",
            ),
        ),
        None => (
            format!(
                "{subject} cannot parse cloudcore's certificate, because one of its addresses is \
                 no IP address."
            ),
            after_edit(
                fleet,
                "Move any name from modules.cloudHub.advertiseAddress to dnsNames in \
                 cloudcore.yaml.",
            ),
        ),
    };
    Finding::of_logged_node(
        fleet,
        CHECK.code(),
        Severity::Error,
        logged,
        message,
        remedy,
    )
    .facts(
        values
            .known
            .as_ref()
            .map(|known| format!("the certificate is valid for {known}")),
    )
}

fn from_settings(fleet: &Fleet, settings: &EdgecoreSettings) -> Option<Finding> {
    let certificate = fleet.snapshot.cloudcore_credentials().server;
    let known = certificate
        .as_ref()
        .map_or(advertised(fleet), |certificate| certificate.addresses());
    if known.is_empty() || evidence::is_connected(fleet, settings) {
        return None;
    }

    let mut servers = [&settings.http_server, &settings.websocket]
        .into_iter()
        .flatten();
    let address = &servers
        .find(|server| !covers_host(known, &server.host))?
        .host;

    let (severity, place) = match certificate {
        Some(_) => (Severity::Error, "cloudcore's certificate"),
        // The certificate may be older than the settings, and have other addresses.
        None => (
            Severity::Warning,
            "the settings from which cloudcore makes its certificate",
        ),
    };
    let message = format!(
        "{} dials {address}, which is not in {place}.",
        edgecore_on(settings.node.as_deref())
    );
    let finding = Finding::of_settings(
        CHECK.code(),
        severity,
        settings,
        &Fault::AddressNotInCertificate.to_string(),
        message,
        add_address(fleet, address),
    );
    Some(finding.fact(format!("the addresses there are {}", some_of(known, 5))))
}

fn from_secret(fleet: &Fleet) -> Option<Finding> {
    let certificate = fleet.snapshot.cloudcore_credentials().server?;
    let missing: Vec<_> = advertised(fleet)
        .iter()
        .filter(|address| !covers_host(certificate.addresses(), address))
        .collect();
    if missing.is_empty() {
        return None;
    }

    let secret = secret(fleet, SERVER_SECRET);
    let message = format!(
        "cloudcore's settings have the address {}, and its certificate in {secret} does not. A \
         node that dials it cannot connect.",
        some_of(missing, 3)
    );
    let lost: Vec<_> = certificate
        .addresses()
        .iter()
        .filter(|address| !covers_host(advertised(fleet), address))
        .collect();

    let remedy = if lost.is_empty() {
        renew_server(fleet)
    } else {
        after_edit(
            fleet,
            &format!(
                "The new certificate would lack {}. Add that to cloudcore.yaml if any node dials \
                 it.",
                some_of(lost, 5)
            ),
        )
    };
    let finding = Finding::new(CHECK.code(), Severity::Warning, secret, message, remedy);
    Some(finding.fact(format!(
        "the certificate is valid for {}",
        some_of(certificate.addresses(), 5)
    )))
}

fn add_address(fleet: &Fleet, address: &str) -> Remedy {
    let certificate = fleet.snapshot.cloudcore_credentials().server;
    let keeps_all = certificate.is_some_and(|old| {
        old.addresses()
            .iter()
            .all(|address| covers_host(advertised(fleet), address))
    });
    if keeps_all && covers_host(advertised(fleet), address) {
        return renew_server(fleet);
    }

    let key = if address.parse::<std::net::IpAddr>().is_ok() {
        "advertiseAddress"
    } else {
        "dnsNames"
    };
    after_edit(
        fleet,
        &format!(
            "Have the node dial an address of the certificate. Or add {address} to \
             modules.cloudHub.{key} in cloudcore.yaml, and keep the addresses that other \
             nodes dial."
        ),
    )
}

fn after_edit(fleet: &Fleet, edit: &str) -> Remedy {
    let mut remedy = renew_server(fleet);
    remedy.summary = format!("{edit} Then: {}", remedy.summary);

    if !fleet.snapshot.cloudcore_is_a_host_service() {
        remedy.fix_commands.insert(
            0,
            fleet.kubectl_on(
                &["edit"],
                &fleet.snapshot.cloudcore.object(&CONFIG_MAP),
                &[],
            ),
        );
    }
    remedy
}
