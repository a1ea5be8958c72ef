//! The CRDs and the permissions that the new cloudcore needs.

use super::{Item, Level, Topic, Upgrade};
use crate::fleet::MissingPermission;
use crate::kubeedge::requirements::{Crd, Permission, is_device_group, is_sync_crd};
use crate::model::kinds::node_job::NODE_JOBS;
use crate::model::{Namespaces, Resource};
use crate::remedy::Action;
use crate::remedy::Remedy;
use crate::snapshot::GapReason;
use crate::words::some_of;

pub(super) fn items(upgrade: &Upgrade) -> Vec<Item> {
    let mut items = vec![crds(upgrade)];
    items.extend(schemas(upgrade));
    items.extend(permissions(upgrade));
    items
}

/// Whether a live cluster was read. Only a live cluster is asked what the new release needs. A
/// snapshot has the answers for the release that was running.
fn is_live(upgrade: &Upgrade) -> bool {
    upgrade.fleet.snapshot.origin.context.is_some()
}

/// Whether the fleet uses the feature that this API group belongs to.
fn is_in_use(upgrade: &Upgrade, group: &str) -> bool {
    is_sync_crd(group) || (is_device_group(group) && upgrade.fleet.devices().next().is_some())
}

fn crds(upgrade: &Upgrade) -> Item {
    let Upgrade {
        fleet, from, to, ..
    } = *upgrade;
    let is_new = |crd: &Crd| {
        Crd::of_release(from).all(|old| old.name() != crd.name() || old.version != crd.version)
    };
    let is_unserved = |crd: &Crd| {
        fleet
            .snapshot
            .cloudcore
            .unserved_crds
            .iter()
            .any(|name| *name == *crd.name())
    };
    let missing: Vec<_> = Crd::of_release(to)
        .filter(|crd| is_unserved(crd) || (!is_live(upgrade) && is_new(crd)))
        .collect();
    if missing.is_empty() {
        return Item::new(
            Topic::Crds,
            Level::Ok,
            "No CRD that it is known to need is missing.".into(),
        );
    }

    let is_needed = missing.iter().any(|crd| is_in_use(upgrade, crd.group));
    let (level, state) = match (is_needed, is_live(upgrade)) {
        (true, true) => (Level::Blocks, "that the cluster lacks"),
        (true, false) => (
            Level::Unknown,
            "that are new, and files do not show whether they are there",
        ),
        (false, true) => (
            Level::Warning,
            "that the cluster lacks, for features that may not be in use",
        ),
        (false, false) => (
            Level::Warning,
            "that are new, for features that may not be in use",
        ),
    };
    let message = format!("{to} needs CRDs {state}. Helm does not upgrade CRDs.");

    let mut remedy = Remedy::new("Apply them just before cloudcore's upgrade.");
    let changes_version = |crd: &Crd| {
        Crd::of_release(from).any(|old| old.name() == crd.name() && old.version != crd.version)
    };
    let holds_objects = |crd: &Crd| {
        let snapshot = fleet.snapshot;
        let mut resources = snapshot
            .catalog
            .iter()
            .filter(|resource| resource.plural == crd.plural && resource.kind.group == crd.group);
        // A kind that was not read may have objects too.
        changes_version(crd)
            && resources.any(|Resource { kind, .. }| {
                let is_unserved =
                    snapshot.coverage.gap(kind, &Namespaces::All).reason == GapReason::NotServed;
                snapshot.objects.count(kind) > 0
                    || !(is_unserved || snapshot.coverage.covers(kind, None))
            })
    };
    if missing.iter().any(|crd| holds_objects(crd)) {
        remedy = remedy.and("There is no command for a kind that changes its version and may have objects. Nothing converts those, so save and delete them first.");
    }
    if missing
        .iter()
        .any(|crd| crd.group == NODE_JOBS[0].group.as_str())
    {
        remedy = remedy.and("Node jobs of an older version stop working.");
    }
    // Offer no command for a CRD whose new version would leave existing objects unusable.
    for crd in missing.iter().filter(|crd| !holds_objects(crd)) {
        remedy = remedy.fix(fleet, [Action::ApplyCrd { crd, release: to }]);
    }
    let facts = missing
        .iter()
        .map(|crd| format!("{} at {}", crd.name(), crd.version));
    Item::new(Topic::Crds, level, message)
        .facts(facts)
        .remedy(remedy)
}

/// A warning to apply the existing CRDs again. A CRD can gain a field and keep its version, and the
/// API server drops any field that the installed CRD lacks.
fn schemas(upgrade: &Upgrade) -> Option<Item> {
    let Upgrade {
        fleet, from, to, ..
    } = *upgrade;
    if to.minor <= from.minor {
        return None;
    }

    let is_kept = |crd: &&Crd| {
        Crd::of_release(from).any(|old| old.name() == crd.name() && old.version == crd.version)
    };
    let mut remedy = Remedy::new("Apply those of the new release just before cloudcore's upgrade.");
    for crd in Crd::of_release(to).filter(is_kept) {
        remedy = remedy.fix(fleet, [Action::ApplyCrd { crd, release: to }]);
    }
    let message =
        format!("The CRDs of {to} may have new fields, which the installed ones would drop.");
    Some(Item::new(Topic::Crds, Level::Warning, message).remedy(remedy))
}

fn permissions(upgrade: &Upgrade) -> Vec<Item> {
    let Upgrade { fleet, to, .. } = *upgrade;
    let Some(denials) = fleet
        .snapshot
        .cloudcore
        .denials
        .as_ref()
        .filter(|_| is_live(upgrade))
    else {
        return vec![unreviewed_permissions(upgrade)];
    };
    if denials.is_empty() {
        return vec![Item::new(
            Topic::Permissions,
            Level::Ok,
            "cloudcore has every permission that it is known to need.".into(),
        )];
    }

    let item = |missing: MissingPermission| {
        let MissingPermission {
            resource,
            group,
            verbs,
            ..
        } = &missing;
        let level = if is_in_use(upgrade, group) || Permission::is_for_authorization(resource) {
            Level::Blocks
        } else {
            Level::Warning
        };
        let effect = if is_device_group(group) {
            "The chart does not grant it, and no Device is delivered without it."
        } else if Permission::is_missing_from_chart(resource) {
            "The chart does not grant it."
        } else {
            "The new chart grants it, and an installation without Helm must."
        };
        let message = format!(
            "cloudcore {to} must {} {resource}, and may not. {effect}",
            some_of(verbs, 4)
        );
        let remedy = Remedy::new("Grant it.").fix(fleet, [Action::Grant(missing)]);
        Item::new(Topic::Permissions, level, message).remedy(remedy)
    };
    MissingPermission::of_denials(denials)
        .into_iter()
        .map(item)
        .collect()
}

fn unreviewed_permissions(upgrade: &Upgrade) -> Item {
    let new: Vec<_> =
        Permission::of_release(upgrade.to, upgrade.fleet.snapshot.requires_authorization())
            .filter(|permission| permission.since > upgrade.from)
            .collect();
    if new.is_empty() {
        return Item::new(
            Topic::Permissions,
            Level::Ok,
            "It is not known to need a new permission.".into(),
        );
    }

    let level = if new
        .iter()
        .any(|permission| is_in_use(upgrade, permission.group) || permission.is_for_authorization)
    {
        Level::Unknown
    } else {
        Level::Warning
    };
    let message = format!(
        "cloudcore {} needs new permissions, and it is not known whether it has them.",
        upgrade.to
    );
    let mut remedy = Remedy::new(
        "Run upgrade-check on the live cluster, as a user who may create SubjectAccessReviews.",
    );
    if new
        .iter()
        .any(|permission| is_device_group(permission.group))
    {
        remedy = remedy.and("The chart does not grant those on devicestatuses, and no Device is delivered without them.");
    }
    let facts = new
        .iter()
        .map(|permission| format!("{} {}", permission.verb, permission.resource));
    Item::new(Topic::Permissions, level, message)
        .facts(facts)
        .remedy(remedy)
}
