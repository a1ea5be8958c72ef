//! What a repair gives the executor to do.

use std::time::Duration;

use super::Writer;
use crate::client::RequestError;
use crate::model::ObjectRef;
use crate::repair::Action;

/// The write of one step, with the checks that it makes first.
pub trait Work: Send + Sync {
    fn action(&self) -> Action;

    fn perform(&self, writer: &Writer) -> Result<Effect, RequestError>;

    /// The target of an earlier step that this work depends on. If the plan has that step, the step
    /// must have succeeded.
    fn prerequisite(&self) -> Option<&ObjectRef> {
        None
    }

    /// For a write that something else can undo: the longest time until the undoing happens. The
    /// executor waits this long before it writes, and again before it checks that the write has
    /// lasted.
    fn settle_time(&self) -> Option<Duration> {
        None
    }
}

/// The result of performing work.
#[derive(Debug)]
pub enum Effect {
    Written,
    /// The goal is reached, and the user should see this note about how.
    WrittenWithNote(&'static str),
    /// There was nothing to write, because the goal was reached before.
    AlreadyInPlace(&'static str),
    /// The step is no longer needed.
    Skipped(&'static str),
    Failed(String),
    Forbidden,
}
