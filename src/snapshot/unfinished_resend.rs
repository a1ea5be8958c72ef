//! An object that a prune still has to get sent to a node again.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Lookup, Snapshot};
use crate::model::kinds::record::{Acknowledged, Record};
use crate::model::{ObjectRef, Resource, Text};

/// An object that must be sent to a node again once its old record is deleted.
/// The fields are those of a journal entry.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UnfinishedResend {
    pub node: Text,
    /// The namespace of the record. Empty for a ClusterObjectSync.
    pub record_namespace: Text,
    pub resource: Resource,
    pub name: Text,
    /// The UID of the object that was live when the old record was deleted.
    pub uid: Text,
    /// This field and `object_kind` are copied from the old record, because each release reads only
    /// its own spelling.
    #[serde(rename = "objectAPIVersion")]
    pub object_api_version: Text,
    pub object_kind: Text,
    /// The file of the journal entry. `None` if the resend is not known from the journal.
    #[serde(skip)]
    pub journal_file: Option<PathBuf>,
}

impl UnfinishedResend {
    /// The namespace of the records.
    pub fn namespace(&self) -> Option<&str> {
        self.record_namespace.non_empty()
    }

    pub fn object(&self) -> ObjectRef {
        let namespace = self.namespace().filter(|_| self.resource.namespaced);
        ObjectRef::new(&self.resource.kind, namespace, &self.name)
    }

    pub fn new_record(&self) -> ObjectRef {
        Record::reference_for(&self.node, self.namespace(), &self.uid)
    }

    pub fn reminder(&self) -> ObjectRef {
        Record::reminder_for(&self.node, self.namespace(), &self.uid)
    }

    /// Whether the object must still be sent. True unless the resend is known to be done, or the
    /// object or the node is gone.
    pub fn is_still_needed(&self, snapshot: &Snapshot) -> bool {
        let new_record = snapshot.objects.record(&self.new_record());
        let is_done = new_record.is_some_and(|record| record.acknowledged() != Acknowledged::Empty);
        let object_is_gone = match snapshot.find(&self.object()) {
            Lookup::Present(live) => live.uid != self.uid,
            Lookup::Absent => true,
            Lookup::Unknown => false,
        };

        !is_done && !object_is_gone && !snapshot.node(&self.node).is_absent()
    }

    /// The reminder, and the objects that [`Self::is_still_needed`] looks at.
    pub fn evidence(&self) -> [ObjectRef; 4] {
        [
            self.reminder(),
            self.new_record(),
            self.object(),
            ObjectRef::node(&self.node),
        ]
    }
}
