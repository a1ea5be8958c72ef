//! One row for each ObjectSync.

use serde::Serialize;

use super::{HasProblem, SyncState};
use crate::checks::{self, Code};
use crate::fleet::{Assessment, Class, Confidence, Fleet};
use crate::model::{ObjectRef, Text, Time};
use crate::snapshot::Lookup;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncRow {
    pub name: Text,
    /// `None` for a ClusterObjectSync.
    pub namespace: Option<Text>,
    /// `None` if the ObjectSync's name does not have cloudcore's form. `uid` is then `None` too.
    pub node: Option<Text>,
    pub object: ObjectRef,
    pub uid: Option<Text>,
    /// The status as it is written, which need not be a number.
    #[serde(serialize_with = "crate::model::empty_as_null")]
    pub acknowledged_version: Text,
    pub live_version: Option<Text>,
    pub state: SyncState,
    /// The code of `doctor`'s finding about this ObjectSync.
    pub code: Option<Code>,
    pub since: Option<Time>,
    #[serde(skip)]
    pub cloud_object: CloudObject,
    /// The time from which ages are counted.
    #[serde(skip)]
    pub now: Time,
}

/// What the cluster has under the name that an ObjectSync gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CloudObject {
    Same,
    /// An object with another UID.
    Recreated,
    Deleted,
    Unknown,
}

impl SyncRow {
    pub fn new(fleet: &Fleet, assessment: &Assessment) -> Self {
        let record = assessment.record;
        let live = assessment.target.present();

        let code = match assessment.confidence {
            Confidence::NoFault => None,
            _ => checks::sync::code_of(assessment.class),
        };
        let cloud_object = match assessment.target {
            Lookup::Present(_) if assessment.is_current() => CloudObject::Same,
            Lookup::Present(_) => CloudObject::Recreated,
            Lookup::Absent => CloudObject::Deleted,
            Lookup::Unknown => CloudObject::Unknown,
        };

        Self {
            name: record.metadata.name.clone(),
            namespace: record.metadata.namespace.clone(),
            node: record.node_name().map(Text::from),
            object: assessment.object(),
            uid: record.object_uid().map(Text::from),
            acknowledged_version: record.status.object_resource_version.clone(),
            live_version: live.map(|live| live.resource_version.clone()),
            state: SyncState::of(assessment),
            code,
            since: state_since(assessment),
            cloud_object,
            now: fleet.now,
        }
    }

    /// The key that sorts rows by node, and then by object.
    pub fn order(&self) -> (Option<Text>, ObjectRef) {
        (self.node.clone(), self.object.clone())
    }
}

impl HasProblem for SyncRow {
    fn has_problem(&self) -> bool {
        self.state.is_stale() || self.state == SyncState::Waiting
    }
}

/// When the ObjectSync entered its state.
pub(super) fn state_since(assessment: &Assessment) -> Option<Time> {
    let record = assessment.record;
    let live = assessment.target.present();

    match assessment.class {
        Class::Delivered | Class::Wedged(_) => record.metadata.written,
        Class::AwaitsNode => record.metadata.created,
        Class::Behind if record.awaits_first_delivery() => {
            record.metadata.written.or(record.metadata.created)
        }
        Class::Behind => live?.changed(),
        Class::UidMismatch | Class::DisconnectLoop => live?.created,
        // Nothing says when an object or a node was deleted.
        Class::ObjectGone | Class::NodeGone | Class::Unknown => None,
    }
}
