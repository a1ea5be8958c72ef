//! Facts about KubeEdge: its releases, their defects, and the names that every fleet shares.

pub mod defect;
pub mod names;
pub mod release;
mod version;

pub use version::Version;
