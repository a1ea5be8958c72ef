//! `--wait`, by the system's clock and with its progress on stderr.

use std::time::Duration;

use crate::cli::terminal;
use crate::clock::SystemClock;
use crate::error::Result;

/// See [`crate::wait::until`].
pub fn until<T>(
    limit: Duration,
    look: impl FnMut(Duration) -> Result<T>,
    missing: impl Fn(&T) -> Option<String>,
) -> Result<T> {
    crate::wait::until(
        &SystemClock,
        |line| terminal::say(line),
        limit,
        look,
        missing,
    )
}
