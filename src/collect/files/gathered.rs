//! What the files gave so far, and the last steps that make a snapshot of it.

use std::collections::HashMap;

use super::DUMP_COMMAND;
use super::bundle::Bundle;
use crate::collect::log;
use crate::error::{Error, Result};
use crate::model::kinds::event::EVENT;
use crate::model::{HasMeta, ObjectRef, Span, Time};
use crate::snapshot::{Objects, Observation, Snapshot};

#[derive(Clone, Default)]
pub struct Gathered {
    pub(super) snapshot: Snapshot,
    /// Objects from a watch. Any list knows better what exists.
    pub(super) glimpsed: Objects,
    /// Whether the last that a watch said of an object was that it is deleted.
    pub(super) is_deleted: HashMap<ObjectRef, bool>,
    pub(super) bundle: Bundle,
    pub(super) captured: Option<Time>,
    pub(super) modified: Option<Time>,
    /// Some objects came from a dump, which nobody could read a second time.
    pub(super) has_unconfirmed: bool,
    pub(super) log_lines: usize,
}

impl Gathered {
    pub(super) fn note(&mut self, note: String) {
        if !self.snapshot.notes.contains(&note) {
            self.snapshot.notes.push(note);
        }
    }

    /// Files name no cluster, but remedies still carry the connection flags that were given.
    pub fn paste_with(&mut self, flags: Vec<String>) {
        self.snapshot.origin.flags = flags;
    }

    pub fn into_snapshot(mut self, now: Option<Time>) -> Result<Snapshot> {
        let has_state = !self.snapshot.objects.is_empty();
        if self.has_unconfirmed && !self.snapshot.coverage.is_empty() {
            self.note("The verdict rests on the files being complete for the kinds and namespaces in them.".into());
        }
        let mut snapshot = self.snapshot;
        snapshot.confirmed = self.captured.is_some() && snapshot.confirmed && !self.has_unconfirmed;
        self.glimpsed.retain(|kind, meta| {
            self.is_deleted
                .get(&ObjectRef::new(kind, meta.namespace(), &meta.name))
                != Some(&true)
        });
        add_where_unknown(&mut snapshot, self.glimpsed);
        let is_blank = snapshot.objects.is_empty()
            && snapshot.history.is_empty()
            && snapshot.edge_stores.is_empty();
        if is_blank && self.log_lines == 0 && self.captured.is_none() {
            let cause = snapshot
                .failures
                .first()
                .map(ToString::to_string)
                .unwrap_or_else(|| format!("{} holds no objects", snapshot.origin.label));
            return Err(Error::new(
                cause,
                format!("save the output of `{DUMP_COMMAND}`"),
            ));
        }

        let written = snapshot.newest_write();
        let stated = now.or(self.captured).or_else(|| snapshot.newest_renewal());
        snapshot.now = stated
            .or(self.modified)
            .unwrap_or_else(Time::local_now)
            .max(written.unwrap_or_default());
        // A copied file has a new modification time, so the objects say more about the year of a log.
        let year = stated
            .or(written)
            .map_or(log::Year::Before(snapshot.now), log::Year::Around);
        log::put_in_order(&mut snapshot.history, year);
        for sighting in &mut snapshot.history {
            sighting.after_state |= has_state
                && sighting
                    .last
                    .is_some_and(|last| last > snapshot.now + Span::MINUTE);
        }
        if let Some(last) = snapshot
            .history
            .iter()
            .filter_map(|sighting| sighting.last)
            .max()
            .filter(|_| !has_state)
        {
            snapshot.now = stated.unwrap_or(last);
        }
        Ok(snapshot)
    }
}

/// `--live`: the cluster is newer than any file, so files add only history and edge databases.
pub fn merge_into_live(live: &mut Snapshot, files: Gathered) {
    let Gathered {
        snapshot: mut files,
        glimpsed,
        ..
    } = files;
    files.objects.merge(glimpsed);
    files
        .catalog
        .iter()
        .for_each(|resource| live.catalog.learn(resource.clone()));
    // Events expire, so the old ones in a file are history that the cluster has lost.
    files.objects.retain(|kind, _| *kind == EVENT);
    live.objects.merge(files.objects);
    live.objects.sort();
    live.history
        .extend(files.history.into_iter().map(|sighting| Observation {
            after_state: false,
            ..sighting
        }));
    log::put_in_order(&mut live.history, log::Year::Before(live.now));
    live.edge_stores = files.edge_stores;
    files
        .failures
        .into_iter()
        .for_each(|failure| live.add_failure(failure));
    live.notes.extend(files.notes);
    live.origin.label = format!("{} with {}", live.origin.label, files.origin.label);
}

fn add_where_unknown(snapshot: &mut Snapshot, mut objects: Objects) {
    snapshot.objects.sort();
    objects.retain(|kind, meta| {
        *kind == EVENT || snapshot.find(&ObjectRef::of(kind, meta)).is_unknown()
    });
    snapshot.objects.merge(objects);
    snapshot.objects.sort();
}
