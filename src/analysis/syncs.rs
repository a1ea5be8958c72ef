//! Sync records, decoded.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::{Serialize, Serializer};

use super::row::{Cell, Column, Row, always, in_wide, name};
use crate::checks::Code;
use crate::fleet::{Assessment, Class, Confidence, Fleet};
use crate::model::kinds::record::Acknowledged;
use crate::model::{ObjectRef, Span, Text, Time};
use crate::output::Tone;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum SyncState {
    #[value(alias = "healthy")]
    Delivered,
    InFlight,
    Waiting,
    #[value(alias = "overdue")]
    Behind,
    Wedged,
    UidMismatch,
    ObjectGone,
    NodeGone,
    DisconnectLoop,
    Unknown,
}

impl SyncState {
    pub fn of(assessment: &Assessment) -> Self {
        match assessment.confidence {
            Confidence::WaitingForNode => Self::Waiting,
            Confidence::NoFault if crate::checks::sync::code_of(assessment.class).is_some() => {
                Self::InFlight
            }
            _ => Self::of_class(assessment.class),
        }
    }

    fn of_class(class: Class) -> Self {
        match class {
            Class::Delivered => Self::Delivered,
            Class::Behind => Self::Behind,
            Class::Wedged(_) => Self::Wedged,
            Class::UidMismatch => Self::UidMismatch,
            Class::ObjectGone => Self::ObjectGone,
            Class::NodeGone => Self::NodeGone,
            Class::DisconnectLoop => Self::DisconnectLoop,
            Class::Unknown => Self::Unknown,
        }
    }

    /// A record that waits also matches what it waits with.
    pub fn matches(self, assessment: &Assessment) -> bool {
        self == Self::of(assessment)
            || (assessment.confidence == Confidence::WaitingForNode
                && self == Self::of_class(assessment.class))
    }

    pub fn is_stale(self) -> bool {
        !matches!(
            self,
            Self::Delivered | Self::InFlight | Self::Waiting | Self::Unknown
        )
    }

    pub fn word(self) -> String {
        self.to_possible_value()
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Delivered => Tone::Good,
            Self::InFlight | Self::Unknown => Tone::Notice,
            Self::Waiting => Tone::Warning,
            _ => Tone::Bad,
        }
    }
}

impl Serialize for SyncState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.word())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncRow {
    name: Text,
    #[serde(serialize_with = "Text::or_null")]
    namespace: Text,
    node: Text,
    object: ObjectRef,
    uid: Text,
    acknowledged_version: Text,
    live_version: Option<Text>,
    pub state: SyncState,
    /// What `doctor` calls it.
    code: Option<Code>,
    since: Option<Time>,
    #[serde(skip)]
    age: Option<Span>,
    #[serde(skip)]
    live: &'static str,
}

impl SyncRow {
    pub fn new(fleet: &Fleet, assessment: &Assessment) -> Self {
        let (record, since) = (assessment.record, since(assessment));
        Self {
            name: record.metadata.name.clone(),
            namespace: record.metadata.namespace.clone().unwrap_or_default(),
            node: record.node().into(),
            object: assessment.object(),
            uid: record.uid_or_empty().into(),
            acknowledged_version: record.status.object_resource_version.clone(),
            live_version: assessment
                .target
                .present()
                .map(|live| live.resource_version.clone()),
            state: SyncState::of(assessment),
            code: crate::checks::sync::code_of(assessment.class)
                .filter(|_| assessment.confidence != Confidence::NoFault),
            since,
            age: since.map(|since| fleet.now - since),
            live: match assessment.target {
                target if target.is_absent() => "deleted",
                target if target.is_unknown() => "?",
                _ if assessment.is_current() => "",
                _ => "new-uid",
            },
        }
    }

    pub fn order(&self) -> (Text, ObjectRef) {
        (self.node.clone(), self.object.clone())
    }
}

/// When the record entered its state. Nothing says when an object or a node was deleted.
pub(super) fn since(assessment: &Assessment) -> Option<Time> {
    let (record, live) = (&assessment.record.metadata, assessment.target.present());
    match assessment.class {
        Class::Delivered | Class::Wedged(_) => record.written,
        Class::Behind if assessment.record.acknowledged() == Acknowledged::Version(0) => {
            record.written.or(record.created)
        }
        Class::Behind => live?.changed(),
        Class::UidMismatch | Class::DisconnectLoop => live?.created,
        Class::ObjectGone | Class::NodeGone | Class::Unknown => None,
    }
}

impl Row for SyncRow {
    const KIND: &'static str = "SyncList";
    const NOUN: &'static str = "sync records";
    const COLUMNS: &'static [Column] = &[
        name("NODE"),
        name("KIND"),
        name("OBJECT"),
        always("ACKED"),
        always("LIVE"),
        always("STATE"),
        always("SINCE"),
        in_wide("NAME"),
    ];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::text(&self.node),
            Cell::text(&self.object.kind),
            Cell::text(self.object.path()),
            Cell::text(&self.acknowledged_version),
            if self.live.is_empty() {
                Cell::maybe(self.live_version.as_ref())
            } else {
                Cell::text(self.live)
            },
            Cell::text(self.state.word()).toned(self.state.tone()),
            Cell::span(self.age),
            Cell::text(&self.name),
        ]
    }

    fn reference(&self) -> String {
        format!(
            "{}objectsync/{}",
            if self.namespace.is_empty() {
                "cluster"
            } else {
                ""
            },
            self.name
        )
    }

    fn has_problem(&self) -> bool {
        self.state.is_stale() || self.state == SyncState::Waiting
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub delivered: usize,
    /// For an offline node, or in flight.
    pub waiting: usize,
    pub stale: usize,
    pub unknown: usize,
}

impl Counts {
    pub fn plus(mut self, state: SyncState) -> Self {
        *match state {
            SyncState::Delivered => &mut self.delivered,
            SyncState::InFlight | SyncState::Waiting => &mut self.waiting,
            SyncState::Unknown => &mut self.unknown,
            _ => &mut self.stale,
        } += 1;
        self
    }
}

#[derive(Serialize)]
pub struct SummaryRow {
    name: String,
    node: Text,
    kind: Text,
    total: usize,
    #[serde(flatten)]
    counts: Counts,
}

impl SummaryRow {
    pub fn of(rows: &[SyncRow]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, (usize, Counts)>::new();
        for row in rows {
            let (total, counts) = groups
                .entry((row.node.clone(), row.object.kind.name.clone()))
                .or_default();
            (*total, *counts) = (*total + 1, counts.plus(row.state));
        }
        groups
            .into_iter()
            .map(|((node, kind), (total, counts))| Self {
                name: format!("{node}/{kind}"),
                node,
                kind,
                total,
                counts,
            })
            .collect()
    }
}

impl Row for SummaryRow {
    const KIND: &'static str = "SyncSummaryList";
    const NOUN: &'static str = SyncRow::NOUN;
    const COLUMNS: &'static [Column] = &[
        name("NODE"),
        name("KIND"),
        always("TOTAL"),
        always("DELIVERED"),
        always("WAITING"),
        always("STALE"),
        always("UNKNOWN"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let Counts {
            delivered,
            waiting,
            stale,
            unknown,
        } = self.counts;
        let counts = [self.total, delivered, waiting, stale, unknown].map(Cell::text);
        [Cell::text(&self.node), Cell::text(&self.kind)]
            .into_iter()
            .chain(counts)
            .collect()
    }

    fn reference(&self) -> String {
        self.name.clone()
    }

    fn has_problem(&self) -> bool {
        self.counts.waiting + self.counts.stale > 0
    }
}
