//! One thing that is wrong.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::checks::Code;
use crate::model::kinds::pod::Pod;
use crate::model::{ObjectRef, Text};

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
    pub code: Code,
    pub severity: Severity,
    pub object: ObjectRef,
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
    pub rests_on: Vec<ObjectRef>,
    /// It is about a record that may only be in flight, and is worth waiting for.
    #[serde(skip)]
    pub may_settle: bool,
    #[serde(skip)]
    pub(in crate::checks) possible_causes: Vec<PossibleCause>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Remedy {
    pub summary: String,
    pub commands: Vec<String>,
}

/// Describes a finding that would be the cause, if some check raises it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::checks) enum PossibleCause {
    OnNode(Code, Text),
    About(Code, ObjectRef),
}

impl Finding {
    pub(in crate::checks) fn new(
        severity: Severity,
        object: ObjectRef,
        message: impl Into<String>,
    ) -> Self {
        Self {
            id: String::new(),
            code: super::node::offline::CHECK.code(),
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

    pub(in crate::checks) fn of_node(
        severity: Severity,
        node: &str,
        message: impl Into<String>,
    ) -> Self {
        Self::new(severity, ObjectRef::node(node), message)
            .on(node)
            .resting_on(ObjectRef::node(node))
    }

    pub(in crate::checks) fn of_pod(
        severity: Severity,
        pod: &Pod,
        message: impl Into<String>,
    ) -> Self {
        Self::new(severity, pod.reference(), message)
            .on(pod.node())
            .resting_on_pods([pod])
    }

    pub(in crate::checks) fn on(self, node: &str) -> Self {
        Self {
            node: (!node.is_empty()).then(|| node.into()),
            ..self
        }
    }

    pub(in crate::checks) fn on_all<'a>(
        mut self,
        nodes: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.nodes = nodes.into_iter().map(Text::from).collect();
        self.nodes.sort();
        self.nodes.dedup();
        self
    }

    /// Tells apart findings of one code about one object. It becomes part of the id.
    pub(in crate::checks) fn qualified(self, qualifier: &str) -> Self {
        Self {
            id: format!(":{qualifier}"),
            ..self
        }
    }

    pub(in crate::checks) fn fact(self, fact: impl Into<String>) -> Self {
        self.facts([fact.into()])
    }

    pub(in crate::checks) fn facts(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    pub(in crate::checks) fn remedy(
        self,
        summary: impl Into<String>,
        commands: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            remedy: Remedy {
                summary: summary.into(),
                commands: commands.into_iter().collect(),
            },
            ..self
        }
    }

    /// The first of these that was raised wins.
    pub(in crate::checks) fn perhaps_because(
        mut self,
        causes: impl IntoIterator<Item = PossibleCause>,
    ) -> Self {
        self.possible_causes.extend(causes);
        self
    }

    pub(in crate::checks) fn resting_on(mut self, key: ObjectRef) -> Self {
        self.rests_on.extend((!key.name.is_empty()).then_some(key));
        self
    }

    pub(in crate::checks) fn resting_on_pods<'a>(
        self,
        pods: impl IntoIterator<Item = &'a Pod>,
    ) -> Self {
        pods.into_iter().fold(self, |finding, pod| {
            finding
                .resting_on(pod.reference())
                .resting_on(ObjectRef::node(pod.node()))
        })
    }

    pub(in crate::checks) fn raised_by(self, code: Code) -> Self {
        Self {
            id: format!(
                "{code}:{}/{}{}",
                self.object.kind,
                self.object.path(),
                self.id
            ),
            code,
            ..self
        }
    }

    pub fn concerned_nodes(&self) -> impl Iterator<Item = &Text> {
        self.node
            .iter()
            .filter(|node| !self.nodes.contains(node))
            .chain(&self.nodes)
    }

    /// `Pod plant/db-0 on edge-b`.
    pub fn place(&self) -> String {
        self.object.on_node(self.node.as_deref())
    }
}

impl PossibleCause {
    pub fn on_node(code: Code, node: &str) -> Self {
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
