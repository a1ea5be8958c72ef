//! The one way to name an object: in a look-up, a finding, a plan or a message.

use std::fmt;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::kinds::node::NODE;
use super::{Kind, Meta, Text, empty_as_none, empty_as_null};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(from = "JsonForm", into = "JsonForm")]
pub struct ObjectRef {
    pub kind: Kind,
    /// `None` for a cluster-scoped object, and where a log does not give the namespace.
    pub namespace: Option<Text>,
    pub name: Text,
}

impl ObjectRef {
    pub fn new(kind: &Kind, namespace: Option<&str>, name: &str) -> Self {
        Self {
            kind: kind.clone(),
            namespace: namespace.map(Text::from),
            name: name.into(),
        }
    }

    /// The object of this kind that has this metadata.
    pub fn of(kind: &Kind, meta: &Meta) -> Self {
        Self {
            kind: kind.clone(),
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
        }
    }

    pub fn node(name: &str) -> Self {
        Self::new(&NODE, None, name)
    }

    /// Whether the pattern of an ignore rule fits `NAME` or `NAMESPACE/NAME`.
    pub fn matches(&self, pattern: &WildMatch) -> bool {
        // The slash is always there, so that `*/NAME` also matches a cluster-scoped object.
        let path = format!("{}/{}", self.namespace().unwrap_or_default(), self.name);
        pattern.matches(&path) || pattern.matches(&self.name)
    }

    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// `namespace/name`, or the bare name.
    pub fn path(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.to_string(),
        }
    }

    /// `kind/name`, as kubectl takes it.
    pub fn kubectl_name(&self) -> String {
        format!("{}/{}", self.kind.name.to_lowercase(), self.name)
    }

    /// `Pod plant/db-0 on edge-b`. A Node is not said to be on itself.
    pub fn on_node(&self, node: Option<&str>) -> String {
        match node {
            Some(node) if *self != Self::node(node) => format!("{self} on {node}"),
            _ => self.to_string(),
        }
    }
}

impl Meta {
    /// The owner that is the object's controller, or else the first owner.
    pub fn owner(&self) -> Option<ObjectRef> {
        let owner = self.owner_reference()?;
        Some(ObjectRef::new(
            &Kind::named(&owner.kind),
            self.namespace(),
            &owner.name,
        ))
    }
}

/// `ConfigMap plant/settings`.
impl fmt::Display for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // An ObjectSync of an old release may name no kind.
        let kind = self.kind.name.non_empty().unwrap_or("object");
        write!(formatter, "{kind} {}", self.path())
    }
}

/// Reports name the kind without its group.
#[derive(Deserialize, Serialize)]
struct JsonForm {
    /// An ObjectSync of an old release may name no kind.
    #[serde(serialize_with = "empty_as_null")]
    kind: Text,
    #[serde(default, deserialize_with = "empty_as_none")]
    namespace: Option<Text>,
    #[serde(serialize_with = "empty_as_null")]
    name: Text,
}

impl From<JsonForm> for ObjectRef {
    fn from(
        JsonForm {
            kind,
            namespace,
            name,
        }: JsonForm,
    ) -> Self {
        Self {
            kind: Kind::named(&kind),
            namespace,
            name,
        }
    }
}

impl From<ObjectRef> for JsonForm {
    fn from(
        ObjectRef {
            kind,
            namespace,
            name,
        }: ObjectRef,
    ) -> Self {
        Self {
            kind: kind.name,
            namespace,
            name,
        }
    }
}
