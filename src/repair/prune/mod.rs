//! `prune-objectsync`: deleting the records that the delete policy allows.

mod delete;
mod devices;
mod reminder;
mod resend;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use self::delete::DeleteRecord;
use self::devices::DeviceLists;
use self::resend::CreateRecord;
use super::{Plan, Repair, Step, journal};
use crate::checks::{self, Code, Need};
use crate::collect::live::{Confirmation, ReadPlan, Reader, Suspect};
use crate::error::Result;
use crate::fleet::delete_policy::{self, Decision, DeleteReason, KeepReason, PendingDeletes};
use crate::fleet::{Assessment, Class, Confidence, Fleet, Scope, Thresholds};
use crate::model::Kind;
use crate::snapshot::{Snapshot, UnfinishedResend};

/// One run of the repair, as the user asked for it.
#[derive(Default)]
pub struct Prune {
    pub scope: Scope,
    /// `None` allows every kind.
    pub kinds: Option<Vec<Kind>>,
    /// `None` allows every code.
    pub codes: Option<Vec<Code>>,
    pub pending_deletes: PendingDeletes,
    /// How long an ObjectSync gets to clear by itself.
    pub settle: Duration,
    /// Where to write the backup. `None` means a new file in the user's state directory.
    pub backup: Option<PathBuf>,
}

impl Prune {
    /// What the snapshot for [`Self::prepare`] must hold.
    pub fn read_plan(scope: &Scope) -> ReadPlan {
        ReadPlan::new(scope, [Need::RecordTargets, Need::NodeLeases, Need::PODS]).consistent()
    }

    /// `reader` is `None` for files. The backup needs a snapshot with whole records.
    pub fn prepare<'a>(
        self,
        mut snapshot: Cow<'a, Snapshot>,
        reader: Option<Reader<'a>>,
    ) -> Result<Repair<'a>> {
        if let Some(mut reader) = reader.map(Reader::keeping_whole_records) {
            let snapshot = snapshot.to_mut();
            journal::load(&reader, &self.scope, self.backup.as_deref(), snapshot)?;

            // Each delete also reads its evidence again, just before it is sent.
            let confirmation = Confirmation {
                freshness: Self::read_plan(&self.scope).freshness,
                settle: self.settle,
                thresholds: Thresholds::default(),
            };
            reader.confirm(snapshot, confirmation, |fleet| self.suspects(fleet));
        }

        let plan = self.plan(&Fleet::new(&snapshot));
        let client = reader.map(|reader| reader.client());
        Ok(Repair::new(plan, snapshot, client).with_backup_in(self.backup))
    }

    fn plan(&self, fleet: &Fleet) -> Plan {
        let mut steps = Vec::new();
        let mut creates = Vec::new();
        let device_lists = Arc::new(DeviceLists::default());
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
                        Arc::clone(&device_lists),
                    );
                    if let Some(resend) = &work.resend {
                        creates.push(create_step(
                            CreateRecord {
                                resend: resend.clone(),
                                old_record: Some(assessment.record.reference()),
                            },
                            "so that cloudcore sends the live object again",
                        ));
                    }
                    steps.push(delete_step(assessment, reason, work));
                }
            }
        }
        steps.sort_by(|a, b| (&a.node, &a.object).cmp(&(&b.node, &b.object)));

        // An object that was re-created twice has two old records, and needs one new record.
        let mut planned = BTreeSet::new();
        creates.retain(|step| planned.insert(step.target.clone()));
        steps.extend(creates);
        steps.extend(self.steps_of_interrupted_runs(fleet));

        let mut plan = Plan::new("PruneResult", fleet.snapshot, steps);
        plan.untouched = untouched;

        // This read always fails for a user with permissions in only one namespace. So it counts as
        // a failed read only if a decision needs cloudcore's release.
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
    fn suspects(&self, fleet: &Fleet) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for (assessment, decision) in self.decisions(fleet) {
            if let Decision::Delete(reason) = decision
                && reason.needs_settling()
                && assessment
                    .node
                    .present()
                    .is_some_and(|node| node.is_connected())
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

    fn steps_of_interrupted_runs(&self, fleet: &Fleet) -> Vec<Step> {
        let is_chosen = |resend: &UnfinishedResend| {
            self.scope.nodes.contains(&resend.node)
                && self.scope.namespaces.includes(resend.namespace())
                && self.allows(Some(&resend.resource.kind), Class::UidMismatch)
        };
        let step = |resend: UnfinishedResend| {
            // A resend that looks done gets the step too, because a delete may still be in flight.
            let reason = if resend.is_still_needed(fleet.snapshot) {
                "an interrupted run did not get to this"
            } else {
                "only if it turns out to be needed; the reminder of an interrupted run is removed"
            };
            let work = CreateRecord {
                resend,
                old_record: None,
            };
            create_step(work, reason)
        };

        let resends = fleet.unfinished_resends().into_iter();
        resends.filter(is_chosen).map(step).collect()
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

fn create_step(work: CreateRecord, reason: &str) -> Step {
    let resend = &work.resend;
    let step = Step {
        node: Some(resend.node.clone()),
        ..Step::new(resend.new_record(), resend.object(), reason)
    };
    step.with_work(work)
}
