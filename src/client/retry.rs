//! When a failed call is made again.

use std::time::Duration;

use super::RequestError;

const FIRST_DELAY: Duration = Duration::from_millis(200);
const LONGEST_DELAY: Duration = Duration::from_millis(3200);

#[derive(Clone, Copy, Debug)]
pub(super) struct RetryPolicy {
    /// The most attempts after a temporary failure.
    attempts: u32,
    /// The most attempts when the server asks for a retry, with a 429 or `Retry-After`. client-go
    /// makes ten.
    invited_attempts: u32,
}

impl RetryPolicy {
    pub const READ: Self = Self {
        attempts: 3,
        invited_attempts: 10,
    };

    /// A write is retried only if the server asks for a retry. After any other failure the write
    /// may have been applied, and only the caller knows how to handle that.
    pub const WRITE: Self = Self {
        attempts: 1,
        invited_attempts: 10,
    };

    pub const NEVER: Self = Self {
        attempts: 1,
        invited_attempts: 1,
    };

    /// How long to wait before the next attempt, or `None` to give up. `attempt` counts from 1.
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
