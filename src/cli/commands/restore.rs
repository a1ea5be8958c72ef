use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use crate::checks::Need;
use crate::cli::global::Global;
use crate::cli::shared::list;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{Source, SourceFlags};
use crate::collect::live::{ReadPlan, Reader};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Classifier, Fleet, Scope};
use crate::model::ObjectRef;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::repair::restore::{self, Candidate};
use crate::repair::{Backup, ClusterId};
use crate::snapshot::{CloudcoreHints, Snapshot};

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
    let client = source.client_for("a restore")?;
    let reader = Reader::new(client).keeping_whole_records();

    if !ClusterId::read(&reader)?.is_same_as(&backup.cluster) {
        let ClusterId {
            context, server, ..
        } = &backup.cluster;
        return Err(Error::new(
            format!(
                "{} is a backup of another cluster (context {context}, server {server})",
                args.backup.display()
            ),
            "choose that cluster with --context",
        ));
    }

    let read_plan =
        ReadPlan::new(&source.scope, [Need::RECORDS, Need::CLUSTER_RECORDS]).consistent();
    let mut snapshot = reader.read(&read_plan, CloudcoreHints::default())?;
    list::require_list(&snapshot, &OBJECT_SYNC)?;

    let candidates = swap_in_saved_records(&mut snapshot, backup, &source.scope);
    read_objects_of_records(&reader, &mut snapshot);

    let mut plan = restore::plan(&Fleet::new(&snapshot), candidates);
    args.repair
        .run_plan(&mut plan, &snapshot, Some(client), |_| Ok(()))
}

/// Puts the backup's records in place of the cluster's, so that the classifier judges those.
fn swap_in_saved_records(
    snapshot: &mut Snapshot,
    backup: Backup,
    scope: &Scope,
) -> BTreeMap<ObjectRef, Candidate> {
    let mut candidates = BTreeMap::new();
    let mut saved_records = Vec::new();
    for (record, saved) in backup.into_records() {
        if scope.includes_record(&record) {
            let existing = snapshot.objects.record(&record.reference()).cloned();
            candidates.insert(record.reference(), Candidate { saved, existing });
            saved_records.push(record);
        }
    }

    snapshot.objects.retain_records(|_| false);
    for record in saved_records {
        snapshot.objects.of_mut(record.kind()).push(record);
    }
    snapshot.objects.sort();
    candidates
}

/// Only the warnings need these. The record of a node that is gone can bring no fault back.
fn read_objects_of_records(reader: &Reader, snapshot: &mut Snapshot) {
    reader.discover_record_kinds(snapshot);

    let classifier = Classifier::new(snapshot);
    let of_existing_nodes = classifier
        .assess_all()
        .filter(|assessment| !assessment.node.is_absent());
    let objects = of_existing_nodes
        .filter_map(|assessment| assessment.resolved_object())
        .collect();

    reader.refresh(snapshot, &objects);
}
