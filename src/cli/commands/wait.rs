//! `--wait`: looking again until all is well or the time is up.

use std::time::{Duration, Instant};

use crate::cli::terminal;
use crate::error::Result;

const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// `look` gets the time left. `awaited` names what is missing, or returns `None` when nothing is.
/// A failed look is tried again, since the cluster may be what one is waiting for. Returns the last look.
pub fn until<T>(
    limit: Duration,
    mut look: impl FnMut(Duration) -> Result<T>,
    awaited: impl Fn(&T) -> Option<String>,
) -> Result<T> {
    let (end, mut pause, mut last_said) = (
        Instant::now() + limit,
        Duration::from_millis(500),
        String::new(),
    );
    let time_left = || end.saturating_duration_since(Instant::now());
    loop {
        let outcome = look(time_left());
        let Some(missing) = outcome
            .as_ref()
            .map_or_else(|error| Some(format!("the cluster ({error})")), &awaited)
        else {
            return outcome;
        };
        if time_left().is_zero() {
            terminal::say(format!("Gave up waiting for {missing}."));
            return outcome;
        }
        if missing != last_said {
            terminal::say(format!(
                "Waiting for {missing} ({}s left)",
                time_left().as_secs()
            ));
            last_said = missing;
        }
        std::thread::sleep(pause.min(time_left()));
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
