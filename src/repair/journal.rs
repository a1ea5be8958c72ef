//! Journal entries of format 1: the resends that a prune of release 0.1.0 noted in a file.
//!
//! These entries are read and their resends are finished, but no new entry is written. A prune
//! leaves a reminder in the cluster instead.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::ClusterId;
use crate::collect::live::Reader;
use crate::disk;
use crate::error::Result;
use crate::fleet::Scope;
use crate::snapshot::{Snapshot, UnfinishedResend};

const FILE_PREFIX: &str = "pending-resend-";
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Entry {
    version: u64,
    cluster: ClusterId,
    resend: UnfinishedResend,
}

/// Adds this cluster's entries to the snapshot, with the objects that they are about.
/// Entries are in the state directory, or beside the backup if that could not be written.
pub fn load(
    reader: &Reader,
    scope: &Scope,
    backup: Option<&Path>,
    snapshot: &mut Snapshot,
) -> Result<()> {
    let beside_backup = backup.map(|path| disk::directory_of(path).to_owned());
    let directories = disk::state_directory().into_iter().chain(beside_backup);
    let entries: Vec<_> = directories.flat_map(entries_in).collect();

    // There is almost never an entry, so skip the request for the cluster's identity.
    if entries.is_empty() {
        return Ok(());
    }
    let this_cluster = ClusterId::read(reader)?;

    for Entry {
        cluster, resend, ..
    } in entries
    {
        if cluster.is_same_as(&this_cluster) && scope.namespaces.includes(resend.namespace()) {
            snapshot.catalog.learn(resend.resource.clone());
            snapshot.unfinished_resends.push(resend);
        }
    }

    let resends = snapshot.unfinished_resends.iter();
    let evidence = resends.flat_map(UnfinishedResend::evidence).collect();
    reader.refresh(snapshot, &evidence);
    Ok(())
}

fn entries_in(directory: PathBuf) -> impl Iterator<Item = Entry> {
    let files = directory.read_dir().into_iter().flatten().flatten();
    files
        .filter(|file| file.file_name().to_string_lossy().starts_with(FILE_PREFIX))
        .filter_map(|file| read_entry(file.path()))
}

fn read_entry(path: PathBuf) -> Option<Entry> {
    let mut entry: Entry = serde_json::from_str(&disk::read_text(&path).ok()?).ok()?;
    entry.resend.journal_file = Some(path);
    (entry.version == VERSION).then_some(entry)
}
