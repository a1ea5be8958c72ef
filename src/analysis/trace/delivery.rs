//! One row of a trace: one object on one node.

use serde::Serialize;

use super::destinations::{Destination, is_record_of};
use super::node_copy::NodeCopy;
use super::progress::Progress;
use crate::analysis::syncs::state_since;
use crate::analysis::{HasProblem, SyncState};
use crate::fleet::{Assessment, Fleet};
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{ObjectRef, Text, Time};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The node's name, or `rollout`.
    pub name: Option<Text>,
    /// `None` for a rollout, and for a pod that is not scheduled.
    pub node: Option<Text>,
    pub object: ObjectRef,
    pub state: DeliveryState,
    pub detail: Option<Text>,
    /// The name of the ObjectSync.
    pub record: Option<Text>,
    pub acknowledged_version: Option<Text>,
    pub live_version: Option<Text>,
    pub since: Option<Time>,
    /// `None` unless the node's database was given.
    #[serde(rename = "edge")]
    pub node_copy: Option<NodeCopy>,
    /// The time from which ages are counted.
    #[serde(skip)]
    pub now: Time,
}

/// The JSON values are the words of the table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeliveryState {
    Delivered,
    InFlight,
    Waiting,
    Behind,
    Wedged,
    UidMismatch,
    /// Deleted in the cloud, and not yet on the node.
    ObjectGone,
    /// The workload's controller or the scheduler has not got that far.
    Pending,
    Unknown,
}

impl Delivery {
    /// The row for one destination. `None` if nothing has to arrive, because the node is gone or
    /// does not need the object.
    pub(super) fn to(
        fleet: &Fleet,
        destination: &Destination,
        needed_by: Option<&Pod>,
    ) -> Option<Self> {
        let snapshot = fleet.snapshot;
        let object = &destination.object;

        let assessment = deciding_record(fleet, destination);
        let progress = match assessment {
            Some(assessment) => Progress::of_record(fleet, assessment)?,
            None if object.kind == DEVICE => Progress::without_record(fleet, destination, None),
            None if snapshot.node_if_named(destination.node).is_absent() && object.kind != POD => {
                return None;
            }
            None => Progress::without_record(fleet, destination, Some(needed_by?)),
        };

        let node_copy = NodeCopy::at(snapshot, destination);
        let progress = match (assessment, &node_copy) {
            (Some(assessment), Some(copy)) => progress.beside_node_copy(fleet, assessment, copy),
            _ => progress,
        };

        let record = assessment.map(|assessment| assessment.record);
        let live = snapshot.find(object).present();
        Some(Self {
            name: destination.node.map(Text::from),
            node: destination.node.map(Text::from),
            object: object.clone(),
            state: progress.state,
            detail: progress.detail,
            record: record.map(|record| record.metadata.name.clone()),
            acknowledged_version: record
                .map(|record| record.status.object_resource_version.clone()),
            live_version: live.map(|live| live.resource_version.clone()),
            since: assessment.and_then(state_since),
            node_copy,
            now: fleet.now,
        })
    }

    /// A row for what a workload's controller has yet to do, on one node or as a whole.
    pub(super) fn of_workload(
        fleet: &Fleet,
        workload: &ObjectRef,
        node: Option<&str>,
        state: DeliveryState,
        detail: &str,
    ) -> Self {
        Self {
            name: Some(node.unwrap_or("rollout").into()),
            node: node.map(Text::from),
            object: workload.clone(),
            state,
            detail: Some(detail.into()),
            record: None,
            acknowledged_version: None,
            live_version: None,
            since: None,
            node_copy: None,
            now: fleet.now,
        }
    }

    pub(super) fn is_delivered(&self) -> bool {
        self.state == DeliveryState::Delivered
    }
}

impl HasProblem for Delivery {
    fn has_problem(&self) -> bool {
        !self.is_delivered()
    }
}

/// The ObjectSync of an older UID can undo the delivery of the current object, so the older
/// ObjectSync decides.
fn deciding_record<'f, 'a>(
    fleet: &'f Fleet<'a>,
    destination: &Destination,
) -> Option<&'f Assessment<'a>> {
    let records: Vec<_> = fleet
        .records_of(destination.node?)
        .filter(|assessment| is_record_of(assessment, &destination.object))
        .collect();

    let of_older_uid = records.iter().find(|assessment| !assessment.is_current());
    of_older_uid.or(records.first()).copied()
}

impl DeliveryState {
    /// The same state in the other lists. `None` for [`Self::Pending`], which only a trace has.
    pub fn as_sync_state(self) -> Option<SyncState> {
        match self {
            Self::Delivered => Some(SyncState::Delivered),
            Self::InFlight => Some(SyncState::InFlight),
            Self::Waiting => Some(SyncState::Waiting),
            Self::Behind => Some(SyncState::Behind),
            Self::Wedged => Some(SyncState::Wedged),
            Self::UidMismatch => Some(SyncState::UidMismatch),
            Self::ObjectGone => Some(SyncState::ObjectGone),
            Self::Unknown => Some(SyncState::Unknown),
            Self::Pending => None,
        }
    }
}
