use std::time::Duration;

use clap::Args;

use crate::analysis::{Forecast, Outage};
use crate::checks::Need;
use crate::cli::global::Global;
use crate::cli::shared::format::Format;
use crate::cli::shared::list;
use crate::cli::shared::source::{self, Source, SourceFlags};
use crate::cli::{duration, terminal};
use crate::collect::live::{PodFilter, ReadPlan};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Fleet, Nodes, Scope};
use crate::model::kinds::node::{NODE, Node};
use crate::model::{HasMeta, Namespaces, Selector};
use crate::output;
use crate::snapshot::Snapshot;

/// Show which pods an outage would break, and what to do
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge forecast edge-7 --offline 30m
  kubectl edge forecast -l site=north --offline 2h -o json

Exit status: 0 every pod would survive, 1 some pods would not, 2 could not run, 3 unknown.")]
pub struct ForecastArgs {
    /// The nodes that go offline [default: all edge nodes]
    #[arg(value_name = "NODE")]
    names: Vec<String>,

    /// How long the nodes stay offline
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    offline: Duration,

    /// Assume that only the nodes that match this label selector go offline
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<Selector>,

    /// How long kube-controller-manager takes to notice an outage
    #[arg(long, value_name = "DURATION", default_value = "40s", value_parser = duration::parse)]
    node_monitor_grace_period: Duration,

    /// How many nodes kube-controller-manager taints per second, in each zone
    #[arg(long, value_name = "RATE", default_value = "0.1", value_parser = parse_rate)]
    node_eviction_rate: f64,

    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &ForecastArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.source.with_nodes(&args.names), global)?;
    let scope = &source.scope;

    // The pods of the other nodes are read too, because they hold host ports that a new pod may
    // need.
    let on_all_nodes = Scope {
        nodes: Nodes::All,
        ..scope.clone()
    };
    let plan = ReadPlan {
        pods: PodFilter::Placed,
        ..ReadPlan::new(
            &on_all_nodes,
            [Need::PODS, Need::Workloads, Need::JOBS, Need::NAMESPACES],
        )
        .consistent()
    };
    let snapshot = source.start_reading().read(&plan)?;

    source::check_namespace(&snapshot, scope)?;

    let outage = Outage {
        nodes: nodes_that_go_offline(&snapshot, scope, args.selector.as_ref())?,
        length: args.offline.into(),
        detection: args.node_monitor_grace_period.into(),
        eviction_rate: args.node_eviction_rate,
        namespaces: &scope.namespaces,
    };
    let forecast = Forecast::new(&Fleet::new(&snapshot), &outage);

    list::warn_of_unread(&forecast.gaps);
    terminal::print(args.output.render(&forecast, output::forecast::draw))?;
    Ok(forecast.exit())
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(rate) if (0.001..=1000.0).contains(&rate) => Ok(rate),
        _ => Err("expected a number from 0.001 to 1000"),
    }
}

/// Fails if no node matches, because a typing error must not make the forecast pass.
fn nodes_that_go_offline<'a>(
    snapshot: &'a Snapshot,
    scope: &Scope,
    selector: Option<&Selector>,
) -> Result<Vec<&'a Node>> {
    source::require_nodes(snapshot, scope.nodes.names())?;

    let is_chosen = |node: &&Node| {
        let is_named = match scope.nodes {
            Nodes::All => node.is_edge(),
            Nodes::Only(_) => scope.nodes.contains(node.name()),
        };
        is_named && selector.is_none_or(|selector| selector.matches(&node.metadata.labels))
    };
    let nodes: Vec<_> = snapshot.objects.nodes().iter().filter(is_chosen).collect();
    if !nodes.is_empty() {
        return Ok(nodes);
    }

    let cause = if snapshot.coverage.has_list(&NODE) {
        "no edge node matches".to_owned()
    } else {
        snapshot.coverage.gap(&NODE, &Namespaces::All).to_string()
    };
    Err(Error::new(
        format!("there is nothing to forecast ({cause})"),
        "name the nodes, or check -l",
    ))
}
