//! Which records may be deleted. The first rule that fits decides.
//!
//! `prune-objectsync` follows this policy, and `doctor` suggests a prune only if the policy allows
//! it.

use super::{Assessment, Class, Confidence, Fleet};
use crate::kubeedge::defect;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::lease::LEASE;
use crate::model::kinds::metadata_only::CERTIFICATE_SIGNING_REQUEST;
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::secret::SECRET;
use crate::model::{HasMeta, Namespaces};
use crate::snapshot::Lookup;

/// What to do with a record whose delete the node has not acknowledged yet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PendingDeletes {
    #[default]
    Keep,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Delete(DeleteReason),
    Keep(KeepReason),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DeleteReason {
    #[error("the node does not exist")]
    NodeGone,
    #[error(
        "the object was deleted or re-created, and nodes never acknowledge a delete of this kind"
    )]
    NeverAcknowledged,
    /// `resend` is whether the node needs the live object.
    #[error("the object was re-created, and this release keeps deleting the new one on the node")]
    EndlessDelete { resend: bool },
    #[error("the object was re-created, and the node has an ObjectSync for the new one")]
    Superseded,
    #[error("the object was deleted or re-created, and --include-pending-deletes was given")]
    PendingDelete,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum KeepReason {
    #[error("the object is delivered")]
    Delivered,
    #[error("cloudcore needs the ObjectSync to send a change that is waiting")]
    ChangeWaiting,
    #[error(
        "the status is invalid, and a delete would not fix that; run `kubectl edge resync \
         --wedged`"
    )]
    Wedged,
    #[error(
        "the node does not exist, but a Device or a pod still asks for it; without the \
         ObjectSync, the object would not arrive when the node joins"
    )]
    AwaitsNode,
    #[error(
        "cloudcore's pods could not be read, and its release decides; get the RBAC permission to \
         list them, or give --cloudcore-version"
    )]
    ReleaseUnknown,
    #[error("the object could not be read, so its state is unknown")]
    ObjectUnknown,
    #[error("the node could not be read, so its state is unknown")]
    NodeUnknown,
    #[error("the ObjectSync is still changing")]
    InFlight,
    #[error("the ObjectSync is too new to judge from a file")]
    TooNew,
    #[error("the ObjectSync of the new object could not be read")]
    SuccessorUnknown,
    #[error("the pods could not be read, so it is unknown whether the node needs the new object")]
    PodsUnknown,
    #[error(
        "a delete is pending; without the ObjectSync, the pod or object would stay on the device"
    )]
    PendingDelete,
}

impl DeleteReason {
    /// Whether the live object must be sent again after the delete.
    pub fn resends(self) -> bool {
        self == Self::EndlessDelete { resend: true }
    }

    /// Whether a healthy fleet passes through this state too. If so, the repair first waits to see
    /// whether the state lasts.
    pub fn needs_settling(self) -> bool {
        matches!(self, Self::EndlessDelete { .. } | Self::PendingDelete)
    }
}

pub fn decide(fleet: &Fleet, assessment: &Assessment, pending_deletes: PendingDeletes) -> Decision {
    if let Some(reason) = reason_to_keep(assessment) {
        return Decision::Keep(reason);
    }
    if assessment.class == Class::NodeGone {
        return Decision::Delete(DeleteReason::NodeGone);
    }

    // From here on, the object was deleted or re-created.
    if assessment.is_of(&NODE)
        || assessment.is_of(&LEASE)
        || assessment.is_of(&CERTIFICATE_SIGNING_REQUEST)
    {
        return Decision::Delete(DeleteReason::NeverAcknowledged);
    }
    // A pod is deleted by UID, so the record of an old pod is still what stops that pod.
    if assessment.class == Class::UidMismatch
        && !assessment.is_of(&POD)
        && let Some(decision) = decide_on_recreated(fleet, assessment)
    {
        return decision;
    }

    match pending_deletes {
        PendingDeletes::Keep => Decision::Keep(KeepReason::PendingDelete),
        PendingDeletes::Delete => Decision::Delete(DeleteReason::PendingDelete),
    }
}

/// A reason to keep the record that no flag overrides.
fn reason_to_keep(assessment: &Assessment) -> Option<KeepReason> {
    match assessment.class {
        Class::Delivered => return Some(KeepReason::Delivered),
        Class::Behind => return Some(KeepReason::ChangeWaiting),
        Class::Wedged(_) => return Some(KeepReason::Wedged),
        Class::AwaitsNode => return Some(KeepReason::AwaitsNode),
        Class::Unknown => return Some(KeepReason::ObjectUnknown),
        Class::NodeGone | Class::ObjectGone | Class::UidMismatch | Class::DisconnectLoop => {}
    }

    if assessment.node.is_unknown() {
        Some(KeepReason::NodeUnknown)
    } else if assessment.record.in_flight {
        Some(KeepReason::InFlight)
    } else if matches!(assessment.confidence, Confidence::Unproven(_)) {
        Some(KeepReason::TooNew)
    } else {
        None
    }
}

/// The decision for a re-created object. `None` if the record is an ordinary pending delete.
fn decide_on_recreated(fleet: &Fleet, assessment: &Assessment) -> Option<Decision> {
    let node = assessment.node.present()?;
    let live = assessment.target.present()?;

    let successor = fleet
        .snapshot
        .record(node.name(), assessment.record.namespace(), &live.uid);
    if successor.is_unknown() {
        return Some(Decision::Keep(KeepReason::SuccessorUnknown));
    }

    let has_defect = fleet
        .classifier
        .cloudcore_has(&defect::ENDLESS_DELETE, assessment.node);
    if has_defect && fleet.classifier.has_fresh_lease(node) {
        // If cloudcore has no pod, the node's release is used instead. If cloudcore's pods could
        // not be read, the release is unknown.
        if fleet.snapshot.cloudcore_version().is_none()
            && fleet.snapshot.gap_in_cloudcore_pods().is_some()
        {
            return Some(Decision::Keep(KeepReason::ReleaseUnknown));
        }
        return Some(match need_for_object(fleet, assessment, node) {
            Lookup::Unknown => Decision::Keep(KeepReason::PodsUnknown),
            need => Decision::Delete(DeleteReason::EndlessDelete {
                resend: need.is_present() || successor.is_present(),
            }),
        });
    }

    if successor.is_present() {
        Some(Decision::Delete(DeleteReason::Superseded))
    } else {
        None
    }
}

/// Whether the node needs the live object. A Secret must not go to a node that has no use for it.
fn need_for_object(fleet: &Fleet, assessment: &Assessment, node: &Node) -> Lookup<()> {
    if !assessment.is_of(&SECRET) && !assessment.is_of(&CONFIG_MAP) {
        return Lookup::Present(());
    }

    let object = assessment.object();
    let uses_object = |pod: &Pod| {
        pod.namespace() == object.namespace()
            && !pod.has_finished()
            && pod
                .spec
                .config_uses()
                .iter()
                .any(|used| *used.kind == object.kind && object.name == used.name)
    };
    if fleet.pods_on(node.name()).any(uses_object) {
        return Lookup::Present(());
    }

    let coverage = &fleet.snapshot.coverage;
    let namespaces = Namespaces::around(object.namespace());
    let pods_were_read =
        coverage.has_list_in(&POD, &namespaces) && coverage.known_gap(&POD, &namespaces).is_none();
    if pods_were_read {
        Lookup::Absent
    } else {
        Lookup::Unknown
    }
}
