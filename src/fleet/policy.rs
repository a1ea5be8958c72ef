//! Which records may be deleted. The first rule that fits decides.

use crate::fleet::Fleet;
use crate::fleet::{Assessment, Class, Standing};
use crate::kubeedge::release;
use crate::model::{HasMeta, kind};
use crate::snapshot::Lookup;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PendingDeletes {
    Keep,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Delete(Ground),
    Keep(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    NodeGone,
    NeverAcknowledged,
    /// `resend` is whether the node needs the live object.
    EndlessDelete {
        resend: bool,
    },
    Superseded,
    PendingDelete,
}

const PENDING_DELETE: &str = "the record is the only order that stops the pod or removes the object at the edge";

impl Ground {
    pub fn resends(self) -> bool {
        self == Self::EndlessDelete { resend: true }
    }

    /// Whether a healthy fleet passes through this state too, so that it must be seen to last.
    pub fn needs_settling(self) -> bool {
        matches!(self, Self::EndlessDelete { .. } | Self::PendingDelete)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::NodeGone => "the node does not exist",
            Self::NeverAcknowledged => {
                "the object is gone or replaced, and a delete of this kind is never acknowledged"
            }
            Self::EndlessDelete { .. } => {
                "the object was replaced, and this release deletes the new one at the edge without end"
            }
            Self::Superseded => "the object was replaced, and the node has a record of the new one",
            Self::PendingDelete => "the object is gone or replaced, and --include-pending-deletes was given",
        }
    }
}

pub fn decide(fleet: &Fleet, assessment: &Assessment, pending_deletes: PendingDeletes) -> Decision {
    let is_never_acknowledged =
        [&kind::NODE, &kind::LEASE, &kind::SIGNING_REQUEST].iter().any(|kind| assessment.is_of(kind));
    match assessment.class {
        Class::Healthy => Decision::Keep("it is delivered"),
        Class::Behind => Decision::Keep("the record is what sends the waiting change"),
        Class::Wedged(_) => {
            Decision::Keep("a delete would not cure a wedged record; `kubectl edge resync --wedged` does")
        }
        Class::Unknown => Decision::Keep("the object could not be read, so its state is unknown"),
        _ if assessment.node.is_unknown() => Decision::Keep("the node could not be read, so its state is unknown"),
        _ if assessment.record.in_flight => Decision::Keep("it is still changing"),
        _ if matches!(assessment.standing, Standing::Unproven(_)) => {
            Decision::Keep("it is too new to judge from a file")
        }
        Class::NodeGone => Decision::Delete(Ground::NodeGone),
        _ if is_never_acknowledged => Decision::Delete(Ground::NeverAcknowledged),
        Class::Replaced
            if !assessment.is_of(&kind::POD)
                && let Some(decision) = of_replaced(fleet, assessment) =>
        {
            decision
        }
        _ if pending_deletes == PendingDeletes::Delete => Decision::Delete(Ground::PendingDelete),
        _ => Decision::Keep(PENDING_DELETE),
    }
}

fn of_replaced(fleet: &Fleet, assessment: &Assessment) -> Option<Decision> {
    let (node, live) = (assessment.node.present()?, assessment.target.present()?);
    let successor = fleet.snapshot.record(node.name(), assessment.record.namespace(), &live.uid);
    let is_endless =
        fleet.classifier.cloudcore_for(assessment.node).is_some_and(|version| release::ENDLESS_DELETE.affects(version));
    match successor {
        Lookup::Unknown => Some(Decision::Keep("the record of the live object could not be read")),
        _ if is_endless && fleet.classifier.is_connected(node) => Some(match is_needed(fleet, assessment) {
            Some(resend) => Decision::Delete(Ground::EndlessDelete { resend: resend || successor.present().is_some() }),
            None => {
                Decision::Keep("the pods could not be read, so it is unknown whether the node needs the live object")
            }
        }),
        Lookup::Present(_) => Some(Decision::Delete(Ground::Superseded)),
        Lookup::Absent => None,
    }
}

/// A Secret must not be sent to a node that has no use for it.
fn is_needed(fleet: &Fleet, assessment: &Assessment) -> Option<bool> {
    if !assessment.is_of(&kind::SECRET) && !assessment.is_of(&kind::CONFIG_MAP) {
        return Some(true);
    }
    let mut pods = fleet
        .pods_on(assessment.record.node())
        .filter(|pod| pod.namespace() == assessment.namespace() && !pod.has_finished());
    let is_used = pods
        .any(|pod| pod.spec.uses().any(|used| assessment.is_of(used.kind) && used.name == assessment.object_name()));
    let coverage = &fleet.snapshot.coverage;
    let were_listed = coverage.covers(&kind::POD, assessment.namespace()) || coverage.is_filtered(&kind::POD);
    (is_used || (were_listed && !coverage.has_gap(&kind::POD))).then_some(is_used)
}
