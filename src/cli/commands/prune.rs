use std::collections::BTreeSet;
use std::path::PathBuf;

use super::reader::{DEFAULT_SETTLE, Reader};
use super::settle::Suspects;
use super::{list, object, repair};
use crate::checks::Code;
use crate::cli::terminal;
use crate::cli::{GlobalFlags, PruneArgs};
use crate::client::Api;
use crate::collect::live::{Needs, Pods, Refresh};
use crate::error::{Error, Exit, Result, plain};
use crate::fleet::delete_policy::PendingDeletes;
use crate::fleet::{self};
use crate::fleet::{Classifier, Fleet, Thresholds};
use crate::model::kinds::lease::{LEASE, NODE_LEASE_NAMESPACE};
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, ObjectRef};
use crate::repair::apply::Writer;
use crate::repair::prune::{self, Filter};
use crate::repair::{Backup, ClusterId, Journal, Plan, Work};
use crate::snapshot::Snapshot;
use crate::{checks, disk};

pub fn run(args: &PruneArgs, global: &GlobalFlags) -> Result<Exit> {
    let codes = args
        .codes
        .iter()
        .map(|code| record_code(code))
        .collect::<Result<_>>()?;
    if args.source.live && !args.source.files.is_empty() {
        return Err(Error::new(
            "a repair takes either the cluster or files",
            "leave out -f or --live",
        ));
    }
    let mut reader = Reader::open(&args.source, global)?;
    let journal = reader
        .api
        .as_ref()
        .map(|api| journal_of(api, args))
        .transpose()?;
    let mut owed = journal.iter().flat_map(Journal::owed).collect::<Vec<_>>();
    let resources = object::discover(&reader, &args.kinds)?
        .into_iter()
        .chain(owed.iter().map(|resend| resend.resource.clone()))
        .collect();
    let mut snapshot = reader.read(&Needs {
        resources,
        pods: Pods::All,
        consistent: true,
        whole_records: true,
        ..Needs::records()
    })?;
    list::require(
        &snapshot,
        &OBJECT_SYNC,
        snapshot.objects.records().next().is_none(),
    )?;
    let pending_deletes = if args.include_pending_deletes {
        PendingDeletes::Delete
    } else {
        PendingDeletes::Keep
    };
    let filter = Filter {
        scope: reader.scope.clone(),
        kinds: object::kinds(&snapshot, &args.kinds)?,
        codes,
        pending_deletes,
    };
    owed.retain(|resend| filter.allows_resend(resend));
    if let Some(api) = &reader.api {
        Refresh::for_repair(api).run(
            &mut snapshot,
            &owed.iter().map(|resend| resend.object_key()).collect(),
        );
        settle(
            api,
            &mut snapshot,
            &filter,
            args.source.settle.unwrap_or(DEFAULT_SETTLE),
        );
    }

    let fleet = Fleet::new(&snapshot);
    let mut plan = prune::plan(&fleet, &filter, &owed);
    // After a prune of a deleted node nothing names it any more, so this cannot be an error.
    plan.notes.extend(
        reader
            .check_nodes(&snapshot)
            .err()
            .map(|error| error.to_string()),
    );
    plan.notes.extend(
        reader
            .api
            .is_none()
            .then(|| snapshot.notes.clone())
            .into_iter()
            .flatten(),
    );
    plan.notes
        .extend((!snapshot.coverage.has_list(&OBJECT_SYNC)).then(|| {
            snapshot
                .coverage
                .gap(&OBJECT_SYNC, &Namespaces::All)
                .to_string()
        }));
    let writer = reader.api.as_ref().map(|api| {
        let mut writer = Writer::new(api, &snapshot);
        (writer.pending_deletes, writer.journal) = (pending_deletes, journal.as_ref());
        writer
    });
    let exit = repair::conduct(&mut plan, &args.repair, writer, |plan| {
        journal
            .iter()
            .try_for_each(|journal| back_up(plan, args, &journal.cluster, &snapshot))
    })?;
    if let Some(journal) = journal.as_ref().filter(|_| !plan.dry_run) {
        journal.forget(|resend| {
            owed.iter()
                .any(|old| old.record_key() == resend.record_key())
                && !prune::is_still_owed(&fleet, resend)
                && exit == Exit::Success
        });
    }
    Ok(exit)
}

fn record_code(code: &str) -> Result<Code> {
    let code = Code::parse(code)?;
    if checks::sync::is_record_code(code) {
        Ok(code)
    } else {
        Err(Error::new(
            format!("{code} is not about a record"),
            "--code takes the sync-* codes",
        ))
    }
}

fn journal_of(api: &Api, args: &PruneArgs) -> Result<Journal> {
    let beside_backup = args
        .backup
        .as_deref()
        .map(|path| disk::directory_of(path).to_owned());
    Ok(Journal {
        folders: disk::state_directory()
            .into_iter()
            .chain(beside_backup)
            .collect(),
        cluster: repair::cluster_id(api)?,
    })
}

/// What a healthy fleet clears by itself is deleted only if it is still there afterwards.
fn settle(api: &Api, snapshot: &mut Snapshot, filter: &Filter, settle: std::time::Duration) {
    let (plan, classifier) = (
        prune::plan(&Fleet::new(snapshot), filter, &[]),
        Classifier::new(snapshot),
    );
    let mut keys = BTreeSet::new();
    for step in &plan.items {
        if let Work::Delete { record, ground } = &step.work
            && ground.needs_settling()
            && snapshot
                .node(record.node())
                .present()
                .is_some_and(|node| node.is_ready())
        {
            let assessment = classifier.assess(record);
            keys.extend(
                [
                    assessment.record.reference(),
                    ObjectRef::node(record.node()),
                ]
                .into_iter()
                .chain(assessment.resolved_object()),
            );
            keys.extend(
                (!snapshot.lease(record.node()).is_unknown())
                    .then(|| ObjectRef::new(&LEASE, Some(NODE_LEASE_NAMESPACE), record.node())),
            );
        }
    }
    if keys.is_empty() || settle.is_zero() {
        return;
    }
    let suspects = Suspects::of(snapshot, Thresholds::default());
    terminal::with_progress(
        || {
            format!(
                "Giving the records {}s to clear (--settle)",
                settle.as_secs()
            )
        },
        || api.pause(settle),
    );
    Refresh::for_repair(api).run(snapshot, &keys);
    suspects.mark_moving(snapshot, Thresholds::default());
}

fn back_up(
    plan: &mut Plan,
    args: &PruneArgs,
    cluster: &ClusterId,
    snapshot: &Snapshot,
) -> Result<()> {
    let records = || {
        plan.items.iter().filter_map(|step| {
            if let Work::Delete { record, .. } = &step.work {
                Some(&**record)
            } else {
                None
            }
        })
    };
    if records().next().is_none() {
        return Ok(());
    }
    let path = args
        .backup
        .clone()
        .map_or_else(|| default_backup(snapshot), Ok)?;
    Backup::write(&path, cluster, snapshot.now, records())?;
    let path = std::path::absolute(&path)
        .unwrap_or(path)
        .display()
        .to_string();
    let undo = fleet::kubectl(&["edge", "restore-objectsync", &path], &snapshot.origin);
    // Before the first delete, so that it has been seen however the run ends.
    let said = format!(
        "\nBacked up {}. To undo this run:\n  {undo}\n",
        crate::words::count(records().count(), "record")
    );
    if matches!(
        args.repair.output,
        crate::cli::Format::Table | crate::cli::Format::Wide
    ) {
        terminal::print(said)?
    } else {
        terminal::say_styled(&said)
    }
    (plan.backup, plan.undo) = (Some(path), Some(undo));
    Ok(())
}

fn default_backup(snapshot: &Snapshot) -> Result<PathBuf> {
    let refuse =
        |problem: String| Error::new(problem, "nothing was deleted; name a file with --backup");
    let folder = disk::state_directory()
        .ok_or_else(|| refuse("there is no state folder for the backup".into()))?;
    std::fs::create_dir_all(&folder).map_err(|error| {
        refuse(format!(
            "cannot create {} for the backup: {}",
            folder.display(),
            plain(&error)
        ))
    })?;
    Ok(folder.join(format!(
        "objectsyncs-{}-{}.json",
        snapshot.now.format("%Y%m%dT%H%M%SZ"),
        std::process::id()
    )))
}
