//! What the repairs share: show the plan, ask, carry it out, and say what came of it.

use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, ValueEnum};

use super::format::Format;
use crate::cli::terminal::{self, Reply};
use crate::client::{self, Client};
use crate::error::{Error, Exit, Result};
use crate::output;
use crate::repair::{Executor, Mode, Plan};
use crate::snapshot::Snapshot;

/// Set by the first Ctrl-C.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct RepairFlags {
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,

    /// Show the plan and change nothing. With `server`, the API server also checks each write
    #[arg(
        long,
        value_name = "WHERE",
        default_value = "none",
        default_missing_value = "client"
    )]
    #[arg(num_args = 0..=1, require_equals = true)]
    dry_run: DryRun,

    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DryRun {
    None,
    Client,
    Server,
}

impl RepairFlags {
    /// `client` is `None` for files, from which a repair can only be planned.
    /// `before_writing` runs once the user has agreed.
    pub fn run_plan(
        &self,
        plan: &mut Plan,
        planned_on: &Snapshot,
        client: Option<&Client>,
        before_writing: impl FnOnce(&mut Plan) -> Result<()>,
    ) -> Result<Exit> {
        self.run_and_verify(plan, planned_on, client, before_writing, |_| {})
    }

    /// As [`Self::run_plan`]. `verify` runs after the writes, and may correct their outcomes.
    pub fn run_and_verify(
        &self,
        plan: &mut Plan,
        planned_on: &Snapshot,
        client: Option<&Client>,
        before_writing: impl FnOnce(&mut Plan) -> Result<()>,
        verify: impl FnOnce(&mut Plan),
    ) -> Result<Exit> {
        if client.is_none() && plan.has_work() && self.asks_to_send_writes() {
            return Err(Error::new(
                "with -f or --demo a repair can only be planned",
                "use --dry-run, or run it on the cluster",
            ));
        }
        plan.server = client.map(|client| client.server().to_owned());
        plan.dry_run = client.is_none() || self.dry_run != DryRun::None;

        // With JSON or YAML the plan is shown only if there is something to agree to.
        if self.output.is_for_people() || !plan.dry_run {
            self.tell(&output::plan::plan(plan, self.output.screen()))?;
        }

        if let (Some(client), Some(mode)) = (client, self.mode())
            && plan.has_work()
        {
            if mode == Mode::Apply {
                self.ask()?;
                before_writing(plan)?;
            }
            execute(plan, &Executor::new(client, mode, planned_on, &INTERRUPTED))?;
            if mode == Mode::Apply && !was_interrupted() {
                verify(plan);
            }
            if self.output.is_for_people() {
                terminal::print(output::plan::outcome(plan, self.output.screen()))?;
            }
        }

        if plan.dry_run && plan.has_work() {
            terminal::say("This is only a plan: nothing was changed.");
        }
        if !self.output.is_for_people() {
            terminal::print(self.output.render(plan, output::plan::plan))?;
        }
        Ok(plan.exit())
    }

    /// Text for people goes to stdout, unless that is kept for JSON or YAML.
    pub fn tell(&self, text: &str) -> Result<()> {
        if self.output.is_for_people() {
            return terminal::print(text);
        }
        terminal::say_styled(text);
        Ok(())
    }

    /// `None` if no write is to be sent.
    fn mode(&self) -> Option<Mode> {
        match self.dry_run {
            DryRun::None => Some(Mode::Apply),
            DryRun::Server => Some(Mode::ServerDryRun),
            DryRun::Client => None,
        }
    }

    fn asks_to_send_writes(&self) -> bool {
        match self.dry_run {
            DryRun::None => self.yes,
            DryRun::Server => true,
            DryRun::Client => false,
        }
    }

    fn ask(&self) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        match terminal::ask("\nGo ahead?") {
            Reply::Yes => Ok(()),
            Reply::No => Err(Error::new(
                "the plan was declined, and nothing was changed",
                "answer y to carry it out",
            )),
            Reply::NoTerminal => Err(Error::new(
                "there is no terminal to ask on, so nothing was changed",
                "add --yes to go ahead, or --dry-run to see only the plan",
            )),
        }
    }
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

fn execute(plan: &mut Plan, executor: &Executor) -> Result<()> {
    client::on_interrupt(|| {
        INTERRUPTED.store(true, Ordering::Relaxed);
        terminal::say("Interrupted: finishing the writes that have begun.");
    })?;

    executor.run(plan);
    Ok(())
}
