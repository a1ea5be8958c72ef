//! ObjectSyncs and ClusterObjectSyncs: cloudcore's note of what one node has acknowledged of one object.

use serde::{Deserialize, Serialize};

use super::{HasMeta, Kind, Meta, Text, kind, nullable};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    pub spec: RecordSpec,
    #[serde(deserialize_with = "nullable")]
    pub status: RecordStatus,
    /// Seen to move while the cluster was being read. This field is ours, and only a saved snapshot has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_flight: bool,
    /// The whole object as the server sent it. Only repairs keep it, for the backup.
    #[serde(skip)]
    pub original: Option<Box<[u8]>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RecordSpec {
    #[serde(rename = "objectAPIVersion")]
    pub object_api_version: Text,
    /// `Pod`, or from old releases `pod` or `pods`, or empty.
    pub object_kind: Text,
    pub object_name: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RecordStatus {
    pub object_resource_version: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acknowledged {
    /// `0` is "created, not yet delivered".
    Version(u64),
    Empty,
    NotANumber,
}

impl Record {
    /// The name is `<node>.<uid>`, and node names may contain dots.
    fn name_parts(&self) -> Option<(&str, &str)> {
        self.metadata.name.rsplit_once('.').filter(|(node, uid)| !node.is_empty() && !uid.is_empty())
    }

    /// Empty if the name is not one that cloudcore makes.
    pub fn node(&self) -> &str {
        self.name_parts().map_or("", |(node, _)| node)
    }

    pub fn object_uid(&self) -> &str {
        self.name_parts().map_or("", |(_, uid)| uid)
    }

    pub fn kind(&self) -> &'static Kind {
        Self::kind_in(&self.metadata.namespace)
    }

    pub fn kind_in(namespace: &str) -> &'static Kind {
        if namespace.is_empty() { &kind::CLUSTER_OBJECT_SYNC } else { &kind::OBJECT_SYNC }
    }

    pub fn acknowledged(&self) -> Acknowledged {
        match self.status.object_resource_version.as_str() {
            "" => Acknowledged::Empty,
            // Rust accepts a plus sign that cloudcore's parser does not.
            text if text.starts_with('+') => Acknowledged::NotANumber,
            text => text.parse().map_or(Acknowledged::NotANumber, Acknowledged::Version),
        }
    }
}

impl HasMeta for Record {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}
