use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, evidence};
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::Fault;
use crate::kubeedge::defect::REPORTS_CREATE_NO_TWIN;
use crate::model::kinds::device::{DEVICE, Device};
use crate::model::kinds::device_status::DEVICE_STATUS;
use crate::model::kinds::record::Acknowledged;
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::DeviceSilent,
    explanation: Explanation {
        severity: "warning",
        summary: "A Device has arrived on its node, and does not report.",
        meaning: "The Device is set to report to the cloud, but has not reported for 10 minutes, \
            or for three report cycles if that is longer. For example, a Device that reports every \
            hour gives a finding after three hours. Or edgecore's log says that no mapper serves \
            the Device's protocol.",
        mechanism: "A mapper on the node talks to the device, and reports through edgecore. \
            Mappers are not API objects, so the cloud sees only that the reports stop.",
        releases: "All. From v1.23.0 the reports are in a DeviceStatus.",
        defects: &[&REPORTS_CREATE_NO_TWIN],
        look_alikes: "A Device without reportToCloud, and a Device on an offline node. If a mapper \
            reports only changes, give the Device the annotation \
            kubectl-edge/ignore=device-silent.",
        fix: "Run a mapper for the Device's protocol on the Device's node, and read the mapper's \
            log.",
        guards: &[],
    },
    needs: &[Need::NODES, Need::DEVICES, Need::DEVICE_STATUSES],
    also_reads: &[
        Need::RECORDS,
        Need::NodeLeases,
        Need::CloudcorePods,
        Need::PODS,
    ],
    run,
};

inventory::submit!(&CHECK);

const SILENCE: Span = Span::minutes(10);
const CYCLES_MISSED: i64 = 3;

fn run(fleet: &Fleet) -> Vec<Finding> {
    // Only the first finding about a Device is kept. The log says more, so its findings come first.
    let logged = fleet.logged(|fault| fault == Fault::NoMapper);
    let of_logs = logged
        .iter()
        .filter_map(|logged| without_mapper(fleet, logged));
    of_logs
        .chain(
            fleet
                .devices()
                .filter_map(|device| without_reports(fleet, device)),
        )
        .collect()
}

fn without_reports<'a>(fleet: &Fleet<'a>, device: &'a Device) -> Option<Finding> {
    let interval = device.report_interval()?;
    let node = fleet
        .node_of_device(device)
        .present()
        .filter(|node| node.is_connected())?;
    let record = fleet.record_of_device(device).present()?;
    let reports = fleet
        .reports_of(device)
        .filter(|reports| !reports.has_undated_value())?;

    let limit = SILENCE.max(Span::seconds(
        interval.as_seconds().saturating_mul(CYCLES_MISSED),
    ));
    let expected_since = Time::latest([record.metadata.created, node.state_since()]);
    // A report's time comes from the node's clock, which may differ from the cluster's clock.
    let node_time = fleet.last_contact(node).unwrap_or(fleet.now);
    if !matches!(record.acknowledged(), Acknowledged::Version(1..))
        || !fleet.is_older(expected_since, limit)
        || reports.last().is_some_and(|last| node_time - last <= limit)
    {
        return None;
    }

    let object = device.reference();
    let name = node.name();
    let message = match reports.last() {
        Some(last) => format!(
            "{object} on node {name} has not reported for {}.",
            node_time - last
        ),
        None => format!("{object} has arrived on node {name}, and has never reported."),
    };
    let fixed_in = fleet
        .cloudcore_of_device(device)
        .and_then(|version| REPORTS_CREATE_NO_TWIN.fix_for(version));
    let mut remedy = Remedy::new(
        "Check that a mapper for its protocol runs on the node, and read that mapper's log.",
    )
    .look_on_device("journalctl -u edgecore | grep -i dmi")
    .look(fleet.kubectl(&["edge", "pods", "--node", name]));
    if let Some(fixed_in) = fixed_in.filter(|_| reports.twins.is_empty()) {
        remedy = remedy.and(&format!(
            "This cloudcore can also drop its reports; upgrade it to {fixed_in} or later."
        ));
    }

    let status = ObjectRef::new(&DEVICE_STATUS, device.namespace(), device.name());
    let finding = Finding::new(
        CHECK.code,
        Severity::Warning,
        object.clone(),
        message,
        remedy,
    )
    .on_node(name)
    .facts(
        reports
            .state
            .non_empty()
            .map(|state| format!("its last state is {state}")),
    )
    .resting_on([object.clone(), node.reference()])
    .resting_on(Some(status).filter(|status| fleet.snapshot.find(status).is_present()))
    .leaving_the_fix_to_its_cause();
    Some(finding)
}

/// `None` if the cluster shows that the Device has reported since the log line, or has left the
/// node.
fn without_mapper(fleet: &Fleet, logged: &Logged) -> Option<Finding> {
    let name = logged.values().device.as_deref()?;

    // The log line gives no namespace.
    let device = fleet.devices().find(|device| {
        device.name() == name
            && logged
                .node()
                .is_none_or(|node| device.node_name() == Some(node))
    });
    let last_report = device.and_then(|device| fleet.reports_of(device)?.last());
    let has_reported_since =
        last_report.is_some_and(|report| logged.entry.last.is_none_or(|line| report > line));
    if has_reported_since || (device.is_none() && fleet.snapshot.coverage.has_list(&DEVICE)) {
        return None;
    }

    let object = device.map_or_else(|| ObjectRef::new(&DEVICE, None, name), Device::reference);
    let node = logged.node().or(device.and_then(Device::node_name));
    let protocol = logged.values().protocol().unwrap_or("of the Device");
    let message = format!(
        "No mapper serves {}: none has registered for the protocol {protocol}.",
        object.on_node(node)
    );
    let remedy = Remedy::new(format!(
        "Run a mapper on that node whose protocol is exactly {protocol}, with /etc/kubeedge mounted \
         so that it finds edgecore's socket."
    ));
    let finding = Finding::new(CHECK.code, Severity::Warning, object, message, remedy);
    Some(finding.on_node(node).fact(evidence::seen(fleet, logged)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::CHECK;
    use crate::testing::{NOW, Scene};

    fn twins(seconds_ago: i64) -> Value {
        let timestamp = ((NOW.unix() - seconds_ago) * 1000).to_string();
        let reported = json!({"value": "21", "metadata": {"timestamp": timestamp}});
        json!({"status": {"twins": [{"propertyName": "celsius", "reported": reported}]}})
    }

    fn reporting(cycle: i64) -> Scene {
        let property = json!({"name": "celsius", "reportToCloud": true, "reportCycle": cycle});
        Scene::healthy().device("oven", "edge-a").patch(
            "Device",
            "oven",
            json!({"spec": {"properties": [property]}}),
        )
    }

    #[test]
    fn a_device_that_should_report_and_does_not_is_silent() {
        let last_heard = |seconds| reporting(10_000).patch("DeviceStatus", "oven", twins(seconds));

        assert!(
            reporting(10_000)
                .only(CHECK.code.name())
                .message
                .ends_with("has never reported.")
        );
        assert!(
            last_heard(903)
                .only(CHECK.code.name())
                .message
                .ends_with("has not reported for 15m.")
        );
        last_heard(500).assert_quiet();
        last_heard(903).back_since("edge-a", 300).assert_quiet();
        last_heard(903)
            .offline("edge-a", 900)
            .assert_none(CHECK.code.name());
    }

    #[test]
    fn a_device_that_need_not_report_yet_or_whose_reports_were_not_read_is_not() {
        let hourly = reporting(3_600_000);
        hourly
            .clone()
            .patch("DeviceStatus", "oven", twins(7000))
            .assert_quiet();
        hourly
            .patch("DeviceStatus", "oven", twins(11_000))
            .only(CHECK.code.name());

        Scene::healthy().device("oven", "edge-a").assert_quiet();
        reporting(10_000)
            .without_kind("DeviceStatus")
            .assert_quiet();
    }

    #[test]
    fn before_1_23_the_reports_are_in_the_device() {
        let old = || {
            reporting(10_000)
                .without_kind("DeviceStatus")
                .release("edge-a", "v1.22.0")
        };

        old().patch("Device", "oven", twins(60)).assert_quiet();
        old()
            .patch("Device", "oven", twins(900))
            .only(CHECK.code.name());
    }

    #[test]
    fn a_log_names_the_protocol_until_the_device_reports() {
        let failed = "E1225 11:58:00.000000 1 dmiworker.go:132] add device oven failed with err: fail to get dmi client of protocol modbus\n";
        let reported =
            "I1225 11:59:00.000000 1 twin.go:125] Begin to update twin of the device plant/oven\n";

        let finding = reporting(10_000).log(failed).only(CHECK.code.name());

        assert_eq!(
            finding.message,
            "No mapper serves Device plant/oven on edge-a: none has registered for the protocol modbus."
        );
        Scene::healthy().log(failed).only(CHECK.code.name());
        Scene::healthy()
            .log(&format!("{failed}{reported}"))
            .assert_quiet();
        reporting(10_000)
            .patch("DeviceStatus", "oven", twins(20))
            .log(failed)
            .assert_quiet();
    }
}
