//! What describes a check, and the registry of all checks.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use serde::{Serialize, Serializer};

use super::{Finding, Need};
use crate::error::{Error, Result};
use crate::fleet::Fleet;
use crate::kubeedge::defect::Defect;
use crate::remedy::Guard;

/// One check. Its file registers it with `inventory::submit!(&CHECK)`.
pub struct Check {
    /// The finding code, as users write it.
    pub name: &'static str,
    pub area: Area,
    pub explanation: Explanation,
    /// What it must have. It still runs on less, and is then listed as skipped.
    pub needs: &'static [Need],
    /// What makes its findings more exact. This is read too, but its lack is not reported.
    pub also_reads: &'static [Need],
    /// A pod gets one finding, the most specific: that of the check with the lowest rank.
    pub pod_rank: Option<u8>,
    pub(super) run: fn(&Fleet) -> Vec<Finding>,
}

inventory::collect!(&'static Check);

/// The text of `kubectl edge explain`.
pub struct Explanation {
    pub severity: &'static str,
    pub summary: &'static str,
    pub meaning: &'static str,
    pub mechanism: &'static str,
    pub releases: &'static str,
    /// The known defects that lead to this finding.
    pub defects: &'static [&'static Defect],
    pub look_alikes: &'static str,
    pub fix: &'static str,
    /// Of the steps in its fixes. What they are tested on is read also under `--only`.
    pub guards: &'static [Guard],
}

/// A group of checks, which `--only` and `--ignore` take in place of a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Node,
    Pod,
    Sync,
    Cloudcore,
    Join,
    Device,
}

/// A finding code. It can only be had from its check, so a misspelled one does not compile.
#[derive(Clone, Copy)]
pub struct Code(&'static Check);

impl Check {
    pub const fn code(&'static self) -> Code {
        Code(self)
    }
}

impl Area {
    /// The areas that have checks.
    pub fn all() -> Vec<Self> {
        let mut areas: Vec<_> = Code::all().map(Code::area).collect();
        areas.dedup();
        areas
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Pod => "pod",
            Self::Sync => "sync",
            Self::Cloudcore => "cloudcore",
            Self::Join => "join",
            Self::Device => "device",
        }
    }
}

impl Code {
    /// Every code, sorted by area and then by name.
    pub fn all() -> impl Iterator<Item = Self> {
        static ALL: LazyLock<Vec<Code>> = LazyLock::new(|| {
            let mut codes: Vec<_> = inventory::iter::<&Check>
                .into_iter()
                .map(|check| check.code())
                .collect();
            codes.sort_by_key(|code| (code.area(), code.name()));
            codes
        });
        ALL.iter().copied()
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name() == name)
    }

    /// As [`Self::find`], with an error that offers the nearest codes.
    pub fn parse(name: &str) -> Result<Self> {
        Self::find(name).ok_or_else(|| {
            Error::unknown(
                "code",
                name,
                Self::all().map(Self::name),
                "`kubectl edge explain` lists them",
            )
        })
    }

    pub fn check(self) -> &'static Check {
        self.0
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn area(self) -> Area {
        self.0.area
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Code {}

impl Ord for Code {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Code {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
