//! An object as people name it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::fleet::Assessment;
use crate::model::{HasMeta, Meta, Pod, Text};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Subject {
    pub kind: Text,
    /// Empty, and `null` in JSON, for a cluster-scoped object.
    #[serde(default, serialize_with = "Text::or_null")]
    pub namespace: Text,
    pub name: Text,
}

impl Subject {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn node(name: &str) -> Self {
        Self::new("Node", "", name)
    }

    pub fn pod(pod: &Pod) -> Self {
        Self::new("Pod", pod.namespace(), pod.name())
    }

    pub fn target_of(assessment: &Assessment) -> Self {
        Self::new(assessment.kind_name(), assessment.namespace(), assessment.object_name())
    }

    pub fn owner_of(meta: &Meta) -> Option<Self> {
        meta.controller().map(|owner| Self::new(&owner.kind, &meta.namespace, &owner.name))
    }

    /// `namespace/name`, or the bare name.
    pub fn path(&self) -> String {
        if self.namespace.is_empty() { self.name.to_string() } else { format!("{}/{}", self.namespace, self.name) }
    }

    /// `kind/name`, as kubectl takes it.
    pub fn reference(&self) -> String {
        format!("{}/{}", self.kind.to_lowercase(), self.name)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.kind.non_empty().unwrap_or("object"), self.path())
    }
}
