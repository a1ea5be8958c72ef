//! What one node's `edgecore.db` holds: identities and versions, never contents.

use serde::{Deserialize, Serialize};

use crate::model::{Kind, ObjectRef, Text, Time, empty_as_none};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EdgeStore {
    pub node: Text,
    pub node_uid: Text,
    /// The last Lease renewal or heartbeat in the file, by the device's clock. The file was copied
    /// at or after this time.
    pub last_contact: Option<Time>,
    /// The table `meta`, from which the kubelet runs pods.
    pub stored: Vec<EdgeObject>,
    /// The table `meta_v2`, from which the metaserver answers lists and watches.
    pub watched: Vec<EdgeObject>,
}

/// One row of either table.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EdgeObject {
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(
        default,
        deserialize_with = "empty_as_none",
        skip_serializing_if = "Option::is_none"
    )]
    pub namespace: Option<Text>,
    pub name: Text,
    /// The object's UID. Empty if the row could not be parsed.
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
    pub fn stored(&self, object: &ObjectRef) -> Option<&EdgeObject> {
        self.stored.iter().find(|row| row.is(object))
    }

    pub fn watched(&self, object: &ObjectRef) -> Option<&EdgeObject> {
        self.watched.iter().find(|row| row.is(object))
    }

    /// The rows of both tables.
    pub fn rows(&self) -> impl Iterator<Item = &EdgeObject> {
        self.stored.iter().chain(&self.watched)
    }

    /// The highest resourceVersion in the database. The database has nothing that the cluster wrote
    /// after this version.
    pub fn newest_version(&self) -> Option<u64> {
        self.rows().filter_map(|row| row.resource_version).max()
    }
}

impl EdgeObject {
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef::new(&self.kind, self.namespace(), &self.name)
    }

    fn is(&self, object: &ObjectRef) -> bool {
        self.name == object.name && self.namespace == object.namespace && self.kind == object.kind
    }
}
