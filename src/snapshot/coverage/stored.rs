//! Coverage as the snapshot file has it.
//!
//! The file keeps one filter flag and one gap for a whole kind. Both are read back as holding in
//! every namespace.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Coverage, Extent};
use crate::model::{Kind, Namespaces, ObjectRef, Text};
use crate::snapshot::{Cause, GapReason};

const FORBIDDEN: &str = "forbidden";
const CRD_NOT_INSTALLED: &str = "the CRD is not installed";
const NOT_SERVED: &str = "not served";
const ONLY_METADATA: &str = "only metadata";
const COLLECTOR_FAILED: &str = "the bundle's collector reported errors";

#[derive(Deserialize, Serialize)]
pub(super) struct StoredExtent {
    #[serde(flatten)]
    kind: Kind,
    #[serde(default)]
    complete: bool,
    #[serde(default)]
    namespaces: BTreeSet<Text>,
    #[serde(default)]
    objects: BTreeSet<StoredName>,
    #[serde(default)]
    unreadable: BTreeSet<StoredName>,
    #[serde(default)]
    filtered: bool,
    gap: Option<Text>,
}

/// A namespace, which is empty for a cluster-scoped object, and a name.
type StoredName = (Text, Text);

impl From<Vec<StoredExtent>> for Coverage {
    fn from(extents: Vec<StoredExtent>) -> Self {
        Self(
            extents
                .into_iter()
                .map(|stored| (stored.kind.clone(), stored.into_extent()))
                .collect(),
        )
    }
}

impl From<Coverage> for Vec<StoredExtent> {
    fn from(coverage: Coverage) -> Self {
        coverage
            .0
            .into_iter()
            .map(|(kind, extent)| StoredExtent::new(kind, extent))
            .collect()
    }
}

impl StoredExtent {
    fn new(kind: Kind, extent: Extent) -> Self {
        let stored_name = |object: ObjectRef| (object.namespace.unwrap_or_default(), object.name);

        Self {
            complete: extent.listed.contains(&Namespaces::All),
            namespaces: extent
                .listed
                .iter()
                .filter_map(Namespaces::single)
                .map(Text::from)
                .collect(),
            objects: extent.requested.into_iter().map(stored_name).collect(),
            unreadable: extent.unreadable.into_iter().map(stored_name).collect(),
            filtered: !extent.filtered.is_empty(),
            gap: extent
                .gaps
                .into_values()
                .find_map(|reason| stored_gap(&kind, reason)),
            kind,
        }
    }

    fn into_extent(self) -> Extent {
        let object = |(namespace, name): StoredName| {
            ObjectRef::new(&self.kind, namespace.non_empty(), &name)
        };
        let mut extent = Extent {
            listed: self.namespaces.into_iter().map(Namespaces::Only).collect(),
            requested: self.objects.into_iter().map(object).collect(),
            unreadable: self.unreadable.into_iter().map(object).collect(),
            ..Extent::default()
        };

        if self.complete {
            extent.listed.insert(Namespaces::All);
        }
        if self.filtered {
            extent.filtered.insert(Namespaces::All);
        }
        if let Some(gap) = self.gap {
            extent.gaps.insert(Namespaces::All, gap_reason(gap));
        }
        extent
    }
}

fn stored_gap(kind: &Kind, reason: GapReason) -> Option<Text> {
    Some(match reason {
        // These two reasons are not stored, because they follow from the rest of the coverage.
        GapReason::NotInInput | GapReason::Partial => return None,
        GapReason::NotServed if kind.is_record() => CRD_NOT_INSTALLED.into(),
        GapReason::NotServed => NOT_SERVED.into(),
        GapReason::OnlyMetadata => ONLY_METADATA.into(),
        GapReason::CollectorFailed => COLLECTOR_FAILED.into(),
        GapReason::ReadFailed(Cause::Forbidden) => FORBIDDEN.into(),
        GapReason::ReadFailed(Cause::Other(description)) => description,
    })
}

/// The constants are values of the file format, and stay as they are when messages change.
fn gap_reason(stored: Text) -> GapReason {
    match stored.as_str() {
        CRD_NOT_INSTALLED | NOT_SERVED => GapReason::NotServed,
        ONLY_METADATA => GapReason::OnlyMetadata,
        COLLECTOR_FAILED => GapReason::CollectorFailed,
        FORBIDDEN => GapReason::ReadFailed(Cause::Forbidden),
        _ => GapReason::ReadFailed(Cause::Other(stored)),
    }
}
