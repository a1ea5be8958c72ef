//! Which nodes should have an object, and how far it has got on each.

use std::collections::BTreeMap;

use super::Traced;
use super::delivery::{Arrival, Delivery};
use crate::analysis::syncs;
use crate::fleet::{Assessment, Class, Confidence, Fleet, Nodes};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::record::{Acknowledged, OBJECT_SYNC};
use crate::model::kinds::workload::REPLICA_SET;
use crate::model::{HasMeta, Namespaces, ObjectRef, Text};
use crate::snapshot::Lookup;
use crate::words::short_uid;

/// Each node with each object that it has or should have, and the pod that needs it there.
pub fn holders<'a>(
    fleet: &Fleet<'a>,
    key: &ObjectRef,
    object: &ObjectRef,
) -> BTreeMap<(&'a str, ObjectRef), Option<&'a Pod>> {
    let is_traced = |pod: &Pod| match &key.kind {
        kind if *kind == POD => pod.reference() == *object,
        _ => {
            pod.is_active()
                && (fleet.top_owner(pod) == *object
                    || pod.metadata.owner().as_ref() == Some(object))
        }
    };
    let mut holders = BTreeMap::new();
    for pod in fleet
        .snapshot
        .objects
        .pods()
        .in_namespace(key.namespace().unwrap_or_default())
    {
        if fleet.node_of(pod).is_some_and(|node| !node.is_edge())
            || pod.is_mirror() && key.kind != POD
        {
            continue;
        }
        let is_traced = is_traced(pod);
        if is_traced {
            holders.insert((pod.node(), pod.reference()), Some(pod));
        }
        for used in pod
            .spec
            .config_uses()
            .into_iter()
            .filter(|_| pod.is_active() && !pod.node().is_empty())
        {
            let used_key = ObjectRef::new(used.kind, pod.namespace(), used.name);
            if used_key == *key || (is_traced && key.kind.is_workload()) {
                let user = holders.entry((pod.node(), used_key)).or_default();
                *user = user.or((!used.optional).then_some(pod));
            }
        }
    }
    for assessment in fleet.records.iter().filter(|each| {
        each.object_name() == key.name.as_str() && each.resolved_object().as_ref() == Some(key)
    }) {
        holders
            .entry((assessment.record.node(), key.clone()))
            .or_default();
    }
    holders
}

pub fn delivery(
    fleet: &Fleet,
    node: &str,
    key: &ObjectRef,
    user: Option<&Pod>,
) -> Option<Delivery> {
    if fleet.snapshot.node(node).is_absent() && key.kind != POD {
        return None;
    }
    let records: Vec<_> = fleet
        .records_of(node)
        .filter(|each| {
            each.object_name() == key.name.as_str() && each.resolved_object().as_ref() == Some(key)
        })
        .collect();
    // An older UID's record can undo the current one's delivery, so it decides.
    let record = records
        .iter()
        .find(|each| !each.is_current())
        .or(records.first());
    let (state, detail) = match record {
        Some(record) => of_record(fleet, record)?,
        None => without_record(fleet, node, key, user?),
    };
    let since = record.and_then(|record| syncs::since(record));
    Some(Delivery {
        name: node.into(),
        node: node.into(),
        object: key.clone(),
        state,
        detail,
        record: record.map(|each| each.record.metadata.name.clone()),
        acknowledged_version: record.map(|each| each.record.status.object_resource_version.clone()),
        live_version: fleet
            .snapshot
            .find(&key)
            .present()
            .map(|live| live.resource_version.clone()),
        since,
        edge: at_the_edge(fleet, node, key),
        age: since.map(|since| fleet.now - since),
    })
}

fn of_record(fleet: &Fleet, assessment: &Assessment) -> Option<(Arrival, String)> {
    let offline = assessment
        .node
        .present()
        .filter(|node| !node.is_ready())
        .map(|node| {
            node.state_since().map_or("node offline".into(), |since| {
                format!("node offline for {}", fleet.now - since)
            })
        });
    let is_first = assessment.record.acknowledged() == Acknowledged::Version(0);
    Some(match (assessment.class, assessment.confidence) {
        (Class::NodeGone, _) => return None,
        (Class::Unknown, _) => (
            Arrival::Unknown,
            assessment.why_unknown(fleet.snapshot).to_string(),
        ),
        (Class::Delivered, _) => (Arrival::Delivered, String::new()),
        (Class::UidMismatch | Class::DisconnectLoop, _) => {
            let older = format!("older UID {}", short_uid(assessment.record.uid_or_empty()));
            (
                Arrival::Shadowed,
                offline.map_or(older.clone(), |_| format!("{older}, node offline")),
            )
        }
        (Class::ObjectGone, _) => (
            Arrival::Deleting,
            offline.unwrap_or("delete not confirmed".into()),
        ),
        (_, Confidence::WaitingForNode) => (Arrival::Waiting, offline.unwrap_or_default()),
        (_, Confidence::NoFault) => (Arrival::InFlight, String::new()),
        (Class::Wedged(_), _) => (Arrival::Wedged, "its status blocks updates".into()),
        (Class::Behind, Confidence::Unproven(_)) => {
            (Arrival::Overdue, "or changed just now".into())
        }
        (Class::Behind, Confidence::Confirmed) => (
            Arrival::Overdue,
            if is_first {
                "never acknowledged"
            } else {
                "not acknowledged"
            }
            .into(),
        ),
    })
}

fn without_record(fleet: &Fleet, node: &str, key: &ObjectRef, user: &Pod) -> (Arrival, String) {
    let snapshot = fleet.snapshot;
    let live = match snapshot.find(&key) {
        _ if node.is_empty() => return (Arrival::Pending, "not scheduled".into()),
        Lookup::Present(live) => live,
        Lookup::Absent => return (Arrival::Pending, "it does not exist".into()),
        Lookup::Unknown => {
            return (
                Arrival::Unknown,
                snapshot
                    .coverage
                    .gap(&key.kind, &Namespaces::All)
                    .to_string(),
            );
        }
    };
    match snapshot.node(node).present() {
        _ if snapshot
            .record(node, key.namespace(), &live.uid)
            .is_unknown() =>
        {
            (
                Arrival::Unknown,
                snapshot
                    .coverage
                    .gap(&OBJECT_SYNC, &Namespaces::All)
                    .to_string(),
            )
        }
        // Some names never get a record. A pod that runs has arrived, but says nothing of the version of what it mounts.
        _ if user.is_running() && key.kind == POD => {
            (Arrival::Delivered, "no record, but it runs".into())
        }
        Some(node) if !node.is_ready() => (Arrival::Waiting, "node offline, no record".into()),
        _ if fleet.is_older(
            user.metadata.created.max(live.changed()),
            fleet.thresholds.pod_undelivered,
        ) =>
        {
            (Arrival::Overdue, "no record".into())
        }
        _ => (Arrival::InFlight, "no record yet".into()),
    }
}

/// Right after `kubectl apply`, the pods that exist are the old ones, and are all delivered.
pub fn rollout(fleet: &Fleet, object: &ObjectRef, traced: &Traced) -> Option<Delivery> {
    let workload = fleet.workload(object)?;
    let is_away = |pod: &&Pod| {
        fleet.node_of(pod).is_some_and(|node| !node.is_ready()) && fleet.top_owner(pod) == *object
    };
    let excused = if traced.skip_offline {
        fleet
            .snapshot
            .objects
            .pods()
            .in_namespace(object.namespace().unwrap_or_default())
            .iter()
            .filter(is_away)
            .count()
    } else {
        0
    };
    let (updated, desired) = (
        workload.status.updated_replicas.unwrap_or(0),
        workload.desired(),
    );
    let is_manual = workload
        .spec
        .update_strategy
        .as_ref()
        .is_some_and(|strategy| strategy.r#type == "OnDelete");
    let is_rolling = object.kind != REPLICA_SET
        && !is_manual
        && (traced.scope.nodes == Nodes::All)
        && updated as usize + excused < desired as usize;
    let detail = match workload.status.observed_generation {
        // Without any status, no controller runs, or the file is a manifest; only pods could tell.
        None if fleet.pods().any(|pod| fleet.top_owner(pod) == *object) => return None,
        observed if observed < workload.metadata.generation => {
            "not yet seen by its controller".into()
        }
        _ if is_rolling => format!("{updated} of {desired} pods updated"),
        _ => return None,
    };
    let (record, acknowledged_version, live_version, since, edge, age) = Default::default();
    Some(Delivery {
        name: "rollout".into(),
        node: Text::default(),
        object: object.clone(),
        state: Arrival::Pending,
        detail,
        record,
        acknowledged_version,
        live_version,
        since,
        edge,
        age,
    })
}

fn at_the_edge(fleet: &Fleet, node: &str, key: &ObjectRef) -> Option<String> {
    let store = fleet
        .snapshot
        .edge_stores
        .iter()
        .find(|store| store.node == node)?;
    let Some(copy) = store.stored(&key) else {
        return Some("edge holds nothing".into());
    };
    let is_other = fleet
        .snapshot
        .find(&key)
        .present()
        .is_some_and(|live| live.uid != copy.uid);
    let version = copy
        .resource_version
        .map_or("it".into(), |version| version.to_string());
    let uid = if is_other {
        format!(" of UID {}", short_uid(&copy.uid))
    } else {
        String::new()
    };
    let watched = if store.watched(&key).is_some() {
        ""
    } else {
        ", not in meta_v2"
    };
    Some(format!("edge holds {version}{uid}{watched}"))
}
