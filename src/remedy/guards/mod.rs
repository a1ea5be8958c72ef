//! The one place where guards are tested, for printed fixes and for repairs.

mod cloudcore;
mod edgecore;
mod outcome;

pub use outcome::{Hazard, Outcome};

use super::{Action, Guard};
use crate::fleet::Fleet;

pub fn test_guard(fleet: &Fleet, action: &Action) -> Outcome {
    match action {
        Action::RestartEdgecore(nodes) => edgecore::restart(fleet, nodes),
        Action::ReplacePod(pod) => edgecore::replacement(fleet, pod),
        Action::ForceDeletePod(pod) => edgecore::forced_delete(fleet, pod),
        Action::StopGhostPod { node, .. } | Action::ForgetGhostPod { node, .. } => {
            edgecore::late_delete(fleet, node)
        }
        _ if action.guard() == Some(Guard::CloudcoreStart) => cloudcore::start(fleet, action),
        _ => {
            debug_assert_eq!(
                action.guard(),
                None,
                "{action:?} has a guard that is not tested"
            );
            Outcome::default()
        }
    }
}
