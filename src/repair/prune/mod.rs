//! `prune-objectsync`: deleting the records that the delete policy allows.

mod delete;
mod resend;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::delete::DeleteRecord;
use self::resend::CreateRecord;
use super::{Action, Journal, Plan, Resend, Step};
use crate::checks::{self, Code};
use crate::collect::live::Suspect;
use crate::error::Exit;
use crate::fleet::delete_policy::{self, Decision, DeleteReason, KeepReason, PendingDeletes};
use crate::fleet::{Assessment, Class, Confidence, Fleet, Scope};
use crate::model::Kind;

/// One run of the repair, as the user asked for it.
#[derive(Default)]
pub struct Prune {
    pub scope: Scope,
    /// `None` allows every kind.
    pub kinds: Option<Vec<Kind>>,
    /// `None` allows every code.
    pub codes: Option<Vec<Code>>,
    pub pending_deletes: PendingDeletes,
    /// `None` for files, from which a prune can only be planned.
    pub journal: Option<Arc<Journal>>,
}

impl Prune {
    pub fn plan(&self, fleet: &Fleet) -> Plan {
        let mut steps = Vec::new();
        let mut resends = Vec::new();
        let mut untouched = 0;
        let mut lacks_release = false;

        for (assessment, decision) in self.decisions(fleet) {
            lacks_release |= decision == Decision::Keep(KeepReason::ReleaseUnknown);

            let is_fine =
                assessment.confidence == Confidence::NoFault && assessment.class != Class::Unknown;
            match decision {
                Decision::Keep(_) if is_fine => untouched += 1,
                Decision::Keep(reason) => steps.push(Step::of_record(assessment, reason)),
                Decision::Delete(reason) => {
                    let work = DeleteRecord::new(
                        fleet,
                        assessment,
                        reason,
                        self.pending_deletes,
                        self.journal.clone(),
                    );
                    if let Some(resend) = &work.resend {
                        resends.push(resend.clone());
                    }
                    steps.push(delete_step(assessment, reason, work));
                }
            }
        }
        steps.sort_by(|a, b| (&a.node, &a.object).cmp(&(&b.node, &b.object)));
        steps.extend(self.create_steps(fleet, resends));

        let mut plan = Plan::new("PruneResult", fleet.snapshot, steps);
        plan.untouched = untouched;

        // With permissions in one namespace this read always fails, so it counts only if it
        // matters.
        if let Some(cause) = &fleet.snapshot.cloudcore.pods_unread
            && fleet.snapshot.cloudcore_version().is_none()
        {
            if lacks_release {
                plan.failed_reads.push(format!("cloudcore's pods: {cause}"));
            } else {
                plan.notes.push(format!(
                    "cloudcore's pods could not be read ({cause}), so its release is unknown."
                ));
            }
        }
        plan
    }

    /// The deletes that a healthy fleet would make unnecessary by itself within seconds.
    pub fn suspects(&self, fleet: &Fleet) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (assessment, decision) in self.decisions(fleet) {
            if let Decision::Delete(reason) = decision
                && reason.needs_settling()
                && assessment
                    .node
                    .present()
                    .is_some_and(|node| node.is_online())
            {
                let record = assessment.record.reference();
                let mut rests_on = delete::evidence_for(fleet, assessment, reason);
                rests_on.push(record.clone());
                suspects.push(Suspect {
                    id: record.path(),
                    rests_on,
                    may_settle: true,
                });
            }
        }
        suspects
    }

    /// What an interrupted run left in the journal, as far as this run is about it.
    pub fn unfinished_resends(&self) -> Vec<Resend> {
        let Some(journal) = &self.journal else {
            return Vec::new();
        };

        let mut resends = journal.pending();
        resends.retain(|resend| {
            self.scope.nodes.contains(&resend.node)
                && self.scope.namespaces.includes(resend.namespace())
                && self.allows(Some(&resend.resource.kind), Class::UidMismatch)
        });
        resends
    }

    /// Removes the journal's entries that need no further run. `plan` has been carried out.
    pub fn close_journal(&self, fleet: &Fleet, plan: &Plan) {
        let Some(journal) = &self.journal else { return };

        let mut finished = Vec::new();
        for resend in self.unfinished_resends() {
            let records = [resend.old_record(), resend.new_record()];
            let steps: Vec<_> = plan
                .steps
                .iter()
                .filter(|step| records.contains(&step.target))
                .collect();

            let is_finished = if steps.iter().any(|step| step.action == Action::Create) {
                // A delete that failed may yet have happened, and then the record is still needed.
                !steps.iter().any(|step| step.result.is_unfinished())
            } else {
                plan.exit() == Exit::Success
                    && !resend.as_unfinished().is_still_needed(fleet.snapshot)
            };
            if is_finished {
                finished.push(resend.new_record());
            }
        }
        journal.remove(&finished);
    }

    fn decisions<'f, 'a>(
        &self,
        fleet: &'f Fleet<'a>,
    ) -> impl Iterator<Item = (&'f Assessment<'a>, Decision)> {
        let chosen = fleet.records.iter().filter(|assessment| {
            let kind = assessment.resource.map(|resource| &resource.kind);
            self.scope.includes_record(assessment.record) && self.allows(kind, assessment.class)
        });
        chosen.map(|assessment| {
            (
                assessment,
                delete_policy::decide(fleet, assessment, self.pending_deletes),
            )
        })
    }

    /// Whether `--kind` and `--code` let a record through.
    fn allows(&self, kind: Option<&Kind>, class: Class) -> bool {
        let code = checks::sync::code_of(class);
        let allows_kind = self
            .kinds
            .as_ref()
            .is_none_or(|kinds| kind.is_some_and(|kind| kinds.contains(kind)));
        let allows_code = self
            .codes
            .as_ref()
            .is_none_or(|codes| code.is_some_and(|code| codes.contains(&code)));
        allows_kind && allows_code
    }

    /// The records to create: for this run's deletes, and for those of an interrupted run.
    fn create_steps(&self, fleet: &Fleet, resends: Vec<Resend>) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut planned = BTreeSet::new();

        for resend in resends {
            if planned.insert(resend.new_record()) {
                steps.push(create_step(
                    resend,
                    "so that cloudcore sends the live object again",
                ));
            }
        }
        for resend in self.unfinished_resends() {
            if resend.as_unfinished().is_still_needed(fleet.snapshot)
                && planned.insert(resend.new_record())
            {
                steps.push(create_step(
                    resend,
                    "an interrupted run did not get to this",
                ));
            }
        }
        steps
    }
}

fn delete_step(assessment: &Assessment, reason: DeleteReason, work: DeleteRecord) -> Step {
    let mut step = Step::of_record(assessment, reason).with_work(work);
    if reason == DeleteReason::PendingDelete {
        step.warning = Some(
            "these may be left running or stored on the device, with no trace in the API:"
                .to_owned(),
        );
    }
    step
}

fn create_step(resend: Resend, reason: &str) -> Step {
    let step = Step {
        node: Some(resend.node.clone()),
        ..Step::new(resend.new_record(), resend.object(), reason)
    };
    step.with_work(CreateRecord::new(resend))
}
