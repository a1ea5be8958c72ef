//! What was read of each kind, and so where the absence of an object means something.

mod contradictions;
mod stored;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::stored::StoredExtent;
use super::{Gap, GapReason, Lookup};
use crate::model::kinds::lease::{LEASE, NODE_LEASE_NAMESPACE};
use crate::model::{Catalog, Kind, Namespaces, ObjectRef, Text, is_masked};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Vec<StoredExtent>", into = "Vec<StoredExtent>")]
pub struct Coverage(BTreeMap<Kind, Extent>);

/// What was read of one kind.
#[derive(Clone, Debug, Default)]
struct Extent {
    /// The namespaces in which every object was listed.
    listed: BTreeSet<Namespaces>,
    /// The namespaces that were listed through a filter. Such a list is enough to run a check, but
    /// not to call an object absent.
    filtered: BTreeSet<Namespaces>,
    /// Objects that were requested by name.
    requested: BTreeSet<ObjectRef>,
    /// Objects that could not be read, although their namespace was.
    unreadable: BTreeSet<ObjectRef>,
    /// The namespaces whose list is missing, each with the reason.
    gaps: BTreeMap<Namespaces, GapReason>,
}

/// Recording what was read.
impl Coverage {
    pub fn mark_listed(&mut self, kind: &Kind, namespaces: Namespaces) {
        self.extent_mut(kind).listed.insert(namespaces);
    }

    pub fn mark_filtered(&mut self, kind: &Kind, namespaces: Namespaces) {
        self.extent_mut(kind).filtered.insert(namespaces);
    }

    /// Turns a list that seemed complete into a filtered list.
    fn mark_partial(&mut self, kind: &Kind, namespaces: Namespaces) {
        let extent = self.extent_mut(kind);
        for list in [namespaces, Namespaces::All] {
            if extent.listed.remove(&list) {
                extent.filtered.insert(list);
            }
        }
    }

    /// The server was asked for this object by name, and responded.
    pub fn mark_requested(&mut self, object: &ObjectRef) {
        let extent = self.extent_mut(&object.kind);
        extent.unreadable.remove(object);
        extent.requested.insert(object.clone());
    }

    pub fn mark_unreadable(&mut self, object: &ObjectRef) {
        self.extent_mut(&object.kind)
            .unreadable
            .insert(object.clone());
    }

    /// Records why a list is missing. If these namespaces already have a reason, that reason stays.
    pub fn mark_gap(&mut self, kind: &Kind, namespaces: Namespaces, reason: GapReason) {
        self.extent_mut(kind)
            .gaps
            .entry(namespaces)
            .or_insert(reason);
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, theirs) in other.0 {
            let ours = self.extent_mut(&kind);
            ours.listed.extend(theirs.listed);
            ours.filtered.extend(theirs.filtered);
            ours.requested.extend(theirs.requested);
            ours.unreadable.extend(theirs.unreadable);
            for (namespaces, reason) in theirs.gaps {
                ours.gaps.entry(namespaces).or_insert(reason);
            }
        }
    }

    /// Limits the coverage of namespaced kinds to this namespace. The Leases of nodes stay covered.
    pub fn narrow_to(&mut self, catalog: &Catalog, namespace: &str) {
        for (kind, extent) in &mut self.0 {
            if catalog
                .get(kind)
                .is_some_and(|resource| !resource.namespaced)
            {
                continue;
            }

            let mut kept = vec![namespace];
            if *kind == LEASE {
                kept.push(NODE_LEASE_NAMESPACE);
            }
            extent.narrow_to(&kept);
        }
    }

    fn extent_mut(&mut self, kind: &Kind) -> &mut Extent {
        self.0.entry(kind.clone()).or_default()
    }
}

/// Asking what was read.
impl Coverage {
    /// Whether every object in `namespace` was listed. `None` asks about all namespaces.
    pub fn covers(&self, kind: &Kind, namespace: Option<&str>) -> bool {
        self.0
            .get(kind)
            .is_some_and(|extent| extent.covers(namespace))
    }

    /// The namespaces in which every object of this kind was listed.
    pub fn listed(&self, kind: &Kind) -> impl Iterator<Item = &Namespaces> + use<'_> {
        self.0
            .get(kind)
            .into_iter()
            .flat_map(|extent| &extent.listed)
    }

    /// Whether any list of this kind was read, in any namespace and through any filter.
    pub fn has_list(&self, kind: &Kind) -> bool {
        self.has_list_in(kind, &Namespaces::All)
    }

    /// Whether any list, through any filter, reached into these namespaces.
    pub fn has_list_in(&self, kind: &Kind, namespaces: &Namespaces) -> bool {
        let Some(extent) = self.0.get(kind) else {
            return false;
        };
        let is_listed = match namespaces.single() {
            Some(namespace) => extent.covers(Some(namespace)),
            None => !extent.listed.is_empty(),
        };
        is_listed
            || extent
                .filtered
                .iter()
                .any(|filtered| filtered.overlaps(namespaces))
    }

    /// Whether a list of this kind was read in all namespaces, through any filter. A file does not
    /// say so. But kubectl saves either one namespace or all, so two namespaces in a file mean all.
    pub fn spans_all_namespaces(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|extent| {
            let is_of_all = extent.covers(None) || extent.filtered.contains(&Namespaces::All);
            extent.gaps.is_empty() && (is_of_all || extent.listed.len() > 1)
        })
    }

    /// Whether a list of this kind was read through a filter.
    pub fn is_filtered(&self, kind: &Kind) -> bool {
        self.0
            .get(kind)
            .is_some_and(|extent| !extent.filtered.is_empty())
    }

    /// Whether some object of this kind could not be read, although its namespace was.
    pub fn has_unreadable(&self, kind: &Kind) -> bool {
        self.0
            .get(kind)
            .is_some_and(|extent| !extent.unreadable.is_empty())
    }

    /// Whether the specs and statuses of this kind are unknown, although its objects are listed.
    pub fn has_only_metadata(&self, kind: &Kind) -> bool {
        let mut gaps = self.0.get(kind).into_iter().flat_map(|extent| &extent.gaps);
        gaps.any(|(_, reason)| *reason == GapReason::OnlyMetadata)
    }

    /// Whether no list of any kind was read.
    pub fn is_empty(&self) -> bool {
        !self.0.keys().any(|kind| self.has_list(kind))
    }

    /// A list in these namespaces that was tried and is missing.
    pub fn known_gap(&self, kind: &Kind, namespaces: &Namespaces) -> Option<Gap> {
        let gaps = &self.0.get(kind)?.gaps;
        let (_, reason) = gaps
            .iter()
            .find(|(missing, _)| missing.overlaps(namespaces))?;
        Some(Gap {
            kind: kind.clone(),
            reason: reason.clone(),
        })
    }

    /// Why objects of this kind in these namespaces are unknown. Call this only if some are
    /// unknown.
    pub fn gap(&self, kind: &Kind, namespaces: &Namespaces) -> Gap {
        self.known_gap(kind, namespaces).unwrap_or_else(|| Gap {
            kind: kind.clone(),
            reason: if self.has_list(kind) {
                GapReason::Partial
            } else {
                GapReason::NotInInput
            },
        })
    }

    /// Turns the result of a search into present, absent or unknown.
    pub(super) fn judge<T>(
        &self,
        found: Option<T>,
        kind: &Kind,
        namespace: Option<&str>,
        name: &str,
    ) -> Lookup<T> {
        if let Some(found) = found {
            return Lookup::Present(found);
        }
        // A lost or redacted name matches no object, but that does not prove the object absent.
        if name.is_empty() || is_masked(name) {
            return Lookup::Unknown;
        }
        let Some(extent) = self.0.get(kind) else {
            return Lookup::Unknown;
        };

        let object = ObjectRef::new(kind, namespace, name);
        let was_looked_for = extent.covers(namespace) || extent.requested.contains(&object);
        if was_looked_for && !extent.unreadable.contains(&object) {
            Lookup::Absent
        } else {
            Lookup::Unknown
        }
    }
}

impl Extent {
    fn covers(&self, namespace: Option<&str>) -> bool {
        self.listed.contains(&Namespaces::All)
            || self.listed.contains(&Namespaces::around(namespace))
    }

    fn narrow_to(&mut self, kept: &[&str]) {
        let still_listed = kept.iter().filter(|namespace| self.covers(Some(namespace)));
        self.listed = still_listed
            .map(|namespace| Namespaces::Only(Text::from(*namespace)))
            .collect();

        let is_kept = |object: &ObjectRef| {
            object
                .namespace()
                .is_some_and(|namespace| kept.contains(&namespace))
        };
        self.requested.retain(is_kept);
        self.unreadable.retain(is_kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::kinds::pod::POD;
    use crate::model::kinds::secret::SECRET;
    use crate::snapshot::Cause;

    #[test]
    fn absent_needs_a_complete_read_of_that_kind_and_namespace() {
        let mut coverage = Coverage::default();
        coverage.mark_listed(&POD, Namespaces::only("plant"));
        coverage.mark_filtered(&SECRET, Namespaces::All);
        coverage.mark_unreadable(&ObjectRef::new(&POD, Some("plant"), "invalid"));

        let judge =
            |kind: &Kind, namespace, name| coverage.judge::<()>(None, kind, Some(namespace), name);
        assert_eq!(judge(&POD, "plant", "web"), Lookup::Absent);
        assert_eq!(judge(&POD, "other", "web"), Lookup::Unknown);
        assert_eq!(judge(&SECRET, "plant", "web"), Lookup::Unknown);
        assert_eq!(judge(&POD, "plant", "invalid"), Lookup::Unknown);
        assert_eq!(judge(&POD, "plant", "***HIDDEN***"), Lookup::Unknown);
    }

    #[test]
    fn a_gap_in_one_namespace_says_nothing_of_another() {
        let mut coverage = Coverage::default();
        coverage.mark_gap(
            &POD,
            Namespaces::only("plant"),
            GapReason::ReadFailed(Cause::Forbidden),
        );

        let has_gap = |namespaces| coverage.known_gap(&POD, &namespaces).is_some();
        assert!(has_gap(Namespaces::only("plant")));
        assert!(has_gap(Namespaces::All));
        assert!(!has_gap(Namespaces::only("shop")));
    }
}
