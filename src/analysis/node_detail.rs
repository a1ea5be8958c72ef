//! The full description of a single node.

use serde::Serialize;

use super::{HasProblem, NodeRow, ProbedDevice, SyncRow, SyncState, TimelineEntry, timeline};
use crate::checks::{self, Finding};
use crate::fleet::{Fleet, Nodes, Scope};
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, Namespaces};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeDetail {
    #[serde(flatten)]
    pub node: NodeRow,
    /// `None` unless nodes were probed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<ProbedDevice>,
    /// How many Devices name this node. `None` if Devices were not read.
    pub devices: Option<usize>,
    /// The ObjectSyncs that are known not to be delivered.
    pub waiting: Vec<SyncRow>,
    /// The node's findings and their causes, which may be elsewhere.
    pub finding_list: Vec<Finding>,
    pub history: Vec<TimelineEntry>,
}

impl NodeDetail {
    /// `findings` may cover the whole fleet.
    pub fn new(fleet: &Fleet, node: &Node, namespaces: &Namespaces, findings: &[Finding]) -> Self {
        let scope = Scope {
            namespaces: namespaces.clone(),
            nodes: Nodes::from_names([node.name()]),
        };

        let finding_list = checks::in_scope(fleet, &scope, findings.to_vec());
        let own_findings: Vec<_> = finding_list
            .iter()
            .filter(|finding| finding.concerned_nodes().any(|name| name == node.name()))
            .collect();

        Self {
            node: NodeRow::new(fleet, node, &scope, &own_findings),
            device: ProbedDevice::of(fleet, node.name(), namespaces),
            devices: count_devices(fleet, node, namespaces),
            waiting: undelivered(fleet, node, namespaces),
            history: timeline(fleet, &scope),
            finding_list,
        }
    }
}

fn count_devices(fleet: &Fleet, node: &Node, namespaces: &Namespaces) -> Option<usize> {
    let devices = || {
        fleet
            .devices()
            .filter(|device| namespaces.includes(device.namespace()))
    };
    let coverage = &fleet.snapshot.coverage;
    let are_known = coverage.has_list(&DEVICE) && !coverage.has_only_metadata(&DEVICE);
    are_known.then(|| {
        devices()
            .filter(|device| device.node_name() == Some(node.name()))
            .count()
    })
}

fn undelivered(fleet: &Fleet, node: &Node, namespaces: &Namespaces) -> Vec<SyncRow> {
    let mut rows: Vec<_> = fleet
        .records_of(node.name())
        .filter(|assessment| namespaces.includes(assessment.record.namespace()))
        .map(|assessment| SyncRow::new(fleet, assessment))
        .filter(|row| row.has_problem() || row.state == SyncState::InFlight)
        .collect();

    rows.sort_by_cached_key(SyncRow::order);
    rows
}
