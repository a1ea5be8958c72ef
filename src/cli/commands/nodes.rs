use std::collections::HashMap;

use super::list;
use super::reader::{Reader, unknown_node};
use crate::analysis::report::Ignores;
use crate::analysis::{NodeDetail, NodeRow, Row};
use crate::checks;
use crate::checks::Selection;
use crate::cli::terminal;
use crate::cli::{Format, GlobalFlags, NodesArgs};
use crate::collect::live::Needs;
use crate::error::{Exit, Result};
use crate::fleet::{Fleet, Nodes};
use crate::model::HasMeta;
use crate::model::kinds::node::{NODE, Node};
use crate::output::{self, Items};

pub fn run(args: &NodesArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.list.source, global)?;
    reader.scope.nodes = Nodes::from_names(args.list.source.nodes.iter().chain(&args.names));
    // A node's findings can come from any check.
    let snapshot = reader.read_confirmed(&Needs::everything())?;
    let (fleet, scope) = (Fleet::new(&snapshot), &reader.scope);
    let (ignored, mut findings) = Ignores::default().split(
        &fleet,
        crate::checks::in_scope(&fleet, &scope, checks::run(&fleet, &Selection::all())),
    );
    crate::analysis::report::adopt_orphans(&mut findings, &ignored);
    if let Some(name) = args
        .names
        .iter()
        .find(|name| snapshot.node(name).present().is_none())
    {
        return Err(unknown_node(&snapshot, name));
    }
    let is_wanted = |node: &&Node| {
        scope.nodes.contains(node.name())
            && (args.all || node.is_edge() || !(scope.nodes == Nodes::All))
    };
    let nodes = snapshot
        .objects
        .nodes()
        .iter()
        .filter(is_wanted)
        .filter(|node| list::selects(&args.list, Some(&node.metadata.labels)));

    if let Some(format) = args.list.format().filter(|_| !args.names.is_empty()) {
        let details: Vec<_> = nodes
            .map(|node| NodeDetail::new(&fleet, node, &scope.namespaces, &findings))
            .collect();
        terminal::print(match format {
            Format::Json => output::json(&Items::new(NodeRow::KIND, details)),
            Format::Yaml => output::yaml(&Items::new(NodeRow::KIND, details)),
            _ => details
                .iter()
                .map(|detail| output::describe_node(detail, format == Format::Wide))
                .collect::<Vec<_>>()
                .join("\n"),
        })?;
        return Ok(list::finish(&snapshot));
    }
    let mut by_node = HashMap::<&str, Vec<_>>::new();
    for finding in &findings {
        finding
            .concerned_nodes()
            .for_each(|node| by_node.entry(node).or_default().push(finding));
    }
    let rows = nodes.map(|node| {
        NodeRow::new(
            &fleet,
            node,
            scope,
            by_node.get(node.name()).map_or(&[], Vec::as_slice),
        )
    });
    list::show(rows.collect(), &args.list, &snapshot, &NODE)
}
