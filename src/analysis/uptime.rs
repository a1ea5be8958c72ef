//! When a node was up and when it was down, as far as its timeline tells.

use super::Entry;
use crate::model::kinds::node::NODE;
use crate::model::{Text, Time};

pub struct Uptime {
    pub node: Text,
    /// From each time on: up, down, or unknown.
    changes: Vec<(Time, Option<bool>)>,
}

impl Uptime {
    /// `entries` are one node's.
    pub fn of(entries: &[Entry]) -> Option<Self> {
        let mut marks = Vec::new();
        for entry in entries.iter().filter(|entry| entry.object.kind == NODE) {
            let is_up = match entry.reason.as_str() {
                "NodeReady" | "Connected" => true,
                "NodeNotReady" | "Disconnected" | "KeepaliveTimeout" | "Shutdown"
                | "RemovingNode" => false,
                _ => continue,
            };
            marks.extend(entry.time.map(|time| (time, Some(is_up))));
            // Between the first and the last of a series it went the other way, at times that nothing recorded.
            if let Some(first) = entry.first_time.filter(|first| Some(*first) < entry.time) {
                marks.extend([(first, Some(is_up)), (first, None)]);
            }
        }
        marks.sort_by_key(|(time, _)| *time);
        let node = entries.first()?.node.clone();
        (!node.is_empty() && !marks.is_empty()).then_some(Self {
            node,
            changes: marks,
        })
    }

    /// Any moment of being down counts, so that a short outage is not lost in a long strip.
    pub fn between(&self, start: Time, end: Time) -> Option<bool> {
        let [from, to] =
            [start, end].map(|limit| self.changes.partition_point(|(time, _)| *time <= limit));
        let states = &self.changes[from.saturating_sub(1)..to];
        if states.iter().any(|(_, state)| *state == Some(false)) {
            Some(false)
        } else {
            states.last()?.1
        }
    }
}
