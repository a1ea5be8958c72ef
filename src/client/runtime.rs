//! The async runtime. Only sockets, timers and signals live on it: callers are plain threads, which
//! parse a response while it arrives.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, Result};

/// The status of a process that SIGINT has ended.
const INTERRUPTED: i32 = 130;

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        // A second thread would mostly be woken in vain, which costs more than it helps.
        .worker_threads(1)
        .enable_all()
        .build()
});

pub fn runtime() -> Result<&'static Runtime> {
    RUNTIME.as_ref().map_err(|error| {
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
            // It prints, which can block, and the sockets must not wait for that.
            tokio::task::block_in_place(handler);
            let _ = tokio::signal::ctrl_c().await;
            std::process::exit(INTERRUPTED);
        }
    });
    Ok(())
}
