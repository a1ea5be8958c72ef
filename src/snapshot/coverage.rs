//! Where the absence of an object means something.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{Catalog, Kind, Text, kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup<T> {
    Present(T),
    /// A complete read did not have it.
    Absent,
    Unknown,
}

impl<T> Lookup<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(found) => Some(found),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }
}

/// Names one object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn new(kind: &Kind, namespace: &str, name: &str) -> Self {
        Self { kind: kind.clone(), namespace: namespace.into(), name: name.into() }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Coverage(BTreeMap<Kind, Extent>);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Extent {
    complete: bool,
    namespaces: BTreeSet<Text>,
    /// Namespace and name of objects that were asked for one by one.
    objects: BTreeSet<(Text, Text)>,
    /// Objects that could not be read, although their namespace was.
    unreadable: BTreeSet<(Text, Text)>,
    /// Read through a filter: enough to run a check, not enough to call anything absent.
    filtered: bool,
    /// Why the rest is missing.
    gap: Option<Text>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    extent: Extent,
}

/// Support bundles replace what they redact with `***HIDDEN***` or `***TOKEN_...***`.
pub(super) fn is_masked(text: &str) -> bool {
    text.contains('*') && text.contains("***")
}

impl Coverage {
    fn extent(&mut self, kind: &Kind) -> &mut Extent {
        self.0.entry(kind.clone()).or_default()
    }

    /// An empty namespace means all of them, or a cluster-scoped kind.
    pub fn cover(&mut self, kind: &Kind, namespace: &str) {
        let extent = self.extent(kind);
        if namespace.is_empty() {
            extent.complete = true;
        } else {
            extent.namespaces.insert(namespace.into());
        }
    }

    pub fn cover_object(&mut self, key: &Key) {
        let (extent, object) = (self.extent(&key.kind), (key.namespace.clone(), key.name.clone()));
        extent.unreadable.remove(&object);
        extent.objects.insert(object);
    }

    pub fn mark_filtered(&mut self, kind: &Kind) {
        self.extent(kind).filtered = true;
    }

    pub fn mark_unreadable(&mut self, key: &Key) {
        self.extent(&key.kind).unreadable.insert((key.namespace.clone(), key.name.clone()));
    }

    pub fn explain_gap(&mut self, kind: &Kind, reason: &str) {
        self.extent(kind).gap.get_or_insert_with(|| reason.into());
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, theirs) in other.0 {
            let ours = self.extent(&kind);
            ours.complete |= theirs.complete;
            ours.filtered |= theirs.filtered;
            ours.namespaces.extend(theirs.namespaces);
            ours.objects.extend(theirs.objects);
            ours.unreadable.extend(theirs.unreadable);
            ours.gap = ours.gap.take().or(theirs.gap);
        }
    }

    /// Of namespaced kinds, only this namespace stays covered. Node Leases are always kept.
    pub fn narrow_to(&mut self, catalog: &Catalog, namespace: &str) {
        for (kind, extent) in
            self.0.iter_mut().filter(|(kind, _)| catalog.get(kind).is_none_or(|resource| resource.namespaced))
        {
            let is_kept = |each: &str| each == namespace || (*kind == kind::LEASE && each == super::NODE_LEASES);
            if std::mem::take(&mut extent.complete) {
                extent.namespaces.extend([namespace, super::NODE_LEASES].map(Text::from));
            }
            extent.namespaces.retain(|each| is_kept(each));
            extent.objects.retain(|(each, _)| is_kept(each));
            extent.unreadable.retain(|(each, _)| is_kept(each));
        }
    }

    pub fn covers(&self, kind: &Kind, namespace: &str) -> bool {
        self.0.get(kind).is_some_and(|extent| extent.complete || extent.namespaces.contains(namespace))
    }

    /// Whether any list of this kind was read.
    pub fn has_list(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|extent| extent.complete || extent.filtered || !extent.namespaces.is_empty())
    }

    pub fn is_complete(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|extent| extent.complete)
    }

    /// Whether anything explains why this kind is missing.
    pub fn has_gap(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|extent| extent.gap.is_some())
    }

    pub fn is_filtered(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|extent| extent.filtered)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.keys().any(|kind| self.has_list(kind))
    }

    /// Why nothing is known of this kind, as in `secrets: forbidden`.
    pub fn gap(&self, kind: &Kind) -> String {
        let reason = match self.0.get(kind).and_then(|extent| extent.gap.as_deref()) {
            Some(reason) => reason,
            None if self.has_list(kind) => "not read in full",
            None => "not in the input",
        };
        format!("{}: {reason}", kind.plural())
    }

    pub(super) fn judge<T>(&self, found: Option<T>, kind: &Kind, namespace: &str, name: &str) -> Lookup<T> {
        if let Some(found) = found {
            return Lookup::Present(found);
        }
        let is_known = self.0.get(kind).is_some_and(|extent| {
            let object = (namespace.into(), name.into());
            (self.covers(kind, namespace) || extent.objects.contains(&object)) && !extent.unreadable.contains(&object)
        });
        if is_known && !name.is_empty() && !is_masked(name) { Lookup::Absent } else { Lookup::Unknown }
    }
}

impl From<Vec<Entry>> for Coverage {
    fn from(entries: Vec<Entry>) -> Self {
        Self(entries.into_iter().map(|entry| (entry.kind, entry.extent)).collect())
    }
}

impl From<Coverage> for Vec<Entry> {
    fn from(coverage: Coverage) -> Self {
        coverage.0.into_iter().map(|(kind, extent)| Entry { kind, extent }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::kind::{POD, SECRET};

    #[test]
    fn absent_needs_a_complete_read_of_that_kind_and_namespace() {
        let mut coverage = Coverage::default();
        coverage.cover(&POD, "plant");
        coverage.mark_filtered(&SECRET);
        coverage.mark_unreadable(&Key::new(&POD, "plant", "odd"));
        let judge = |kind, namespace, name| coverage.judge::<()>(None, kind, namespace, name);
        assert_eq!(judge(&POD, "plant", "web"), Lookup::Absent);
        assert_eq!(judge(&POD, "other", "web"), Lookup::Unknown);
        assert_eq!(judge(&SECRET, "plant", "web"), Lookup::Unknown);
        assert_eq!(judge(&POD, "plant", "odd"), Lookup::Unknown);
        assert_eq!(judge(&POD, "plant", "***HIDDEN***"), Lookup::Unknown);
    }
}
