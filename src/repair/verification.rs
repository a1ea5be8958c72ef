//! Checking that the writes of a repair had their effect on the nodes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Plan, Terminal};
use crate::client::Client;
use crate::error::{Exit, Result};
use crate::snapshot::Snapshot;

/// Neither method is called in a dry run.
pub(super) trait Verification {
    /// Runs after the writes and before their outcomes are shown, and may correct the outcomes.
    fn correct_outcomes(&self, _plan: &mut Plan, _context: &Context) {}

    /// Runs after the outcomes are shown, even if there was nothing to write.
    fn await_effect(&self, _plan: &Plan, _context: &Context) -> Result<Exit> {
        Ok(Exit::Success)
    }
}

pub(super) struct Context<'a> {
    pub client: &'a Client,
    /// The state before the writes.
    pub planned_on: &'a Snapshot,
    pub terminal: &'a dyn Terminal,
    pub interrupted: &'a AtomicBool,
}

impl Context<'_> {
    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// See [`crate::wait::until`].
    pub fn wait_until<T>(
        &self,
        limit: Duration,
        look: impl FnMut(Duration) -> Result<T>,
        missing: impl Fn(&T) -> Option<String>,
    ) -> Result<T> {
        let say = |line: &str| self.terminal.say(line);
        crate::wait::until(self.client.clock(), say, limit, look, missing)
    }
}
