//! Settings with which cloudcore does not start, or cannot serve any node.

use crate::checks::{Code, Finding, Severity, evidence};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::fault::{FileFault, ListenFault};
use crate::model::Text;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::settings::BadKey;
use crate::remedy::Action;
use crate::remedy::Remedy;

pub(super) fn findings(fleet: &Fleet) -> Vec<Finding> {
    let of_file = fleet.logged_in::<FileFault>().into_iter();
    let of_file = of_file.map(|(fault, logged)| (logged, bad_file(fleet, fault, &logged)));
    let of_listening = fleet.logged_in::<ListenFault>().into_iter();
    let of_listening =
        of_listening.map(|(fault, logged)| (logged, cannot_listen(fleet, fault, &logged)));
    let of_logs = of_file
        .chain(of_listening)
        .filter(|(logged, _)| logged.is_from_cloudcore())
        .map(|(logged, (problem, remedy))| from_log(fleet, &logged, &problem, remedy));

    let bad_keys = fleet
        .snapshot
        .cloudcore_settings()
        .into_iter()
        .flat_map(|settings| &settings.bad_keys);
    of_logs
        .chain(bad_keys.map(|bad| from_settings(fleet, bad)))
        .collect()
}

fn finding(fleet: &Fleet, severity: Severity, message: String, remedy: Remedy) -> Finding {
    Finding::new(
        Code::CloudcoreMisconfigured,
        severity,
        fleet.snapshot.cloudcore.object(&CONFIG_MAP),
        message,
        remedy,
    )
}

/// The fix has no restart, because the user's edit can be wrong too.
fn correct(fleet: &Fleet, what: &str, key: Option<Text>) -> Remedy {
    Remedy::new(what)
        .fix(fleet, [Action::EditCloudcore { key }])
        .and(
            "A cloudcore that keeps crashing reads the new settings by itself. Before you restart \
             a cloudcore that runs, check again that this finding is gone.",
        )
}

fn bad_file(fleet: &Fleet, fault: FileFault, logged: &Logged) -> (String, Remedy) {
    (
        evidence::describe_bad_file(fault, logged),
        correct(
            fleet,
            "Correct that setting.",
            logged.values().setting().map(Text::from),
        ),
    )
}

fn cannot_listen(fleet: &Fleet, fault: ListenFault, logged: &Logged) -> (String, Remedy) {
    match (fault, logged.values().port) {
        (ListenFault::PortInUse, Some(port)) => (
            format!("port {port} is in use on its host"),
            Remedy::new(format!(
                "See what has the port with `ss -ltnp sport = :{port}` on that host. It is often \
                 an older cloudcore. Calico uses 9091: then change \
                 commonConfig.monitorServer.bindAddress."
            )),
        ),
        (ListenFault::PortInUse, None) => (
            "a port is in use on its host".into(),
            Remedy::new("See what has cloudcore's ports with `ss -ltnp` on that host."),
        ),
        (ListenFault::NoAdvertiseAddress, _) => (
            "it has no advertiseAddress".into(),
            correct(
                fleet,
                "Put the IP address that nodes dial into modules.cloudHub.advertiseAddress.",
                Some("modules.cloudHub.advertiseAddress".into()),
            ),
        ),
    }
}

fn from_log(fleet: &Fleet, logged: &Logged, problem: &str, remedy: Remedy) -> Finding {
    finding(
        fleet,
        Severity::Error,
        format!("cloudcore does not start: {problem}."),
        remedy,
    )
    .qualified(&logged.fault().to_string())
    .fact(evidence::seen(fleet, logged))
}

fn from_settings(fleet: &Fleet, bad: &BadKey) -> Finding {
    // A setting that only affects the certificate does no harm while nodes connect. Any other bad
    // setting disconnects all nodes at cloudcore's next start, which can come at any time.
    let is_serving = fleet.snapshot.edge_nodes().any(|node| node.is_connected());
    let severity = if is_serving && bad.is_only_for_the_certificate() {
        Severity::Warning
    } else {
        Severity::Error
    };

    let message = format!(
        "cloudcore cannot work with a setting in cloudcore.yaml: {}.",
        bad.describe()
    );
    finding(
        fleet,
        severity,
        message,
        correct(fleet, "Correct that setting.", bad.path()),
    )
    .qualified(&bad.key)
}
