//! One thing that is wrong.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Code;
use super::cause_graph::causes_of;
use crate::model::kinds::pod::Pod;
use crate::model::{ObjectRef, Text};
use crate::remedy::Remedy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// It has its code, its id, its message and its remedy from the start. The other methods only add.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The same for the same fault in every run.
    pub id: String,
    pub code: Code,
    pub severity: Severity,
    pub object: ObjectRef,
    pub node: Option<Text>,
    /// The name of the ObjectSync that it is about.
    pub record: Option<Text>,
    /// The id of another finding.
    pub caused_by: Option<String>,
    /// It names its object, so that it can stand alone in an alert.
    pub message: String,
    pub evidence: Vec<String>,
    pub remedy: Remedy,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_baseline: bool,
    /// What must be read again, consistently, before this is believed of a live cluster.
    #[serde(skip)]
    pub rests_on: Vec<ObjectRef>,
    /// It is about a record that may only be in flight, and is worth waiting for.
    #[serde(skip)]
    pub may_settle: bool,
    /// On how many nodes its object could have this finding. A table then folds those that do.
    #[serde(skip)]
    pub among_nodes: Option<usize>,
    /// The nodes that it concerns, where that can be more than one.
    #[serde(skip)]
    nodes: Vec<Text>,
    #[serde(skip)]
    pub(super) suspects: Vec<SuspectedCause>,
    #[serde(skip)]
    pub(super) may_have_a_cause: bool,
    /// Its remedy is a guess at the cause, and misleads once the cause is known.
    #[serde(skip)]
    pub leaves_fix_to_cause: bool,
}

/// A cause in the graph of causes that fits only some findings, and fits this finding.
#[derive(Clone, Debug)]
pub(super) struct SuspectedCause {
    pub code: Code,
    /// What the cause would be about, if that is not the finding's own node or object.
    pub object: Option<ObjectRef>,
}

/// Only checks make findings.
impl Finding {
    pub(super) fn new(
        code: Code,
        severity: Severity,
        object: ObjectRef,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self {
            id: format!("{code}:{}/{}", object.kind, object.path()),
            code,
            severity,
            object,
            node: None,
            record: None,
            caused_by: None,
            message,
            evidence: Vec::new(),
            remedy,
            in_baseline: false,
            rests_on: Vec::new(),
            may_settle: false,
            among_nodes: None,
            nodes: Vec::new(),
            suspects: Vec::new(),
            may_have_a_cause: true,
            leaves_fix_to_cause: false,
        }
    }

    /// About a Node, and resting on it.
    pub(super) fn of_node(
        code: Code,
        severity: Severity,
        node: &str,
        message: String,
        remedy: Remedy,
    ) -> Self {
        let object = ObjectRef::node(node);
        Self::new(code, severity, object.clone(), message, remedy)
            .on_node(node)
            .resting_on([object])
    }

    /// About the node of a log or of a settings file, which may not name its node.
    pub(super) fn of_node_if_named(
        code: Code,
        severity: Severity,
        node: Option<&str>,
        message: String,
        remedy: Remedy,
    ) -> Self {
        let object = node.map_or_else(unnamed_node, ObjectRef::node);
        Self::new(code, severity, object, message, remedy).on_node(node)
    }

    /// About a pod, and resting on it and its node.
    pub(super) fn of_pod(
        code: Code,
        severity: Severity,
        pod: &Pod,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self::new(code, severity, pod.reference(), message, remedy)
            .on_node(pod.node_name())
            .resting_on_pods([pod])
    }

    pub(super) fn on_node<'a>(self, node: impl Into<Option<&'a str>>) -> Self {
        Self {
            node: node.into().map(Text::from),
            ..self
        }
    }

    pub(super) fn on_nodes<'a>(mut self, nodes: impl IntoIterator<Item = &'a str>) -> Self {
        self.nodes = nodes.into_iter().map(Text::from).collect();
        self.nodes.sort();
        self.nodes.dedup();
        self
    }

    pub(super) fn among(self, nodes: usize) -> Self {
        Self {
            among_nodes: Some(nodes),
            ..self
        }
    }

    /// Tells apart findings of one code about one object. It becomes part of the id.
    pub(super) fn qualified(self, qualifier: &str) -> Self {
        Self {
            id: format!("{}:{qualifier}", self.id),
            ..self
        }
    }

    pub(super) fn fact(mut self, fact: impl Into<String>) -> Self {
        self.evidence.push(fact.into());
        self
    }

    pub(super) fn fact_if(self, holds: bool, fact: &str) -> Self {
        if holds { self.fact(fact) } else { self }
    }

    /// Also takes an `Option`.
    pub(super) fn facts(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    /// Lets a cause apply that the graph of causes has only `if_suspected`.
    pub(super) fn suspecting(self, code: Code) -> Self {
        self.with_suspect(SuspectedCause { code, object: None })
    }

    /// As [`Self::suspecting`], for a cause that is about another node or object.
    pub(super) fn suspecting_of(self, code: Code, object: ObjectRef) -> Self {
        self.with_suspect(SuspectedCause {
            code,
            object: Some(object),
        })
    }

    fn with_suspect(mut self, suspect: SuspectedCause) -> Self {
        debug_assert!(
            causes_of(self.code)
                .iter()
                .any(|cause| cause.code == suspect.code),
            "the graph of causes does not let {} follow from {}",
            self.code,
            suspect.code
        );
        self.suspects.push(suspect);
        self
    }

    pub(super) fn without_a_cause(self) -> Self {
        Self {
            may_have_a_cause: false,
            ..self
        }
    }

    pub(super) fn leaving_the_fix_to_its_cause(self) -> Self {
        Self {
            leaves_fix_to_cause: true,
            ..self
        }
    }

    pub(super) fn resting_on(mut self, objects: impl IntoIterator<Item = ObjectRef>) -> Self {
        self.rests_on.extend(objects);
        self
    }

    pub(super) fn resting_on_pods<'a>(mut self, pods: impl IntoIterator<Item = &'a Pod>) -> Self {
        for pod in pods {
            self.rests_on.push(pod.reference());
            self.rests_on.extend(pod.node_name().map(ObjectRef::node));
        }
        self
    }
}

impl Finding {
    pub fn concerned_nodes(&self) -> impl Iterator<Item = &Text> {
        let own = self
            .node
            .iter()
            .filter(|node| self.nodes.binary_search(node).is_err());
        own.chain(&self.nodes)
    }

    /// `Pod plant/db-0 on edge-b`.
    pub fn place(&self) -> String {
        if self.node.is_none() && self.object == unnamed_node() {
            return "Node (name unknown)".into();
        }
        self.object.on_node(self.node.as_deref())
    }
}

/// Ids and JSON need an object, so they call a node without a known name `edgecore`.
fn unnamed_node() -> ObjectRef {
    ObjectRef::node("edgecore")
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
