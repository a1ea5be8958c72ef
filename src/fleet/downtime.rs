//! When a node is meant to be off: by its annotation, or by a window of the config file.

use std::ops::Range;

use super::Fleet;
use crate::model::kinds::node::Node;
use crate::model::{Time, Window, annotation};

/// The times around now in which one node is meant to be off. Those that touch are joined.
pub struct Downtimes(Vec<Range<Time>>);

impl Downtimes {
    pub fn of(node: &Node, windows: &[Window], now: Time) -> Self {
        let own = windows
            .iter()
            .filter(|window| window.nodes.matches(&node.metadata.labels));
        let mut times: Vec<_> = own.flat_map(|window| window.around(now)).collect();
        let until = node.metadata.annotations.get(annotation::OFFLINE_UNTIL);
        times.extend(
            until
                .and_then(|text| text.parse().ok())
                .map(|until| Time::from_unix(0)..until),
        );

        times.sort_by_key(|time| time.start);
        times.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        Self(times)
    }

    /// The end of the downtime that this time is in.
    pub fn end_of(&self, time: Time) -> Option<Time> {
        self.0
            .iter()
            .find(|downtime| downtime.contains(&time))
            .map(|downtime| downtime.end)
    }
}

impl Fleet<'_> {
    fn downtimes_of(&self, node: &Node) -> Downtimes {
        Downtimes::of(node, &self.snapshot.planned_downtime, self.now)
    }

    /// Until when the node may be offline, whether or not it is.
    pub fn planned_until(&self, node: &Node) -> Option<Time> {
        self.downtimes_of(node).end_of(self.now)
    }

    pub fn is_off_as_planned(&self, node: &Node) -> bool {
        !node.is_online() && self.planned_until(node).is_some()
    }

    /// When the planned downtime ended from which the node has not come back.
    pub fn overdue_since(&self, node: &Node) -> Option<Time> {
        if node.is_online() || self.planned_until(node).is_some() {
            return None;
        }
        self.downtimes_of(node).end_of(node.state_since()?)
    }
}
