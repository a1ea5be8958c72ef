//! Reaching a cluster as kubectl does, with a time limit on everything.
//!
//! A [`Client`] sends each [`Request`] through a transport, and repeats it as the request's retry
//! policy allows. It never prints.

mod api;
mod body;
mod connector;
mod credentials;
mod error;
mod exec_plugin;
#[cfg(test)]
pub mod fake;
mod http_transport;
mod kubeconfig;
mod options;
mod proxy;
mod request;
mod retry;
mod runtime;
mod target;
mod transport;

pub use api::{Client, WriteAccess, Writes};
pub use error::RequestError;
pub use kubeconfig::{context_names, load as load_kubeconfig};
pub use options::ConnectionOptions;
pub use proxy::choose as choose_proxy;
pub use request::{Deadline, Request, Write};
pub use runtime::{on_interrupt, runtime};
