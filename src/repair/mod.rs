//! Repairs. The plans are pure; `apply` is the only code that writes to a cluster.

pub mod apply;
mod backup;
mod journal;
mod plan;
pub mod prune;
pub mod restore;
pub mod resync;

pub use backup::{Backup, ClusterId};
pub use journal::{Journal, Resend};
pub use plan::{Action, Outcome, Plan, Step, Work};

/// Marks our writes in `managedFields`, by which a restore knows its own half-made records.
const FIELD_MANAGER: &str = "kubectl-edge";
