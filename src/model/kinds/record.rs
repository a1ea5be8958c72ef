//! ObjectSyncs and ClusterObjectSyncs. The code calls both "records".
//!
//! A record is cloudcore's note of which version of one object one node has acknowledged.
//!
//! A "reminder" is a prune's note that an object must be sent to a node again. It is stored as an
//! ObjectSync too, so it needs no other permission, and cloudcore removes it with its node.

use serde::{Deserialize, Deserializer, Serialize};

use crate::model::registry::fields::Field;
use crate::model::registry::{ApiNames, ApiObject, KindOf, register_kind};
use crate::model::{HasMeta, Kind, Meta, ObjectRef, Text, empty_as_none, nullable};

const GROUP: &str = "reliablesyncs.kubeedge.io";

/// A reminder's name is `NODE.resend-UID`.
pub const REMINDER_UID_PREFIX: &str = "resend-";

/// Stands before the API version in a reminder. With two slashes the version is invalid, and
/// cloudcore silently passes over such an ObjectSync.
pub const REMINDER_API_PREFIX: &str = "kubectl-edge/resend/";

register_kind!(OBJECT_SYNC: Record = ApiNames {
    group: GROUP,
    version: "v1alpha1",
    kind: "ObjectSync",
    short_names: &[],
    namespaced: true,
});

register_kind!(CLUSTER_OBJECT_SYNC: Record = ApiNames {
    group: GROUP,
    version: "v1alpha1",
    kind: "ClusterObjectSync",
    short_names: &[],
    namespaced: false,
});

impl Kind {
    pub fn is_record(&self) -> bool {
        *self == OBJECT_SYNC || *self == CLUSTER_OBJECT_SYNC
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    pub spec: RecordSpec,
    #[serde(deserialize_with = "nullable")]
    pub status: RecordStatus,
    /// It changed while the cluster was being read. This field is ours: only a snapshot has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_flight: bool,
    /// The whole object as the server sent it. Only repairs keep it, for the backup.
    #[serde(skip)]
    pub original: Option<Box<[u8]>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RecordSpec {
    #[serde(rename = "objectAPIVersion", deserialize_with = "api_version")]
    pub object_api_version: Option<Text>,
    /// `Pod`. Old releases write `pod` or `pods`, or leave it empty.
    pub object_kind: Text,
    pub object_name: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RecordStatus {
    pub object_resource_version: Text,
}

/// What a record's status says that the node has acknowledged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acknowledged {
    /// Version 0 means "created, and not delivered yet".
    Version(u64),
    Empty,
    NotANumber,
}

impl Record {
    /// ObjectSync in a namespace, and ClusterObjectSync outside of one.
    pub fn kind_in(namespace: Option<&str>) -> &'static KindOf<Self> {
        if namespace.is_some() {
            &OBJECT_SYNC
        } else {
            &CLUSTER_OBJECT_SYNC
        }
    }

    /// Names the record that `node` would have for the object with this UID.
    pub fn reference_for(node: &str, namespace: Option<&str>, uid: &str) -> ObjectRef {
        ObjectRef::new(
            Self::kind_in(namespace),
            namespace,
            &format!("{node}.{uid}"),
        )
    }

    /// Names the reminder to send the object with this UID to `node` again.
    pub fn reminder_for(node: &str, namespace: Option<&str>, uid: &str) -> ObjectRef {
        Self::reference_for(node, namespace, &format!("{REMINDER_UID_PREFIX}{uid}"))
    }

    pub fn is_reminder(&self) -> bool {
        self.split_name()
            .is_some_and(|(_, uid)| uid.starts_with(REMINDER_UID_PREFIX))
    }

    pub fn kind(&self) -> &'static KindOf<Self> {
        Self::kind_in(self.namespace())
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef::of(self.kind(), &self.metadata)
    }

    /// `None` if the record's name is not one that cloudcore makes.
    pub fn node_name(&self) -> Option<&str> {
        self.split_name().map(|(node, _)| node)
    }

    /// `None` if the record's name is not one that cloudcore makes.
    pub fn object_uid(&self) -> Option<&str> {
        let (_, uid) = self.split_name()?;
        Some(uid.strip_prefix(REMINDER_UID_PREFIX).unwrap_or(uid))
    }

    /// The name is `NODE.UID`, and a node's name may contain dots.
    fn split_name(&self) -> Option<(&str, &str)> {
        let (node, uid) = self.metadata.name.rsplit_once('.')?;
        if node.is_empty() || uid.is_empty() {
            return None;
        }
        Some((node, uid))
    }

    pub fn acknowledged(&self) -> Acknowledged {
        if let Some(version) = self.version_before_reset() {
            return Acknowledged::Version(version);
        }
        match self.status.object_resource_version.as_str() {
            "" => Acknowledged::Empty,
            // Rust accepts a plus sign, and cloudcore's parser does not.
            text if text.starts_with('+') => Acknowledged::NotANumber,
            text => text
                .parse()
                .map_or(Acknowledged::NotANumber, Acknowledged::Version),
        }
    }

    /// The status that makes cloudcore send `version` again, and remembers that the node had it.
    ///
    /// It is the version before, with a leading zero: `"041"` for 42. cloudcore reads that as 41,
    /// never writes a leading zero itself, and overwrites it at the next acknowledgement.
    pub fn status_to_send_again(version: u64) -> String {
        format!("0{}", version.saturating_sub(1))
    }

    /// The version in a status of [`Self::status_to_send_again`].
    fn version_before_reset(&self) -> Option<u64> {
        let digits = self.status.object_resource_version.strip_prefix('0')?;
        if digits.starts_with('+') {
            return None;
        }
        digits.parse::<u64>().ok()?.checked_add(1)
    }

    /// Whether the acknowledged version is to be sent again, and has not been acknowledged again.
    pub fn awaits_repeat(&self) -> bool {
        self.version_before_reset().is_some()
    }

    pub fn awaits_first_delivery(&self) -> bool {
        self.acknowledged() == Acknowledged::Version(0)
    }
}

fn api_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Text>, D::Error> {
    let stored: Option<Text> = empty_as_none(deserializer)?;
    Ok(stored.and_then(|stored| {
        Text::optional(stored.strip_prefix(REMINDER_API_PREFIX).unwrap_or(&stored))
    }))
}

impl HasMeta for Record {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for Record {
    const FIELDS: &'static [Field] = &[
        Field::Public("spec.objectAPIVersion"),
        Field::Public("spec.objectKind"),
        Field::Public("status.objectResourceVersion"),
    ];
}
