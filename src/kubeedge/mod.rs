//! Facts about KubeEdge.

pub mod release;
mod version;

pub use version::Version;
