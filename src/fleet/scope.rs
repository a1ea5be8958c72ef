//! `-n` and `--node`: the part of the fleet that a command is about.

use std::collections::BTreeSet;

use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Namespaces, Text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub namespaces: Namespaces,
    pub nodes: Nodes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Nodes {
    #[default]
    All,
    Only(BTreeSet<Text>),
}

impl Scope {
    pub fn is_whole_fleet(&self) -> bool {
        self.namespaces == Namespaces::All && self.nodes == Nodes::All
    }

    pub fn includes_record(&self, record: &Record) -> bool {
        self.nodes.includes(record.node_name()) && self.namespaces.includes(record.namespace())
    }
}

impl Nodes {
    /// The nodes with these names. An empty list selects every node.
    pub fn from_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names: BTreeSet<Text> = names.into_iter().map(|name| name.as_ref().into()).collect();
        if names.is_empty() {
            Self::All
        } else {
            Self::Only(names)
        }
    }

    pub fn contains(&self, node: &str) -> bool {
        self.includes(Some(node))
    }

    /// Whether `node` is chosen. `None` means "on no node", which only [`Self::All`] includes.
    pub fn includes(&self, node: Option<&str>) -> bool {
        match self {
            Self::All => true,
            Self::Only(names) => node.is_some_and(|node| names.contains(node)),
        }
    }

    /// The nodes that were chosen by name. Empty for [`Self::All`].
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::All => None,
            Self::Only(names) => Some(names),
        };
        names.into_iter().flatten().map(Text::as_str)
    }
}
