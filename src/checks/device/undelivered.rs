use super::{TIME_TO_ACT, TIME_TO_CATCH_UP};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, MissingPermission};
use crate::kubeedge::requirements::Permission;
use crate::model::kinds::device::Device;
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Time};
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;
use crate::remedy::Setting;
use crate::snapshot::Denial;

pub static CHECK: Check = Check {
    code: Code::DeviceUndelivered,
    explanation: Explanation {
        severity: "error",
        summary: "A Device never reached its node, which is connected.",
        meaning: "The Device is over two minutes old, its node has been connected for a minute, \
            and the Device has no ObjectSync for that node.",
        mechanism: "cloudcore sends a Device when it first sees it, and only then creates its \
            ObjectSync. If this fails, for example because a permission or a CRD is missing, \
            cloudcore does not try again until it restarts.",
        releases: "From v1.12.0; older releases keep no ObjectSync of a Device. With the role \
            that v1.23 ships, no Device is delivered.",
        defects: &[],
        look_alikes: "A Device whose node is offline or does not exist. A Device whose ObjectSync \
            is behind is reported as sync-behind.",
        fix: "Repair the cause, if the finding names one. Then restart cloudcore.",
        guards: &[Guard::CloudcoreStart],
    },
    needs: &[Need::NODES, Need::DEVICES],
    also_reads: &[
        Need::RECORDS,
        Need::NodeLeases,
        Need::CloudcorePods,
        Need::CloudcoreSettings,
    ],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let valid = fleet
        .devices()
        .filter(|device| device.has_model_ref() && !device.metadata.is_terminating());
    valid.filter_map(|device| finding(fleet, device)).collect()
}

fn remedy(fleet: &Fleet) -> Remedy {
    if fleet.is_device_controller_off() {
        let turn_on = Action::SetCloudcore(vec![Setting::Module("deviceController")]);
        return Remedy::new("Turn the device controller on, and restart cloudcore.")
            .fix(fleet, [turn_on, Action::RestartCloudcore]);
    }

    let grants = grants_that_may_be_missing(fleet);
    let summary = if grants.is_empty() {
        "Restart cloudcore, which then sends every Device again."
    } else {
        "The role that this release ships lacks devicestatuses, and no Device is sent without \
         that permission. Grant it, which changes nothing if cloudcore has it already. Then \
         restart cloudcore, which sends every Device again."
    };
    Remedy::new(summary)
        .fix(
            fleet,
            grants
                .into_iter()
                .map(Action::Grant)
                .chain([Action::RestartCloudcore]),
        )
        .and("If that does not help, its log says why.")
        .look(fleet.kubectl(&["edge", "doctor", "--logs"]))
}

/// The permissions that the release's role is known to lack. Empty if the API server was asked
/// about the permissions; with a dump, it was not asked.
fn grants_that_may_be_missing(fleet: &Fleet) -> Vec<MissingPermission> {
    let installation = fleet.installation();
    let (None, Some(release), Some(user)) = (
        &fleet.snapshot.cloudcore.denials,
        installation.release,
        installation.user(),
    ) else {
        return Vec::new();
    };

    let never_shipped = Permission::of_release(release, false)
        .filter(|needed| Permission::is_missing_from_chart(needed.resource));
    let denials: Vec<_> = never_shipped
        .map(|needed| Denial {
            user: user.as_str().into(),
            verb: needed.verb.into(),
            resource: needed.resource.into(),
            group: needed.group.into(),
        })
        .collect();
    MissingPermission::of_denials(&denials)
}

fn finding(fleet: &Fleet, device: &Device) -> Option<Finding> {
    let node = fleet.node_of_device(device).present()?;
    // The Device may have been given this node in its last change.
    let changed = Time::latest([device.metadata.created, device.metadata.written])?;
    if !fleet.record_of_device(device).is_absent()
        || !node.is_edge()
        || !node.is_connected()
        || !fleet.is_older(node.state_since(), TIME_TO_CATCH_UP)
        || !fleet.is_older(Some(changed), TIME_TO_ACT)
    {
        return None;
    }

    let object = device.reference();
    let name = node.name();
    let message = format!("{object} never reached node {name}, which is connected.");
    let remedy = remedy(fleet);

    let finding = Finding::new(CHECK.code, Severity::Error, object.clone(), message, remedy)
        .on_node(name)
        .fact(format!(
            "created or changed {}, and it has no ObjectSync",
            fleet.when(changed)
        ))
        .resting_on([object, node.reference()])
        .resting_on([Record::reference_for(
            name,
            device.namespace(),
            &device.metadata.uid,
        )])
        .leaving_the_fix_to_its_cause();
    Some(finding)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Action, CHECK, Setting};
    use crate::testing::{Scene, ago};

    fn unsent() -> Scene {
        Scene::healthy()
            .device("oven", "edge-b")
            .patch("Device", "oven", json!({"metadata": {"uid": "uid-new"}}))
            .without("ObjectSync", "edge-b.uid-oven")
    }

    #[test]
    fn a_device_without_a_record_on_a_connected_node_is_undelivered() {
        assert_eq!(unsent().codes(), [CHECK.code.name()]);
        Scene::healthy().device("oven", "edge-b").assert_quiet();
    }

    #[test]
    fn no_restart_is_offered_where_it_cannot_help() {
        let finding = unsent()
            .cloudcore_config("deviceController: {enable: false}")
            .only(CHECK.code.name());
        let steps = finding
            .remedy
            .steps
            .iter()
            .filter(|step| !step.is_read_only());
        assert_eq!(
            Vec::from_iter(steps.map(|step| &step.action)),
            [
                &Action::SetCloudcore(vec![Setting::Module("deviceController")]),
                &Action::RestartCloudcore
            ]
        );

        let in_the_cloud = json!({"metadata": {"labels": null}, "status": {"nodeInfo": {"kubeletVersion": "v1.32.0"}}});
        assert_eq!(
            unsent()
                .patch("Node", "edge-b", in_the_cloud)
                .only("device-node-missing")
                .message,
            "Device plant/oven names node edge-b, which is no edge node, so it goes nowhere."
        );
    }

    #[test]
    fn it_is_quiet_while_the_device_may_still_arrive_or_gets_no_record() {
        let just_moved = json!({"metadata": {"managedFields": [{"time": ago(60)}]}});

        unsent().patch("Device", "oven", just_moved).assert_quiet();
        unsent().back_since("edge-b", 30).assert_quiet();
        unsent()
            .offline("edge-b", 600)
            .assert_none(CHECK.code.name());
        unsent()
            .release("edge-b", "v1.11.1")
            .assert_none(CHECK.code.name());
        unsent()
            .without_kind("ObjectSync")
            .assert_none(CHECK.code.name());
    }
}
