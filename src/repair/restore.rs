//! The plan of `restore-objectsync`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{FIELD_MANAGER, Plan, Step, Work};
use crate::fleet::{Assessment, Class, Fleet};
use crate::kubeedge::defect;
use crate::model::ObjectRef;
use crate::model::kinds::record::{Acknowledged, Record};

/// A record of the backup, and the one that has its name in the cluster now.
pub struct Candidate {
    pub saved: Value,
    pub existing: Option<Record>,
}

/// The fleet's records are the backup's, so that the classifier says what they would do.
pub fn plan(fleet: &Fleet, mut candidates: BTreeMap<ObjectRef, Candidate>) -> Plan {
    let steps = fleet.records.iter().filter_map(|assessment| {
        let Candidate { saved, existing } = candidates.remove(&assessment.record.reference())?;
        let has_status = assessment.record.acknowledged() != Acknowledged::Empty;
        let reason = match &existing {
            None => "as the backup has it, with its status",
            Some(existing) if has_status && is_half_restored(existing) => {
                "its status, which an interrupted run did not get to"
            }
            Some(_) => {
                return Some(Step::of_record(
                    assessment,
                    Work::Nothing,
                    "a record of that name exists again",
                ));
            }
        };
        Some(Step {
            warning: relapse(fleet, assessment).map(String::from),
            ..Step::of_record(assessment, Work::Restore(saved), reason)
        })
    });
    Plan::new("RestoreResult", fleet.snapshot, steps.collect())
}

pub(super) fn is_half_restored(record: &Record) -> bool {
    let whole: Value = record
        .original
        .as_ref()
        .and_then(|json| serde_json::from_slice(json).ok())
        .unwrap_or_default();
    let mut writers = whole["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    record.acknowledged() == Acknowledged::Empty
        && writers.any(|writer| writer["manager"] == FIELD_MANAGER)
}

fn relapse(fleet: &Fleet, assessment: &Assessment) -> Option<&'static str> {
    let is_endless = fleet
        .classifier
        .cloudcore_for(assessment.node)
        .is_some_and(|version| defect::ENDLESS_DELETE.affects(version));
    match assessment.class {
        Class::DisconnectLoop => Some(
            "this brings the disconnect loop back: cloudcore will drop the node each time it connects.",
        ),
        Class::UidMismatch if is_endless => Some(
            "this brings the endless delete back: the edge will lose the live object every 5 seconds.",
        ),
        Class::UidMismatch => Some(
            "the object has another UID now, and this record's delete can remove it from the edge.",
        ),
        _ => None,
    }
}
