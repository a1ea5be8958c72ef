//! What a repair needs from the user's terminal. Only `cli` prints.

use std::sync::atomic::AtomicBool;

use super::Plan;
use crate::error::Result;

pub trait Terminal {
    fn show_plan(&self, plan: &Plan) -> Result<()>;

    /// Fails unless the user agrees to the plan that was shown.
    fn ask_for_consent(&self) -> Result<()>;

    /// `undo` is the command that restores the ObjectSyncs.
    fn show_backup(&self, object_syncs: usize, undo: &str) -> Result<()>;

    /// From now on, Ctrl-C sets the returned flag and does not end the program.
    fn catch_interrupt(&self) -> Result<&AtomicBool>;

    /// The steps of `plan` have their outcomes, unless nothing was sent.
    fn show_result(&self, plan: &Plan, was_sent: bool) -> Result<()>;

    /// A line about the progress of a wait.
    fn say(&self, line: &str);
}
