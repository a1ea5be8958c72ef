//! `--min-ready`: how much of a fleet is enough.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MinReady {
    Nodes(usize),
    Percent(f64),
}

impl MinReady {
    /// How many of `total` nodes must be ready. A percentage is rounded up: 95% of 10 is 10.
    pub(super) fn of(self, total: usize) -> usize {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Percent(percent) => (total as f64 * percent / 100.0).ceil() as usize,
        }
    }
}

impl FromStr for MinReady {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = match text.strip_suffix('%') {
            Some(digits) => digits
                .parse()
                .ok()
                .filter(|percent| *percent > 0.0 && *percent <= 100.0)
                .map(Self::Percent),
            None => text
                .parse()
                .ok()
                .filter(|nodes| *nodes > 0)
                .map(Self::Nodes),
        };
        parsed.ok_or("expected a number of nodes above 0, or a share such as 95%")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_rounded_up_and_nothing_is_refused() {
        let required = |text: &str, total| {
            text.parse::<MinReady>()
                .map(|minimum| minimum.of(total))
                .ok()
        };

        assert_eq!(
            [required("95%", 200), required("95%", 10), required("3", 10)],
            [Some(190), Some(10), Some(3)]
        );
        for text in ["0", "0%", "101%", "-1", "NaN%", "most"] {
            assert_eq!(required(text, 10), None, "{text}");
        }
    }
}
