//! How a kind tells `snapshot --anonymize` about its fields.
//!
//! Every string that is not declared public is replaced. So if a field is forgotten here, its value
//! is lost and does not leak.

use std::collections::BTreeMap;

/// A declared field, by its path: the JSON field names, joined by dots. A path has no list indexes,
/// as in `spec.taints.effect`.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// A string that holds only Kubernetes' own words, such as a phase. The string is kept.
    Public(&'static str),
    /// A map of strings, such as labels. Users choose the keys, so the keys are replaced too.
    Map(&'static str),
    /// A group of fields that is declared once and used in several places. The group's paths are
    /// relative to this path.
    Part(&'static str, &'static [Field]),
}

/// The fields that every object has. No kind needs to repeat these fields.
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

/// The declared fields as a tree, so that the tree and an object's JSON can be walked together.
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

    /// The declarations for the field `name`. An undeclared field gives an empty tree.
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
