//! Snapshots and whole dumps, each of which is the fleet at one moment.
//!
//! Two moments must not be mixed: an object that was re-created between them would look like a
//! fault. So the captures are kept apart until every file is read.

use std::collections::BTreeSet;

use crate::collect::saved::Head;
use crate::error::{Error, Result};
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, Span, Text, Time};
use crate::snapshot::{Coverage, Objects, Snapshot};

/// Dumps this close in time may be parts of one dump, saved by several commands.
const SAME_MOMENT: Span = Span::MINUTE;

#[derive(Clone)]
pub(super) struct Capture {
    file: String,
    pub time: Option<Time>,
    pub objects: Objects,
    pub source: CaptureSource,
}

#[derive(Clone)]
pub(super) enum CaptureSource {
    Snapshot(Box<Head>),
    Dump(Coverage),
}

impl Capture {
    pub fn of_snapshot(file: &str, head: Head, objects: Objects) -> Self {
        Self {
            file: file.into(),
            time: Some(head.captured_at),
            objects,
            source: CaptureSource::Snapshot(Box::new(head)),
        }
    }

    pub fn of_dump(file: &str, objects: Objects, coverage: Coverage) -> Self {
        let mut alone = Snapshot {
            objects,
            ..Snapshot::default()
        };
        alone.objects.sort();

        Self {
            file: file.into(),
            time: Time::latest([alone.newest_renewal(), alone.newest_write()]),
            objects: alone.objects,
            source: CaptureSource::Dump(coverage),
        }
    }

    /// Whether this capture shows the same part of the fleet as `other`, at a later time.
    fn supersedes(&self, other: &Self) -> bool {
        let margin = match (&self.source, &other.source) {
            (CaptureSource::Snapshot(_), CaptureSource::Snapshot(_)) => Span::ZERO,
            _ => SAME_MOMENT,
        };
        let is_later = self
            .time
            .zip(other.time)
            .is_some_and(|(ours, theirs)| ours - theirs > margin);

        is_later && self.shares_nodes_with(other) && self.shares_namespaces_with(other)
    }

    /// Whether both captures have nodes, but share no node UID. A cluster does not replace all its
    /// nodes between two files.
    fn is_of_another_cluster(&self, other: &Self) -> bool {
        let uids = |capture: &Self| -> BTreeSet<Text> {
            let nodes = capture.objects.nodes().iter();
            nodes
                .filter_map(|node| Text::optional(&node.metadata.uid))
                .collect()
        };
        let ours = uids(self);
        let theirs = uids(other);
        !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(&theirs)
    }

    fn shares_nodes_with(&self, other: &Self) -> bool {
        match (self.only_nodes(), other.only_nodes()) {
            (Some(ours), Some(theirs)) => !ours.is_disjoint(theirs),
            _ => true,
        }
    }

    fn shares_namespaces_with(&self, other: &Self) -> bool {
        let ours = self.namespaces();
        let theirs = other.namespaces();
        ours.is_empty()
            || theirs.is_empty()
            || ours.iter().any(|a| theirs.iter().any(|b| a.overlaps(b)))
    }

    fn only_nodes(&self) -> Option<&BTreeSet<Text>> {
        match &self.source {
            CaptureSource::Snapshot(head) if !head.only_nodes.is_empty() => Some(&head.only_nodes),
            _ => None,
        }
    }

    /// The namespaces in which this capture has listed the ObjectSyncs.
    fn namespaces(&self) -> Vec<&Namespaces> {
        let coverage = match &self.source {
            CaptureSource::Snapshot(head) => &head.coverage,
            CaptureSource::Dump(coverage) => coverage,
        };
        coverage.listed(&OBJECT_SYNC).collect()
    }
}

/// The captures that no newer capture supersedes, newest first. Each of the others gets a note.
pub(super) fn without_superseded(
    mut captures: Vec<Capture>,
    notes: &mut Vec<String>,
) -> Result<Vec<Capture>> {
    captures.sort_by_key(|capture| std::cmp::Reverse(capture.time));

    let mut kept: Vec<Capture> = Vec::new();
    for capture in captures {
        match kept.iter().find(|newer| newer.supersedes(&capture)) {
            Some(newer) if newer.is_of_another_cluster(&capture) => {
                let cause = format!(
                    "{} and {} have no node in common, so they are of different clusters",
                    capture.file, newer.file
                );
                return Err(Error::new(cause, "check one cluster at a time"));
            }
            Some(newer) => notes.push(format!(
                "{} was left out, because {} shows the fleet at a later time.",
                capture.file, newer.file
            )),
            None => kept.push(capture),
        }
    }
    Ok(kept)
}
