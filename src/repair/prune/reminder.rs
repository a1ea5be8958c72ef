//! Notes in the cluster that an object must be sent again.
//!
//! Once the old record is deleted, nothing else shows that a resend is due. The new record cannot
//! be created first, because each delete that the old record causes would remove the new record. So
//! a reminder is created before the delete, and removed when the new record has lasted. Any machine
//! can then finish the prune.

use serde_json::json;

use crate::client::RequestError;
use crate::model::ObjectRef;
use crate::model::kinds::record::{REMINDER_API_PREFIX, Record};
use crate::repair::executor::Writer;
use crate::snapshot::{Snapshot, UnfinishedResend};

pub(super) fn create(writer: &Writer, resend: &UnfinishedResend) -> Result<(), RequestError> {
    let api_version = format!("{REMINDER_API_PREFIX}{}", resend.object_api_version);
    let reminder = manifest(&resend.reminder(), &api_version, resend);

    match writer.create_record(resend.namespace(), &reminder) {
        // An earlier run has already created the reminder.
        Err(error) if error.is_conflict() => Ok(()),
        result => result.map(drop),
    }
}

/// Removes the resend's reminder, and its journal file if there is one. `snapshot` must hold the
/// resend's evidence.
pub(super) fn remove(
    writer: &Writer,
    resend: &UnfinishedResend,
    snapshot: &Snapshot,
) -> Result<(), RequestError> {
    if let Some(file) = &resend.journal_file
        && !writer.is_dry_run()
    {
        // A journal file that cannot be removed is harmless: the next run finds nothing to create.
        let _ = std::fs::remove_file(file);
    }

    let Some(reminder) = snapshot.objects.record(&resend.reminder()) else {
        return Ok(());
    };
    match writer.delete_record(&reminder.reference(), &reminder.metadata) {
        // Another run has removed the reminder, or has created a new reminder.
        Err(error) if error.is_not_found() || error.is_conflict() => Ok(()),
        result => result,
    }
}

/// A record that names the resend's object.
pub(super) fn manifest(
    record: &ObjectRef,
    object_api_version: &str,
    resend: &UnfinishedResend,
) -> serde_json::Value {
    json!({
        "apiVersion": Record::kind_in(record.namespace()).resource().api_version,
        "kind": record.kind.name,
        "metadata": {"name": record.name},
        "spec": {
            "objectAPIVersion": object_api_version,
            "objectKind": resend.object_kind,
            "objectName": resend.name,
        },
    })
}
