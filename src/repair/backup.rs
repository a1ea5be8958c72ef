//! The backup of a prune, in format 1: a head that names the cluster, then one whole record per
//! line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::verification::Context;
use super::{Action, ClusterId, Plan};
use crate::collect::live::Reader;
use crate::error::{Error, Result, plain};
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Time};
use crate::{API_VERSION, disk, fleet};

const KIND: &str = "ObjectSyncBackup";
const VERSION: u64 = 1;

#[derive(Deserialize)]
pub struct Backup {
    #[serde(skip)]
    path: PathBuf,
    cluster: ClusterId,
    sha256: String,
    items: Vec<Value>,
}

impl Backup {
    /// Never writes over an existing file.
    fn write(path: &Path, cluster: &ClusterId, now: Time, records: &[&Record]) -> Result<()> {
        let refuse = |problem: &str| {
            Error::new(
                format!("cannot write the backup {}: {problem}", path.display()),
                "nothing was deleted; name a new file with --backup",
            )
        };

        let items: Option<Vec<Value>> = records.iter().map(|record| whole_json(record)).collect();
        let items = items.ok_or_else(|| refuse("an ObjectSync was not read whole"))?;
        let head = json!({
            "apiVersion": API_VERSION,
            "kind": KIND,
            "version": VERSION,
            "createdAt": now,
            "cluster": cluster,
            "sha256": checksum(&items),
        });

        disk::create_new(path, |file| write_lines(file, &head, &items))
            .map_err(|error| refuse(&plain(&error)))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |problem: &str, next_step| {
            Error::new(
                format!("cannot restore {}: {problem}", path.display()),
                next_step,
            )
        };
        let damaged = |problem| {
            refuse(
                &format!("the backup is damaged ({problem})"),
                "use an intact copy",
            )
        };

        let text =
            disk::read_text(path).map_err(|error| refuse(&plain(&error), "check the path"))?;
        let file: Value = serde_json::from_str(&text).map_err(|error| {
            damaged(if error.is_eof() {
                "cut short"
            } else {
                "not JSON"
            })
        })?;
        if file["kind"] != KIND {
            return Err(refuse(
                "it is not a backup",
                "give the file that prune-objectsync wrote",
            ));
        }
        if file["version"] != VERSION {
            return Err(refuse(
                "its format version is unknown",
                "use a newer kubectl-edge",
            ));
        }

        let backup = Self::deserialize(&file).map_err(|_| damaged("a field is missing"))?;
        let has_only_records = backup.items.iter().all(|item| parse_record(item).is_some());
        if backup.sha256 != checksum(&backup.items) || !has_only_records {
            return Err(damaged("its ObjectSyncs do not match their checksum"));
        }
        Ok(Self {
            path: path.to_owned(),
            ..backup
        })
    }

    /// Fails unless the backup was made of the cluster that `reader` reads.
    pub(super) fn require_cluster(&self, reader: &Reader) -> Result<()> {
        if ClusterId::read(reader)?.is_same_as(&self.cluster) {
            return Ok(());
        }
        Err(Error::new(
            format!(
                "{} is a backup of another cluster (context {}, server {})",
                self.path.display(),
                self.cluster.context,
                self.cluster.server
            ),
            "choose that cluster with --context",
        ))
    }

    /// Each record, with its JSON as it was saved.
    pub(super) fn into_records(self) -> impl Iterator<Item = (Record, Value)> {
        self.items
            .into_iter()
            .filter_map(|item| Some((parse_record(&item)?, item)))
    }
}

/// Backs up each ObjectSync that the plan deletes, and notes in the plan how to undo the deletes.
pub(super) fn save_what_is_deleted(
    plan: &mut Plan,
    path: Option<PathBuf>,
    context: &Context,
) -> Result<()> {
    let snapshot = context.planned_on;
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

    let cluster = ClusterId::read(&Reader::new(context.client))?;
    let path = match path {
        Some(path) => path,
        None => default_path(snapshot.now)?,
    };
    Backup::write(&path, &cluster, snapshot.now, &records)?;

    // The undo is shown before the first delete, so that the user has it however the run ends.
    let path = std::path::absolute(&path)
        .unwrap_or(path)
        .display()
        .to_string();
    let undo = fleet::kubectl(&["edge", "restore-objectsync", &path], &snapshot.origin);
    context.terminal.show_backup(records.len(), &undo)?;

    plan.backup = Some(path);
    plan.undo = Some(undo);
    Ok(())
}

fn default_path(now: Time) -> Result<PathBuf> {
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

fn parse_record(item: &Value) -> Option<Record> {
    let record = Record::deserialize(item).ok()?;
    let is_valid = !record.name().is_empty() && item["kind"] == record.kind().name.as_str();
    is_valid.then_some(record)
}

/// The record as the server sent it, with the type that an item of a list may lack.
fn whole_json(record: &Record) -> Option<Value> {
    let mut whole: Map<_, _> = serde_json::from_slice(record.original.as_ref()?).ok()?;
    whole.insert(
        "apiVersion".into(),
        json!(record.kind().resource().api_version),
    );
    whole.insert("kind".into(), json!(record.kind().name));
    Some(whole.into())
}

/// Writes the head with `items` as its last field, one item a line.
fn write_lines(file: &mut dyn Write, head: &Value, items: &[Value]) -> io::Result<()> {
    let head = head.to_string();
    let open_head = head.strip_suffix('}').unwrap_or(&head);
    write!(file, "{open_head},\"items\":[")?;

    for (index, item) in items.iter().enumerate() {
        let separator = if index == 0 { "\n" } else { ",\n" };
        write!(file, "{separator}{item}")?;
    }
    writeln!(file, "\n]}}")
}

/// The checksum covers compact JSON with sorted keys, so that reformatting the file does not break it.
fn checksum(items: &[Value]) -> String {
    let mut hash = Sha256::new();
    for mut item in items.iter().cloned() {
        item.sort_all_objects();
        hash.update(item.to_string());
    }
    hex(&hash.finalize())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
