//! The commands that write.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Format, SourceFlags, parse_duration};

#[derive(Args)]
pub struct RepairFlags {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Stop at the plan; `server` also has the API server check each write
    #[arg(long, value_name = "WHERE", default_value = "none", num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRun {
    None,
    Client,
    Server,
}

/// Delete the sync records that are safe to delete, with a backup
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge prune-objectsync --dry-run
  kubectl edge prune-objectsync --node edge-7 --code sync-uid-mismatch
  kubectl edge prune-objectsync --yes --backup records.json -o json

Exit status: 0 done, 1 partly done, 2 could not run, 3 done as far as could be read.")]
pub struct PruneArgs {
    /// Delete only records of objects of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    pub kinds: Vec<String>,
    /// Delete only records with these finding codes
    #[arg(long = "code", value_name = "CODE", value_delimiter = ',')]
    pub codes: Vec<String>,
    /// Also delete the records that are the only order to remove a pod or a Secret from its node
    #[arg(long)]
    pub include_pending_deletes: bool,
    /// A new file for the backup [default: in the user's state folder]
    #[arg(long, value_name = "FILE")]
    pub backup: Option<PathBuf>,
    #[command(flatten)]
    pub repair: RepairFlags,
    #[command(flatten)]
    pub source: SourceFlags,
}

/// Undo a prune from its backup
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge restore-objectsync records.json --dry-run
  kubectl edge restore-objectsync records.json --yes")]
pub struct RestoreArgs {
    /// The backup that prune-objectsync wrote
    #[arg(value_name = "FILE")]
    pub backup: PathBuf,
    /// Restore only the records of these nodes
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    pub nodes: Vec<String>,
    #[command(flatten)]
    pub repair: RepairFlags,
}

/// Have an object delivered again
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge resync secret/broker-login -n plant --node edge-7 --wait 1m
  kubectl edge resync --wedged --dry-run")]
pub struct ResyncArgs {
    /// The object
    #[arg(value_name = "KIND/NAME", num_args = 1..=2, required_unless_present = "wedged")]
    pub object: Vec<String>,
    /// Reset every wedged record, and change no object
    #[arg(long)]
    pub wedged: bool,
    /// Follow the acknowledgements, for at most this long
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub wait: Option<Duration>,
    #[command(flatten)]
    pub repair: RepairFlags,
    #[command(flatten)]
    pub source: SourceFlags,
}
