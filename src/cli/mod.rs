//! The command line: clap types only.

pub mod commands;
mod connection;
mod duration;
mod reading;
mod repair;
pub mod terminal;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
pub use connection::ConnectionFlags;
pub use duration::parse as parse_duration;
pub use reading::{
    DoctorArgs, EventsArgs, ForecastArgs, ListFlags, NodesArgs, PodsArgs, ReportFormat, SyncsArgs,
    TraceArgs,
};
pub use repair::{DryRun, PruneArgs, RepairFlags, RestoreArgs, ResyncArgs};

use crate::kubeedge::Version;
use crate::model::Time;

/// Finds, explains and safely repairs faults in KubeEdge fleets.
#[derive(Parser)]
#[command(
    name = "kubectl-edge",
    bin_name = "kubectl edge",
    version,
    arg_required_else_help = true,
    max_term_width = 100
)]
#[command(after_help = "\
Examples:
  kubectl edge doctor                 What is wrong, why, and what to run
  kubectl edge doctor --demo          The same on a built-in recording
  kubectl edge trace cm/settings      Did this object reach its nodes?

Exit status: 0 healthy, 1 findings, 2 could not run, 3 no findings but a read failed.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: GlobalFlags,
}

#[derive(Subcommand)]
pub enum Command {
    Doctor(DoctorArgs),
    #[command(visible_alias = "node")]
    Nodes(NodesArgs),
    #[command(visible_alias = "pod")]
    Pods(PodsArgs),
    #[command(visible_alias = "objectsyncs")]
    Syncs(SyncsArgs),
    Events(EventsArgs),
    Trace(TraceArgs),
    Forecast(ForecastArgs),
    Explain(ExplainArgs),
    Snapshot(SnapshotArgs),
    PruneObjectsync(PruneArgs),
    RestoreObjectsync(RestoreArgs),
    Resync(ResyncArgs),
    Completion(CompletionArgs),
}

#[derive(Args, Clone)]
#[command(next_display_order = 100)]
pub struct GlobalFlags {
    /// Look only at this namespace [default: all]
    #[arg(
        short,
        long,
        global = true,
        value_name = "NAMESPACE",
        allow_hyphen_values = true
    )]
    namespace: Option<String>,
    /// Look at all namespaces, whatever -n says
    #[arg(short = 'A', long, global = true)]
    all_namespaces: bool,
    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", num_args = 0..=1, default_missing_value = "always")]
    pub color: Color,
    #[command(flatten)]
    pub connection: ConnectionFlags,
}

impl GlobalFlags {
    /// Empty for all of them.
    pub fn namespace(&self) -> &str {
        self.namespace
            .as_deref()
            .filter(|_| !self.all_namespaces)
            .unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Yaml,
}

/// What to read, for every command that reads a fleet.
#[derive(Args, Clone, Default)]
#[command(next_display_order = 50)]
pub struct SourceFlags {
    /// Read a file, a folder or - instead of the cluster: dumps, bundles, logs, edgecore.db
    #[arg(short, long = "filename", visible_alias = "file", value_name = "PATH")]
    pub files: Vec<PathBuf>,
    /// Read the cluster as well as the files
    #[arg(long)]
    pub live: bool,
    /// Read a built-in recording that has several faults
    #[arg(long, conflicts_with_all = ["files", "live"])]
    pub demo: bool,
    /// Look only at these nodes; repeat it, or use commas
    #[arg(
        long = "node",
        value_name = "NODE",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub nodes: Vec<String>,
    /// The time at which the files were saved, in RFC 3339 [default: taken from them]
    #[arg(long, value_name = "TIME")]
    pub now: Option<Time>,
    /// How long a suspect record gets to clear by itself [default: 15s, and 0 for the views]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub settle: Option<std::time::Duration>,
    /// Where cloudcore's pods and ConfigMap are [default: kubeedge]
    #[arg(long, value_name = "NAMESPACE")]
    pub cloudcore_namespace: Option<String>,
    /// cloudcore's release, where it has no pod to read that from
    #[arg(long, value_name = "VERSION")]
    pub cloudcore_version: Option<Version>,
}

/// Say what a finding code means, or list the codes
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge explain
  kubectl edge explain sync-uid-mismatch")]
pub struct ExplainArgs {
    #[arg(value_name = "CODE")]
    pub code: Option<String>,
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: ExplainFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExplainFormat {
    Table,
    Wide,
    Json,
    Yaml,
    Markdown,
}

/// Save what doctor reads, safe to attach to a bug report
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge snapshot fleet.json.gz
  kubectl edge snapshot --anonymize -f dump.yaml -f cloudcore.log report.json
  kubectl edge doctor -f fleet.json.gz")]
pub struct SnapshotArgs {
    /// Where to write it, with gzip if the name ends in .gz [default: stdout]
    #[arg(value_name = "FILE")]
    pub destination: Option<PathBuf>,
    /// Replace names and addresses, consistently
    #[arg(long)]
    pub anonymize: bool,
    /// Include what the cloudcore pods' recent logs show
    #[arg(long)]
    pub logs: bool,
    #[command(flatten)]
    pub source: SourceFlags,
}

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(kubectl edge completion bash)
  kubectl edge completion fish > ~/.config/fish/completions/kubectl-edge.fish

The scripts complete `kubectl-edge`. For `kubectl edge <TAB>`, link the binary as kubectl_complete-edge:
  ln -s \"$(command -v kubectl-edge)\" ~/.local/bin/kubectl_complete-edge")]
pub struct CompletionArgs {
    pub shell: clap_complete::Shell,
}
