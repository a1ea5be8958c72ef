//! Makes cloudcore send the live object again, after the record of its older UID is deleted.

use std::time::Duration;

use serde_json::json;

use super::reminder;
use crate::client::RequestError;
use crate::model::kinds::record::Acknowledged;
use crate::model::{ObjectRef, Text};
use crate::repair::Action;
use crate::repair::executor::{Effect, Work, Writer};
use crate::snapshot::UnfinishedResend;

/// The acknowledgement of a delete that is still in flight removes the new record. That takes at
/// most one pass of the sync controller, and a second for the acknowledgement.
const LAST_DELETE: Duration = Duration::from_secs(6);

/// Creates a record at version 0, which makes cloudcore send the object. Removes the reminder when
/// there is nothing more to create.
pub(super) struct CreateRecord {
    pub resend: UnfinishedResend,
    /// The record of the older UID. `None` if an earlier run has deleted that record.
    pub old_record: Option<ObjectRef>,
}

impl CreateRecord {
    /// `existing_version` is the resourceVersion of a record that was created but did not get its
    /// status.
    fn write(&self, writer: &Writer, existing_version: Option<Text>) -> Result<(), RequestError> {
        let record = self.resend.new_record();
        let version = match existing_version {
            Some(version) => version,
            None => self.create(writer, &record)?,
        };

        // A dry run has stored no record whose status could be set.
        if writer.is_dry_run() {
            return Ok(());
        }
        writer.set_record_status(&record, &version, &json!({"objectResourceVersion": "0"}))
    }

    fn create(&self, writer: &Writer, record: &ObjectRef) -> Result<Text, RequestError> {
        let manifest = reminder::manifest(record, &self.resend.object_api_version, &self.resend);
        writer.create_record(record.namespace(), &manifest)
    }
}

impl Work for CreateRecord {
    fn action(&self) -> Action {
        Action::Create
    }

    fn prerequisite(&self) -> Option<&ObjectRef> {
        self.old_record.as_ref()
    }

    fn settle_time(&self) -> Option<Duration> {
        Some(LAST_DELETE)
    }

    fn perform(&self, writer: &Writer) -> Result<Effect, RequestError> {
        let resend = &self.resend;
        let snapshot = writer.read_again(resend.evidence())?;

        let is_same_object = snapshot
            .find(&resend.object())
            .present()
            .is_some_and(|live| live.uid == resend.uid);
        if !is_same_object || !snapshot.node(&resend.node).is_present() {
            reminder::remove(writer, resend, &snapshot)?;
            return Ok(Effect::Skipped(
                "its node or its object has changed since the plan",
            ));
        }

        let existing = snapshot.objects.record(&resend.new_record());
        if existing.is_some_and(|record| record.acknowledged() != Acknowledged::Empty) {
            reminder::remove(writer, resend, &snapshot)?;
            return Ok(Effect::AlreadyInPlace(
                "the node has an ObjectSync for the live object",
            ));
        }

        match self.write(
            writer,
            existing.map(|record| record.metadata.resource_version.clone()),
        ) {
            Ok(()) => Ok(Effect::Written),
            // cloudcore created the record first, or removed it at once. The next round finds out
            // which.
            Err(error) if error.is_conflict() || error.is_not_found() => Ok(Effect::Written),
            Err(error) => Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::collect::live::fake::FakeCluster;
    use crate::fleet::Fleet;
    use crate::repair::Outcome;
    use crate::repair::executor::{Executor, Mode};
    use crate::repair::prune::Prune;
    use crate::testing::Scene;

    /// A node on the release with the endless delete has the record of an older Service `api`.
    fn endless_delete() -> Scene {
        Scene::healthy()
            .release("edge-a", "v1.12.0")
            .object("Service", "api", json!({}))
            .record_of_uid("edge-a", "Service", "api", "old", "5")
    }

    /// A cluster in which the new record exists from this second on.
    fn cluster_with_new_record_from(second: u64) -> FakeCluster {
        FakeCluster::new(move |moment| {
            if moment.seconds < second {
                endless_delete()
            } else {
                endless_delete().record("edge-a", "Service", "api", "0")
            }
        })
    }

    /// How often the new record was created.
    fn creates(cluster: &FakeCluster) -> usize {
        let posts = cluster.requests("POST");
        posts
            .iter()
            .filter(|post| post.contains("edge-a.uid-api"))
            .count()
    }

    /// The outcomes of the delete and of the create.
    fn prune(cluster: &FakeCluster, mode: Mode) -> Vec<Outcome> {
        let snapshot = endless_delete().snapshot();
        let mut plan = Prune::default().plan(&Fleet::new(&snapshot));

        Executor::new(&cluster.client, mode, &snapshot, &AtomicBool::new(false)).run(&mut plan);
        plan.steps.iter().map(|step| step.result).collect()
    }

    #[test]
    fn the_new_record_is_created_after_one_wait_and_checked_after_another() {
        let cluster = cluster_with_new_record_from(7);

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Deleted, Outcome::Created]
        );
        assert_eq!(creates(&cluster), 1);
        assert_eq!(cluster.clock.elapsed(), 2 * LAST_DELETE);
    }

    #[test]
    fn a_new_record_that_is_removed_is_created_again() {
        let cluster = cluster_with_new_record_from(13);

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Deleted, Outcome::Created]
        );
        assert_eq!(creates(&cluster), 2);
    }

    #[test]
    fn the_last_write_is_checked_too() {
        let cluster = cluster_with_new_record_from(19);

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Deleted, Outcome::Created]
        );
        assert_eq!(creates(&cluster), 3);
    }

    #[test]
    fn a_new_record_that_never_lasts_is_a_failure() {
        let cluster = cluster_with_new_record_from(u64::MAX);

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Deleted, Outcome::Failed]
        );
    }

    #[test]
    fn a_record_that_cloudcore_made_first_is_left_alone() {
        let cluster = cluster_with_new_record_from(1);

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Deleted, Outcome::Skipped]
        );
        assert_eq!(creates(&cluster), 0);
    }

    #[test]
    fn nothing_is_created_unless_the_old_record_was_deleted() {
        let cluster = FakeCluster::new(|_| endless_delete().offline("edge-a", 60));

        assert_eq!(
            prune(&cluster, Mode::Apply),
            [Outcome::Skipped, Outcome::Skipped]
        );
        assert!(cluster.requests("DELETE").is_empty() && cluster.requests("POST").is_empty());
    }

    #[test]
    fn a_dry_run_does_not_wait_and_marks_every_write() {
        let cluster = cluster_with_new_record_from(u64::MAX);

        assert_eq!(prune(&cluster, Mode::ServerDryRun), [Outcome::Accepted; 2]);
        assert_eq!(cluster.clock.elapsed(), Duration::ZERO);
        let writes = [
            cluster.requests("DELETE"),
            cluster.requests("POST"),
            cluster.requests("PATCH"),
        ]
        .concat();
        assert!(writes.len() == 3 && writes.iter().all(|write| write.contains("dryRun")));
    }
}
