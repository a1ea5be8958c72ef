//! The commands that only read.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Format, SourceFlags, parse_duration};
use crate::analysis::SyncState;
use crate::analysis::report::FailOn;
use crate::model::Selector;

/// Say what is wrong, why, and what to run
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge doctor
  kubectl edge doctor --node edge-7 --logs
  kubectl edge doctor -f dump.json -f cloudcore.log -f edgecore.db
  kubectl edge doctor --all-contexts -o prometheus --output-file edge.prom

Exit status: 0 healthy, 1 findings, 2 could not run, 3 no findings but a read failed.")]
pub struct DoctorArgs {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: ReportFormat,
    /// Replace this file in one step, instead of printing
    #[arg(long, value_name = "FILE")]
    pub output_file: Option<PathBuf>,
    /// Print no report; the exit status tells
    #[arg(short, long)]
    pub quiet: bool,
    /// The least severity that gives exit status 1 [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Report only these codes; repeat it, or use commas
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Count but do not report this code, or with CODE=NAMESPACE/NAME only the objects that match that glob
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Settings in YAML [default: kubectl-edge/config.yaml in the user's config folder]
    #[arg(
        long,
        value_name = "FILE",
        env = "KUBECTL_EDGE_CONFIG",
        hide_env_values = true
    )]
    pub config: Option<PathBuf>,
    /// Fail only on findings that this earlier `-o json` report lacks
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Check again until healthy, for at most this long
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub wait: Option<Duration>,
    /// Also read the last hour of the cloudcore pods' logs
    #[arg(long)]
    pub logs: bool,
    /// Check every context of the kubeconfig
    #[arg(long, conflicts_with_all = ["contexts", "files", "demo"])]
    pub all_contexts: bool,
    /// Check these contexts
    #[arg(long, value_name = "CONTEXT", value_delimiter = ',', conflicts_with_all = ["files", "demo"])]
    pub contexts: Vec<String>,
    #[command(flatten)]
    pub source: SourceFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Table,
    Wide,
    Json,
    Yaml,
    Junit,
    Prometheus,
    Markdown,
    Nagios,
}

#[derive(Args)]
pub struct ListFlags {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: ListFormat,
    /// Only what matches this label selector: for syncs the object's labels, for events the node's
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<Selector>,
    /// Only what needs a look
    #[arg(long)]
    pub problems: bool,
    /// Sort by this column of the table
    #[arg(long, value_name = "COLUMN")]
    pub sort_by: Option<String>,
    /// Print only the rows
    #[arg(long)]
    pub no_headers: bool,
    #[command(flatten)]
    pub source: SourceFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ListFormat {
    Table,
    Wide,
    Json,
    Yaml,
    Name,
}

impl ListFlags {
    /// `None` for `-o name`.
    pub fn format(&self) -> Option<Format> {
        match self.output {
            ListFormat::Table => Some(Format::Table),
            ListFormat::Wide => Some(Format::Wide),
            ListFormat::Json => Some(Format::Json),
            ListFormat::Yaml => Some(Format::Yaml),
            ListFormat::Name => None,
        }
    }
}

/// List the edge nodes, or describe one
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge nodes
  kubectl edge nodes --problems --sort-by since
  kubectl edge nodes edge-7")]
pub struct NodesArgs {
    /// Describe these nodes
    #[arg(value_name = "NODE")]
    pub names: Vec<String>,
    /// Include the nodes that are not edge nodes
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub list: ListFlags,
}

/// List the pods on edge nodes, with a state that can be believed
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge pods --node edge-7
  kubectl edge pods -n plant --problems -o wide")]
pub struct PodsArgs {
    /// Include the pods on other nodes, and on none
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub list: ListFlags,
}

/// List the sync records, decoded
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge syncs --node edge-7 --problems
  kubectl edge syncs --kind secret --state waiting
  kubectl edge syncs --summary")]
pub struct SyncsArgs {
    /// Only records of objects of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    pub kinds: Vec<String>,
    /// Only records in these states
    #[arg(long = "state", value_name = "STATE", value_delimiter = ',')]
    pub states: Vec<SyncState>,
    /// Count the records by node and kind
    #[arg(long)]
    pub summary: bool,
    #[command(flatten)]
    pub list: ListFlags,
}

/// Show what happened on each node, in order
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge events --node edge-7 --since 30m
  kubectl edge events -f dump.json -f cloudcore.log
  kubectl edge events --watch --problems")]
pub struct EventsArgs {
    /// Only what is newer than this
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub since: Option<Duration>,
    /// Keep printing what happens
    #[arg(short, long, conflicts_with = "sort_by")]
    pub watch: bool,
    #[command(flatten)]
    pub list: ListFlags,
}

/// Say whether an object has reached its nodes
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge trace cm/settings -n plant
  kubectl apply -f agent.yaml && kubectl edge trace ds/agent --wait 5m --skip-offline

Exit status: 0 it has arrived everywhere, 1 not yet, 2 could not run, 3 a read failed.")]
pub struct TraceArgs {
    /// The object; for a workload, its pods and their ConfigMaps and Secrets
    #[arg(value_name = "KIND/NAME", num_args = 1..=2, required = true)]
    pub object: Vec<String>,
    /// Wait until it has arrived, for at most this long
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub wait: Option<Duration>,
    /// Leave out the nodes that are offline
    #[arg(long)]
    pub skip_offline: bool,
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: Format,
    #[command(flatten)]
    pub source: SourceFlags,
}

/// Say what an outage would break, and how to prevent it
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge forecast edge-7 --offline 30m
  kubectl edge forecast -l site=north --offline 2h -o json

Exit status: 0 no pod would be harmed, 1 some would, 2 could not run, 3 unknown.")]
pub struct ForecastArgs {
    /// The nodes that go offline [default: all edge nodes]
    #[arg(value_name = "NODE")]
    pub names: Vec<String>,
    /// How long they stay offline
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub offline: Duration,
    /// Only the nodes that match this label selector
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<Selector>,
    /// How long kube-controller-manager takes to notice an outage
    #[arg(long, value_name = "DURATION", default_value = "40s", value_parser = parse_duration)]
    pub node_monitor_grace_period: Duration,
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: Format,
    #[command(flatten)]
    pub source: SourceFlags,
}
