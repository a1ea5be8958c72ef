//! The events of a watch, as `kubectl get --watch --output-watch-events` saves them.

use super::Documents;
use crate::collect::json::{self, TypeMeta};
use crate::model::kinds::event::EVENT;
use crate::model::{ObjectRef, Text};
use crate::snapshot::{Objects, Observation, Signal, Source};

pub struct Event<'a> {
    /// `None` unless the object was added or deleted.
    signal: Option<Signal>,
    object: &'a [u8],
}

impl<'a> Event<'a> {
    /// Parses a watch event. `None` if `json` is something else.
    pub fn parse(json: &'a [u8]) -> Option<Self> {
        let signal = match json::member(json, "type")? {
            b"\"ADDED\"" => Some(Signal::WatchAdded),
            b"\"DELETED\"" => Some(Signal::WatchDeleted),
            _ => None,
        };
        let object = json::member(json, "object")?;
        Some(Self { signal, object })
    }
}

impl Documents<'_> {
    pub(super) fn add_watch_event(&mut self, event: &Event) {
        self.has_watch_event = true;

        let kind = self.kind_of(&TypeMeta::of(event.object));
        let mut parsed = Objects::default();
        // Bookmarks and errors have no object with a name.
        let Ok(meta) = parsed.add(&kind, event.object) else {
            return;
        };
        let object = ObjectRef::of(&kind, meta);
        let uid = Text::optional(&meta.uid);
        self.gathered.from_watch.merge(parsed);

        // An Event is history itself, and stays true after it has expired.
        if kind == EVENT {
            return;
        }

        if event.signal == Some(Signal::WatchDeleted) {
            self.gathered.deleted_in_watch.insert(object.clone());
        } else {
            self.gathered.deleted_in_watch.remove(&object);
        }

        if let Some(signal) = event.signal {
            self.gathered.snapshot.history.push(Observation {
                uid,
                source: Source::Stream(self.place.name.as_str().into()),
                ..Observation::of_object(signal, object)
            });
        }
    }
}
