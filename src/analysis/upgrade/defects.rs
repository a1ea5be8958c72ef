//! The known defects that an upgrade brings or fixes, if they apply to this fleet.

use super::{Item, Level, Topic, Upgrade};
use crate::checks::node::version_defect;
use crate::kubeedge::defect::{self, Component, DEFECTS, Defect};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::remedy::Remedy;
use crate::words::some_of;

pub(super) fn items(upgrade: &Upgrade) -> Vec<Item> {
    let mut items = Vec::new();
    let mut lost = Vec::new();

    for defect in DEFECTS {
        let is_in_target = defect.affects(upgrade.to);
        let exposures = exposures(upgrade, defect, is_in_target);
        if exposures.is_empty() {
            continue;
        }
        if is_in_target {
            items.push(gained(upgrade, defect, &exposures));
        } else {
            lost.push(format!("{}: {}", defect.name, defect.summary));
        }
    }

    if !lost.is_empty() {
        items.push(
            Item::new(
                Topic::Defects,
                Level::Ok,
                "It fixes defects that apply here.".into(),
            )
            .facts(lost),
        );
    } else if items.is_empty() && upgrade.is_known() {
        items.push(Item::new(
            Topic::Defects,
            Level::Ok,
            "It brings no new known defect that applies here.".into(),
        ));
    }
    items
}

fn gained(upgrade: &Upgrade, defect: &Defect, exposures: &[String]) -> Item {
    // A defect of edgecore can stop pods. Such a defect blocks the upgrade if a later release has
    // the fix.
    let fixed_in = defect.fix_for(upgrade.to);
    let level = if defect.component == Component::Edgecore && fixed_in.is_some() {
        Level::Blocks
    } else {
        Level::Warning
    };

    let message = format!(
        "In {} {}, {}.",
        defect.component, upgrade.to, defect.summary
    );
    let item = Item::new(Topic::Defects, level, message).facts([some_of(exposures, 3)]);
    match fixed_in {
        Some(fixed_in) => item.remedy(Remedy::new(format!("Go to {fixed_in} or later instead."))),
        None => item,
    }
}

/// Where the defect matters. Only the programs that gain or lose the defect in the upgrade count.
fn exposures(upgrade: &Upgrade, defect: &Defect, is_in_target: bool) -> Vec<String> {
    if defect.component == Component::Cloudcore {
        let changes = defect.affects(upgrade.from) != is_in_target;
        return Vec::from_iter(of_cloudcore(upgrade, defect).filter(|_| changes));
    }

    // The upgrade restarts edgecore, so a defect of restarts matters even if the node had it
    // before.
    let strikes = is_in_target
        && [&defect::RESTART_DROPS_PODS, &defect::HOST_PORT_REJECTION].contains(&defect);
    let changed = upgrade
        .older_nodes()
        .filter(|(_, own)| strikes || defect.affects(*own) != is_in_target);
    changed
        .filter_map(|(node, _)| of_node(upgrade, node, defect))
        .collect()
}

fn of_node(upgrade: &Upgrade, node: &Node, defect: &Defect) -> Option<String> {
    let fleet = upgrade.fleet;
    let mut pods = fleet.pods_on(node.name()).filter(|pod| pod.is_active());
    let runs = |pod: &Pod| format!("{} runs {}", node.name(), pod.reference());

    if *defect == defect::KUBE_PROXY_BLOCKS_START {
        pods.find(|pod| pod.name().starts_with("kube-proxy"))
            .map(runs)
    } else if [
        &defect::RESTART_DROPS_PODS,
        &defect::IGNORED_POD_DELETE,
        &defect::STUB_DELETE_DROPS_PODS,
    ]
    .contains(&defect)
    {
        // Any pod can be deleted during some later outage.
        pods.next().map(runs)
    } else {
        version_defect::exposure(fleet, node, defect)
    }
}

fn of_cloudcore(upgrade: &Upgrade, defect: &Defect) -> Option<String> {
    let fleet = upgrade.fleet;
    if *defect == defect::DEVICE_WITHOUT_MODEL {
        // Such a Device has an item of its own.
        None
    } else if *defect == defect::REPORTS_CREATE_NO_TWIN {
        fleet
            .devices()
            .next()
            .map(|device| format!("the cluster has {}", device.reference()))
    } else if [&defect::NULL_NAMESPACE, &defect::DISCONNECT_LOOP].contains(&defect) {
        let is_off = fleet
            .snapshot
            .cloudcore_settings()
            .is_some_and(|settings| settings.dynamic_controller != Some(true));
        (!is_off).then(|| "it applies while dynamicController is on".to_owned())
    } else {
        Some("it applies to any fleet".to_owned())
    }
}
