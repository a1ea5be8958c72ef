//! Deletes one record, if the reason for the delete still holds.

use std::sync::Arc;

use super::devices::{Claimants, DeviceLists};
use super::reminder;
use crate::client::RequestError;
use crate::collect::live::Query;
use crate::fleet::delete_policy::{self, Decision, DeleteReason, PendingDeletes};
use crate::fleet::{Assessment, Fleet};
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::Record;
use crate::model::kinds::secret::SECRET;
use crate::model::{HasMeta, Namespaces, ObjectRef};
use crate::repair::Action;
use crate::repair::executor::{Effect, Work, Writer};
use crate::snapshot::{Snapshot, UnfinishedResend};

pub(super) struct DeleteRecord {
    record: Record,
    reason: DeleteReason,
    pending_deletes: PendingDeletes,
    /// The objects that the decision depends on. The record itself is guarded by the delete's
    /// preconditions.
    evidence: Vec<ObjectRef>,
    /// Whether the decision also rests on the pods of the record's node.
    rests_on_pods: bool,
    /// The Devices that could ask for the record. They are read again before the delete, because
    /// none may ask for it.
    claimants: Option<Claimants>,
    device_lists: Arc<DeviceLists>,
    /// The record that is to be created after this one is deleted.
    pub(super) resend: Option<UnfinishedResend>,
}

impl DeleteRecord {
    pub(super) fn new(
        fleet: &Fleet,
        assessment: &Assessment,
        reason: DeleteReason,
        pending_deletes: PendingDeletes,
        device_lists: Arc<DeviceLists>,
    ) -> Self {
        let is_endless = matches!(reason, DeleteReason::EndlessDelete { .. });

        Self {
            record: assessment.record.clone(),
            reason,
            pending_deletes,
            evidence: evidence_for(fleet, assessment, reason),
            rests_on_pods: is_endless
                && (assessment.is_of(&SECRET) || assessment.is_of(&CONFIG_MAP)),
            claimants: Claimants::of(fleet, assessment),
            device_lists,
            resend: if reason.resends() {
                assessment.resend_of_live_object()
            } else {
                None
            },
        }
    }

    fn read_evidence(&self, writer: &Writer) -> Result<Snapshot, RequestError> {
        let mut snapshot = writer.read_again(self.evidence.iter().cloned())?;

        if self.rests_on_pods
            && let Some(node) = self.record.node_name()
        {
            let namespaces = Namespaces::around(self.record.namespace());
            let pods = writer
                .reader()
                .fetch(&Query::new(POD.resource(), &namespaces).on_node(node))?;
            snapshot.objects.merge(pods.objects);
            snapshot.objects.sort();
            snapshot.coverage.mark_filtered(&POD, namespaces);
        }
        if let Some(claimants) = &self.claimants {
            claimants.read_into(&mut snapshot, writer, &self.device_lists)?;
        }
        Ok(snapshot)
    }

    /// Whether the fresh snapshot still gives the delete that the user agreed to: the same reason,
    /// and for a resend the same object UID.
    fn is_as_planned(&self, snapshot: &Snapshot) -> bool {
        let fleet = Fleet::new(snapshot);
        let assessment = fleet.classifier.assess(&self.record);

        let decision = delete_policy::decide(&fleet, &assessment, self.pending_deletes);
        let live_uid = assessment.target.present().map(|live| &live.uid);
        let is_same_object = self
            .resend
            .as_ref()
            .is_none_or(|resend| live_uid == Some(&resend.uid));

        decision == Decision::Delete(self.reason) && is_same_object
    }
}

impl Work for DeleteRecord {
    fn action(&self) -> Action {
        Action::Delete
    }

    fn perform(&self, writer: &Writer) -> Result<Effect, RequestError> {
        if !self.is_as_planned(&self.read_evidence(writer)?) {
            return Ok(Effect::Skipped(
                "its node or its object has changed since the plan",
            ));
        }

        if let Some(resend) = &self.resend {
            reminder::create(writer, resend)?;
        }

        match writer.delete_record(&self.record.reference(), self.record.meta()) {
            Ok(()) => Ok(Effect::Written),
            Err(error) if error.is_not_found() => Ok(Effect::WrittenWithNote("already gone")),
            Err(error) if error.is_conflict() => Ok(Effect::Skipped(
                "the ObjectSync has changed since the plan; run the command again",
            )),
            Err(error) => Err(error),
        }
    }
}

/// The objects that the delete policy looks at to reach this reason.
pub(super) fn evidence_for(
    fleet: &Fleet,
    assessment: &Assessment,
    reason: DeleteReason,
) -> Vec<ObjectRef> {
    let Some(node) = assessment.record.node_name() else {
        return Vec::new();
    };
    let mut evidence = vec![ObjectRef::node(node)];
    let may_be_claimed_by_pod = assessment.is_of(&POD) && assessment.record.awaits_first_delivery();
    if reason == DeleteReason::NodeGone {
        if may_be_claimed_by_pod {
            evidence.push(assessment.object());
        }
        return evidence;
    }

    if let Some(object) = assessment.resolved_object() {
        evidence.push(object);
    }
    if let Some(successor) = assessment.resend_of_live_object() {
        evidence.push(successor.new_record());
    }
    if matches!(reason, DeleteReason::EndlessDelete { .. })
        && let Some(lease) = fleet.snapshot.known_lease(node)
    {
        evidence.push(lease);
    }
    evidence
}
