//! Releases of KubeEdge that came out after this program.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::kubeedge::{Version, release};
use crate::model::Text;
use crate::words::some_of;

/// A release newer than the release table. Its defects are unknown, which is neither a fault nor a
/// proof of health.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct NewerRelease {
    pub program: &'static str,
    pub version: String,
}

impl NewerRelease {
    /// The given releases that are newer than the table. `v1.24.0-beta.1` counts as v1.24.0.
    pub(super) fn among(cloudcore: Option<&str>, edgecore: &BTreeSet<Text>) -> BTreeSet<Self> {
        let of_cloudcore = cloudcore.map(|version| ("cloudcore", version));
        let of_edgecore = edgecore.iter().map(|version| ("edgecore", &**version));

        let newer = of_edgecore
            .chain(of_cloudcore)
            .filter_map(|(program, version)| {
                let version = Version::leading(version)?;
                release::is_newer_than_table(version).then(|| Self {
                    program,
                    version: version.to_string(),
                })
            });
        newer.collect()
    }

    /// The report's note about these releases. `None` if `releases` is empty.
    pub fn note(releases: &BTreeSet<Self>) -> Option<String> {
        let (newest_known, _) = release::COMPATIBILITY.last()?;
        let names = releases
            .iter()
            .map(|release| format!("{} {}", release.program, release.version));

        (!releases.is_empty()).then(|| {
            format!(
                "This kubectl-edge knows KubeEdge up to v1.{newest_known}. It does not know the \
                 defects of {}, and cannot check their version skew. Look for a newer kubectl-edge.",
                some_of(names, 4)
            )
        })
    }
}
