//! How a kind tells `snapshot --anonymize` about its fields.
//!
//! Every string that is not declared public is replaced, so a field that is forgotten here loses
//! its value, and does not leak it.

use std::collections::BTreeMap;

/// A path is the JSON names of the fields, joined by dots. It passes through lists without an
/// index, as in `spec.taints.effect`.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// A string that holds only Kubernetes' own words, such as a phase. It is kept.
    Public(&'static str),
    /// A map of strings, such as labels. Users choose its keys, so those are replaced too.
    Map(&'static str),
    /// A part that is declared once and used in several places. Its paths start at this path.
    Part(&'static str, &'static [Field]),
}

/// What every object has. No kind needs to repeat it.
pub(super) const EVERY_OBJECT: &[Field] = &[
    Field::Public("apiVersion"),
    Field::Public("kind"),
    Field::Public("metadata.resourceVersion"),
    Field::Public("metadata.ownerReferences.kind"),
    Field::Map("metadata.labels"),
    Field::Map("metadata.annotations"),
];

pub const CONDITION: &[Field] = &[
    Field::Public("type"),
    Field::Public("status"),
    Field::Public("reason"),
];

pub const POD_SPEC: &[Field] = &[
    Field::Map("nodeSelector"),
    Field::Public("tolerations.operator"),
    Field::Public("tolerations.effect"),
    Field::Public("volumes.emptyDir.medium"),
    Field::Part(
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
        &[
            Field::Public("matchExpressions.operator"),
            Field::Public("matchFields.operator"),
        ],
    ),
];

/// Declared fields in the shape of their JSON, so that both can be walked together.
#[derive(Debug, Default)]
pub struct FieldTree {
    pub is_public: bool,
    pub is_map: bool,
    children: BTreeMap<&'static str, FieldTree>,
}

static UNDECLARED: FieldTree = FieldTree {
    is_public: false,
    is_map: false,
    children: BTreeMap::new(),
};

impl FieldTree {
    pub fn new(fields: &[Field]) -> Self {
        let mut tree = Self::default();
        tree.declare(fields);
        tree
    }

    /// What is declared of the field `name`, which may be nothing.
    pub fn child(&self, name: &str) -> &Self {
        self.children.get(name).unwrap_or(&UNDECLARED)
    }

    pub(super) fn declare(&mut self, fields: &[Field]) {
        for field in fields {
            match *field {
                Field::Public(path) => self.descend(path).is_public = true,
                Field::Map(path) => self.descend(path).is_map = true,
                Field::Part(path, fields) => self.descend(path).declare(fields),
            }
        }
    }

    fn descend(&mut self, path: &'static str) -> &mut Self {
        let mut tree = self;
        for name in path.split('.') {
            tree = tree.children.entry(name).or_default();
        }
        tree
    }

    /// The paths of the fields for which `is_wanted` holds.
    #[cfg(test)]
    pub fn paths(&self, is_wanted: fn(&Self) -> bool) -> std::collections::BTreeSet<String> {
        let mut paths = std::collections::BTreeSet::new();
        for (name, child) in &self.children {
            if is_wanted(child) {
                paths.insert(name.to_string());
            }
            for path in child.paths(is_wanted) {
                paths.insert(format!("{name}.{path}"));
            }
        }
        paths
    }
}
