//! Where one object has arrived, and where not.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::row::{Cell, Column, Row, always, if_room, in_wide, name};
use super::syncs;
use crate::check::Remedy;
use crate::error::Exit;
use crate::fleet::{Fleet, Subject};
use crate::model::{Acknowledged, HasMeta, Kind, Pod, Span, Text, Time, kind};
use crate::render::Tone;
use crate::report::Scope;
use crate::snapshot::{Key, Lookup};
use crate::sync::{Assessment, Class, Standing};
use crate::words::{count, short_uid, some_of};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Arrival {
    Delivered,
    InFlight,
    Waiting,
    Overdue,
    Wedged,
    Shadowed,
    /// Deleted in the cloud, and not yet at the edge.
    Deleting,
    /// The workload's controller or the scheduler has not got that far.
    Pending,
    Unknown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The node's.
    name: Text,
    #[serde(serialize_with = "Text::or_null")]
    node: Text,
    object: Subject,
    state: Arrival,
    detail: String,
    record: Option<Text>,
    acknowledged_version: Option<Text>,
    live_version: Option<Text>,
    since: Option<Time>,
    /// What the node's database holds, where one was given.
    edge: Option<String>,
    #[serde(skip)]
    age: Option<Span>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    api_version: &'static str,
    kind: &'static str,
    pub object: Subject,
    arrived: bool,
    pub items: Vec<Delivery>,
    pub skipped_offline: BTreeSet<Text>,
    pub advice: Vec<Remedy>,
    /// Why rows may be missing.
    pub gaps: Vec<String>,
    #[serde(skip)]
    has_failed_reads: bool,
}

pub struct Traced<'a> {
    pub key: &'a Key,
    pub scope: &'a Scope,
    pub skip_offline: bool,
}

impl Trace {
    pub fn new(fleet: &Fleet, traced: &Traced) -> Self {
        let (key, snapshot) = (traced.key, fleet.snapshot);
        let object = Subject::new(&key.kind.name, &key.namespace, &key.name);
        let mut items: Vec<_> = holders(fleet, key, &object)
            .iter()
            .filter_map(|((node, key), user)| delivery(fleet, node, key, *user))
            .collect();
        let is_offline = |node: &str| snapshot.node(node).present().is_some_and(|node| !node.is_ready());
        items.retain(|item| traced.scope.has_node(&item.node));
        let skipped_offline: BTreeSet<_> =
            items.extract_if(.., |item| traced.skip_offline && is_offline(&item.node)).map(|item| item.node).collect();
        items.extend(rollout(fleet, &object, traced));
        let needed = [&kind::NODE, &kind::OBJECT_SYNC].into_iter().chain(key.kind.is_workload().then_some(&kind::POD));
        let mut gaps: Vec<_> =
            needed.filter(|kind| !snapshot.coverage.has_list(kind)).map(|kind| snapshot.coverage.gap(kind)).collect();
        gaps.extend(snapshot.failures.iter().filter(|failure| !gaps.contains(failure)).cloned().collect::<Vec<_>>());
        let arrived = gaps.is_empty() && items.iter().all(|item| item.state == Arrival::Delivered);
        Self {
            api_version: crate::API_VERSION,
            kind: "Trace",
            advice: advice(fleet, &items, key),
            object,
            arrived,
            items,
            skipped_offline,
            gaps,
            has_failed_reads: !snapshot.failures.is_empty(),
        }
    }

    fn is_known_to_be_missing(&self) -> bool {
        self.items.iter().any(|item| !matches!(item.state, Arrival::Delivered | Arrival::Unknown))
    }

    pub fn exit(&self) -> Exit {
        match self.is_known_to_be_missing() {
            true => Exit::Findings,
            false if self.arrived => Exit::Success,
            false if self.has_failed_reads => Exit::Incomplete,
            false => Exit::Findings,
        }
    }

    pub fn missing_on(&self) -> BTreeSet<&str> {
        self.items
            .iter()
            .filter(|item| item.state != Arrival::Delivered)
            .map(|item| item.node.non_empty().unwrap_or("the rollout"))
            .collect()
    }

    pub fn verdict(&self) -> String {
        let nodes: BTreeSet<_> = self.items.iter().filter_map(|item| item.node.non_empty()).collect();
        let missing = self.missing_on();
        let reached = format!(
            "{} has arrived on {} of {}",
            self.object,
            nodes.difference(&missing).count(),
            count(nodes.len(), "node")
        );
        let skipped = if self.skipped_offline.is_empty() {
            String::new()
        } else {
            format!(" Left out as offline: {}.", some_of(&self.skipped_offline, 5))
        };
        match self.exit() {
            Exit::Success => format!("{reached}.{skipped}"),
            _ if self.is_known_to_be_missing() => format!("{reached}; waiting for {}.{skipped}", some_of(missing, 5)),
            _ => format!("It is unknown whether {} has arrived everywhere.{skipped}", self.object),
        }
    }
}

/// Each node with each object that it has or should have, and the pod that needs it there.
fn holders<'a>(fleet: &Fleet<'a>, key: &Key, object: &Subject) -> BTreeMap<(&'a str, Key), Option<&'a Pod>> {
    let is_traced = |pod: &Pod| match &key.kind {
        kind if *kind == kind::POD => Subject::pod(pod) == *object,
        _ => {
            pod.is_active()
                && (fleet.top_owner(pod) == *object || Subject::owner_of(&pod.metadata).as_ref() == Some(object))
        }
    };
    let mut holders = BTreeMap::new();
    for pod in fleet.snapshot.objects.pods.in_namespace(&key.namespace) {
        if fleet.node_of(pod).is_some_and(|node| !node.is_edge()) || pod.is_mirror() && key.kind != kind::POD {
            continue;
        }
        let is_traced = is_traced(pod);
        if is_traced {
            holders.insert((pod.node(), Key::new(&kind::POD, pod.namespace(), pod.name())), Some(pod));
        }
        for used in pod.spec.uses().filter(|_| pod.is_active() && !pod.node().is_empty()) {
            let used_key = Key::new(used.kind, pod.namespace(), used.name);
            if used_key == *key || (is_traced && key.kind.is_workload()) {
                let user = holders.entry((pod.node(), used_key)).or_default();
                *user = user.or((!used.optional).then_some(pod));
            }
        }
    }
    for assessment in fleet
        .records
        .iter()
        .filter(|each| each.object_name() == key.name.as_str() && each.target_key().as_ref() == Some(key))
    {
        holders.entry((assessment.record.node(), key.clone())).or_default();
    }
    holders
}

fn delivery(fleet: &Fleet, node: &str, key: &Key, user: Option<&Pod>) -> Option<Delivery> {
    if fleet.snapshot.node(node).is_absent() && key.kind != kind::POD {
        return None;
    }
    let records: Vec<_> = fleet
        .records_of(node)
        .filter(|each| each.object_name() == key.name.as_str() && each.target_key().as_ref() == Some(key))
        .collect();
    // An older UID's record can undo the current one's delivery, so it decides.
    let record = records.iter().find(|each| !each.is_current()).or(records.first());
    let (state, detail) = match record {
        Some(record) => of_record(fleet, record)?,
        None => without_record(fleet, node, key, user?),
    };
    let since = record.and_then(|record| syncs::since(record));
    Some(Delivery {
        name: node.into(),
        node: node.into(),
        object: Subject::new(&key.kind.name, &key.namespace, &key.name),
        state,
        detail,
        record: record.map(|each| each.record.metadata.name.clone()),
        acknowledged_version: record.map(|each| each.record.status.object_resource_version.clone()),
        live_version: fleet
            .snapshot
            .find(&key.kind, &key.namespace, &key.name)
            .present()
            .map(|live| live.resource_version.clone()),
        since,
        edge: at_the_edge(fleet, node, key),
        age: since.map(|since| fleet.now - since),
    })
}

fn of_record(fleet: &Fleet, assessment: &Assessment) -> Option<(Arrival, String)> {
    let offline = assessment.node.present().filter(|node| !node.is_ready()).map(|node| {
        node.state_since().map_or("node offline".into(), |since| format!("node offline for {}", fleet.now - since))
    });
    let is_first = assessment.record.acknowledged() == Acknowledged::Version(0);
    Some(match (assessment.class, assessment.standing) {
        (Class::NodeGone, _) => return None,
        (Class::Unknown, _) => (Arrival::Unknown, assessment.gap(fleet.snapshot)),
        (Class::Healthy, _) => (Arrival::Delivered, String::new()),
        (Class::Replaced | Class::DisconnectLoop, _) => {
            let older = format!("older UID {}", short_uid(assessment.record.object_uid()));
            (Arrival::Shadowed, offline.map_or(older.clone(), |_| format!("{older}, node offline")))
        }
        (Class::ObjectGone, _) => (Arrival::Deleting, offline.unwrap_or("delete not confirmed".into())),
        (_, Standing::Waiting) => (Arrival::Waiting, offline.unwrap_or_default()),
        (_, Standing::Quiet) => (Arrival::InFlight, String::new()),
        (Class::Wedged(_), _) => (Arrival::Wedged, "its status blocks updates".into()),
        (Class::Behind, Standing::Unproven(_)) => (Arrival::Overdue, "or changed just now".into()),
        (Class::Behind, Standing::Fault) => {
            (Arrival::Overdue, if is_first { "never acknowledged" } else { "not acknowledged" }.into())
        }
    })
}

fn without_record(fleet: &Fleet, node: &str, key: &Key, user: &Pod) -> (Arrival, String) {
    let snapshot = fleet.snapshot;
    let live = match snapshot.find(&key.kind, &key.namespace, &key.name) {
        _ if node.is_empty() => return (Arrival::Pending, "not scheduled".into()),
        Lookup::Present(live) => live,
        Lookup::Absent => return (Arrival::Pending, "it does not exist".into()),
        Lookup::Unknown => return (Arrival::Unknown, snapshot.coverage.gap(&key.kind)),
    };
    match snapshot.node(node).present() {
        _ if snapshot.record(node, &key.namespace, &live.uid).is_unknown() => {
            (Arrival::Unknown, snapshot.coverage.gap(&kind::OBJECT_SYNC))
        }
        // Some names never get a record. A pod that runs has arrived, but says nothing of the version of what it mounts.
        _ if user.is_running() && key.kind == kind::POD => (Arrival::Delivered, "no record, but it runs".into()),
        Some(node) if !node.is_ready() => (Arrival::Waiting, "node offline, no record".into()),
        _ if fleet.is_older(user.metadata.created.max(live.changed()), fleet.thresholds.pod_undelivered) => {
            (Arrival::Overdue, "no record".into())
        }
        _ => (Arrival::InFlight, "no record yet".into()),
    }
}

/// Right after `kubectl apply`, the pods that exist are the old ones, and are all delivered.
fn rollout(fleet: &Fleet, object: &Subject, traced: &Traced) -> Option<Delivery> {
    let workload = fleet.workload(object)?;
    let is_away =
        |pod: &&Pod| fleet.node_of(pod).is_some_and(|node| !node.is_ready()) && fleet.top_owner(pod) == *object;
    let excused = if traced.skip_offline {
        fleet.snapshot.objects.pods.in_namespace(&object.namespace).iter().filter(is_away).count()
    } else {
        0
    };
    let (updated, desired) = (workload.status.updated_replicas.unwrap_or(0), workload.desired());
    let is_manual = workload.spec.update_strategy.as_ref().is_some_and(|strategy| strategy.r#type == "OnDelete");
    let is_rolling = object.kind != "ReplicaSet"
        && !is_manual
        && traced.scope.nodes.is_empty()
        && updated as usize + excused < desired as usize;
    let detail = match workload.status.observed_generation {
        // Without any status, no controller runs, or the file is a manifest; only pods could tell.
        None if fleet.pods().any(|pod| fleet.top_owner(pod) == *object) => return None,
        observed if observed < workload.metadata.generation => "not yet seen by its controller".into(),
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

fn at_the_edge(fleet: &Fleet, node: &str, key: &Key) -> Option<String> {
    let store = fleet.snapshot.edge_stores.iter().find(|store| store.node == node)?;
    let Some(copy) = store.stored(&key.kind, &key.namespace, &key.name) else {
        return Some("edge holds nothing".into());
    };
    let is_other =
        fleet.snapshot.find(&key.kind, &key.namespace, &key.name).present().is_some_and(|live| live.uid != copy.uid);
    let version = copy.resource_version.map_or("it".into(), |version| version.to_string());
    let uid = if is_other { format!(" of UID {}", short_uid(&copy.uid)) } else { String::new() };
    let watched = if store.watched(&key.kind, &key.namespace, &key.name).is_some() { "" } else { ", not in meta_v2" };
    Some(format!("edge holds {version}{uid}{watched}"))
}

fn advice(fleet: &Fleet, items: &[Delivery], key: &Key) -> Vec<Remedy> {
    let first = |state| items.iter().find(|item| item.state == state);
    let resync = |item: &Delivery, rest: &[&str]| vec![fleet.kubectl_on(&["edge", "resync"], &item.object, rest)];
    let stuck = first(Arrival::Wedged).or(first(Arrival::Overdue)).map(|item| Remedy {
        summary: format!("To send it to {} again:", item.node),
        commands: resync(item, &["--node", &item.node]),
    });
    let shadowed = first(Arrival::Shadowed).map(|item| Remedy {
        summary: "To see whether the older UID's record is safe to delete:".into(),
        commands: vec![fleet.kubectl(&["edge", "prune-objectsync", "--node", &item.node, "--dry-run"])],
    });
    // Only what the kubelet asks for by name can be missing from the metaserver's table.
    let is_fetched = [&kind::CONFIG_MAP, &kind::SECRET, &Kind::new("v1", "PersistentVolumeClaim")].contains(&&key.kind);
    let has_watches =
        fleet.snapshot.cloudcore_settings().is_none_or(|settings| settings.dynamic_controller == Some(true));
    let may_be_silent = |item: &&Delivery| {
        item.state == Arrival::Delivered && item.edge.as_ref().is_none_or(|edge| edge.contains("meta_v2"))
    };
    let silent = items.iter().find(may_be_silent).filter(|_| is_fetched && has_watches).map(|item| Remedy {
        summary: "What a pod fetched first can be delivered and yet invisible to metaserver watches. If a watch stays silent:".into(),
        commands: resync(item, &[]),
    });
    [stuck, shadowed, silent].into_iter().flatten().collect()
}

impl Row for Delivery {
    const KIND: &'static str = "Trace";
    const NOUN: &'static str = "deliveries";
    const COLUMNS: &'static [Column] = &[
        name("NODE"),
        name("OBJECT"),
        always("STATE"),
        if_room("SINCE"),
        in_wide("ACKED"),
        in_wide("LIVE"),
        in_wide("RECORD"),
        always("DETAIL"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let state = serde_json::to_value(self.state).ok().and_then(|word| word.as_str().map(String::from));
        let tone = match self.state {
            Arrival::Delivered => Tone::Good,
            Arrival::Overdue | Arrival::Wedged | Arrival::Shadowed => Tone::Bad,
            _ => Tone::Warning,
        };
        let detail: Vec<_> = [Some(&self.detail), self.edge.as_ref()]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .cloned()
            .collect();
        vec![
            Cell::text(&self.node),
            Cell::text(self.object.reference()),
            Cell::maybe(state).toned(tone),
            Cell::span(self.age),
            Cell::maybe(self.acknowledged_version.as_ref()),
            Cell::maybe(self.live_version.as_ref()),
            Cell::maybe(self.record.as_ref()),
            Cell::text(detail.join("; ")),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.node)
    }

    fn has_problem(&self) -> bool {
        self.state != Arrival::Delivered
    }
}
