//! Keeping a snapshot in step with watches, so that it holds no more than the cluster does.

use std::collections::VecDeque;

use super::{Change, Query};
use crate::model::{Kind, ObjectRef, Span, Text, Time};
use crate::snapshot::Snapshot;

/// How long a deleted object is kept. An Event about a pod can arrive after the pod is deleted, and
/// only the pod shows which node the Event belongs to.
const KEPT_AFTER_DELETE: Span = Span::minutes(2);

pub struct Mirror {
    pub snapshot: Snapshot,
    /// The deleted objects that are still kept, oldest first: the time of deletion, the object and
    /// its UID.
    deleted: VecDeque<(Time, ObjectRef, Text)>,
}

impl Mirror {
    pub fn new(snapshot: Snapshot) -> Self {
        Self {
            snapshot,
            deleted: VecDeque::new(),
        }
    }

    /// Applies one change from a watch. Call [`Self::settle`] before the next look-up.
    pub fn apply(&mut self, query: &Query, change: Change) {
        let kind: &Kind = &query.resource.kind;
        match change {
            Change::Listed(objects) => {
                self.snapshot.objects.retain(|other, meta| {
                    other != kind || !query.namespaces.includes(meta.namespace())
                });
                self.snapshot.objects.merge(objects);
            }
            Change::Updated(objects) => self.snapshot.objects.merge(objects),
            Change::Deleted(meta) => {
                self.deleted
                    .push_back((self.snapshot.now, ObjectRef::of(kind, &meta), meta.uid))
            }
        }
    }

    /// Sets the snapshot's time, and removes the objects deleted more than `KEPT_AFTER_DELETE` ago.
    pub fn settle(&mut self, now: Time) {
        self.snapshot.now = now;
        let due = self
            .deleted
            .partition_point(|(time, ..)| now - *time > KEPT_AFTER_DELETE);
        let gone: std::collections::HashSet<_> = self
            .deleted
            .drain(..due)
            .map(|(_, object, uid)| (object, uid))
            .collect();

        self.snapshot.objects.sort();
        if !gone.is_empty() {
            self.snapshot.objects.retain(|kind, meta| {
                !gone.contains(&(ObjectRef::of(kind, meta), meta.uid.clone()))
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Namespaces;
    use crate::model::kinds::pod::POD;
    use crate::snapshot::Objects;
    use crate::testing::{NOW, Scene};

    #[test]
    fn what_is_deleted_or_missing_from_a_new_list_is_forgotten() {
        let query = Query::new(POD.resource(), &Namespaces::All);
        let mut mirror = Mirror::new(Scene::healthy().pod("job", "edge-a").snapshot());
        let deleted = mirror.snapshot.objects.pods()[0].metadata.clone();
        let mut pods_after = |change: Option<Change>, minutes| {
            if let Some(change) = change {
                mirror.apply(&query, change);
            }
            mirror.settle(NOW + Span::minutes(minutes));
            mirror.snapshot.objects.pods().len()
        };

        assert_eq!(pods_after(Some(Change::Deleted(Box::new(deleted))), 1), 2);
        assert_eq!(pods_after(None, 3), 1);
        assert_eq!(pods_after(Some(Change::Listed(Objects::default())), 4), 0);
    }
}
