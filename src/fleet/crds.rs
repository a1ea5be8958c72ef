//! The CRDs that cloudcore's release needs, and that the cluster lacks.

use std::collections::BTreeMap;

use super::{Fleet, Logged};
use crate::kubeedge::Fault;
use crate::kubeedge::requirements::{Crd, is_device_group, is_policy_crd, is_sync_crd};
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::metadata_only::CUSTOM_RESOURCE_DEFINITION;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::{Kind, Namespaces, ObjectRef};
use crate::snapshot::GapReason;

/// What this fleet needs a CRD for. The most important comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CrdUse {
    /// Without the CRD, cloudcore opens no port.
    Syncing,
    /// Without the CRD, cloudcore exits every two minutes.
    Authorization,
    Devices,
    /// The CRD belongs to a feature that is not known to be in use.
    Optional,
}

impl<'a> Fleet<'a> {
    /// The names of the missing CRDs. A name comes with a log line if only the log shows that the
    /// CRD is missing.
    pub fn missing_crds(&self) -> BTreeMap<String, Option<Logged<'a>>> {
        let mut missing = BTreeMap::new();
        for logged in self.logged(|fault| fault == Fault::CrdMissing) {
            let values = logged.values();
            if let (Some(resource), Some(group)) = (&values.resource, &values.group) {
                missing.insert(format!("{resource}.{group}"), Some(logged));
            }
        }

        missing.extend(self.unserved_crds().into_iter().map(|name| (name, None)));
        missing
    }

    pub fn use_of_crd(&self, name: &str) -> CrdUse {
        let is_of_devices = name
            .split_once('.')
            .is_some_and(|(_, group)| is_device_group(group));

        if is_sync_crd(name) {
            CrdUse::Syncing
        } else if is_policy_crd(name) && self.snapshot.requires_authorization() {
            CrdUse::Authorization
        } else if is_of_devices && self.snapshot.objects.count(&DEVICE) > 0 {
            CrdUse::Devices
        } else {
            CrdUse::Optional
        }
    }

    fn unserved_crds(&self) -> Vec<String> {
        let snapshot = self.snapshot;
        let by_discovery = snapshot.cloudcore.unserved_crds.iter();
        let mut unserved: Vec<_> = by_discovery.map(ToString::to_string).collect();

        if snapshot.cloudcore_pods().next().is_some() {
            for kind in [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC] {
                if snapshot.coverage.gap(kind, &Namespaces::All).reason == GapReason::NotServed {
                    unserved.push(crd_name(kind));
                }
            }
        }
        if let Some(release) = snapshot.cloudcore_version()
            && self.has_all_crds()
        {
            let names = Crd::of_release(release).map(Crd::name);
            unserved.extend(names.filter(|name| snapshot.find(&crd(name)).is_absent()));
        }
        unserved
    }

    /// Whether the list of CRDs looks complete. The list is partial if, for example, ObjectSyncs
    /// exist and the list lacks their CRD.
    fn has_all_crds(&self) -> bool {
        let objects = &self.snapshot.objects;
        [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC]
            .into_iter()
            .all(|kind| objects.count(kind) == 0 || objects.meta(&crd(&crd_name(kind))).is_some())
    }
}

fn crd_name(kind: &Kind) -> String {
    format!("{}.{}", kind.plural(), kind.group)
}

fn crd(name: &str) -> ObjectRef {
    ObjectRef::new(&CUSTOM_RESOURCE_DEFINITION, None, name)
}
