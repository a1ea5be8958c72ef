use std::path::PathBuf;

use clap::Args;

use crate::cli::global::Global;
use crate::cli::shared::list;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{Source, SourceFlags};
use crate::error::{Exit, Result};
use crate::model::kinds::record::OBJECT_SYNC;
use crate::repair::Backup;
use crate::repair::restore::Restore;

/// Undo prune-objectsync from its backup
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge restore-objectsync objectsyncs.json --dry-run
  kubectl edge restore-objectsync objectsyncs.json --yes")]
pub struct RestoreArgs {
    /// The backup that prune-objectsync wrote
    #[arg(value_name = "FILE")]
    backup: PathBuf,

    /// Restore only the ObjectSyncs of these nodes
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    nodes: Vec<String>,

    /// Restore only the ObjectSyncs of the edge nodes that match this label selector
    #[arg(long, value_name = "SELECTOR")]
    node_selector: Option<crate::model::Selector>,

    #[command(flatten)]
    repair: RepairFlags,
}

pub fn run(args: &RestoreArgs, global: &Global) -> Result<Exit> {
    let backup = Backup::read(&args.backup)?;

    let flags = SourceFlags::default()
        .with_nodes(&args.nodes)
        .with_selector(args.node_selector.as_ref());
    let source = Source::open(&flags, global)?;
    let restore = Restore::new(backup, source.client_for("a restore")?)?;

    let snapshot = restore.read_cluster(&source.scope)?;
    list::require_list(&snapshot, &OBJECT_SYNC)?;
    args.repair.run(restore.prepare(snapshot, &source.scope))
}
