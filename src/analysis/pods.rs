//! Pods with a state that can be believed.

use serde::Serialize;

use super::SyncState;
use super::row::{Cell, Column, Row, always, if_room, in_wide, name};
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{HasMeta, ObjectRef, Text, Time};
use crate::output::Tone;
use crate::snapshot::Lookup;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodRow {
    name: Text,
    namespace: Text,
    #[serde(serialize_with = "Text::or_null")]
    node: Text,
    state: String,
    /// As the API has it, which may be long out of date.
    phase: Text,
    /// Whether the edge has its current version. `None` if it has no record.
    sync: Option<SyncState>,
    owner: Option<ObjectRef>,
    eviction_at: Option<Time>,
    restarts: u32,
    created: Option<Time>,
    #[serde(skip)]
    tone: Tone,
    #[serde(skip)]
    now: Time,
}

impl PodRow {
    pub fn new(fleet: &Fleet, pod: &Pod) -> Self {
        let node = fleet.snapshot.node(pod.node());
        let (state, tone) = state_of(pod, node);
        let owner = fleet.top_owner(pod);
        Self {
            name: pod.metadata.name.clone(),
            namespace: pod.metadata.namespace.clone().unwrap_or_default(),
            node: pod.node().into(),
            state,
            phase: pod.status.phase.clone(),
            sync: match fleet
                .snapshot
                .record(pod.node(), pod.namespace(), &pod.metadata.uid)
            {
                Lookup::Present(record) => Some(SyncState::of(&fleet.classifier.assess(record))),
                Lookup::Unknown if node.present().is_some_and(Node::is_edge) => {
                    Some(SyncState::Unknown)
                }
                _ => None,
            },
            owner: (owner.kind != POD).then_some(owner),
            eviction_at: node.present().and_then(|node| fleet.eviction_of(pod, node)),
            restarts: pod.restarts(),
            created: pod.metadata.created,
            tone,
            now: fleet.now,
        }
    }
}

fn state_of(pod: &Pod, node: Lookup<&Node>) -> (String, Tone) {
    let (reported, tone) = match (pod.status.phase.as_str(), pod.waiting_reason()) {
        ("Failed", _) => (
            pod.status
                .reason
                .non_empty()
                .map_or("Failed".into(), |reason| format!("Failed: {reason}")),
            Tone::Bad,
        ),
        ("Succeeded", _) => ("Completed".into(), Tone::Plain),
        (_, Some(reason)) => (reason.into(), Tone::Warning),
        ("Running", _) => ("Running".into(), Tone::Good),
        ("", _) => ("Pending".into(), Tone::Warning),
        (phase, _) => (phase.into(), Tone::Warning),
    };
    let is_out_of_sight = node.is_absent() || node.present().is_some_and(|node| !node.is_ready());
    let is_terminating = pod.metadata.is_terminating();
    match is_out_of_sight && !pod.has_finished() {
        true if is_terminating && pod.was_seen_by_node() => {
            ("Terminating, may still run".into(), Tone::Warning)
        }
        _ if is_terminating => ("Terminating".into(), Tone::Warning),
        true if pod.was_seen_by_node() => (format!("unknown, last seen {reported}"), Tone::Warning),
        true => ("Pending, never seen".into(), Tone::Warning),
        false if tone == Tone::Good && !pod.is_ready() => {
            ("Running, not ready".into(), Tone::Warning)
        }
        false => (reported, tone),
    }
}

impl Row for PodRow {
    const KIND: &'static str = "PodList";
    const NOUN: &'static str = "pods";
    const COLUMNS: &'static [Column] = &[
        name("NAMESPACE"),
        name("NAME"),
        name("NODE"),
        always("STATE"),
        always("SYNC"),
        always("EVICTION"),
        if_room("OWNER"),
        in_wide("RESTARTS"),
        in_wide("AGE"),
    ];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::text(&self.namespace),
            Cell::text(&self.name),
            Cell::text(&self.node),
            Cell::text(&self.state).toned(self.tone),
            Cell::maybe(self.sync.map(SyncState::word))
                .toned(self.sync.map_or(Tone::Plain, SyncState::tone)),
            Cell::span(self.eviction_at.map(|due| due - self.now)),
            Cell::maybe(self.owner.as_ref().map(ObjectRef::kubectl_name)),
            Cell::text(self.restarts),
            Cell::span(self.created.map(|created| self.now - created)),
        ]
    }

    fn reference(&self) -> String {
        format!("pod/{}", self.name)
    }

    fn has_problem(&self) -> bool {
        matches!(self.tone, Tone::Warning | Tone::Bad) || self.sync.is_some_and(SyncState::is_stale)
    }
}
