//! Asking the nodes whether their ghost pods have stopped.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::checks::pod::ghost::Ghost;
use crate::collect::live::Reader;
use crate::repair::verification::{Context, Verification};
use crate::repair::{Outcome, Plan};
use crate::snapshot::{Probe, Snapshot};
use crate::words::some_of;

pub(super) struct AwaitStop {
    /// In the order of the plan's steps.
    pub ghosts: Vec<Ghost>,
    /// How long to wait for the pods to stop. With zero, the nodes are not asked.
    pub limit: Duration,
}

impl Verification for AwaitStop {
    /// Asks the nodes until they no longer list the pods, and puts their answers into the plan.
    fn correct_outcomes(&self, plan: &mut Plan, context: &Context) {
        if self.limit.is_zero() {
            return;
        }
        let ghosts = &self.ghosts;
        let mut snapshot = context.planned_on.clone();

        let sent = plan
            .steps
            .iter()
            .zip(ghosts)
            .filter(|(step, _)| step.result == Outcome::Created);
        let mut running: Vec<&Ghost> = sent.map(|(_, ghost)| ghost).collect();
        // A lost answer is worth waiting for, but only from a node that has answered before.
        let has_answered: BTreeSet<_> = ghosts
            .iter()
            .map(|ghost| ghost.node.clone())
            .filter(|node| snapshot.probe_of(node).and_then(Probe::summary).is_some())
            .collect();
        // The pod lists from before the writes are out of date.
        snapshot
            .probes
            .get_or_insert_default()
            .retain(|_, probe| probe.has_hung());

        let look = |_| {
            let nodes = running.iter().map(|ghost| ghost.node.clone()).collect();
            let asked =
                Reader::new(context.client).probe_again(&mut snapshot, &nodes, Duration::ZERO);

            running.retain(|ghost| {
                asked.contains(&ghost.node)
                    && still_runs(&snapshot, ghost).unwrap_or(has_answered.contains(&ghost.node))
            });
            Ok(running
                .iter()
                .map(|ghost| ghost.pod.path())
                .collect::<Vec<_>>())
        };
        let describe = |pods: &Vec<String>| {
            (!pods.is_empty() && !context.was_interrupted())
                .then(|| format!("{} to stop", some_of(pods, 5)))
        };
        // The result can be ignored: `look` never fails, and each pod is judged by its node's last
        // answer.
        let _ = context.wait_until(self.limit, look, describe);

        for (step, ghost) in plan
            .steps
            .iter_mut()
            .zip(ghosts)
            .filter(|(step, _)| step.result == Outcome::Created)
        {
            let (result, detail) = match still_runs(&snapshot, ghost) {
                Some(false) => (Outcome::Stopped, "the node no longer lists it"),
                Some(true) => (
                    Outcome::Failed,
                    "its delete is on its way, but it still runs",
                ),
                None => {
                    if has_answered.contains(&ghost.node) {
                        plan.failed_reads
                            .push(format!("whether {} has stopped", ghost.pod));
                    }
                    (
                        Outcome::Created,
                        "its ObjectSync; the node could not be asked whether the pod has stopped",
                    )
                }
            };
            step.result = result;
            step.detail = Some(detail.to_owned());
        }
    }
}

/// Whether the node still runs the ghost pod. `None` if the node gave no list of its pods.
fn still_runs(snapshot: &Snapshot, ghost: &Ghost) -> Option<bool> {
    let summary = snapshot.probe_of(&ghost.node).and_then(Probe::summary)?;
    Some(summary.pods.iter().any(|pod| pod.uid == ghost.uid))
}
