use std::path::PathBuf;

use clap::Args;

use crate::checks::{self, Code};
use crate::cli::global::Global;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{self, DEFAULT_SETTLE, Source, SourceFlags};
use crate::cli::shared::{list, named_object};
use crate::error::{Error, Exit, Result};
use crate::fleet::delete_policy::PendingDeletes;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::repair::prune::Prune;
use crate::snapshot::Snapshot;

/// Back up and delete the ObjectSyncs that are safe to delete
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge prune-objectsync --dry-run
  kubectl edge prune-objectsync --node edge-7 --code sync-uid-mismatch
  kubectl edge prune-objectsync --yes --backup objectsyncs.json -o json

Exit status: 0 done, 1 partly done, 2 could not run, 3 done, but a read failed.")]
pub struct PruneArgs {
    /// Delete only the ObjectSyncs of objects of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,

    /// Delete only the ObjectSyncs with these finding codes
    #[arg(long = "code", value_name = "CODE", value_delimiter = ',')]
    codes: Vec<String>,

    /// Not safe: also delete ObjectSyncs whose node has not yet acknowledged a delete. The deleted
    /// pod or Secret may then stay on the device
    #[arg(long)]
    include_pending_deletes: bool,

    /// Write the backup to this file, which must not exist yet [default: a file in the user's state
    /// directory]
    #[arg(long, value_name = "FILE")]
    backup: Option<PathBuf>,

    #[command(flatten)]
    repair: RepairFlags,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &PruneArgs, global: &Global) -> Result<Exit> {
    let codes = chosen_codes(&args.codes)?;
    if args.source.live && !args.source.files.is_empty() {
        return Err(Error::new(
            "a repair takes either the cluster or files",
            "leave out -f or --live",
        ));
    }

    let source = Source::open(&args.source, global)?;
    let reading = source.start_reading().keeping_whole_records();

    let mut read_plan = Prune::read_plan(&source.scope);
    read_plan.discovered = named_object::discover(&reading, &args.kinds)?;

    let snapshot = reading.read(&read_plan)?;
    if snapshot.objects.records().next().is_none() {
        list::require_list(&snapshot, &OBJECT_SYNC)?;
    }

    let prune = Prune {
        scope: source.scope.clone(),
        kinds: named_object::chosen_kinds(&snapshot, &args.kinds)?,
        codes,
        pending_deletes: if args.include_pending_deletes {
            PendingDeletes::Delete
        } else {
            PendingDeletes::Keep
        },
        settle: args.source.settle.unwrap_or(DEFAULT_SETTLE),
        backup: args.backup.clone(),
    };

    let mut repair = prune.prepare(snapshot, reading.reader())?;
    repair.add_notes(notes(&source, repair.planned_on()));
    args.repair.run(repair)
}

/// The codes of `--code`. `None` if the flag was not given.
fn chosen_codes(names: &[String]) -> Result<Option<Vec<Code>>> {
    let mut codes = Vec::new();
    for name in names {
        let code = Code::parse(name)?;
        if !checks::sync::is_record_code(code) {
            return Err(Error::new(
                format!("{code} is not about an ObjectSync"),
                "--code takes the sync-* codes",
            ));
        }
        codes.push(code);
    }
    Ok(if codes.is_empty() { None } else { Some(codes) })
}

fn notes(source: &Source, snapshot: &Snapshot) -> Vec<String> {
    let mut notes = Vec::new();

    // An unknown node is only a note: after a deleted node is pruned, no object names that node.
    if let Err(unknown_node) = source::check_node_names(snapshot, &source.scope) {
        notes.push(unknown_node.to_string());
    }
    if source.client().is_none() {
        notes.extend(snapshot.notes.iter().cloned());
    }
    if !snapshot.coverage.has_list(&OBJECT_SYNC) {
        notes.push(
            snapshot
                .coverage
                .gap(&OBJECT_SYNC, &source.scope.namespaces)
                .to_string(),
        );
    }
    notes
}
