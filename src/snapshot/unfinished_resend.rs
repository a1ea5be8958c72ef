//! What an interrupted prune has left to do.

use super::{Lookup, Snapshot};
use crate::model::kinds::record::Acknowledged;
use crate::model::{ObjectRef, Text};

/// An object whose old record was deleted, and that still has to be sent to its node again.
#[derive(Clone, Debug)]
pub struct UnfinishedResend {
    pub node: Text,
    pub object: ObjectRef,
    /// Of the object that was live when the old record was deleted.
    pub uid: Text,
    pub new_record: ObjectRef,
}

impl UnfinishedResend {
    /// True unless it is known to be done or pointless.
    pub fn is_still_needed(&self, snapshot: &Snapshot) -> bool {
        let new_record = snapshot.objects.record(&self.new_record);
        let is_done = new_record.is_some_and(|record| record.acknowledged() != Acknowledged::Empty);
        let object_is_gone = match snapshot.find(&self.object) {
            Lookup::Present(live) => live.uid != self.uid,
            Lookup::Absent => true,
            Lookup::Unknown => false,
        };

        !is_done && !object_is_gone && !snapshot.node(&self.node).is_absent()
    }

    /// What [`Self::is_still_needed`] looks at.
    pub fn evidence(&self) -> [ObjectRef; 3] {
        [
            self.new_record.clone(),
            self.object.clone(),
            ObjectRef::node(&self.node),
        ]
    }
}
