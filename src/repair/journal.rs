//! Records that a prune still has to create, format 1.
//!
//! Once the old record is deleted, nothing in the cluster says that the live object must be sent again. So that is
//! written down first, and a run that is killed in between is finished by the next.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ClusterId;
use super::backup::hex;
use crate::disk;
use crate::fleet::Assessment;
use crate::model::kinds::record::Record;
use crate::model::{ObjectRef, Resource, Text};

const PREFIX: &str = "pending-resend-";
const VERSION: u64 = 1;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resend {
    pub node: Text,
    pub record_namespace: Text,
    pub resource: Resource,
    pub name: Text,
    /// Of the live object.
    pub uid: Text,
    /// The old record's, because each release reads only its own spelling of a kind.
    #[serde(rename = "objectAPIVersion")]
    pub object_api_version: Text,
    pub object_kind: Text,
    pub old_record: Text,
}

impl Resend {
    pub fn after(assessment: &Assessment) -> Option<Self> {
        let record = assessment.record;
        Some(Self {
            node: record.node().into(),
            record_namespace: record.metadata.namespace.clone().unwrap_or_default(),
            resource: assessment.resource?.clone(),
            name: record.spec.object_name.clone(),
            uid: assessment.target.present()?.uid.clone(),
            object_api_version: record.spec.object_api_version.clone().unwrap_or_default(),
            object_kind: record.spec.object_kind.clone(),
            old_record: record.metadata.name.clone(),
        })
    }

    pub fn record_key(&self) -> ObjectRef {
        ObjectRef::new(
            Record::kind_in(self.record_namespace.non_empty()),
            self.record_namespace.non_empty(),
            &format!("{}.{}", self.node, self.uid),
        )
    }

    pub fn object_key(&self) -> ObjectRef {
        ObjectRef::new(
            &self.resource.kind,
            if self.resource.namespaced {
                self.record_namespace.non_empty()
            } else {
                None
            },
            &self.name,
        )
    }
}

#[derive(Deserialize, Serialize)]
struct Entry {
    version: u64,
    cluster: ClusterId,
    resend: Resend,
}

pub struct Journal {
    /// The first that can be written is used: a container may have no state folder, only a place for the backup.
    pub folders: Vec<PathBuf>,
    pub cluster: ClusterId,
}

impl Journal {
    fn entries(&self) -> impl Iterator<Item = (PathBuf, Resend)> {
        let files = self
            .folders
            .iter()
            .flat_map(|folder| folder.read_dir())
            .flatten()
            .flatten();
        let files = files
            .filter(|file| file.file_name().to_string_lossy().starts_with(PREFIX))
            .map(|file| file.path());
        files.filter_map(|path| {
            let entry: Entry = serde_json::from_str(&disk::read_text(&path).ok()?).ok()?;
            (entry.version == VERSION && entry.cluster.is_same_as(&self.cluster))
                .then_some((path, entry.resend))
        })
    }

    pub fn owed(&self) -> Vec<Resend> {
        self.entries().map(|(_, resend)| resend).collect()
    }

    pub fn note(&self, resend: &Resend) -> io::Result<()> {
        let name = hex(&Sha256::digest(format!(
            "{} {} {}",
            self.cluster.server, resend.node, resend.uid
        ))[..8]);
        let entry = Entry {
            version: VERSION,
            cluster: self.cluster.clone(),
            resend: resend.clone(),
        };
        let mut outcome = Err(io::Error::other("there is no state folder"));
        for folder in &self.folders {
            outcome = outcome.or_else(|_| {
                std::fs::create_dir_all(folder)?;
                disk::replace(&folder.join(format!("{PREFIX}{name}.json")), |file| {
                    Ok(serde_json::to_writer(file, &entry)?)
                })
            });
        }
        outcome
    }

    pub fn forget(&self, is_settled: impl Fn(&Resend) -> bool) {
        for (path, _) in self.entries().filter(|(_, resend)| is_settled(resend)) {
            // An entry that stays is harmless: the next run finds its record, and tries again to remove it.
            let _ = std::fs::remove_file(path);
        }
    }
}
