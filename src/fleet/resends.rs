//! The objects that interrupted prunes have not had sent again.

use super::{Assessment, Class, Fleet};
use crate::snapshot::UnfinishedResend;

impl Assessment<'_> {
    /// The resend of the object that now has the name in this record. `None` if no object has.
    pub fn resend_of_live_object(&self) -> Option<UnfinishedResend> {
        self.resend_of(&self.target.present()?.uid)
    }

    fn resend_of(&self, uid: &str) -> Option<UnfinishedResend> {
        let record = self.record;
        Some(UnfinishedResend {
            node: record.node_name()?.into(),
            record_namespace: record.metadata.namespace.clone().unwrap_or_default(),
            resource: self.resource?.clone(),
            name: record.spec.object_name.clone(),
            uid: uid.into(),
            object_api_version: record.spec.object_api_version.clone().unwrap_or_default(),
            object_kind: record.spec.object_kind.clone(),
            journal_file: None,
        })
    }
}

impl Fleet<'_> {
    /// One for each reminder and each journal entry, whether or not it is still needed.
    pub fn unfinished_resends(&self) -> Vec<UnfinishedResend> {
        let records = self.snapshot.objects.records();
        let of_reminders = records
            .filter(|record| record.is_reminder())
            .filter_map(|record| {
                self.classifier
                    .assess(record)
                    .resend_of(record.object_uid()?)
            });

        // The journal's entry stays where both exist, because finishing it removes both.
        let mut resends = self.snapshot.unfinished_resends.clone();
        resends.extend(of_reminders);
        resends.sort_by_key(UnfinishedResend::new_record);
        resends.dedup_by_key(|resend| resend.new_record());

        resends.retain(|resend| !self.has_old_record(resend));
        resends
    }

    /// While the old record exists, the prune has lost nothing, and a new record would not last.
    fn has_old_record(&self, resend: &UnfinishedResend) -> bool {
        self.records_of(&resend.node).any(|assessment| {
            assessment.class == Class::UidMismatch && assessment.object() == resend.object()
        })
    }
}
