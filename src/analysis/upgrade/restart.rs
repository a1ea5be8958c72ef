//! What edgecore's restart does to the pods of its node.

use std::collections::BTreeSet;

use super::{Item, Level, Topic, Upgrade};
use crate::kubeedge::defect::RESTART_EMPTIES_VOLUMES;
use crate::kubeedge::release::CONTAINER_HASH_CHANGED_IN;
use crate::model::kinds::pod::Pod;
use crate::model::placement::{Taint, UNREACHABLE};
use crate::model::{HasMeta, Span};
use crate::remedy::Remedy;
use crate::words::{count, some_of};

/// An upgrade of a node can easily take this long.
const SLOW_RESTART: Span = Span::minutes(2);

pub(super) fn items(upgrade: &Upgrade) -> Vec<Item> {
    let mut restarted = Vec::new();
    let mut evicted = Vec::new();
    let mut emptied = Vec::new();
    let mut held = Vec::new();
    let taint = Taint::no_execute(UNREACHABLE);

    for (node, own) in upgrade.older_nodes() {
        let pods = upgrade.fleet.pods_on(node.name());
        for pod in
            pods.filter(|pod| pod.is_active() && upgrade.scope.namespaces.includes(pod.namespace()))
        {
            if own < CONTAINER_HASH_CHANGED_IN && CONTAINER_HASH_CHANGED_IN <= upgrade.to {
                restarted.push(pod);
            } else if RESTART_EMPTIES_VOLUMES.affects(upgrade.to)
                && pod.is_running()
                && upgrade.fleet.snapshot.may_have_directory_volume(pod)
            {
                emptied.push(pod);
            }
            if upgrade.fleet.is_held(pod) {
                held.push(pod);
            }
            if !pod.is_mirror()
                && pod
                    .spec
                    .eviction_delay(&taint)
                    .is_some_and(|delay| delay < SLOW_RESTART)
            {
                evicted.push(pod);
            }
        }
    }

    let mut items = Vec::new();
    if !restarted.is_empty() {
        let message = format!(
            "The containers of {} will restart once, because {CONTAINER_HASH_CHANGED_IN} identifies containers in a new way.",
            count(restarted.len(), "pod")
        );
        let remedy = Remedy::new("Upgrade each node when its applications may restart.");
        items.push(
            Item::new(Topic::Pods, Level::Warning, message)
                .facts([owners(upgrade, &restarted)])
                .remedy(remedy),
        );
    }
    if !emptied.is_empty() {
        let message = format!(
            "edgecore's restart can empty the ConfigMap and emptyDir volumes of {}.",
            count(emptied.len(), "pod")
        );
        let remedy = Remedy::new("After a node's upgrade, reboot it, or replace those pods.");
        items.push(
            Item::new(Topic::Pods, Level::Warning, message)
                .facts([owners(upgrade, &emptied)])
                .remedy(remedy),
        );
    }
    if !held.is_empty() {
        let message = format!(
            "edgecore holds {}. After its restart, releasing a held pod stops every other pod on that node.",
            count(held.len(), "pod")
        );
        let remedy = Remedy::new("Release the held pods before you upgrade their nodes.");
        items.push(
            Item::new(Topic::Pods, Level::Blocks, message)
                .facts([owners(upgrade, &held)])
                .remedy(remedy),
        );
    }
    if !evicted.is_empty() {
        let message = format!(
            "If edgecore is away for {SLOW_RESTART}, {} will be evicted.",
            count(evicted.len(), "pod")
        );
        let remedy = Remedy::new("Give them longer tolerations. The forecast prints the patches.")
            .look(
                upgrade
                    .fleet
                    .kubectl(&["edge", "forecast", "--offline", "3m"]),
            );
        items.push(
            Item::new(Topic::Pods, Level::Warning, message)
                .facts([owners(upgrade, &evicted)])
                .remedy(remedy),
        );
    }
    items
}

fn owners(upgrade: &Upgrade, pods: &[&Pod]) -> String {
    let owners: BTreeSet<_> = pods
        .iter()
        .map(|pod| upgrade.fleet.top_owner(pod))
        .collect();
    some_of(owners, 5)
}
