//! Why objects of a kind are unknown.

use std::fmt;

use super::Cause;
use crate::model::Kind;

/// Displays as `secrets: forbidden`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub kind: Kind,
    pub reason: GapReason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GapReason {
    /// Nothing asked for the objects, or the files do not hold them.
    NotInInput,
    /// Only some namespaces or some objects were read.
    Partial,
    /// The API server does not have the kind. For a custom resource, its CRD is not installed.
    NotServed,
    /// The tool that made a support bundle could not list the objects.
    CollectorFailed,
    /// The objects are listed, but a snapshot file saved nothing apart from their metadata.
    OnlyMetadata,
    ReadFailed(Cause),
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: ", self.kind.plural())?;
        match &self.reason {
            GapReason::NotInInput => write!(formatter, "not in the input"),
            GapReason::Partial => write!(formatter, "not read in full"),
            GapReason::NotServed if self.kind.is_record() => {
                write!(formatter, "the CRD is not installed")
            }
            GapReason::NotServed => write!(formatter, "not served"),
            GapReason::CollectorFailed => {
                write!(formatter, "the bundle's collector reported errors")
            }
            GapReason::OnlyMetadata => write!(formatter, "the snapshot has only their metadata"),
            GapReason::ReadFailed(cause) => cause.fmt(formatter),
        }
    }
}
