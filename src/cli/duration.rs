//! Durations as kubectl takes them, with days as well.

use std::time::Duration;

const UNITS: [(&str, f64); 5] = [
    ("ms", 0.001),
    ("s", 1.0),
    ("m", 60.0),
    ("h", 3600.0),
    ("d", 86_400.0),
];
/// The longest duration, in seconds. Ten years is enough for any use, and cannot overflow a clock.
const LONGEST: f64 = 3650.0 * 86_400.0;

/// Parses a duration such as `1h30m`. A number without a unit means seconds.
pub fn parse(text: &str) -> Result<Duration, String> {
    let seconds = match text.parse::<u32>() {
        Ok(seconds) => Some(f64::from(seconds)),
        Err(_) => sum_of_parts(text),
    };

    match seconds {
        Some(seconds) if seconds <= LONGEST => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a duration such as 30s, 5m or 1h30m, up to 3650d".into()),
    }
}

/// Adds up the parts of a duration, in seconds: `1h30m` gives 5400.
fn sum_of_parts(mut text: &str) -> Option<f64> {
    let mut sum = 0.0;
    loop {
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let (unit, seconds) = UNITS.iter().find(|(unit, _)| rest.starts_with(unit))?;
        sum += number.parse::<f64>().ok()? * seconds;

        text = &rest[unit.len()..];
        if text.is_empty() {
            return Some(sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "-5s",
            "5x",
            "m",
            "1m30",
            "1e9s",
            "99999999999999d",
            "5 m",
            "..s",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn parts_add_up(days in 0..99u64, minutes in 0..999u64, seconds in 0..999u64) {
            let total = Duration::from_secs(days * 86_400 + minutes * 60 + seconds);
            prop_assert_eq!(parse(&format!("{days}d{minutes}m{seconds}s")), Ok(total));
            prop_assert_eq!(parse(&seconds.to_string()), Ok(Duration::from_secs(seconds)));
        }
    }
}
