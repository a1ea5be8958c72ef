//! What a sync record means, and how that depends on the KubeEdge release.

mod classify;
pub mod release;
mod version;

pub use classify::{Assessment, Class, Classifier, IN_FLIGHT, Standing, Wedge};
pub use version::Version;
