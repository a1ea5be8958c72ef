//! Looking again until nothing is missing, or the time is up.

use std::time::Duration;

use crate::clock::Clock;
use crate::error::Result;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Calls `look` until nothing is missing or the time is up, and returns the last result.
///
/// `look` gets the time that is left. `missing` names what is still missing, if anything is. `say`
/// gets the lines that tell the user of the wait. If `look` fails, it is tried again, because the
/// user may be waiting for the cluster itself.
pub fn until<T>(
    clock: &dyn Clock,
    say: impl Fn(&str),
    limit: Duration,
    mut look: impl FnMut(Duration) -> Result<T>,
    missing: impl Fn(&T) -> Option<String>,
) -> Result<T> {
    let end = clock.now() + limit;
    let time_left = || end.saturating_duration_since(clock.now());
    let mut pause = FIRST_PAUSE;
    let mut last_announced = None;

    loop {
        let result = look(time_left());
        let awaited = match &result {
            Ok(seen) => missing(seen),
            Err(error) => Some(format!("the cluster ({error})")),
        };
        let Some(awaited) = awaited else {
            return result;
        };

        if time_left().is_zero() {
            say(&format!("Gave up waiting for {awaited}."));
            return result;
        }
        if last_announced.as_ref() != Some(&awaited) {
            say(&format!(
                "Waiting for {awaited} ({}s left)",
                time_left().as_secs()
            ));
            last_announced = Some(awaited);
        }

        clock.sleep(pause.min(time_left()));
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
