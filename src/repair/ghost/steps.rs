//! The step for one ghost pod: its write, or the reason to refuse it.

use crate::checks::Code;
use serde_json::Value;

use crate::checks::pod::ghost::Ghost;
use crate::checks::pod::ghost_remedy;
use crate::client::RequestError;
use crate::fleet::Fleet;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{ObjectRef, Text};
use crate::remedy::test_guard;
use crate::repair::executor::{Effect, Work, Writer};
use crate::repair::{Action, Outcome, Plan, Step};
use crate::snapshot::{Lookup, Probe, Snapshot};

pub(super) fn plan(fleet: &Fleet, ghosts: &[Ghost]) -> Plan {
    let steps = ghosts.iter().map(|ghost| step(fleet, ghost)).collect();
    Plan::new("StopGhostPodResult", fleet.snapshot, steps)
}

fn step(fleet: &Fleet, ghost: &Ghost) -> Step {
    let step = |reason: String| Step {
        node: Some(ghost.node.clone()),
        code: Some(Code::EdgeGhostPod),
        ..Step::new(ghost.record(), ghost.pod.clone(), reason)
    };

    if let Some(reason) = why_not(fleet, ghost) {
        return Step {
            action: Action::Refuse,
            result: Outcome::Refused,
            ..step(reason)
        };
    }

    let work = StopGhost {
        pod: ghost.pod.clone(),
        uid: ghost.uid.clone(),
        record: ghost.record(),
        manifest: ghost_remedy::record_of(ghost),
    };
    let step = Step {
        warning: Some(
            "whatever the pod still serves on the device ends, and its emptyDir \
            volumes are lost."
                .to_owned(),
        ),
        ..step(
            "it is deleted in the API; with its ObjectSync created again, cloudcore sends \
            the delete"
                .to_owned(),
        )
    };
    step.with_work(work)
}

fn why_not(fleet: &Fleet, ghost: &Ghost) -> Option<String> {
    let snapshot = fleet.snapshot;
    let namespace = ghost.pod.namespace()?;

    let reason = match (snapshot.pod(&ghost.pod), snapshot.namespace(namespace)) {
        (Lookup::Unknown, _) => "the API could not be asked whether it has the pod".to_owned(),
        (Lookup::Present(pod), _) if is_the_same(pod, &ghost.uid) => {
            "the API has this pod, so it is no ghost; use `kubectl delete pod`".to_owned()
        }
        _ if fleet
            .snapshot
            .objects
            .of(&POD)
            .iter()
            .any(|pod| pod.metadata.uid == ghost.uid) =>
        {
            "that UID is of another pod, which the API has".to_owned()
        }
        _ if is_contradicted(snapshot, ghost) => {
            format!(
                "node {} does not run a pod with this name and UID",
                ghost.node
            )
        }
        (_, Lookup::Absent) => format!(
            "namespace {namespace} is gone, and its ObjectSync needs it; create the namespace, \
             and delete it again afterwards"
        ),
        (_, Lookup::Present(meta)) if meta.is_terminating() => format!(
            "namespace {namespace} is being deleted; wait until it is gone, and create it again"
        ),
        _ => return why_unsafe(fleet, ghost),
    };
    Some(reason)
}

/// Why stopping this ghost pod is unsafe, if it is. A guard that cannot be tested also counts as a
/// reason.
fn why_unsafe(fleet: &Fleet, ghost: &Ghost) -> Option<String> {
    let outcome = test_guard(fleet, &ghost_remedy::stop(ghost));

    let hazard = outcome
        .hazards
        .first()
        .map(|hazard| format!("{}. {}", hazard.reason, hazard.advice));
    let obstacle = || ghost_remedy::obstacle(fleet, ghost).map(|obstacle| obstacle.to_string());
    let doubt = || outcome.doubts.first().map(|doubt| doubt.advice.clone());
    let reason = hazard.or_else(obstacle).or_else(doubt)?;
    Some(reason.trim_end_matches('.').to_owned())
}

/// Whether the node answered the probe and does not list this pod. This catches a mistyped name or
/// UID.
fn is_contradicted(snapshot: &Snapshot, ghost: &Ghost) -> bool {
    let summary = snapshot.probe_of(&ghost.node).and_then(Probe::summary);
    summary.is_some_and(|summary| {
        !summary
            .pods
            .iter()
            .any(|pod| pod.uid == ghost.uid && pod.reference() == ghost.pod)
    })
}

/// Whether `pod` is the pod that the node runs under `uid`. A mirror pod always matches, because
/// its UID differs from the UID of its static pod.
fn is_the_same(pod: &Pod, uid: &str) -> bool {
    pod.metadata.uid == uid || pod.is_mirror()
}

struct StopGhost {
    pod: ObjectRef,
    uid: Text,
    record: ObjectRef,
    manifest: Value,
}

impl Work for StopGhost {
    fn action(&self) -> Action {
        Action::Stop
    }

    fn perform(&self, writer: &Writer) -> Result<Effect, RequestError> {
        match writer.read_again([self.pod.clone()])?.pod(&self.pod) {
            Lookup::Present(pod) if is_the_same(pod, &self.uid) => {
                return Ok(Effect::Skipped("the API has this pod"));
            }
            Lookup::Unknown => {
                return Ok(Effect::Failed("the pod could not be looked up".to_owned()));
            }
            _ => {}
        }

        match writer.create_record(self.record.namespace(), &self.manifest) {
            Ok(_) => Ok(Effect::Written),
            Err(error) if error.is_conflict() => {
                Ok(Effect::WrittenWithNote("its ObjectSync was there already"))
            }
            Err(error) if error.is_not_found() => Ok(Effect::Failed(
                "its namespace or the CRD does not exist".to_owned(),
            )),
            Err(error) => Err(error),
        }
    }
}
