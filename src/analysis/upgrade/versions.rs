//! Whether the releases are known, and whether they work with Kubernetes and with each other.

use super::{Item, Level, Topic, Upgrade};
use crate::kubeedge::release::{self, INCOMPATIBLE_PATCH_ENCODING};
use crate::kubeedge::{Version, changes};
use crate::model::HasMeta;
use crate::remedy::Action;
use crate::remedy::Remedy;
use crate::words::{count, some_of};

pub(super) fn items(upgrade: &Upgrade) -> Vec<Item> {
    let Upgrade { from, to, .. } = *upgrade;
    if to < from {
        let message = format!(
            "{to} is older than cloudcore {from}. KubeEdge has no way back for its CRDs and settings."
        );
        return vec![Item::new(Topic::Release, Level::Blocks, message)];
    }

    let items = [
        unknown_release(upgrade),
        kubernetes(upgrade),
        unknown_nodes(upgrade),
        newer_nodes(upgrade),
        patch_encoding(upgrade),
        offline_nodes(upgrade),
        changes_on_nodes(upgrade),
    ];
    items.into_iter().flatten().collect()
}

fn unknown_release(upgrade: &Upgrade) -> Option<Item> {
    if let Some(last) = release::last_of_line(upgrade.to) {
        let message = format!(
            "{} is newer than the last release of its line that this program knows, {last}. It may \
             not exist, and its own changes were not checked.",
            upgrade.to
        );
        let remedy = Remedy::new(format!(
            "Check that KubeEdge has this release, or choose {last}."
        ));
        return (upgrade.to > last)
            .then(|| Item::new(Topic::Release, Level::Unknown, message).remedy(remedy));
    }

    let (oldest, _) = release::COMPATIBILITY.first()?;
    let (newest, _) = release::COMPATIBILITY.last()?;
    let side = if release::is_newer_than_table(upgrade.to) {
        "newer"
    } else {
        "older"
    };
    let message = format!(
        "{} is {side} than the releases that this program knows, v1.{oldest} to v1.{newest}. Its own \
         requirements, changes and defects were not checked.",
        upgrade.to
    );
    Some(
        Item::new(Topic::Release, Level::Unknown, message)
            .remedy(Remedy::new("Read its changelog, or update kubectl-edge.")),
    )
}

fn kubernetes(upgrade: &Upgrade) -> Option<Item> {
    let listed = release::compatible_kubernetes(upgrade.to)?;
    let supports = format!(
        "KubeEdge {} supports Kubernetes 1.{} to 1.{}",
        upgrade.to,
        listed.start(),
        listed.end()
    );

    // A dump lacks the API server's version. The cloud nodes usually have the same version.
    let snapshot = upgrade.fleet.snapshot;
    let of_server = snapshot
        .kubernetes_version
        .as_deref()
        .and_then(Version::leading);
    let cloud_nodes = upgrade.fleet.nodes().filter(|node| !node.is_edge());
    let of_nodes = cloud_nodes
        .filter_map(|node| Version::leading(node.kubelet_version()?))
        .max();
    let Some(version) = of_server.or(of_nodes) else {
        return Some(Item::new(
            Topic::Kubernetes,
            Level::Unknown,
            format!("{supports}. The cluster's version is not in the input."),
        ));
    };

    let item = if version.minor < *listed.start() {
        Item::new(
            Topic::Kubernetes,
            Level::Blocks,
            format!("{supports}, and the cluster runs {version}."),
        )
        .remedy(Remedy::new(format!(
            "Upgrade Kubernetes to 1.{} first, or choose an older KubeEdge.",
            listed.start()
        )))
    } else if version.minor > *listed.end() {
        Item::new(
            Topic::Kubernetes,
            Level::Warning,
            format!(
                "{supports}, and the cluster runs {version}. Its newer features will not work on edge nodes."
            ),
        )
    } else {
        Item::new(
            Topic::Kubernetes,
            Level::Ok,
            format!("{supports}, and the cluster runs {version}."),
        )
    };
    Some(
        item.facts(
            of_server.is_none().then(|| {
                "that is the newest kubelet of the nodes that are not edge nodes".to_owned()
            }),
        ),
    )
}

/// The item with the order of the steps. It is made last, because it depends on the other items and
/// ends with the upgrade itself.
pub(super) fn order(upgrade: &Upgrade, others: &[Item]) -> Item {
    let Upgrade {
        fleet, from, to, ..
    } = *upgrade;
    let nodes = count(upgrade.older_nodes().count(), "node");
    if from == to {
        let message = format!("cloudcore runs {to} already. That leaves edgecore on {nodes}.");
        return Item::new(Topic::Order, Level::Ok, message);
    }

    let message = format!(
        "The order is CRDs, cloudcore, and then edgecore on {nodes}. No edgecore may be newer than cloudcore."
    );
    let advice = if others.iter().any(|item| item.level <= Level::Unknown) {
        "Do not run these commands yet. First solve each BLOCKS item and check each UNKNOWN item \
         above. Then apply the CRDs, and then upgrade cloudcore."
    } else {
        "When the CRDs are applied, upgrade cloudcore."
    };
    let remedy = Remedy::new(advice).fix(fleet, [Action::UpgradeCloudcore(to)]);
    match remedy.withheld.first() {
        Some(withheld) => {
            let message = format!(
                "The upgrade restarts cloudcore, which is not safe now: {}.",
                withheld.reason
            );
            Item::new(Topic::Order, Level::Blocks, message).remedy(remedy)
        }
        None => Item::new(Topic::Order, Level::Ok, message).remedy(remedy),
    }
}

/// The first few names of the nodes, as text. `None` if there are no nodes.
fn names<'a>(nodes: impl Iterator<Item = &'a (impl HasMeta + 'a)>) -> Option<String> {
    Some(some_of(nodes.map(HasMeta::name), 5)).filter(|names| !names.is_empty())
}

fn unknown_nodes(upgrade: &Upgrade) -> Option<Item> {
    let nodes = names(
        upgrade
            .nodes()
            .filter(|node| Version::of_edgecore(node).is_none()),
    )?;
    Some(Item::new(
        Topic::Nodes,
        Level::Unknown,
        format!("The release of edgecore is not known on {nodes}."),
    ))
}

fn newer_nodes(upgrade: &Upgrade) -> Option<Item> {
    let nodes = names(
        upgrade
            .nodes()
            .filter(|node| Version::of_edgecore(node).is_some_and(|own| own > upgrade.to)),
    )?;
    let message = format!("edgecore would still be newer than cloudcore on {nodes}.");
    Some(
        Item::new(Topic::Skew, Level::Warning, message)
            .remedy(Remedy::new("Choose a release that is at least theirs.")),
    )
}

fn patch_encoding(upgrade: &Upgrade) -> Option<Item> {
    let affected = || {
        upgrade
            .older_nodes()
            .filter(|(_, own)| *own == INCOMPATIBLE_PATCH_ENCODING)
            .map(|(node, _)| node)
    };
    let nodes = names(affected())?;

    let level = if affected().all(|node| node.is_connected()) {
        Level::Warning
    } else {
        Level::Blocks
    };
    let message = format!(
        "edgecore {INCOMPATIBLE_PATCH_ENCODING} on {nodes} cannot post its status to a newer cloudcore."
    );
    Some(Item::new(Topic::Skew, level, message).remedy(Remedy::new(
        "Have these nodes online, and upgrade them right after cloudcore.",
    )))
}

fn offline_nodes(upgrade: &Upgrade) -> Option<Item> {
    let offline = || {
        upgrade
            .older_nodes()
            .filter(|(node, _)| !node.is_connected())
    };
    let nodes = names(offline().map(|(node, _)| node))?;
    let oldest = offline().map(|(_, own)| own).min()?;

    let message = format!(
        "Offline nodes cannot be upgraded now: {nodes}. They come back with edgecore as old as {oldest}, under cloudcore {}.",
        upgrade.to
    );
    Some(
        Item::new(Topic::Skew, Level::Warning, message).remedy(Remedy::new(
            "Leave them out of an upgrade job, and upgrade each when it is back.",
        )),
    )
}

fn changes_on_nodes(upgrade: &Upgrade) -> Option<Item> {
    let oldest = upgrade.older_nodes().map(|(_, own)| own).min()?;
    let facts: Vec<_> = changes::between(oldest, upgrade.to)
        .map(|(since, change)| format!("from {since}, {change}"))
        .collect();
    if facts.is_empty() {
        return None;
    }

    let message =
        "Some changes can keep the new edgecore from starting, and show only on the device."
            .to_owned();
    Some(
        Item::new(Topic::Nodes, Level::Warning, message)
            .facts(facts)
            .remedy(Remedy::new(
                "Upgrade one node first, where you can reach it.",
            )),
    )
}
