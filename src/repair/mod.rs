//! Repairs.
//!
//! Each repair makes a [`Plan`] from the fleet, and puts its own writes into the plan's steps as
//! [`Work`](executor::Work). Only the [`Executor`] can carry those out.

mod backup;
mod cluster_id;
mod executor;
mod plan;

pub mod ghost;
pub mod journal;
pub mod prune;
pub mod restore;
pub mod resync;

pub use backup::Backup;
pub use cluster_id::ClusterId;
pub use executor::{Executor, Mode};
pub use plan::{Action, Outcome, Plan, Step};
