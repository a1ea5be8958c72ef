//! A recurring period in which some nodes are meant to be off.

use std::ops::Range;

use jiff::civil::{Date, Time as TimeOfDay, Weekday};
use jiff::tz::TimeZone;

use super::{Selector, Time};

/// How many days to search in each direction: a week, plus one day for a window that began the day
/// before.
const DAYS_AROUND: i64 = 8;

#[derive(Clone, Debug)]
pub struct Window {
    pub nodes: Selector,
    /// The days on which the window begins.
    pub days: Vec<Weekday>,
    pub from: TimeOfDay,
    /// When the window ends. If `to` is not later than `from`, the window ends on the next day.
    pub to: TimeOfDay,
    pub zone: TimeZone,
}

impl Window {
    /// The window's occurrences, from about a week before `time` to about a week after.
    pub fn around(&self, time: Time) -> impl Iterator<Item = Range<Time>> {
        let today = self.zone.to_datetime(time.timestamp()).date();
        let days = (-DAYS_AROUND..=DAYS_AROUND)
            .filter_map(move |offset| today.checked_add(jiff::Span::new().days(offset)).ok());
        days.filter(|day| self.days.contains(&day.weekday()))
            .filter_map(|day| self.beginning_on(day))
    }

    /// The occurrence that begins on `day`. The times are local, so the night in which summer time
    /// ends is an hour longer.
    fn beginning_on(&self, day: Date) -> Option<Range<Time>> {
        let last_day = if self.to > self.from {
            day
        } else {
            day.tomorrow().ok()?
        };
        let start = self.zone.to_timestamp(day.to_datetime(self.from)).ok()?;
        let end = self.zone.to_timestamp(last_day.to_datetime(self.to)).ok()?;
        Some(start.into()..end.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_belongs_to_the_day_on_which_it_begins_and_follows_the_local_clock() {
        let window = Window {
            nodes: Selector::default(),
            days: vec![Weekday::Saturday],
            from: TimeOfDay::constant(22, 0, 0, 0),
            to: TimeOfDay::constant(6, 0, 0, 0),
            zone: TimeZone::get("Europe/Berlin").unwrap(),
        };
        let is_inside = |text: &str| {
            let time = text.parse().unwrap();
            window
                .around(time)
                .any(|occurrence| occurrence.contains(&time))
        };

        // Summer time ends in this night.
        assert!(!is_inside("2026-10-24T19:59:59Z"));
        assert!(is_inside("2026-10-24T20:00:00Z"));
        assert!(is_inside("2026-10-25T04:59:59Z"));
        assert!(!is_inside("2026-10-25T05:00:00Z"));
        assert!(!is_inside("2026-10-25T22:00:00Z"));
    }
}
