use super::list;
use super::reader::{Reader, unknown_node};
use crate::analysis::{Forecast, Outage};
use crate::cli::terminal;
use crate::cli::{ForecastArgs, Format, GlobalFlags};
use crate::collect::live::{Needs, Pods};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Fleet, Nodes};
use crate::model::kinds::node::{NODE, Node};
use crate::model::{HasMeta, Namespaces};
use crate::output;

pub fn run(args: &ForecastArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.source, global)?;
    reader.scope.nodes = Nodes::from_names(args.source.nodes.iter().chain(&args.names));
    // From a cluster, the other nodes' pods are read too: they hold the host ports that a replacement may need.
    let unselected = if reader.api.is_some() {
        std::mem::take(&mut reader.scope.nodes)
    } else {
        Nodes::All
    };
    let snapshot = reader.read(&Needs {
        pods: Pods::Placed,
        workloads: true,
        consistent: true,
        ..Needs::default()
    })?;
    let names = unselected
        .names()
        .chain(reader.scope.nodes.names())
        .map(String::from)
        .collect::<Vec<_>>();
    if let Some(name) = names
        .iter()
        .find(|name| snapshot.node(name).present().is_none())
    {
        return Err(unknown_node(&snapshot, name));
    }
    let is_wanted = |node: &&Node| {
        let is_named = if names.is_empty() {
            node.is_edge()
        } else {
            names.iter().any(|name| name == node.name())
        };
        is_named
            && args
                .selector
                .as_ref()
                .is_none_or(|selector| selector.matches(&node.metadata.labels))
    };
    let nodes: Vec<_> = snapshot.objects.nodes().iter().filter(is_wanted).collect();
    if nodes.is_empty() {
        // A gate must not pass because of a typing error.
        let cause = if snapshot.coverage.has_list(&NODE) {
            "no edge node matches".into()
        } else {
            snapshot.coverage.gap(&NODE, &Namespaces::All).to_string()
        };
        return Err(Error::new(
            format!("there is nothing to forecast ({cause})"),
            "name the nodes, or check -l",
        ));
    }
    let outage = Outage {
        nodes,
        length: args.offline.into(),
        detection: args.node_monitor_grace_period.into(),
        namespaces: &reader.scope.namespaces,
    };
    let forecast = Forecast::new(&Fleet::new(&snapshot), &outage);
    list::warn_of(&forecast.gaps);
    terminal::print(match args.output {
        Format::Json => output::json(&forecast),
        Format::Yaml => output::yaml(&forecast),
        format => output::forecast::table(&forecast, format == Format::Wide),
    })?;
    Ok(forecast.exit())
}
