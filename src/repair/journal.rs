//! The records that a prune still has to create, in format 1.
//!
//! Once the old record is deleted, nothing in the cluster says that the live object must be sent
//! again. So that is written down first, and the next run finishes one that was killed in between.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ClusterId;
use super::backup::hex;
use crate::collect::live::Reader;
use crate::disk;
use crate::error::Result;
use crate::fleet::Assessment;
use crate::model::kinds::record::Record;
use crate::model::{ObjectRef, Resource, Text};
use crate::snapshot::UnfinishedResend;

const FILE_PREFIX: &str = "pending-resend-";
const VERSION: u64 = 1;

/// An object that must be sent to a node again. The fields are those of the file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resend {
    pub node: Text,
    /// Empty for a ClusterObjectSync.
    record_namespace: Text,
    pub resource: Resource,
    pub name: Text,
    /// Of the live object.
    pub uid: Text,
    /// This and the kind are the old record's, because each release reads only its own spelling.
    #[serde(rename = "objectAPIVersion")]
    pub object_api_version: Text,
    pub object_kind: Text,
    old_record: Text,
}

impl Resend {
    /// For the object that now has the name in this record. `None` if there is none.
    pub(super) fn after(assessment: &Assessment) -> Option<Self> {
        let record = assessment.record;
        Some(Self {
            node: record.node_name()?.into(),
            record_namespace: record.metadata.namespace.clone().unwrap_or_default(),
            resource: assessment.resource?.clone(),
            name: record.spec.object_name.clone(),
            uid: assessment.target.present()?.uid.clone(),
            object_api_version: record.spec.object_api_version.clone().unwrap_or_default(),
            object_kind: record.spec.object_kind.clone(),
            old_record: record.metadata.name.clone(),
        })
    }

    /// The namespace of the records.
    pub fn namespace(&self) -> Option<&str> {
        self.record_namespace.non_empty()
    }

    pub fn old_record(&self) -> ObjectRef {
        ObjectRef::new(
            Record::kind_in(self.namespace()),
            self.namespace(),
            &self.old_record,
        )
    }

    pub fn new_record(&self) -> ObjectRef {
        Record::reference_for(&self.node, self.namespace(), &self.uid)
    }

    pub fn as_unfinished(&self) -> UnfinishedResend {
        UnfinishedResend {
            node: self.node.clone(),
            object: self.object(),
            uid: self.uid.clone(),
            new_record: self.new_record(),
        }
    }

    pub fn object(&self) -> ObjectRef {
        let namespace = if self.resource.namespaced {
            self.namespace()
        } else {
            None
        };
        ObjectRef::new(&self.resource.kind, namespace, &self.name)
    }
}

/// The content of one file.
#[derive(Deserialize, Serialize)]
struct JournalFile {
    version: u64,
    cluster: ClusterId,
    resend: Resend,
}

/// The journal of one cluster.
pub struct Journal {
    /// The first that can be written is used: a container may have only a place for the backup.
    pub directories: Vec<PathBuf>,
    pub cluster: ClusterId,
}

impl Journal {
    /// What earlier prunes of this cluster have left in the user's state directory.
    pub fn left_behind(reader: &Reader) -> Result<Vec<Resend>> {
        let directories = Vec::from_iter(disk::state_directory());

        // There is almost never an entry, and then the cluster need not be asked who it is.
        if files_in(&directories).is_empty() {
            return Ok(Vec::new());
        }
        let cluster = ClusterId::read(reader)?;
        Ok(Self {
            directories,
            cluster,
        }
        .pending())
    }
    pub fn pending(&self) -> Vec<Resend> {
        self.entries()
            .into_iter()
            .map(|(_, resend)| resend)
            .collect()
    }

    pub(super) fn add(&self, resend: &Resend) -> io::Result<()> {
        let digest = Sha256::digest(format!(
            "{} {} {}",
            self.cluster.server, resend.node, resend.uid
        ));
        let name = format!("{FILE_PREFIX}{}.json", hex(&digest[..8]));
        let content = JournalFile {
            version: VERSION,
            cluster: self.cluster.clone(),
            resend: resend.clone(),
        };

        let mut last_error = io::Error::other("there is no state directory");
        for directory in &self.directories {
            match write_file(directory, &name, &content) {
                Ok(()) => return Ok(()),
                Err(error) => last_error = error,
            }
        }
        Err(last_error)
    }

    /// Removes the entries for these new records.
    pub(super) fn remove(&self, new_records: &[ObjectRef]) {
        for (path, resend) in self.entries() {
            if new_records.contains(&resend.new_record()) {
                // An entry that stays is harmless: the next run finds its record, and tries again.
                let _ = std::fs::remove_file(path);
            }
        }
    }

    /// The entries of this cluster, each with its file.
    fn entries(&self) -> Vec<(PathBuf, Resend)> {
        let mut entries = Vec::new();
        for path in files_in(&self.directories) {
            if let Some(content) = read_file(&path)
                && content.version == VERSION
                && content.cluster.is_same_as(&self.cluster)
            {
                entries.push((path, content.resend));
            }
        }
        entries
    }
}

/// The entries of every cluster.
fn files_in(directories: &[PathBuf]) -> Vec<PathBuf> {
    let listings = directories
        .iter()
        .filter_map(|directory| directory.read_dir().ok());
    listings
        .flatten()
        .flatten()
        .filter(|file| file.file_name().to_string_lossy().starts_with(FILE_PREFIX))
        .map(|file| file.path())
        .collect()
}

fn read_file(path: &Path) -> Option<JournalFile> {
    serde_json::from_str(&disk::read_text(path).ok()?).ok()
}

fn write_file(directory: &Path, name: &str, content: &JournalFile) -> io::Result<()> {
    std::fs::create_dir_all(directory)?;
    disk::replace(&directory.join(name), |file| {
        Ok(serde_json::to_writer(file, content)?)
    })
}
