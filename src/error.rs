//! How a run ends: an exit status, or one line that says why it could not run.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}; {next_step}")]
pub struct Error {
    cause: String,
    next_step: String,
}

impl Error {
    pub fn new(cause: impl Display, next_step: impl Display) -> Self {
        Self {
            cause: cause.to_string(),
            next_step: next_step.to_string(),
        }
    }

    /// For a name that is not among `known`: offers the nearest ones, or else `next_step`.
    pub fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        next_step: &str,
    ) -> Self {
        let cause = format!("unknown {what} {name:?}");
        match nearest(name, known).as_slice() {
            [] => Self::new(cause, next_step),
            near => Self::new(cause, format!("did you mean {}?", near.join(" or "))),
        }
    }

    pub fn within(self, place: impl Display) -> Self {
        Self {
            cause: format!("{place}: {}", self.cause),
            ..self
        }
    }
}

fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let floor = if name.len() > 1 && candidate.contains(&name) {
            0.6
        } else {
            0.0
        };
        strsim::normalized_damerau_levenshtein(&name, &candidate).max(floor)
    };
    let mut scored: Vec<(f64, &str)> = known
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|(_, candidate)| *candidate);
    let floor = scored.first().map_or(0.0, |(best, _)| best - 0.1).max(0.5);
    scored
        .into_iter()
        .filter(|(score, _)| *score >= floor)
        .take(3)
        .map(|(_, candidate)| candidate)
        .collect()
}

/// An I/O error without its `(os error 2)`.
pub fn plain(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// The variants are in order of badness, so that the worst of several clusters is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Incomplete,
    CouldNotRun,
    Findings,
}

impl Exit {
    pub fn status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Findings => 1,
            Self::CouldNotRun => 2,
            Self::Incomplete => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_names_are_offered_and_far_ones_are_not() {
        let message =
            |name| Error::unknown("node", name, ["atlas-1", "edge-b"], "list them").to_string();
        assert_eq!(
            message("egde-b"),
            "unknown node \"egde-b\"; did you mean edge-b?"
        );
        assert_eq!(message("zzz"), "unknown node \"zzz\"; list them");
    }
}
