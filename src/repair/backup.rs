//! The backup of a prune, format 1: a head that names the cluster, then each whole record on a line.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result, plain};
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Text, Time};
use crate::{API_VERSION, disk};

const KIND: &str = "ObjectSyncBackup";
const VERSION: u64 = 1;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ClusterId {
    /// Of the namespace kube-system, which lives as long as the cluster. `None` if it may not be read.
    pub uid: Option<Text>,
    pub server: Text,
    pub context: Text,
}

impl ClusterId {
    /// An address can change or be reused, so it decides only where a UID is missing.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.uid
            .as_ref()
            .zip(other.uid.as_ref())
            .map_or(self.server == other.server, |(ours, theirs)| ours == theirs)
    }
}

#[derive(Deserialize)]
pub struct Backup {
    pub cluster: ClusterId,
    sha256: String,
    pub items: Vec<Value>,
}

impl Backup {
    pub fn write<'a>(
        path: &Path,
        cluster: &ClusterId,
        now: Time,
        records: impl Iterator<Item = &'a Record>,
    ) -> Result<()> {
        let refuse = |problem: &str| {
            Error::new(
                format!("cannot write the backup {}: {problem}", path.display()),
                "nothing was deleted; name a new file with --backup",
            )
        };
        let items: Vec<Value> = records
            .map(whole)
            .collect::<Option<_>>()
            .ok_or_else(|| refuse("a record was not read whole"))?;
        let head = json!({"apiVersion": API_VERSION, "kind": KIND, "version": VERSION, "createdAt": now, "cluster": cluster, "sha256": checksum(&items)}).to_string();
        let written = disk::create_new(path, |file| {
            write!(
                file,
                "{},\"items\":[",
                head.strip_suffix('}').unwrap_or(&head)
            )?;
            items.iter().enumerate().try_for_each(|(index, item)| {
                write!(file, "{}\n{item}", if index == 0 { "" } else { "," })
            })?;
            writeln!(file, "\n]}}")
        });
        written.map_err(|error| refuse(&plain(&error)))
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
        } else if file["version"] != VERSION {
            return Err(refuse(
                "its format version is unknown",
                "use a newer kubectl-edge",
            ));
        }
        let backup = Self::deserialize(&file).map_err(|_| damaged("a field is missing"))?;
        let is_record = |item: &Value| {
            Record::deserialize(item).is_ok_and(|record| {
                !record.name().is_empty() && item["kind"] == record.kind().name.as_str()
            })
        };
        match backup.sha256 == checksum(&backup.items) && backup.items.iter().all(is_record) {
            true => Ok(backup),
            false => Err(damaged("its records do not match their checksum")),
        }
    }
}

/// An item of a list need not carry its own type.
fn whole(record: &Record) -> Option<Value> {
    let mut whole: serde_json::Map<_, _> =
        serde_json::from_slice(record.original.as_ref()?).ok()?;
    whole.insert(
        "apiVersion".into(),
        json!(record.kind().resource().api_version),
    );
    whole.insert("kind".into(), json!(record.kind().name));
    Some(whole.into())
}

/// Over compact JSON with sorted keys, so that reformatting the file does not break it.
fn checksum(items: &[Value]) -> String {
    let mut hash = Sha256::new();
    for mut item in items.iter().cloned() {
        item.sort_all_objects();
        hash.update(item.to_string());
    }
    hex(&hash.finalize())
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
