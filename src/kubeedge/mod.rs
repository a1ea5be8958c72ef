//! Facts about KubeEdge: its releases, their defects, and the names that every fleet shares.

pub mod changes;
pub mod chart;
pub mod defect;
mod fault;
pub mod names;
pub mod release;
pub mod requirements;
pub mod signatures;
mod version;

pub use fault::{Fault, Milestone, Program};
pub use version::Version;
