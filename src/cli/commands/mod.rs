//! The wiring from a command line to an exit status, one file for each subcommand.

mod complete;
mod completion;
mod doctor;
mod events;
mod explain;
mod forecast;
mod list;
mod nodes;
mod object;
mod pods;
mod prune;
mod reader;
mod repair;
mod restore;
mod resync;
mod settle;
mod snapshot;
mod syncs;
mod trace;
mod wait;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches};

use crate::cli::terminal;
use crate::cli::{Cli, Color, Command};
use crate::error::{Exit, Result};
use crate::output::nagios;

/// Returns the exit status.
pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let program = arguments
        .first()
        .and_then(|path| Path::new(path).file_stem())
        .unwrap_or_default()
        .to_string_lossy();
    if program.starts_with("kubectl_complete-") {
        return complete::run(&arguments[1..]).map(Exit::status);
    }
    // krew names the plugin after its manifest, which need not say `edge`.
    let name = program
        .strip_prefix("kubectl-")
        .unwrap_or("edge")
        .replace('_', "-");
    let matches = Cli::command()
        .bin_name(format!("kubectl {name}"))
        .args_override_self(true)
        .try_get_matches_from(with_joined_level(&arguments));
    let Cli { command, global } = match matches.and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli,
        Err(usage) => return report_usage(&usage, &arguments),
    };
    let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    colored::control::set_override(
        global.color == Color::Always
            || (global.color == Color::Auto && terminal::stdout_is_terminal() && !is_unwanted),
    );
    let exit = match command {
        Command::Doctor(args) => return doctor::run(&args, &global),
        Command::Nodes(args) => nodes::run(&args, &global),
        Command::Pods(args) => pods::run(&args, &global),
        Command::Syncs(args) => syncs::run(&args, &global),
        Command::Events(args) => events::run(&args, &global),
        Command::Trace(args) => trace::run(&args, &global),
        Command::Forecast(args) => forecast::run(&args, &global),
        Command::Explain(args) => explain::run(&args),
        Command::Snapshot(args) => snapshot::run(&args, &global),
        Command::PruneObjectsync(args) => prune::run(&args, &global),
        Command::RestoreObjectsync(args) => restore::run(&args, &global),
        Command::Resync(args) => resync::run(&args, &global),
        Command::Completion(args) => completion::run(&args),
    };
    exit.map(Exit::status)
}

/// `-v` stands alone, but kubectl's habit is `-v 6` or `-v6`.
fn with_joined_level(arguments: &[OsString]) -> Vec<OsString> {
    let mut joined = Vec::new();
    let mut rest = arguments.iter().peekable();
    while let Some(argument) = rest.next() {
        let level = |text: &str| text.parse::<u8>().ok();
        let given = match argument.to_str() {
            Some("-v" | "--v") => rest
                .next_if(|next| next.to_str().and_then(level).is_some())
                .and_then(|next| level(next.to_str()?)),
            Some("-vv" | "-vvv") => Some(1),
            text => text.and_then(|text| level(text.strip_prefix("-v")?)),
        };
        joined.push(given.map_or_else(|| argument.clone(), |level| format!("-v={level}").into()));
    }
    joined
}

fn report_usage(usage: &clap::Error, arguments: &[OsString]) -> Result<u8> {
    // clap quotes what was typed, which can hold anything.
    let lines: Vec<_> = usage
        .render()
        .to_string()
        .lines()
        .map(|line| crate::model::printable(line).into_owned() + "\n")
        .collect();
    if !usage.use_stderr() {
        return terminal::print(lines.concat()).map(|()| Exit::Success.status());
    }
    terminal::say_styled(&lines.concat());
    // To Nagios, status 2 would mean that the fleet is down.
    let is_format = |word: &OsString| {
        ["-onagios", "-o=nagios", "--output=nagios"]
            .iter()
            .any(|form| word == form)
    };
    if arguments.iter().any(is_format)
        || arguments
            .windows(2)
            .any(|pair| (pair[0] == "-o" || pair[0] == "--output") && pair[1] == "nagios")
    {
        return terminal::print(nagios::unknown(
            lines.first().map_or("", |line| line.trim()),
        ))
        .map(|()| nagios::UNKNOWN);
    }
    Ok(Exit::CouldNotRun.status())
}
