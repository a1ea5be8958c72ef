//! Checks of pods and their workloads.

pub mod daemonset_failed_on_reconnect;
pub mod daemonset_not_for_edge;
pub mod eviction_loop;
pub mod ghost;
mod ghost_remedy;
pub mod mirror_node_gone;
pub mod node_gone;
mod reconnect;
pub mod rejected;
pub mod stale_after_shutdown;
pub mod stuck_terminating;
pub mod undelivered;
pub mod unready_after_reconnect;
