//! Checks of cloudcore, which serves every node and namespace.

pub mod misconfigured;
pub mod rollout_stuck;
pub mod unavailable;
