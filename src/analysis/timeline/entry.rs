//! One line of the timeline.

use serde::Serialize;

use crate::analysis::row::{Cell, Column, Row, always, if_room, in_wide, name};
use crate::model::kinds::node::NODE;
use crate::model::{ObjectRef, Text, Time};
use crate::output::Tone;

/// Kubernetes files several of these as Normal.
pub(super) const TROUBLE: [&str; 15] = [
    "NodeNotReady",
    "Shutdown",
    "TaintAdded",
    "PodFailed",
    "Disconnected",
    "KeepaliveTimeout",
    "NodeLimitReached",
    "DroppedAsDeleted",
    "DeleteSent",
    "FailedDaemonPod",
    "PodRejected",
    "ShutdownTimedOut",
    "RemovingNode",
    "Evicted",
    "NodeDeleted",
];

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The Event's, or one made of the object and the reason.
    pub(super) name: String,
    /// Of a series, its latest.
    pub time: Option<Time>,
    pub first_time: Option<Time>,
    pub count: u32,
    #[serde(serialize_with = "Text::or_null")]
    pub node: Text,
    pub(super) r#type: &'static str,
    pub reason: Text,
    pub object: ObjectRef,
    pub(super) message: String,
    /// `event`, `object`, or the name of a log.
    pub(super) source: Text,
}

impl Entry {
    pub(super) fn new(
        time: Option<Time>,
        node: &str,
        reason: &str,
        object: ObjectRef,
        message: impl Into<String>,
    ) -> Self {
        Self {
            name: format!("{}.{reason}", object.name),
            time,
            first_time: time,
            count: 1,
            node: node.into(),
            r#type: if TROUBLE.contains(&reason) {
                "Warning"
            } else {
                "Normal"
            },
            reason: reason.into(),
            object,
            message: message.into(),
            source: "object".into(),
        }
    }

    pub fn is_warning(&self) -> bool {
        self.r#type == "Warning"
    }

    pub fn description(&self) -> String {
        let object =
            if self.object.kind == NODE || self.message.contains(self.object.path().as_str()) {
                String::new()
            } else {
                self.object.to_string()
            };
        let repeats = match self.first_time {
            _ if self.count < 2 => String::new(),
            Some(first) => format!(" (x{} since {})", self.count, first.format("%T")),
            None => format!(" (x{})", self.count),
        };
        let colon = if object.is_empty() || self.message.is_empty() {
            ""
        } else {
            ": "
        };
        format!("{object}{colon}{}{repeats}", self.message)
    }

    /// What makes it news to somebody who has seen the others.
    pub fn identity(&self) -> (String, Text, String, u32, Option<Time>) {
        (
            self.name.clone(),
            self.object.namespace.clone().unwrap_or_default(),
            self.message.clone(),
            self.count,
            self.time,
        )
    }
}

impl Row for Entry {
    const KIND: &'static str = "EventList";
    const NOUN: &'static str = "events";
    const COLUMNS: &'static [Column] = &[
        name("NODE"),
        always("TIME"),
        if_room("TYPE"),
        always("REASON"),
        name("OBJECT"),
        if_room("COUNT"),
        in_wide("SOURCE"),
        if_room("MESSAGE"),
    ];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::text(&self.node),
            Cell::maybe(self.time),
            Cell::text(self.r#type),
            Cell::text(&self.reason).toned(if self.is_warning() {
                Tone::Warning
            } else {
                Tone::Plain
            }),
            Cell::text(self.object.kubectl_name()),
            Cell::text(self.count),
            Cell::text(&self.source),
            Cell::text(&self.message),
        ]
    }

    fn reference(&self) -> String {
        format!("event/{}", self.name)
    }

    fn has_problem(&self) -> bool {
        self.is_warning()
    }
}
