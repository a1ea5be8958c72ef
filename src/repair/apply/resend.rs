//! Having the live object sent again, after the record of its older UID is deleted.

use std::collections::BTreeSet;
use std::time::Duration;

use http::Method;
use serde_json::json;

use super::{Done, Writer, skipped};
use crate::cli::terminal;
use crate::client::Failure;
use crate::model::kinds::record::{Acknowledged, Record};
use crate::model::{HasMeta, ObjectRef};
use crate::repair::{Action, Outcome, Plan, Resend, Work};

/// One pass of the sync controller, and a second for its delete to be acknowledged.
const LAST_DELETE: Duration = Duration::from_secs(6);
const ROUNDS: usize = 4;

impl Writer<'_> {
    /// The acknowledgement of a delete that is still in flight removes the new record, so each is checked again
    /// after a pause, until a check finds nothing to do.
    pub(super) fn resend_all(&self, plan: &mut Plan) {
        let not_deleted: BTreeSet<_> = (plan.items.iter())
            .filter(|step| {
                step.action == Action::Delete
                    && !matches!(step.result, Outcome::Deleted | Outcome::Accepted)
            })
            .map(|step| step.name.clone())
            .collect();
        let mut created = BTreeSet::new();
        for round in 0..ROUNDS {
            for step in plan
                .items
                .iter_mut()
                .filter(|step| step.action == Action::Create)
            {
                if matches!(&step.work, Work::Create(resend) if not_deleted.contains(&resend.old_record))
                {
                    (step.result, step.detail) = (
                        Outcome::Skipped,
                        Some("the old record was not deleted".into()),
                    );
                } else if step.result == Outcome::Created {
                    created.insert(step.name.clone());
                    step.result = Outcome::Planned;
                }
            }
            if !plan
                .items
                .iter()
                .any(|step| step.result == Outcome::Planned)
            {
                break;
            }
            terminal::with_progress(
                || "Waiting for deletes that are still in flight".into(),
                || self.wait_for_the_last_delete(),
            );
            self.each(plan, Action::Create, "Creating", |step| match &step.work {
                Work::Create(resend) => self.ensure_record(resend, round + 1 == ROUNDS),
                _ => Ok((step.result, None)),
            });
        }
        // A record that was created, and then found in place, has been created.
        for step in plan
            .items
            .iter_mut()
            .filter(|step| created.contains(&step.name) && step.detail.as_deref() == Some(IN_PLACE))
        {
            (step.result, step.detail) = (Outcome::Created, None);
        }
        // A delete that failed may yet have happened, and then the record is still owed.
        let is_open = |resend: &Resend| {
            plan.items.iter().any(|step| {
                step.result.is_left()
                    && (step.name == resend.old_record || step.name == resend.record_key().name)
            })
        };
        let is_of_this_run = |resend: &Resend| {
            plan.items
                .iter()
                .any(|step| step.action == Action::Create && step.name == resend.record_key().name)
        };
        if let Some(journal) = self.journal.filter(|_| !self.is_dry_run) {
            journal.forget(|resend| is_of_this_run(resend) && !is_open(resend));
        }
    }

    fn wait_for_the_last_delete(&self) {
        for _ in (0..LAST_DELETE.as_millis() / 100)
            .take_while(|_| !self.is_dry_run && self.reason_to_stop().is_none())
        {
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn ensure_record(&self, resend: &Resend, is_last_round: bool) -> Result<Done, Failure> {
        let (key, object) = (resend.record_key(), resend.object_key());
        let fresh =
            self.read_afresh([key.clone(), object.clone(), ObjectRef::node(&resend.node)])?;
        let is_live = fresh
            .find(&object)
            .present()
            .is_some_and(|live| live.uid == resend.uid);
        if !is_live || fresh.node(&resend.node).present().is_none() {
            return skipped("its node or its object has changed since the plan");
        }
        let resource = Record::kind_in(key.namespace()).resource();
        let version = match fresh.objects.record(&key) {
            Some(record) if record.acknowledged() != Acknowledged::Empty => {
                return skipped(IN_PLACE);
            }
            _ if is_last_round => {
                return Ok((
                    Outcome::Failed,
                    Some("something keeps removing the new record".into()),
                ));
            }
            Some(record) => Ok(record.metadata.resource_version.clone()),
            None => {
                let spec = json!({"objectAPIVersion": resend.object_api_version, "objectKind": resend.object_kind, "objectName": resend.name});
                let record = json!({"apiVersion": resource.api_version, "kind": key.kind.name, "metadata": {"name": key.name}, "spec": spec});
                self.send(
                    Method::POST,
                    resource.collection_path(key.namespace()),
                    &record,
                )
            }
        };
        let outcome = version.and_then(|version| {
            if self.is_dry_run {
                Ok(())
            } else {
                self.set_status(
                    key.namespace(),
                    &key.name,
                    &version,
                    &json!({"objectResourceVersion": "0"}),
                )
            }
        });
        match outcome {
            // cloudcore got there first, or removed it at once. The next round sees which.
            Err(failure) if !failure.is(409) && !failure.is(404) => Err(failure),
            _ => Ok((Outcome::Created, None)),
        }
    }
}

const IN_PLACE: &str = "the node has a record of the live object";
