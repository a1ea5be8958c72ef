//! One row for each node, and all that is known of one.

use serde::Serialize;

use super::row::{Cell, Column, Row, always, if_room, in_wide, name};
use super::syncs::Counts;
use super::{Entry, SyncRow, SyncState, timeline};
use crate::checks::{Finding, Severity};
use crate::fleet::{Fleet, NodeState, Nodes, Scope};
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{HasMeta, Namespaces, Text, Time};
use crate::output::Tone;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeRow {
    name: Text,
    edge: bool,
    state: &'static str,
    since: Option<Time>,
    last_contact: Option<Time>,
    version: Text,
    /// `None`, here and below, where that kind could not be read.
    pods: Option<PodCounts>,
    pub records: Option<Counts>,
    findings: FindingCounts,
    cloudcore: Option<Text>,
    address: Option<Text>,
    #[serde(skip)]
    now: Time,
}

#[derive(Clone, Copy, Serialize)]
struct PodCounts {
    ready: usize,
    total: usize,
}

#[derive(Serialize)]
struct FindingCounts {
    error: usize,
    warning: usize,
    info: usize,
}

impl NodeRow {
    /// `findings` are this node's.
    pub fn new(fleet: &Fleet, node: &Node, scope: &Scope, findings: &[&Finding]) -> Self {
        let coverage = &fleet.snapshot.coverage;
        let pods = || {
            fleet.pods_on(node.name()).filter(|pod| {
                scope.namespaces.includes(pod.namespace()) && pod.status.phase != "Succeeded"
            })
        };
        let records = fleet
            .records_of(node.name())
            .filter(|each| scope.namespaces.includes(each.record.namespace()));
        let of = |severity| {
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        Self {
            name: node.metadata.name.clone(),
            edge: node.is_edge(),
            state: match fleet.state_of(node) {
                NodeState::Ready => "connected",
                NodeState::Offline => "offline",
                NodeState::ShuttingDown => "shutting down",
                NodeState::NeverJoined => "never joined",
                NodeState::RuntimeNotReady | NodeState::NotReady => "not ready",
            },
            since: fleet
                .shutdown_of(node)
                .or(node.state_since())
                .or(node.metadata.created),
            last_contact: fleet.last_contact(node),
            version: node
                .edgecore_version()
                .or(node.kubelet_version())
                .unwrap_or_default()
                .into(),
            // Of a pod on a node that is away, nobody knows whether it is ready.
            pods: (coverage.has_list(&POD)).then(|| PodCounts {
                ready: pods()
                    .filter(|pod| node.is_ready() && pod.is_ready() && pod.is_active())
                    .count(),
                total: pods().count(),
            }),
            records: coverage.has_list(&OBJECT_SYNC).then(|| {
                records
                    .map(SyncState::of)
                    .fold(Counts::default(), Counts::plus)
            }),
            findings: FindingCounts {
                error: of(Severity::Error),
                warning: of(Severity::Warning),
                info: of(Severity::Info),
            },
            cloudcore: node.cloudcore_replica().map(Text::from),
            address: node.internal_ip().map(Text::from),
            now: fleet.now,
        }
    }

    fn state_cell(&self, suffix: &str) -> Cell {
        Cell::text(format!("{}{suffix}", self.state)).toned(if self.state == "connected" {
            Tone::Good
        } else {
            Tone::Bad
        })
    }

    /// For `nodes NAME`.
    pub fn fields(&self) -> Vec<(&'static str, Cell)> {
        let when = |time: Time| format!("{time} ({} ago)", self.now - time);
        let records = self.records.map(
            |Counts {
                 delivered,
                 waiting,
                 stale,
                 unknown,
             }| {
                format!(
                    "{delivered} delivered, {waiting} waiting, {stale} stale{}",
                    if unknown > 0 {
                        format!(", {unknown} unknown")
                    } else {
                        String::new()
                    }
                )
            },
        );
        vec![
            ("Name:", Cell::text(&self.name)),
            (
                "State:",
                self.state_cell(
                    &self
                        .since
                        .map(|since| format!(" since {}", when(since)))
                        .unwrap_or_default(),
                ),
            ),
            ("Last contact:", Cell::maybe(self.last_contact.map(when))),
            ("Version:", Cell::text(&self.version)),
            ("Address:", Cell::maybe(self.address.as_ref())),
            ("cloudcore:", Cell::maybe(self.cloudcore.as_ref())),
            (
                "Pods:",
                Cell::known(
                    self.pods
                        .map(|pods| format!("{} of {} known to be ready", pods.ready, pods.total)),
                ),
            ),
            ("Records:", Cell::known(records)),
        ]
    }
}

impl Row for NodeRow {
    const KIND: &'static str = "NodeList";
    const NOUN: &'static str = "nodes";
    const COLUMNS: &'static [Column] = &[
        name("NAME"),
        always("STATE"),
        always("SINCE"),
        if_room("SEEN"),
        if_room("VERSION"),
        always("PODS"),
        always("OK/WAIT/STALE"),
        always("FINDINGS"),
        in_wide("CLOUDCORE"),
        in_wide("ADDRESS"),
    ];
    const ALIASES: &'static [(&'static str, &'static str)] = &[
        ("contact", "SEEN"),
        ("lastcontact", "SEEN"),
        ("records", "OK/WAIT/STALE"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let age = |time: Option<Time>| Cell::span(time.map(|time| self.now - time));
        let FindingCounts { error, warning, .. } = self.findings;
        let records = self.records.unwrap_or_default();
        vec![
            Cell::text(&self.name),
            self.state_cell(""),
            age(self.since),
            age(self.last_contact),
            Cell::text(&self.version),
            Cell::known(
                self.pods
                    .map(|pods| format!("{}/{}", pods.ready, pods.total)),
            )
            .sorted_as(self.pods.map_or(0, |pods| pods.ready as i64)),
            Cell::known(
                self.records
                    .map(|each| format!("{}/{}/{}", each.delivered, each.waiting, each.stale)),
            )
            .sorted_as((records.waiting + records.stale) as i64),
            Cell::text(error + warning).toned(if error > 0 {
                Tone::Bad
            } else if warning > 0 {
                Tone::Warning
            } else {
                Tone::Plain
            }),
            Cell::maybe(self.cloudcore.as_ref()),
            Cell::maybe(self.address.as_ref()),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.name)
    }

    fn has_problem(&self) -> bool {
        self.state != "connected" || self.findings.error + self.findings.warning > 0
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeDetail {
    #[serde(flatten)]
    pub node: NodeRow,
    /// The records that are not delivered.
    pub waiting: Vec<SyncRow>,
    pub finding_list: Vec<Finding>,
    pub history: Vec<Entry>,
}

impl NodeDetail {
    pub fn new(fleet: &Fleet, node: &Node, namespaces: &Namespaces, findings: &[Finding]) -> Self {
        let scope = Scope {
            namespaces: namespaces.clone(),
            nodes: Nodes::from_names([node.name()]),
        };
        let finding_list = crate::checks::in_scope(fleet, &scope, findings.to_vec());
        let own: Vec<_> = finding_list
            .iter()
            .filter(|finding| finding.concerned_nodes().any(|each| each == node.name()))
            .collect();
        let records = fleet
            .records_of(node.name())
            .filter(|each| scope.namespaces.includes(each.record.namespace()));
        let mut waiting: Vec<_> = records
            .map(|each| SyncRow::new(fleet, each))
            .filter(|row| row.has_problem() || row.state == SyncState::InFlight)
            .collect();
        waiting.sort_by_cached_key(SyncRow::order);
        Self {
            node: NodeRow::new(fleet, node, &scope, &own),
            waiting,
            history: timeline(fleet, &scope),
            finding_list,
        }
    }
}
