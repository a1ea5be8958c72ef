//! The copy of an object in a node's database.

use std::fmt;

use serde::{Serialize, Serializer};

use super::destinations::Destination;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::pod::POD;
use crate::model::kinds::secret::SECRET;
use crate::model::{ObjectRef, Text};
use crate::snapshot::Snapshot;
use crate::words::short_uid;

#[derive(Clone, Debug, PartialEq)]
pub enum NodeCopy {
    Missing,
    Stored {
        version: Option<u64>,
        /// The copy's UID, if it differs from the UID of the object in the cluster.
        other_uid: Option<Text>,
        /// Whether the metaserver's table, which serves lists and watches, also has the object.
        in_metaserver: bool,
    },
}

impl NodeCopy {
    /// The object's copy on the destination's node. `None` if that node's database was not given.
    pub(super) fn at(snapshot: &Snapshot, destination: &Destination) -> Option<Self> {
        let node = destination.node?;
        let object = &destination.object;

        let store = snapshot
            .edge_stores
            .iter()
            .find(|store| store.node == node)?;
        let Some(copy) = store.stored(object).or_else(|| {
            store
                .watched(object)
                .filter(|_| !is_read_by_kubelet(object))
        }) else {
            return Some(Self::Missing);
        };

        let other_uid = match snapshot.find(object).present() {
            Some(live) if live.uid != copy.uid => Some(copy.uid.clone()),
            _ => None,
        };
        Some(Self::Stored {
            version: copy.resource_version,
            other_uid,
            in_metaserver: store.watched(object).is_some(),
        })
    }

    /// Whether the copy has the live object's UID, and is not older than version `wanted`.
    pub(super) fn has_version(&self, wanted: u64) -> bool {
        match self {
            Self::Missing => false,
            Self::Stored {
                version, other_uid, ..
            } => other_uid.is_none() && version.is_none_or(|version| version >= wanted),
        }
    }

    /// Whether pods get the object, while the metaserver's clients do not.
    pub(super) fn is_hidden_from_metaserver(&self) -> bool {
        matches!(
            self,
            Self::Stored {
                in_metaserver: false,
                ..
            }
        )
    }
}

/// Whether the kubelet reads this object. The kubelet does not look in the metaserver's table.
fn is_read_by_kubelet(object: &ObjectRef) -> bool {
    object.kind == POD || object.kind == CONFIG_MAP || object.kind == SECRET
}

impl fmt::Display for NodeCopy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self::Stored {
            version, other_uid, ..
        } = self
        else {
            return write!(formatter, "not in the node's database");
        };

        match version {
            Some(version) => write!(formatter, "the node's database has version {version}")?,
            None => write!(formatter, "the node's database has it")?,
        }
        if let Some(uid) = other_uid {
            write!(formatter, " with UID {}", short_uid(uid))?;
        }
        if self.is_hidden_from_metaserver() {
            write!(formatter, ", but the metaserver does not list it")?;
        }
        Ok(())
    }
}

impl Serialize for NodeCopy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
