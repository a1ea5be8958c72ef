//! What one node's `edgecore.db` holds: identities and versions, never contents.

use serde::{Deserialize, Serialize};

use crate::model::{Kind, Text, Time};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EdgeStore {
    pub node: Text,
    pub node_uid: Text,
    /// The last Lease renewal or heartbeat in the file, by the edge's clock. The copy was made at or after it.
    pub last_contact: Option<Time>,
    /// Table `meta`, from which the kubelet runs.
    pub stored: Vec<EdgeObject>,
    /// Table `meta_v2`, from which the metaserver answers watches.
    pub watched: Vec<EdgeObject>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EdgeObject {
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(default)]
    pub namespace: Text,
    pub name: Text,
    #[serde(default)]
    pub uid: Text,
    pub resource_version: Option<u64>,
    pub created: Option<Time>,
    #[serde(default)]
    pub terminating: bool,
    #[serde(default)]
    pub mirror: bool,
}

impl EdgeStore {
    pub fn stored(&self, kind: &Kind, namespace: &str, name: &str) -> Option<&EdgeObject> {
        self.stored.iter().find(|object| object.is(kind, namespace, name))
    }

    pub fn watched(&self, kind: &Kind, namespace: &str, name: &str) -> Option<&EdgeObject> {
        self.watched.iter().find(|object| object.is(kind, namespace, name))
    }

    /// The copy cannot know of anything that the cluster wrote after this version.
    pub fn newest_version(&self) -> Option<u64> {
        self.stored.iter().chain(&self.watched).filter_map(|object| object.resource_version).max()
    }
}

impl EdgeObject {
    fn is(&self, kind: &Kind, namespace: &str, name: &str) -> bool {
        self.name == name && self.namespace == namespace && self.kind == *kind
    }
}
