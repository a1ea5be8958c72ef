//! Points and lengths of time, to the second, as the Kubernetes API has them.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// A length of time in seconds. A span can be negative, for example if a clock runs ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span(i64);

impl Time {
    pub const fn from_unix(seconds: i64) -> Self {
        Self(seconds)
    }

    pub const fn unix(self) -> i64 {
        self.0
    }

    /// The time by this machine's clock. The checks use the data's own time instead, if it has a
    /// time.
    pub fn local_now() -> Self {
        SystemTime::now().into()
    }

    /// The latest of the times that are known.
    pub fn latest(times: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        times.into_iter().flatten().max()
    }

    /// The time as a [`Timestamp`]. A time out of range becomes the smallest or largest timestamp.
    pub fn timestamp(self) -> Timestamp {
        let nearest_end = if self.0 < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        Timestamp::from_second(self.0).unwrap_or(nearest_end)
    }

    pub fn format(self, pattern: &str) -> String {
        self.timestamp().strftime(pattern).to_string()
    }
}

impl Span {
    pub const ZERO: Self = Self(0);
    pub const MINUTE: Self = Self::minutes(1);

    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds)
    }

    pub const fn minutes(minutes: i64) -> Self {
        Self(minutes * 60)
    }

    pub const fn as_seconds(self) -> i64 {
        self.0
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_second())
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Timestamp::try_from(time)
            .map(Self::from)
            .unwrap_or_default()
    }
}

impl From<std::time::Duration> for Span {
    fn from(duration: std::time::Duration) -> Self {
        Self(i64::try_from(duration.as_secs()).unwrap_or(i64::MAX))
    }
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<Timestamp>()
            .map(Self::from)
            .map_err(|_| "expected an RFC 3339 time, such as 2026-01-31T09:00:00Z")
    }
}

impl Sub for Time {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl Sub<Span> for Time {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.0))
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.timestamp().fmt(formatter)
    }
}

/// Shows the two largest units, such as `2h3m`, as kubectl's AGE column does. A negative span, from
/// a clock that runs ahead, shows as `0s`.
impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const MINUTE: i64 = 60;
        const HOUR: i64 = 60 * MINUTE;
        const DAY: i64 = 24 * HOUR;

        let seconds = self.0.max(0);
        let (large, small) = match seconds {
            ..MINUTE => return write!(formatter, "{seconds}s"),
            MINUTE..HOUR => ((MINUTE, 'm'), (1, 's')),
            HOUR..DAY => ((HOUR, 'h'), (MINUTE, 'm')),
            _ => ((DAY, 'd'), (HOUR, 'h')),
        };
        let (large_length, large_unit) = large;
        let (small_length, small_unit) = small;

        write!(formatter, "{}{large_unit}", seconds / large_length)?;
        let remainder = seconds % large_length / small_length;
        if remainder > 0 {
            write!(formatter, "{remainder}{small_unit}")?;
        }
        Ok(())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Protobuf has Unix seconds.
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Self);
        }
        Text::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_read_like_kubectl_ages() {
        let shown =
            [-5, 59, 60, 328, 3600, 7380, 90_000].map(|seconds| Span::seconds(seconds).to_string());
        assert_eq!(shown, ["0s", "59s", "1m", "5m28s", "1h", "2h3m", "1d1h"]);
    }

    #[test]
    fn absurd_spans_do_not_overflow() {
        let far = "2026-01-01T08:00:00.5+08:00".parse::<Time>().unwrap() + Span::seconds(i64::MAX);
        assert!(far.to_string().starts_with("9999"));
    }
}
