//! When a failed call is made again.

use std::time::Duration;

use super::RequestError;

const FIRST_DELAY: Duration = Duration::from_millis(200);
const LONGEST_DELAY: Duration = Duration::from_millis(3200);

#[derive(Clone, Copy, Debug)]
pub(super) struct RetryPolicy {
    /// How many attempts are made while the failure is one that may pass.
    attempts: u32,
    /// How many are made while the server itself says to come back. client-go makes ten.
    invited_attempts: u32,
}

impl RetryPolicy {
    pub const READ: Self = Self {
        attempts: 3,
        invited_attempts: 10,
    };

    /// Unless the server turned it away, a failed write may have happened, and only its caller
    /// knows what that means.
    pub const WRITE: Self = Self {
        attempts: 1,
        invited_attempts: 10,
    };

    pub const NEVER: Self = Self {
        attempts: 1,
        invited_attempts: 1,
    };

    /// How long to wait after this attempt, counted from 1. `None` if there is to be no other.
    pub fn delay_after(self, attempt: u32, error: &RequestError) -> Option<Duration> {
        let is_invited = error.is_throttled() || error.retry_after().is_some();
        let most_attempts = if is_invited {
            self.invited_attempts
        } else {
            self.attempts
        };
        if !error.is_transient() || attempt >= most_attempts {
            return None;
        }

        let doubled = FIRST_DELAY * 2u32.pow(attempt - 1);
        Some(error.retry_after().unwrap_or(doubled.min(LONGEST_DELAY)))
    }
}
