//! One row of a trace: one object on one node.

use serde::Serialize;

use crate::analysis::row::{Cell, Column, Row, always, if_room, in_wide, name};
use crate::model::{ObjectRef, Span, Text, Time};
use crate::output::Tone;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrival {
    Delivered,
    InFlight,
    Waiting,
    Overdue,
    Wedged,
    Shadowed,
    /// Deleted in the cloud, and not yet at the edge.
    Deleting,
    /// The workload's controller or the scheduler has not got that far.
    Pending,
    Unknown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The node's.
    pub(super) name: Text,
    #[serde(serialize_with = "Text::or_null")]
    pub(super) node: Text,
    pub(super) object: ObjectRef,
    pub(super) state: Arrival,
    pub(super) detail: String,
    pub(super) record: Option<Text>,
    pub(super) acknowledged_version: Option<Text>,
    pub(super) live_version: Option<Text>,
    pub(super) since: Option<Time>,
    /// What the node's database holds, where one was given.
    pub(super) edge: Option<String>,
    #[serde(skip)]
    pub(super) age: Option<Span>,
}

impl Row for Delivery {
    const KIND: &'static str = "Trace";
    const NOUN: &'static str = "deliveries";
    const COLUMNS: &'static [Column] = &[
        name("NODE"),
        name("OBJECT"),
        always("STATE"),
        if_room("SINCE"),
        in_wide("ACKED"),
        in_wide("LIVE"),
        in_wide("RECORD"),
        always("DETAIL"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let state = serde_json::to_value(self.state)
            .ok()
            .and_then(|word| word.as_str().map(String::from));
        let tone = match self.state {
            Arrival::Delivered => Tone::Good,
            Arrival::Overdue | Arrival::Wedged | Arrival::Shadowed => Tone::Bad,
            _ => Tone::Warning,
        };
        let detail: Vec<_> = [Some(&self.detail), self.edge.as_ref()]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .cloned()
            .collect();
        vec![
            Cell::text(&self.node),
            Cell::text(self.object.kubectl_name()),
            Cell::maybe(state).toned(tone),
            Cell::span(self.age),
            Cell::maybe(self.acknowledged_version.as_ref()),
            Cell::maybe(self.live_version.as_ref()),
            Cell::maybe(self.record.as_ref()),
            Cell::text(detail.join("; ")),
        ]
    }

    fn reference(&self) -> String {
        format!("node/{}", self.node)
    }

    fn has_problem(&self) -> bool {
        self.state != Arrival::Delivered
    }
}
