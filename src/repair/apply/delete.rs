//! Deleting one record, if it is still right to.

use http::Method;
use serde_json::json;

use super::{Done, Writer, skipped};
use crate::client::Failure;
use crate::collect::live::Query;
use crate::fleet::delete_policy::{Decision, DeleteReason};
use crate::fleet::{Classifier, Fleet, delete_policy};
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::lease::{LEASE, NODE_LEASE_NAMESPACE};
use crate::model::kinds::metadata_only::SECRET;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Namespaces, ObjectRef};
use crate::repair::{Outcome, Resend};
use crate::snapshot::Snapshot;

impl Writer<'_> {
    pub(super) fn delete(&self, record: &Record, ground: DeleteReason) -> Result<Done, Failure> {
        let fresh = self.evidence_for(record, ground)?;
        let fleet = Fleet::new(&fresh);
        let assessment = fleet.classifier.assess(record);
        let planned = Resend::after(&Classifier::new(self.planned_on).assess(record))
            .filter(|_| ground.resends());
        // The user agreed to this delete on this ground, and to a new record for that UID.
        let is_as_planned = delete_policy::decide(&fleet, &assessment, self.pending_deletes)
            == Decision::Delete(ground)
            && planned.as_ref().is_none_or(|resend| {
                assessment
                    .target
                    .present()
                    .is_some_and(|live| live.uid == resend.uid)
            });
        if !is_as_planned {
            return skipped("its node or its object has changed since the plan");
        }
        if let Some((journal, resend)) = self
            .journal
            .zip(planned.as_ref())
            .filter(|_| !self.is_dry_run)
            && let Err(error) = journal.note(resend)
        {
            return Ok((
                Outcome::Failed,
                Some(format!(
                    "cannot note the record that is to follow it: {}",
                    crate::error::plain(&error)
                )),
            ));
        }
        let meta = record.meta();
        let mut options = json!({"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": meta.uid, "resourceVersion": meta.resource_version}});
        if self.is_dry_run {
            // A delete that has a body takes its options from there alone.
            options["dryRun"] = json!(["All"]);
        }
        match self.send(
            Method::DELETE,
            record
                .kind()
                .resource()
                .object_path(meta.namespace(), &meta.name),
            &options,
        ) {
            Ok(_) => Ok((Outcome::Deleted, None)),
            Err(failure) if failure.is(404) => Ok((Outcome::Deleted, Some("already gone".into()))),
            Err(failure) if failure.is(409) => skipped(
                "the record has changed since the plan; run the command again to judge it anew",
            ),
            Err(failure) => Err(failure),
        }
    }

    /// All that the verdict rests on, read consistently. The record itself is guarded by the preconditions.
    fn evidence_for(&self, record: &Record, ground: DeleteReason) -> Result<Snapshot, Failure> {
        let (planned, node) = (
            Classifier::new(self.planned_on).assess(record),
            record.node(),
        );
        let mut keys = vec![ObjectRef::node(node)];
        if ground != DeleteReason::NodeGone {
            keys.extend(planned.resolved_object());
            keys.extend(Resend::after(&planned).map(|resend| resend.record_key()));
        }
        let is_endless = matches!(ground, DeleteReason::EndlessDelete { .. });
        if is_endless && !self.planned_on.lease(node).is_unknown() {
            keys.push(ObjectRef::new(&LEASE, Some(NODE_LEASE_NAMESPACE), node));
        }
        let mut fresh = self.read_afresh(keys)?;
        if is_endless && (planned.is_of(&SECRET) || planned.is_of(&CONFIG_MAP)) {
            fresh.objects.merge(
                Query::new(POD.resource(), record.namespace())
                    .on_node(node)
                    .fetch(self.api)?
                    .objects,
            );
            fresh.objects.sort();
            fresh.coverage.mark_filtered(&POD, Namespaces::All);
        }
        Ok(fresh)
    }
}
