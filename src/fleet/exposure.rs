//! Whether a node's edgecore has a known defect.

use super::Fleet;
use crate::kubeedge::Version;
use crate::kubeedge::defect::{Defect, RESTART_DROPS_PODS};

pub struct Exposure {
    pub release: Version,
    /// The release to upgrade to.
    pub fixed_in: Version,
}

impl Fleet<'_> {
    /// `None` if the node's release is not known to have this defect.
    pub fn exposure_of(&self, node: &str, defect: &Defect) -> Option<Exposure> {
        let release = self.edgecore_of(node)?;
        Some(Exposure {
            release,
            fixed_in: defect.fix_for(release)?,
        })
    }

    /// What must follow any advice to restart edgecore on this node. `None` if that is safe.
    pub fn warning_against_restart(&self, node: &str) -> Option<String> {
        let exposure = self.exposure_of(node, &RESTART_DROPS_PODS)?;
        Some(format!(
            "Warning: edgecore {} stops every pod on the node when it restarts. Upgrade it to {} \
             or later in place of the restart.",
            exposure.release, exposure.fixed_in
        ))
    }

    pub fn edgecore_of(&self, node: &str) -> Option<Version> {
        match self.snapshot.node(node).present() {
            Some(node) => Version::of_edgecore(node),
            None => self.logged_edgecore_of(node),
        }
    }
}
