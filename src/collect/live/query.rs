//! What one list request asks for.

use crate::model::{Kind, Namespaces, Resource, Text, registry};

/// One list request. Even a single object is requested as a list, because that needs only the
/// `list` permission, and no 404 has to be interpreted.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub resource: Resource,
    pub namespaces: Namespaces,
    pub(super) filter: Filter,
    pub(super) metadata_only: bool,
    /// The server may respond from its cache, which is several times faster and may be a little
    /// old.
    pub(super) cached: bool,
    /// Whether the command can do without this list, so that a failure is not reported as a failed
    /// read.
    pub(super) optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Filter {
    None,
    /// Field selectors. The filtered result is used in place of the full list of this kind.
    Fields(Vec<String>),
    /// A label selector that picks out a few objects.
    Labels(String),
    Name(Text),
}

impl Query {
    pub fn new(resource: Resource, namespaces: &Namespaces) -> Self {
        Self {
            namespaces: if resource.namespaced {
                namespaces.clone()
            } else {
                Namespaces::All
            },
            metadata_only: registry::is_metadata_only(&resource.kind),
            resource,
            filter: Filter::None,
            cached: false,
            optional: false,
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            filter: Filter::Name(name.into()),
            ..self
        }
    }

    pub(super) fn optional(self) -> Self {
        Self {
            optional: true,
            ..self
        }
    }

    /// Narrows a query for pods to the pods on this node.
    pub fn on_node(self, node: &str) -> Self {
        self.with_field(&format!("spec.nodeName={}", escape(node)))
    }

    /// Asks only for metadata, from the cache. This is the fastest way to get the names.
    pub fn names_only(self) -> Self {
        Self {
            metadata_only: true,
            cached: true,
            ..self
        }
    }

    pub(super) fn with_field(self, selector: &str) -> Self {
        let mut selectors = match self.filter {
            Filter::Fields(selectors) => selectors,
            _ => Vec::new(),
        };
        selectors.push(selector.to_owned());

        Self {
            filter: Filter::Fields(selectors),
            ..self
        }
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.resource.kind
    }

    /// Whether this query selects cloudcore's pods. No other query uses a label selector.
    pub(super) fn is_for_cloudcore_pods(&self) -> bool {
        matches!(self.filter, Filter::Labels(_))
    }

    pub(super) fn path(&self) -> String {
        self.resource.collection_path(self.namespaces.single())
    }

    pub(super) fn field_selector(&self) -> Option<String> {
        match &self.filter {
            Filter::Fields(selectors) => Some(selectors.join(",")),
            Filter::Name(name) => Some(format!("metadata.name={}", escape(name))),
            Filter::None | Filter::Labels(_) => None,
        }
    }

    pub(super) fn label_selector(&self) -> Option<String> {
        match &self.filter {
            Filter::Labels(selector) => Some(selector.clone()),
            _ => None,
        }
    }
}

/// Escapes a value in a field selector.
fn escape(value: &str) -> String {
    value
        .replace('\\', "\\\\")
        .replace(',', "\\,")
        .replace('=', "\\=")
}
