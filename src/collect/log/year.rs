//! Choosing the year, which klog leaves out.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::model::{Span, Time};
use crate::snapshot::Snapshot;

/// Stands for "no year" until one is chosen. It is a leap year, and older than Kubernetes.
pub const PLACEHOLDER_YEAR: i16 = 2000;

const DAY: Span = Span::minutes(24 * 60);
const HALF_A_YEAR: Span = Span::minutes(183 * 24 * 60);
/// The 29th of February can be eight years back.
const MAX_YEARS_BACK: i16 = 8;

/// What is known of when a log was written.
#[derive(Clone, Copy)]
pub enum Year {
    /// Within half a year of this time, on either side.
    Around(Time),
    /// In the year that ends at this time.
    Before(Time),
}

impl Year {
    fn latest_possible(self) -> Time {
        match self {
            Self::Around(time) => time + HALF_A_YEAR,
            // klog writes local time, which can be most of a day ahead.
            Self::Before(time) => time + DAY,
        }
    }

    /// Gives `time` the latest year that is possible, unless it has a year already.
    fn complete(self, time: Time) -> Time {
        let date_time = in_utc(time);
        if date_time.year() != PLACEHOLDER_YEAR {
            return time;
        }

        let latest = self.latest_possible();
        let latest_year = in_utc(latest).year();
        for years_back in 0..=MAX_YEARS_BACK {
            if let Some(candidate) = with_year(date_time, latest_year - years_back)
                && candidate <= latest
            {
                return candidate;
            }
        }
        time
    }
}

/// Gives the history and the logs their year, and sorts the history by time.
/// The observations of one second keep the order of their log, and those without a time come first.
pub fn put_in_order(snapshot: &mut Snapshot, year: Year) {
    for log in &mut snapshot.logs {
        let of_faults = log
            .faults
            .iter_mut()
            .flat_map(|fault| [&mut fault.first, &mut fault.last]);
        for time in of_faults.chain([&mut log.first, &mut log.last]).flatten() {
            *time = year.complete(*time);
        }
    }

    let history = &mut snapshot.history;
    for observation in history.iter_mut() {
        observation.first = observation.first.map(|time| year.complete(time));
        observation.last = observation.last.map(|time| year.complete(time));
    }

    history.sort_by_key(|observation| observation.first.map_or(i64::MIN, Time::unix));
}

fn in_utc(time: Time) -> DateTime {
    TimeZone::UTC.to_datetime(time.timestamp())
}

/// `None` if that year has no such day.
fn with_year(date_time: DateTime, year: i16) -> Option<Time> {
    let moved = date_time.with().year(year).build().ok()?;
    let timestamp = TimeZone::UTC.to_timestamp(moved).ok()?;
    Some(timestamp.into())
}
