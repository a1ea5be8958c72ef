use std::time::Duration;

use clap::Args;

use crate::checks::pod::ghost::Ghost;
use crate::cli::duration;
use crate::cli::global::Global;
use crate::cli::shared::list;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{self, DEFAULT_SETTLE, Source, SourceFlags};
use crate::error::{Error, Exit, Result};
use crate::fleet::Scope;
use crate::model::ObjectRef;
use crate::model::kinds::pod::POD;
use crate::repair::ghost::StopGhosts;

/// Stop deleted pods that still run
#[derive(Args)]
#[command(after_help = "\
This command probes the nodes as `doctor --probe` does, before and after the repair.

Examples:
  kubectl edge stop-ghost-pod --dry-run
  kubectl edge stop-ghost-pod logger-1 -n plant --node edge-7
  kubectl edge stop-ghost-pod --live -f edgecore.db")]
pub struct StopGhostArgs {
    /// Stop only these pods [default: every ghost pod]
    #[arg(value_name = "POD")]
    pods: Vec<String>,

    /// The UID of the pod to stop, if its node cannot be probed. Needs -n and --node
    #[arg(long, value_name = "UID", requires_all = ["pods", "nodes"])]
    uid: Option<String>,

    /// How long to wait for the pods to stop. With 0, the result is not checked
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, default_value = "1m")]
    wait: Duration,

    #[command(flatten)]
    repair: RepairFlags,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &StopGhostArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.source, global)?;
    let scope = &source.scope;
    let names: Vec<_> = args
        .pods
        .iter()
        .map(|name| name.strip_prefix("pod/").unwrap_or(name))
        .collect();
    let named = args
        .uid
        .as_deref()
        .map(|uid| named_ghost(&names, uid, scope))
        .transpose()?;

    let stop = StopGhosts {
        scope,
        names,
        named,
        settle: args.source.settle.unwrap_or(DEFAULT_SETTLE),
        wait: args.wait,
    };

    let reading = source.start_reading();
    let snapshot = reading.read(&stop.read_plan(source.client().is_some()))?;
    source::check_node_names(&snapshot, scope)?;
    list::require_list(&snapshot, &POD)?;
    source::require_nodes(&snapshot, scope.nodes.names())?;

    args.repair.run(stop.prepare(snapshot, reading.reader()))
}

fn named_ghost(names: &[&str], uid: &str, scope: &Scope) -> Result<Ghost> {
    let nodes: Vec<_> = scope.nodes.names().collect();
    let ([name], [node], Some(namespace)) = (names, nodes.as_slice(), scope.namespaces.single())
    else {
        return Err(Error::new(
            "--uid is that of one pod",
            "name one pod, its namespace with -n, and one --node",
        ));
    };

    let groups: Vec<_> = uid.split('-').map(str::len).collect();
    if groups != [8, 4, 4, 4, 12]
        || !uid
            .chars()
            .all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'))
    {
        return Err(Error::new(
            format!("{uid:?} is not the UID of a pod"),
            "copy it from the finding",
        ));
    }
    Ok(Ghost::named(
        node,
        ObjectRef::new(&POD, Some(namespace), name),
        uid,
    ))
}
