//! `kubectl edge`: finds, explains and repairs faults in KubeEdge fleets.

mod analysis;
mod checks;
mod cli;
mod client;
mod collect;

mod disk;
mod error;
mod fleet;
mod kubeedge;
mod model;
mod output;
mod parallel;
mod progress;
mod repair;
mod snapshot;
#[cfg(test)]
mod testing;
mod words;

use std::process::ExitCode;

/// Of everything that is printed or stored as JSON. It changes only if a field loses its meaning.
const API_VERSION: &str = "kubectl-edge/v1";

fn main() -> ExitCode {
    ExitCode::from(
        cli::commands::run(std::env::args_os().collect()).unwrap_or_else(|error| {
            cli::terminal::say(format!("error: {error}"));
            error::Exit::CouldNotRun.status()
        }),
    )
}
