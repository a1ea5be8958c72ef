//! Carrying out a plan: the only writer.

mod delete;
mod resend;
mod write;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::{Action, Journal, Outcome, Plan, Step, Work};
use crate::cli::terminal;
use crate::client::{self, Api, Failure};
use crate::collect::live::Refresh;
use crate::error::Result;
use crate::fleet::delete_policy::PendingDeletes;
use crate::model::ObjectRef;
use crate::parallel;
use crate::snapshot::{CloudcoreHints, Snapshot};

const WORKERS: usize = 16;
/// After this many steps in a row got no answer, the server is taken to be down.
const SILENT_STEPS: usize = 32;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

type Done = (Outcome, Option<String>);

pub struct Writer<'a> {
    api: &'a Api,
    /// What the plan was made from.
    planned_on: &'a Snapshot,
    /// What is known without reading, to which fresh reads are added.
    blank: Snapshot,
    pub pending_deletes: PendingDeletes,
    pub journal: Option<&'a Journal>,
    pub is_dry_run: bool,
    silent_steps: AtomicUsize,
}

impl<'a> Writer<'a> {
    pub fn new(api: &'a Api, planned_on: &'a Snapshot) -> Self {
        let blank = Snapshot {
            catalog: planned_on.catalog.clone(),
            cloudcore: CloudcoreHints {
                version: planned_on.cloudcore_version(),
                ..CloudcoreHints::default()
            },
            kubernetes_version: planned_on.kubernetes_version.clone(),
            now: planned_on.now,
            confirmed: true,
            ..Snapshot::default()
        };
        Self {
            api,
            planned_on,
            blank,
            pending_deletes: PendingDeletes::Keep,
            journal: None,
            is_dry_run: false,
            silent_steps: AtomicUsize::new(0),
        }
    }

    pub fn server(&self) -> String {
        self.api.target.server()
    }

    pub fn apply(&self, plan: &mut Plan) -> Result<()> {
        client::on_interrupt(|| {
            INTERRUPTED.store(true, Ordering::Relaxed);
            terminal::say("Interrupted: finishing the writes that have begun.");
        })?;
        // A wedged record would swallow the new version, so resets come before the annotation.
        for (action, verb) in [
            (Action::Delete, "Deleting"),
            (Action::Restore, "Restoring"),
            (Action::Reset, "Resetting"),
            (Action::Annotate, "Annotating"),
        ] {
            self.each(plan, action, verb, |step| self.carry_out(step));
        }
        self.resend_all(plan);
        Ok(())
    }

    fn carry_out(&self, step: &Step) -> Result<Done, Failure> {
        match &step.work {
            Work::Delete { record, ground } => self.delete(record, *ground),
            Work::Restore(saved) => self.restore(step, saved),
            Work::Reset { resource_version } => self.reset(step, resource_version),
            Work::Annotate { resource, uid } => self.annotate(step, resource, uid),
            Work::Create(_) | Work::Nothing => Ok((step.result, None)),
        }
    }

    fn each(
        &self,
        plan: &mut Plan,
        action: Action,
        verb: &'static str,
        work: impl Fn(&Step) -> Result<Done, Failure> + Sync,
    ) {
        let mut steps: Vec<&mut Step> = plan
            .items
            .iter_mut()
            .filter(|step| step.action == action && step.result == Outcome::Planned)
            .collect();
        if steps.is_empty() {
            return;
        }
        let bar = terminal::progress_bar(verb, steps.len());
        let results = parallel::map(&steps, WORKERS, |step| {
            let done = self.attempt(|| work(step));
            bar.inc(1);
            done
        });
        for (step, (result, detail)) in steps.iter_mut().zip(results) {
            let was_written = !matches!(
                result,
                Outcome::Skipped | Outcome::Failed | Outcome::NotTried
            );
            (step.result, step.detail) = (
                if self.is_dry_run && was_written {
                    Outcome::Accepted
                } else {
                    result
                },
                detail,
            );
        }
    }

    fn attempt(&self, work: impl FnOnce() -> Result<Done, Failure>) -> Done {
        if let Some(why) = self.reason_to_stop() {
            return (Outcome::NotTried, Some(why.into()));
        }
        // `--timeout` bounds the reading. A long repair is bounded step by step.
        self.api.restart_clock();
        let outcome = work();
        match &outcome {
            Err(Failure::TimedOut) => self
                .silent_steps
                .fetch_add(SILENT_STEPS / 8, Ordering::Relaxed),
            Err(failure) if failure.is_passing() => {
                self.silent_steps.fetch_add(1, Ordering::Relaxed)
            }
            _ => self.silent_steps.swap(0, Ordering::Relaxed),
        };
        outcome.unwrap_or_else(|failure| (Outcome::Failed, Some(failure.to_string())))
    }

    fn reason_to_stop(&self) -> Option<&'static str> {
        let is_down = self.silent_steps.load(Ordering::Relaxed) >= SILENT_STEPS;
        INTERRUPTED
            .load(Ordering::Relaxed)
            .then_some("interrupted")
            .or(is_down.then_some("the server stopped answering"))
    }

    /// These objects as they are now. Any failed read fails the whole.
    fn read_afresh(&self, keys: impl IntoIterator<Item = ObjectRef>) -> Result<Snapshot, Failure> {
        let mut fresh = self.blank.clone();
        Refresh::for_repair(self.api)
            .run(&mut fresh, &keys.into_iter().collect::<BTreeSet<_>>())
            .map_or(Ok(fresh), Err)
    }
}

fn skipped(why: &str) -> Result<Done, Failure> {
    Ok((Outcome::Skipped, Some(why.into())))
}
