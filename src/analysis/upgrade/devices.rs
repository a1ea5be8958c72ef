//! Upgrade checks of the Device API. That API has changed three times, and nothing converts its
//! objects.

use super::{Item, Level, Topic, Upgrade};
use crate::kubeedge::defect::DEVICE_WITHOUT_MODEL;
use crate::kubeedge::release::{
    DEVICE_STATUS_SINCE, DEVICE_V1BETA1_SINCE, NAMESPACED_DEVICE_MODELS_SINCE,
};
use crate::model::HasMeta;
use crate::model::kinds::device::{DEVICE, Device};
use crate::remedy::Remedy;
use crate::snapshot::GapReason;
use crate::words::{count, some_of};

pub(super) fn items(upgrade: &Upgrade) -> Vec<Item> {
    let fleet = upgrade.fleet;
    let total = fleet.devices().count();
    if total == 0 {
        return Vec::from_iter(unread(upgrade));
    }

    let mut items = Vec::new();
    if upgrade.crosses(DEVICE_V1BETA1_SINCE) {
        let message = format!(
            "The Device API goes from v1alpha2 to v1beta1 with {DEVICE_V1BETA1_SINCE}. Nothing converts the {} here, and their mappers need new versions too.",
            count(total, "Device")
        );
        let remedy = Remedy::new("Save the Devices and their models, and rewrite them as v1beta1. Delete the old ones before you apply the new CRDs.")
            .look(fleet.kubectl(&["get", "devices,devicemodels", "-A", "-o", "yaml"]));
        items.push(Item::new(Topic::Devices, Level::Blocks, message).remedy(remedy));
    }

    let has_foreign_model = |device: &Device| {
        fleet
            .model_of(device)
            .present()
            .is_some_and(|model| model.namespace() != device.namespace())
    };
    if upgrade.crosses(NAMESPACED_DEVICE_MODELS_SINCE)
        && let Some(names) = names_of(upgrade, has_foreign_model)
    {
        let message = format!(
            "From {NAMESPACED_DEVICE_MODELS_SINCE} a model must be in its Device's namespace, and is not for {names}."
        );
        items.push(
            Item::new(Topic::Devices, Level::Blocks, message)
                .remedy(Remedy::new("Copy each model into that namespace.")),
        );
    }

    let crashes = |device: &Device| device.node_name().is_some() && !device.has_model_ref();
    if DEVICE_WITHOUT_MODEL.affects(upgrade.to)
        && let Some(names) = names_of(upgrade, crashes)
    {
        let message = format!(
            "The new cloudcore would crash, because there is no deviceModelRef in {names}."
        );
        items.push(
            Item::new(Topic::Devices, Level::Blocks, message)
                .remedy(Remedy::new("Give each a model, or take it off its node.")),
        );
    }

    if upgrade.crosses(DEVICE_STATUS_SINCE) {
        let message = format!(
            "From {DEVICE_STATUS_SINCE} a device's reports are in a DeviceStatus of its name, and no longer in the Device."
        );
        items.push(
            Item::new(Topic::Devices, Level::Warning, message).remedy(Remedy::new(
                "Change the programs that read status.twins of a Device.",
            )),
        );
    }
    items
}

fn names_of(upgrade: &Upgrade, is_affected: impl Fn(&Device) -> bool) -> Option<String> {
    let affected = upgrade.fleet.devices().filter(|device| is_affected(device));
    Some(some_of(affected.map(Device::reference), 5)).filter(|names| !names.is_empty())
}

/// An item that says the Devices were not read. An upgrade that changes the Device API cannot then
/// be called safe.
fn unread(upgrade: &Upgrade) -> Option<Item> {
    let changes = [
        DEVICE_V1BETA1_SINCE,
        NAMESPACED_DEVICE_MODELS_SINCE,
        DEVICE_STATUS_SINCE,
    ];
    let coverage = &upgrade.fleet.snapshot.coverage;
    let gap = coverage.gap(&DEVICE, &upgrade.scope.namespaces);
    if coverage.has_list(&DEVICE)
        || gap.reason == GapReason::NotServed
        || !changes.into_iter().any(|release| upgrade.crosses(release))
    {
        return None;
    }

    let message = format!(
        "This upgrade changes the Device API, and it is not known whether there are Devices ({gap})."
    );
    Some(Item::new(Topic::Devices, Level::Unknown, message))
}
