//! `kubectl edge`: finds, explains and repairs faults in KubeEdge fleets.

mod analysis;
mod checks;
mod cli;
mod client;
mod collect;
mod command;
mod disk;
mod error;
mod fleet;
mod kubeedge;
mod model;
mod output;
mod parallel;
mod repair;
mod snapshot;
mod terminal;
#[cfg(test)]
mod testing;
mod words;

use std::process::ExitCode;

/// Of everything that is printed or stored as JSON. It changes only if a field loses its meaning.
const API_VERSION: &str = "kubectl-edge/v1";

fn main() -> ExitCode {
    ExitCode::from(command::run(std::env::args_os().collect()).unwrap_or_else(|error| {
        terminal::say(format!("error: {error}"));
        error::Exit::CouldNotRun.status()
    }))
}
