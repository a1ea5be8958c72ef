use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::checks::{self, Code, Need};
use crate::cli::global::Global;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{self, DEFAULT_SETTLE, Source, SourceFlags};
use crate::cli::shared::{list, named_object};
use crate::collect::live::{Confirmation, ReadPlan, Reader};
use crate::disk;
use crate::error::{Error, Exit, Result, plain};
use crate::fleet::delete_policy::PendingDeletes;
use crate::fleet::{self, Fleet, Thresholds};
use crate::model::Time;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::repair::prune::Prune;
use crate::repair::{Action, Backup, ClusterId, Plan, journal};
use crate::snapshot::Snapshot;
use crate::words::count;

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

    let needs = [Need::RecordTargets, Need::NodeLeases, Need::PODS];
    let mut read_plan = ReadPlan::new(&source.scope, needs).consistent();
    read_plan.discovered = named_object::discover(&reading, &args.kinds)?;

    let mut snapshot = reading.read(&read_plan)?;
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
    };

    if let Some(mut reader) = reading.reader() {
        let backup = args.backup.as_deref();
        journal::load(&reader, &source.scope, backup, snapshot.to_mut())?;

        let confirmation = Confirmation {
            freshness: read_plan.freshness,
            settle: args.source.settle.unwrap_or(DEFAULT_SETTLE),
            thresholds: Thresholds::default(),
        };
        reader.confirm(snapshot.to_mut(), confirmation, |fleet| {
            prune.suspects(fleet)
        });
    }

    plan_and_run(args, &source, &prune, &snapshot)
}

fn plan_and_run(
    args: &PruneArgs,
    source: &Source,
    prune: &Prune,
    snapshot: &Snapshot,
) -> Result<Exit> {
    let fleet = Fleet::new(snapshot);
    let mut plan = prune.plan(&fleet);
    plan.notes.extend(notes(source, snapshot));

    let client = source.client().map(Arc::as_ref);
    args.repair
        .run_plan(&mut plan, snapshot, client, |plan| match client {
            Some(client) => back_up(
                plan,
                args,
                &ClusterId::read(&Reader::new(client))?,
                snapshot,
            ),
            None => Ok(()),
        })
}

/// `None` without `--code`.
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

    // After a prune of a deleted node nothing names it any more, so this cannot be an error.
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

fn back_up(
    plan: &mut Plan,
    args: &PruneArgs,
    cluster: &ClusterId,
    snapshot: &Snapshot,
) -> Result<()> {
    let deletes = plan
        .steps
        .iter()
        .filter(|step| step.action == Action::Delete);
    let records: Option<Vec<_>> = deletes
        .map(|step| snapshot.objects.record(&step.target))
        .collect();
    let records = records.ok_or_else(|| {
        Error::new(
            "an ObjectSync of the plan cannot be backed up",
            "nothing was deleted",
        )
    })?;
    if records.is_empty() {
        return Ok(());
    }

    let path = match &args.backup {
        Some(path) => path.clone(),
        None => default_backup_path(snapshot.now)?,
    };
    Backup::write(&path, cluster, snapshot.now, &records)?;

    // This is printed before the first delete, so that it has been seen however the run ends.
    let path = std::path::absolute(&path)
        .unwrap_or(path)
        .display()
        .to_string();
    let undo = fleet::kubectl(&["edge", "restore-objectsync", &path], &snapshot.origin);
    args.repair.tell(&format!(
        "\nBacked up {}. To undo this run:\n  {undo}\n",
        count(records.len(), "ObjectSync")
    ))?;

    plan.backup = Some(path);
    plan.undo = Some(undo);
    Ok(())
}

fn default_backup_path(now: Time) -> Result<PathBuf> {
    let refuse =
        |problem: String| Error::new(problem, "nothing was deleted; name a file with --backup");

    let directory = disk::state_directory()
        .ok_or_else(|| refuse("there is no state directory for the backup".into()))?;
    std::fs::create_dir_all(&directory).map_err(|error| {
        refuse(format!(
            "cannot create {} for the backup: {}",
            directory.display(),
            plain(&error)
        ))
    })?;

    let name = format!(
        "objectsyncs-{}-{}.json",
        now.format("%Y%m%dT%H%M%SZ"),
        std::process::id()
    );
    Ok(directory.join(name))
}
