//! The objects that must still be sent again, because a prune was interrupted.

use super::{Assessment, Class, Fleet};
use crate::snapshot::UnfinishedResend;

impl Assessment<'_> {
    /// The resend of the live object with the name in this record. `None` if there is no such
    /// object.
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
    /// One resend for each reminder and each journal entry, whether or not it is still needed.
    pub fn unfinished_resends(&self) -> Vec<UnfinishedResend> {
        let records = self.snapshot.objects.records();
        let of_reminders = records
            .filter(|record| record.is_reminder())
            .filter_map(|record| {
                self.classifier
                    .assess(record)
                    .resend_of(record.object_uid()?)
            });

        // If a resend has both a journal entry and a reminder, keep the journal entry, because
        // finishing that entry removes both.
        let mut resends = self.snapshot.unfinished_resends.clone();
        resends.extend(of_reminders);
        resends.sort_by_key(UnfinishedResend::new_record);
        resends.dedup_by_key(|resend| resend.new_record());

        resends.retain(|resend| !self.has_old_record(resend));
        resends
    }

    /// Whether the old record still exists. If so, the prune has lost nothing, and a new record
    /// would not last.
    fn has_old_record(&self, resend: &UnfinishedResend) -> bool {
        self.records_of(&resend.node).any(|assessment| {
            assessment.class == Class::UidMismatch && assessment.object() == resend.object()
        })
    }
}
