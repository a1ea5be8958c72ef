//! The state of an ObjectSync, as lists show it and as `--state` takes it.

use std::fmt;

use clap::ValueEnum;
use serde::{Serialize, Serializer};

use crate::fleet::{Assessment, Class, Confidence};

// The variants have no doc comments, because clap would print them in `--help`.
// The glossary says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum SyncState {
    Delivered,
    InFlight,
    Waiting,
    Behind,
    Wedged,
    UidMismatch,
    ObjectGone,
    NodeGone,
    DisconnectLoop,
    Unknown,
}

impl SyncState {
    pub fn of(assessment: &Assessment) -> Self {
        match assessment.confidence {
            Confidence::WaitingForNode => Self::Waiting,
            Confidence::NoFault if assessment.class.is_suspect() => Self::InFlight,
            _ => Self::of_class(assessment.class),
        }
    }

    fn of_class(class: Class) -> Self {
        match class {
            Class::Delivered => Self::Delivered,
            Class::Behind => Self::Behind,
            Class::Wedged(_) => Self::Wedged,
            Class::UidMismatch => Self::UidMismatch,
            Class::ObjectGone => Self::ObjectGone,
            Class::NodeGone => Self::NodeGone,
            Class::DisconnectLoop => Self::DisconnectLoop,
            Class::AwaitsNode => Self::Waiting,
            Class::Unknown => Self::Unknown,
        }
    }

    /// Whether `--state` selects this ObjectSync. A waiting ObjectSync also matches the state of
    /// its class: a delete that waits for its node matches both `waiting` and `object-gone`.
    pub fn matches(self, assessment: &Assessment) -> bool {
        let state = Self::of(assessment);
        self == state || (state == Self::Waiting && self == Self::of_class(assessment.class))
    }

    /// Whether the state is a fault that does not end by waiting for the node.
    pub fn is_stale(self) -> bool {
        !matches!(
            self,
            Self::Delivered | Self::InFlight | Self::Waiting | Self::Unknown
        )
    }

    /// The state's name, which is the same in tables, JSON and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Delivered => "delivered",
            Self::InFlight => "in-flight",
            Self::Waiting => "waiting",
            Self::Behind => "behind",
            Self::Wedged => "wedged",
            Self::UidMismatch => "uid-mismatch",
            Self::ObjectGone => "object-gone",
            Self::NodeGone => "node-gone",
            Self::DisconnectLoop => "disconnect-loop",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for SyncState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for SyncState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_takes_each_name_that_is_shown() {
        for state in SyncState::value_variants() {
            assert_eq!(SyncState::from_str(state.name(), false), Ok(*state));
        }
    }
}
