//! One thing that is wrong.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::fleet::Subject;
use crate::model::{HasMeta, Pod, Text, kind};
use crate::snapshot::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub id: String,
    pub code: &'static str,
    pub severity: Severity,
    pub object: Subject,
    pub node: Option<Text>,
    pub record: Option<Text>,
    pub caused_by: Option<String>,
    pub message: String,
    pub evidence: Vec<String>,
    pub remedy: Remedy,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_baseline: bool,
    /// Every node that it concerns, where that is more than one.
    #[serde(skip)]
    pub nodes: Vec<Text>,
    /// What must be read again, consistently, before this is believed of a live cluster.
    #[serde(skip)]
    pub rests_on: Vec<Key>,
    /// It is about a record that may only be in flight, and is worth waiting for.
    #[serde(skip)]
    pub may_settle: bool,
    #[serde(skip)]
    pub(super) possible_causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Remedy {
    pub summary: String,
    pub commands: Vec<String>,
}

/// Describes a finding that would be the cause, if some check raises it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    OnNode(&'static str, Text),
    About(&'static str, Subject),
}

impl Finding {
    pub(super) fn new(severity: Severity, object: Subject, message: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            code: "",
            severity,
            object,
            node: None,
            record: None,
            caused_by: None,
            message: message.into(),
            evidence: Vec::new(),
            remedy: Remedy::default(),
            in_baseline: false,
            nodes: Vec::new(),
            rests_on: Vec::new(),
            may_settle: false,
            possible_causes: Vec::new(),
        }
    }

    pub(super) fn of_node(severity: Severity, node: &str, message: impl Into<String>) -> Self {
        Self::new(severity, Subject::node(node), message).on(node).resting_on(Key::new(&kind::NODE, "", node))
    }

    pub(super) fn of_pod(severity: Severity, pod: &Pod, message: impl Into<String>) -> Self {
        Self::new(severity, Subject::pod(pod), message).on(pod.node()).resting_on_pods([pod])
    }

    pub(super) fn on(self, node: &str) -> Self {
        Self { node: (!node.is_empty()).then(|| node.into()), ..self }
    }

    pub(super) fn on_all<'a>(mut self, nodes: impl IntoIterator<Item = &'a str>) -> Self {
        self.nodes = nodes.into_iter().map(Text::from).collect();
        self.nodes.sort();
        self.nodes.dedup();
        self
    }

    /// Tells apart findings of one code about one object. It becomes part of the id.
    pub(super) fn qualified(self, qualifier: &str) -> Self {
        Self { id: format!(":{qualifier}"), ..self }
    }

    pub(super) fn fact(self, fact: impl Into<String>) -> Self {
        self.facts([fact.into()])
    }

    pub(super) fn facts(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    pub(super) fn remedy(self, summary: impl Into<String>, commands: impl IntoIterator<Item = String>) -> Self {
        Self { remedy: Remedy { summary: summary.into(), commands: commands.into_iter().collect() }, ..self }
    }

    /// The first of these that was raised wins.
    pub(super) fn perhaps_because(mut self, causes: impl IntoIterator<Item = Cause>) -> Self {
        self.possible_causes.extend(causes);
        self
    }

    pub(super) fn resting_on(mut self, key: Key) -> Self {
        self.rests_on.extend((!key.name.is_empty()).then_some(key));
        self
    }

    pub(super) fn resting_on_pods<'a>(self, pods: impl IntoIterator<Item = &'a Pod>) -> Self {
        pods.into_iter().fold(self, |finding, pod| {
            finding.resting_on(Key::new(&kind::POD, pod.namespace(), pod.name())).resting_on(Key::new(
                &kind::NODE,
                "",
                pod.node(),
            ))
        })
    }

    pub(super) fn raised_by(self, code: &'static str) -> Self {
        Self { id: format!("{code}:{}/{}{}", self.object.kind, self.object.path(), self.id), code, ..self }
    }

    pub fn concerned_nodes(&self) -> impl Iterator<Item = &Text> {
        self.node.iter().filter(|node| !self.nodes.contains(node)).chain(&self.nodes)
    }

    /// `Pod plant/db-0 on edge-b`.
    pub fn place(&self) -> String {
        match self.node.as_ref().filter(|node| self.object != Subject::node(node)) {
            Some(node) => format!("{} on {node}", self.object),
            None => self.object.to_string(),
        }
    }
}

impl Cause {
    pub fn on_node(code: &'static str, node: &str) -> Self {
        Self::OnNode(code, node.into())
    }
}

impl Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}
