//! What to try next after a trace.

use super::{Delivery, DeliveryState};
use crate::fleet::Fleet;
use crate::kubeedge::names::METASERVER_CLIENTS;
use crate::kubeedge::requirements::is_device_group;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::metadata_only::{ENDPOINTS, PERSISTENT_VOLUME_CLAIM, SERVICE};
use crate::model::kinds::pod::Pod;
use crate::model::kinds::secret::SECRET;
use crate::model::{HasMeta, ObjectRef};
use crate::remedy::Action;
use crate::remedy::Remedy;

/// At most one piece of advice for each kind of trouble. The advice names the first row that has
/// the trouble.
pub(super) fn of(fleet: &Fleet, traced: &ObjectRef, items: &[Delivery]) -> Vec<Remedy> {
    let advice = [
        send_again(fleet, items),
        prune_old_uid(fleet, items),
        send_to_metaserver(fleet, traced, items),
    ];
    advice.into_iter().flatten().collect()
}

fn first_in(items: &[Delivery], state: DeliveryState) -> Option<&Delivery> {
    items.iter().find(|item| item.state == state)
}

fn send_again(fleet: &Fleet, items: &[Delivery]) -> Option<Remedy> {
    let item = first_in(items, DeliveryState::Wedged).or(first_in(items, DeliveryState::Behind))?;
    let node = item.node.as_deref()?;

    let has_record = fleet
        .records_of(node)
        .any(|assessment| assessment.resolved_object().as_ref() == Some(&item.object));
    if is_device_group(&item.object.kind.group) && !has_record {
        let summary = format!(
            "cloudcore never sent {} to node {node}. To see why:",
            item.object
        );
        return Some(Remedy::new(summary).look(fleet.kubectl(&["edge", "doctor", "--node", node])));
    }

    let resync = Action::Resync {
        object: item.object.clone(),
        node: Some(node.into()),
    };
    Some(Remedy::new(format!("To send {} to node {node} again:", item.object)).fix(fleet, [resync]))
}

fn prune_old_uid(fleet: &Fleet, items: &[Delivery]) -> Option<Remedy> {
    let item = first_in(items, DeliveryState::UidMismatch)?;
    let node = item.node.as_deref()?;

    let summary = format!(
        "{} was re-created. To see whether its old ObjectSync for node {node} is safe to delete:",
        item.object
    );
    Some(Remedy::new(summary).look(fleet.kubectl(&[
        "edge",
        "prune-objectsync",
        "--node",
        node,
        "--dry-run",
    ])))
}

/// Whether something on the node seems to watch through the metaserver. A record of a Service or of
/// Endpoints shows this, because cloudcore sends those kinds only to a node that watches them.
fn has_watches(fleet: &Fleet, node: &str) -> bool {
    let is_client = |pod: &Pod| {
        METASERVER_CLIENTS
            .iter()
            .any(|client| pod.name().starts_with(client))
    };
    let mut records = fleet.records_of(node);

    records.any(|assessment| assessment.is_of(&SERVICE) || assessment.is_of(&ENDPOINTS))
        || fleet.pods_on(node).any(is_client)
}

fn send_to_metaserver(fleet: &Fleet, traced: &ObjectRef, items: &[Delivery]) -> Option<Remedy> {
    // Only objects that the kubelet fetches by name can be missing from the metaserver's table.
    let kind = &traced.kind;
    let is_fetched = *kind == CONFIG_MAP || *kind == SECRET || *kind == PERSISTENT_VOLUME_CLAIM;
    let settings = fleet.snapshot.cloudcore_settings();
    let may_have_watches =
        settings.is_none_or(|settings| settings.dynamic_controller == Some(true));
    if !is_fetched || !may_have_watches {
        return None;
    }

    let item = items.iter().find(|item| {
        let may_be_hidden = match &item.node_copy {
            Some(copy) => copy.is_hidden_from_metaserver(),
            None => item
                .node
                .as_deref()
                .is_some_and(|node| has_watches(fleet, node)),
        };
        item.is_delivered() && may_be_hidden
    })?;

    let summary = format!(
        "If an application that uses a node's metaserver does not get {}, send it again:",
        item.object
    );
    let resync = Action::Resync {
        object: item.object.clone(),
        node: None,
    };
    Some(Remedy::new(summary).fix(fleet, [resync]))
}
