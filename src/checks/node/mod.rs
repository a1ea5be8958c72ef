//! Checks of nodes: their state, their label, their tunnel and their release.

pub mod label_invalid;
pub mod offline;
pub mod tunnel_broken;
pub mod version_defect;
pub mod version_skew;
