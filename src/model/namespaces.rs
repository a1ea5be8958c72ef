//! The namespaces that a read or a command is about.

use super::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Namespaces {
    /// Every namespace, and the objects that are in none.
    #[default]
    All,
    Only(Text),
}

impl Namespaces {
    pub fn only(namespace: &str) -> Self {
        Self::Only(namespace.into())
    }

    /// The narrowest choice that includes an object in `namespace`.
    pub fn around(namespace: Option<&str>) -> Self {
        namespace.map_or(Self::All, Self::only)
    }

    /// The chosen namespace. `None` for [`Self::All`].
    pub fn single(&self) -> Option<&str> {
        match self {
            Self::All => None,
            Self::Only(namespace) => Some(namespace),
        }
    }

    /// A cluster-scoped object has no namespace, and only [`Self::All`] includes it.
    pub fn includes(&self, namespace: Option<&str>) -> bool {
        self.single().is_none_or(|only| namespace == Some(only))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        *self == Self::All || *other == Self::All || self == other
    }
}
