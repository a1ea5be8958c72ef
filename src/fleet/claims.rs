//! Whether a live object still asks for a node that does not exist.
//!
//! cloudcore sends a Device, its model or a pod only once. If the node has not joined by then, only
//! the record makes the object arrive later.

use std::collections::HashMap;

use super::Assessment;
use crate::kubeedge::{Version, release};
use crate::model::Namespaces;
use crate::model::kinds::device::{DEVICE, DEVICE_MODEL, Device};
use crate::model::kinds::pod::POD;
use crate::snapshot::{GapReason, Lookup, Snapshot};

pub(super) struct Claims<'a> {
    snapshot: &'a Snapshot,
    cloudcore: Option<Version>,
    devices_by_node: HashMap<&'a str, Vec<&'a Device>>,
    /// Whether some Device was read without its spec. Such a Device may name any node.
    has_device_without_spec: bool,
}

impl<'a> Claims<'a> {
    pub fn new(snapshot: &'a Snapshot, cloudcore: Option<Version>) -> Self {
        let devices = snapshot.objects.of(&DEVICE);

        let mut devices_by_node = HashMap::<_, Vec<_>>::new();
        for device in devices.iter() {
            if let Some(node) = device.node_name() {
                devices_by_node.entry(node).or_default().push(device);
            }
        }

        Self {
            snapshot,
            cloudcore,
            devices_by_node,
            has_device_without_spec: !devices.iter().all(Device::has_spec),
        }
    }

    /// `Present` if a live object asks for the record's object on the record's node.
    pub fn on(&self, assessment: &Assessment) -> Lookup<()> {
        if let Some(namespaces) = self.namespaces_of_devices(assessment) {
            self.of_devices(assessment, &namespaces)
        } else if assessment.is_of(&POD) {
            self.of_pod(assessment)
        } else {
            Lookup::Absent
        }
    }

    /// The namespaces of the Devices that could ask for this record. `None` if no Device could.
    pub fn namespaces_of_devices(&self, assessment: &Assessment) -> Option<Namespaces> {
        let kind = assessment.kind();
        let is_shared = self
            .cloudcore
            .is_some_and(|version| version < release::NAMESPACED_DEVICE_MODELS_SINCE);

        if kind == DEVICE_MODEL && is_shared {
            Some(Namespaces::All)
        } else if kind == DEVICE_MODEL || kind == DEVICE {
            Some(Namespaces::around(assessment.record.metadata.namespace()))
        } else {
            None
        }
    }

    fn of_devices(&self, assessment: &Assessment, namespaces: &Namespaces) -> Lookup<()> {
        let is_of_model = assessment.kind() == DEVICE_MODEL;
        let asks_for_it = |device: &&Device| {
            if is_of_model {
                namespaces.includes(device.metadata.namespace())
                    && device.model_name() == Some(assessment.object_name())
            } else {
                assessment.record.object_uid() == Some(&device.metadata.uid)
            }
        };

        let on_node = assessment
            .record
            .node_name()
            .and_then(|node| self.devices_by_node.get(node));
        if on_node.is_some_and(|devices| devices.iter().any(asks_for_it)) {
            return Lookup::Present(());
        }

        let coverage = &self.snapshot.coverage;
        let has_no_crd = coverage
            .known_gap(&DEVICE, namespaces)
            .is_some_and(|gap| gap.reason == GapReason::NotServed);
        let were_all_read =
            coverage.covers(&DEVICE, namespaces.single()) && !coverage.has_unreadable(&DEVICE);
        if has_no_crd || (were_all_read && !self.has_device_without_spec) {
            Lookup::Absent
        } else {
            Lookup::Unknown
        }
    }

    fn of_pod(&self, assessment: &Assessment) -> Lookup<()> {
        match self.snapshot.pod(&assessment.object()) {
            Lookup::Present(pod)
                if assessment.is_current()
                    && pod.is_active()
                    && pod.node_name() == assessment.record.node_name() =>
            {
                Lookup::Present(())
            }
            // Only a first delivery could be lost. A record in any other state would not make
            // cloudcore send the pod.
            Lookup::Unknown if assessment.record.awaits_first_delivery() => Lookup::Unknown,
            _ => Lookup::Absent,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::fleet::{Class, Fleet};
    use crate::testing::Scene;

    /// The classes of the records of the Device `oven` and of its model, on a node that has not
    /// joined.
    fn classes(scene: Scene) -> Vec<Class> {
        let snapshot = scene
            .device_records("new", "oven", "thermometer")
            .snapshot();
        Fleet::new(&snapshot)
            .records_of("new")
            .map(|assessment| assessment.class)
            .collect()
    }

    fn with_oven(mut spec: Value) -> Scene {
        spec["deviceModelRef"] = json!({"name": "thermometer"});
        Scene::healthy().object("Device", "oven", json!({"spec": spec}))
    }

    #[test]
    fn a_device_of_either_version_asks_for_itself_and_its_model() {
        let selector = json!({"nodeSelectorTerms": [{"matchExpressions": [{"values": ["new"]}]}]});

        assert_eq!(
            classes(with_oven(json!({"nodeName": "new"}))),
            [Class::AwaitsNode; 2]
        );
        assert_eq!(
            classes(with_oven(json!({"nodeSelector": selector}))),
            [Class::AwaitsNode; 2]
        );
        assert_eq!(
            classes(with_oven(json!({"nodeName": "edge-a"}))),
            [Class::NodeGone; 2]
        );
    }

    #[test]
    fn what_was_not_read_of_a_device_is_unknown() {
        let metadata_only = Scene::healthy().object("Device", "oven", json!({}));

        assert_eq!(classes(Scene::healthy()), [Class::Unknown; 2]);
        assert_eq!(classes(metadata_only), [Class::Unknown; 2]);
    }
}
