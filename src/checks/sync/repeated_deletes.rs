//! Objects whose delete a log or a watch shows more than once.

use std::collections::BTreeMap;

use crate::fleet::Fleet;
use crate::model::ObjectRef;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::snapshot::{Observation, Signal};
use crate::words::count;

/// How many deletes make a loop. An ordinary delete can be sent twice, if its acknowledgement is
/// slow.
const REPEATS_OF_A_LOOP: u32 = 3;

pub(super) struct RepeatedDelete<'f> {
    /// The deleted object. It has no namespace if it comes from a log.
    pub object: ObjectRef,
    /// The deletes that were seen, in order of time. Never empty.
    observations: Vec<&'f Observation>,
}

/// The repeated deletes that may still be going on. Deletes seen in a watch come first, because
/// they have a namespace.
pub(super) fn find<'f>(fleet: &'f Fleet) -> Vec<RepeatedDelete<'f>> {
    let history = &fleet.history;

    let mut by_object = BTreeMap::<_, Vec<_>>::new();
    for observation in history
        .with_signal(Signal::WatchDeleted)
        .chain(history.with_signal(Signal::DeleteSent))
    {
        if let Some(object) = &observation.object {
            by_object
                .entry((with_known_kind(fleet, object), &observation.uid))
                .or_default()
                .push(observation);
        }
    }

    let mut deletes: Vec<_> = by_object
        .into_iter()
        .map(|((object, _), observations)| RepeatedDelete {
            object,
            observations,
        })
        .collect();
    deletes.retain(|delete| delete.is_repeated() && !delete.has_ended(fleet));
    deletes.sort_by_key(|delete| delete.object.namespace.is_none());
    deletes
}

/// The object with its kind resolved. A log spells the kind as the ObjectSync does, such as `pods`
/// for Pod.
fn with_known_kind(fleet: &Fleet, object: &ObjectRef) -> ObjectRef {
    match fleet.snapshot.catalog.resolve(None, &object.kind.name) {
        Some(resource) => ObjectRef {
            kind: resource.kind.clone(),
            ..object.clone()
        },
        None => object.clone(),
    }
}

impl<'f> RepeatedDelete<'f> {
    pub fn is_of(&self, object: &ObjectRef) -> bool {
        let seen = &self.object;
        seen.name == object.name
            && seen.kind.name.eq_ignore_ascii_case(&object.kind.name)
            && (seen.namespace.is_none() || seen.namespace == object.namespace)
    }

    pub fn is_loop(&self) -> bool {
        if self.is_from_watch() {
            return self.total() >= REPEATS_OF_A_LOOP;
        }

        // A loop is one unbroken run of deletes that lasts some time. Deletes in the same second
        // may be one delete each for many nodes, and deletes that are far apart are not a loop.
        let is_long_run = |run: &&Observation| {
            run.count >= REPEATS_OF_A_LOOP && (run.first.is_none() || run.first != run.last)
        };
        self.observations.iter().any(is_long_run)
    }

    fn is_repeated(&self) -> bool {
        let is_one_run_over_time =
            matches!(self.observations.as_slice(), [run] if run.first != run.last);
        self.is_loop() || (self.total() > 1 && (self.is_from_watch() || is_one_run_over_time))
    }

    /// Whether the deletes have ended: the records were read later, and no record could still cause
    /// the deletes.
    fn has_ended(&self, fleet: &Fleet) -> bool {
        let coverage = &fleet.snapshot.coverage;
        let are_records_known = match self.object.namespace() {
            Some(namespace) => coverage.covers(&OBJECT_SYNC, Some(namespace)),
            None => coverage.has_list(&OBJECT_SYNC),
        };
        if !are_records_known {
            return false;
        }

        let mut unjudged = fleet
            .records
            .iter()
            .filter(|assessment| assessment.target.is_unknown());
        !unjudged.any(|assessment| self.is_of(&assessment.object()))
    }

    /// The node that gets the deletes. The log line of a delete names no node. But the same log may
    /// show that cloudcore keeps failing to remove the ObjectSync of exactly one node. This
    /// function returns that node.
    pub fn node(&self, fleet: &'f Fleet) -> Option<&'f str> {
        let failures = fleet.history.with_signal(Signal::RecordNotRemoved);
        let mut repeated =
            failures.filter(|failure| failure.count > 1 && failure.source == self.first().source);

        let node = repeated.next()?.node_name();
        if repeated.all(|failure| failure.node_name() == node) {
            node
        } else {
            None
        }
    }

    pub fn describe(&self) -> String {
        let first = self.first();
        let mut text = format!(
            "{} shows {}",
            first.seen_in(),
            count(self.total() as usize, "delete")
        );

        if let Some(uid) = &first.uid {
            text += &format!(" of UID {uid}");
        }
        if let (Some(start), Some(end)) = (
            first.first,
            self.observations.last().and_then(|last| last.last),
        ) {
            text += &format!(", from {} to {}", start.format("%T"), end.format("%T"));
        }
        text
    }

    pub fn is_from_watch(&self) -> bool {
        self.first().signal == Signal::WatchDeleted
    }

    fn first(&self) -> &'f Observation {
        self.observations[0]
    }

    fn total(&self) -> u32 {
        self.observations
            .iter()
            .map(|observation| observation.count)
            .fold(0, u32::saturating_add)
    }
}
