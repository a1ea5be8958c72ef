use std::collections::HashMap;

use clap::Args;

use crate::analysis::report::Ignores;
use crate::analysis::{NodeDetail, NodeRow};
use crate::checks::{self, Finding};
use crate::cli::global::Global;

use crate::cli::shared::list::{self, ListFlags};
use crate::cli::shared::source::{self, ProbeFlag, Source};
use crate::cli::terminal;
use crate::collect::live::ReadPlan;
use crate::error::{Exit, Result};
use crate::fleet::{Fleet, Nodes, Scope};
use crate::model::HasMeta;
use crate::model::kinds::node::{NODE, Node};
use crate::output;

/// List the edge nodes, or describe one
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge nodes
  kubectl edge nodes --problems --sort-by since
  kubectl edge nodes edge-7 --probe")]
pub struct NodesArgs {
    /// Describe these nodes
    #[arg(value_name = "NODE")]
    names: Vec<String>,

    /// Also list the nodes that are not edge nodes
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    probe: ProbeFlag,

    #[command(flatten)]
    list: ListFlags,
}

pub fn run(args: &NodesArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.list.source.with_nodes(&args.names), global)?;
    let scope = &source.scope;

    // A node's findings can come from any check.
    let settings = args.list.check_settings();
    let mut plan = ReadPlan::for_checks(scope, &settings.checks);
    source.add_probe(&args.probe, &mut plan)?;
    let snapshot = source.start_reading().read_confirmed(&plan, &settings)?;
    source::require_nodes(&snapshot, args.names.iter().map(String::as_str))?;

    let fleet = Fleet::new(&snapshot);
    let in_scope = checks::in_scope(&fleet, scope, checks::run(&fleet, &settings.checks));
    let findings = Ignores::default().apply(&fleet, in_scope).reported;
    let nodes: Vec<_> = fleet
        .nodes()
        .filter(|node| is_listed(args, scope, node))
        .collect();

    match args.list.format() {
        Some(format) if !args.names.is_empty() => {
            let details = nodes
                .iter()
                .map(|node| NodeDetail::new(&fleet, node, &scope.namespaces, &findings));
            terminal::print(
                format.render_each::<NodeRow, _>(details.collect(), output::describe_node),
            )?;
            Ok(list::finish(&snapshot))
        }
        _ => args
            .list
            .show(rows(&fleet, scope, &nodes, &findings), &snapshot, &NODE),
    }
}

fn is_listed(args: &NodesArgs, scope: &Scope, node: &Node) -> bool {
    let is_chosen = match scope.nodes {
        Nodes::All => args.all || node.is_edge(),
        Nodes::Only(_) => scope.nodes.contains(node.name()),
    };
    is_chosen && args.list.selects(Some(&node.metadata.labels))
}

fn rows(fleet: &Fleet, scope: &Scope, nodes: &[&Node], findings: &[Finding]) -> Vec<NodeRow> {
    let mut findings_by_node = HashMap::<&str, Vec<_>>::new();
    for finding in findings {
        for node in finding.concerned_nodes() {
            findings_by_node.entry(node).or_default().push(finding);
        }
    }

    let row = |node: &&Node| {
        NodeRow::new(
            fleet,
            node,
            scope,
            &findings_by_node.remove(node.name()).unwrap_or_default(),
        )
    };
    nodes.iter().map(row).collect()
}
