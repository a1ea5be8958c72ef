//! Reaching a cluster as kubectl does, with a deadline on everything.

mod api;
mod body;
mod failure;
mod kubeconfig;
mod plugin;
mod proxy;
mod target;

pub use api::{Api, Call};
pub use failure::Failure;
pub use kubeconfig::{context_names, load as load_kubeconfig};
pub use target::Target;

use std::sync::OnceLock;

use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, Result};

/// Only sockets and timers live here. Callers are plain threads, which parse a body while it arrives.
fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| {
        Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
    });
    started.as_ref().map_err(|error| {
        Error::new(
            format!("cannot start threads: {error}"),
            "check the process limits",
        )
    })
}

/// Runs `handler` at the first Ctrl-C, and exits at the second.
pub fn on_interrupt(handler: impl FnOnce() + Send + 'static) -> Result<()> {
    runtime()?.spawn(async {
        if tokio::signal::ctrl_c().await.is_ok() {
            handler();
            let _ = tokio::signal::ctrl_c().await;
            std::process::exit(130);
        }
    });
    Ok(())
}
