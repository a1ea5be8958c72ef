//! Telling one cluster from another, so that a stored file is never applied to the wrong cluster.

use serde::{Deserialize, Serialize};

use crate::client::Request;
use crate::collect::live::Reader;
use crate::error::Result;
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::model::{MetadataOnly, Text};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ClusterId {
    /// The UID of the namespace kube-system, which lives as long as the cluster. `None` if the user
    /// may not read that namespace.
    pub uid: Option<Text>,
    pub server: Text,
    pub context: Text,
}

impl ClusterId {
    pub fn read(reader: &Reader) -> Result<Self> {
        let client = reader.client();
        let request = Request::get(
            NAMESPACE.resource().object_path(None, "kube-system"),
            reader.deadline(),
        );

        let uid = match client.json::<MetadataOnly>(&request) {
            Ok(namespace) => Text::optional(&namespace.metadata.uid),
            Err(error) if error.is_forbidden() || error.is_not_found() => None,
            Err(error) => return Err(error.into_error(client.server())),
        };
        Ok(Self {
            uid,
            server: client.server().into(),
            context: client.label().into(),
        })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.uid, &other.uid) {
            (Some(ours), Some(theirs)) => ours == theirs,
            // An address can change or be reused, so it decides only where a UID is missing.
            _ => self.server == other.server,
        }
    }
}
