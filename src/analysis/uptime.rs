//! When a node was up and when it was down, as far as its timeline tells.

use super::TimelineEntry;
use super::timeline::Reason;
use crate::model::kinds::node::NODE;
use crate::model::{Text, Time};

pub struct Uptime {
    pub node: Text,
    /// In order of time. Each holds until the next.
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Availability {
    Up,
    Down,
    Unknown,
}

struct Change {
    time: Time,
    to: Availability,
}

impl Uptime {
    /// `entries` are those of one node. `None` if they never say whether it was up.
    pub fn of(entries: &[TimelineEntry]) -> Option<Self> {
        let node = entries.first()?.node.clone()?;

        let mut changes = Vec::new();
        for entry in entries {
            let (Some(to), Some(time)) = (availability_after(entry), entry.time) else {
                continue;
            };
            changes.push(Change { time, to });

            // Between the first and the last entry of a series the node went the other way,
            // at times that nothing recorded.
            if let Some(first) = entry.first_time
                && first < time
            {
                changes.push(Change { time: first, to });
                changes.push(Change {
                    time: first,
                    to: Availability::Unknown,
                });
            }
        }
        if changes.is_empty() {
            return None;
        }

        changes.sort_by_key(|change| change.time);
        Some(Self { node, changes })
    }

    /// Any moment of being down counts, so that a short outage is not lost in a long strip.
    pub fn between(&self, start: Time, end: Time) -> Availability {
        let count_until = |limit| self.changes.partition_point(|change| change.time <= limit);
        let in_force_at_start = count_until(start).saturating_sub(1);
        let changes = &self.changes[in_force_at_start..count_until(end)];

        if changes.iter().any(|change| change.to == Availability::Down) {
            return Availability::Down;
        }
        changes
            .last()
            .map_or(Availability::Unknown, |change| change.to)
    }
}

fn availability_after(entry: &TimelineEntry) -> Option<Availability> {
    if entry.object.kind != NODE {
        return None;
    }

    match entry.reason {
        Reason::NodeReady | Reason::Connected => Some(Availability::Up),
        Reason::NodeNotReady
        | Reason::Disconnected
        | Reason::KeepaliveTimeout
        | Reason::Shutdown
        | Reason::RemovingNode => Some(Availability::Down),
        _ => None,
    }
}
