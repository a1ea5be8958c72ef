//! What every object has.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Labels, List, Span, Text, Time, nullable};

/// Marks an object, or a node with all that is on it, whose findings are expected.
pub const IGNORE_ANNOTATION: &str = "kubectl-edge/ignore";
/// What `resync` changes to give an object a new version.
pub const RESYNC_ANNOTATION: &str = "kubectl-edge/resync";
pub const TUNNEL_ANNOTATION: &str = "tunnelportrecord.kubeedge.io";
pub(super) const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";
pub(super) const REPLICA_ANNOTATION: &str = "cloudcore";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "Spec: Deserialize<'de> + Default, Status: Deserialize<'de> + Default"))]
pub struct Object<Spec, Status> {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    pub spec: Spec,
    #[serde(deserialize_with = "nullable")]
    pub status: Status,
}

pub trait HasMeta {
    fn meta(&self) -> &Meta;

    fn name(&self) -> &str {
        &self.meta().name
    }

    fn namespace(&self) -> &str {
        &self.meta().namespace
    }
}

impl<Spec, Status> HasMeta for Object<Spec, Status> {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: Text,
    /// Empty for cluster-scoped objects.
    pub namespace: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub generation: Option<i64>,
    #[serde(rename = "creationTimestamp")]
    pub created: Option<Time>,
    /// When the grace period ends, not when the delete was asked for.
    pub deletion_timestamp: Option<Time>,
    pub deletion_grace_period_seconds: Option<i64>,
    pub labels: Labels,
    #[serde(deserialize_with = "known_annotations")]
    pub annotations: Labels,
    pub owner_references: List<Owner>,
    pub finalizers: List<Text>,
    /// The newest time in `managedFields`, which `kubectl get` leaves out by default.
    #[serde(rename = "managedFields", deserialize_with = "newest_write", serialize_with = "as_managed_fields")]
    pub written: Option<Time>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Owner {
    pub kind: Text,
    pub name: Text,
    pub controller: Option<bool>,
}

impl Meta {
    pub fn version(&self) -> Option<u64> {
        self.resource_version.parse().ok()
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true)).or(self.owner_references.first())
    }

    pub fn is_terminating(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    pub fn deletion_requested(&self) -> Option<Time> {
        Some(self.deletion_timestamp? - Span::seconds(self.deletion_grace_period_seconds?))
    }

    /// The last change that left a time. A delete does not show in `managedFields`.
    pub fn changed(&self) -> Option<Time> {
        self.written.max(self.deletion_requested())
    }
}

/// Other annotations can hold anything: `last-applied-configuration` repeats a Secret's data.
fn known_annotations<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Labels, D::Error> {
    Labels::filtered(deserializer, Meta::keeps_annotation)
}

impl Meta {
    pub fn keeps_annotation(key: &str) -> bool {
        [IGNORE_ANNOTATION, TUNNEL_ANNOTATION, MIRROR_ANNOTATION, REPLICA_ANNOTATION].contains(&key)
    }
}

#[derive(Deserialize, Serialize)]
struct Write {
    time: Option<Time>,
}

fn newest_write<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    Ok(nullable::<_, Vec<Write>>(deserializer)?.iter().filter_map(|write| write.time).max())
}

fn as_managed_fields<S: Serializer>(time: &Option<Time>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(time.map(|time| Write { time: Some(time) }))
}
