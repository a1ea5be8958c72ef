//! What is known of each Device: its node, its model, its delivery and its reports.

use super::Fleet;
use crate::kubeedge::defect::DEVICE_WITHOUT_MODEL;
use crate::kubeedge::{Version, names, release};
use crate::model::kinds::device::{DEVICE, DEVICE_MODEL, Device, DeviceModel};
use crate::model::kinds::device_status::{DEVICE_STATUS, Reports};
use crate::model::kinds::node::Node;
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Namespaces};
use crate::snapshot::{GapReason, Lookup};

impl<'a> Fleet<'a> {
    pub fn devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        self.snapshot.objects.of(&DEVICE).iter()
    }

    pub fn node_of_device(&self, device: &Device) -> Lookup<&'a Node> {
        self.snapshot.node_if_named(device.node_name())
    }

    pub fn is_device_controller_off(&self) -> bool {
        self.snapshot
            .cloudcore_settings()
            .is_some_and(|settings| settings.device_controller == Some(false))
    }

    /// Whether cloudcore panics on this Device at every start.
    pub fn crashes_cloudcore(&self, device: &Device) -> bool {
        let is_affected = self
            .cloudcore_of_device(device)
            .is_none_or(|version| DEVICE_WITHOUT_MODEL.affects(version));
        device.node_name().is_some()
            && !device.has_model_ref()
            && is_affected
            && !self.is_device_controller_off()
    }

    /// The release of the cloudcore that serves the Device.
    pub fn cloudcore_of_device(&self, device: &Device) -> Option<Version> {
        self.classifier.cloudcore_for(self.node_of_device(device))
    }

    /// The Device's ObjectSync. Unknown if cloudcore keeps no ObjectSync for such a Device, because
    /// a missing ObjectSync then means nothing.
    pub fn record_of_device(&self, device: &Device) -> Lookup<&'a Record> {
        let Some(node) = device.node_name() else {
            return Lookup::Unknown;
        };

        let is_recorded = self
            .cloudcore_of_device(device)
            .is_some_and(|version| version >= release::DEVICE_RECORDS_SINCE)
            && names::word_without_record(node, &device.reference()).is_none()
            && !device.metadata.is_manifest();
        match self
            .snapshot
            .record(node, device.namespace(), &device.metadata.uid)
        {
            Lookup::Absent if !is_recorded => Lookup::Unknown,
            record => record,
        }
    }

    pub fn model_of(&self, device: &Device) -> Lookup<&'a DeviceModel> {
        let Some(name) = device.model_name() else {
            return if self.snapshot.coverage.has_only_metadata(&DEVICE) {
                Lookup::Unknown
            } else {
                Lookup::Absent
            };
        };
        let in_own_namespace = self.snapshot.get(&DEVICE_MODEL, device.namespace(), name);
        let is_namespaced = self
            .cloudcore_of_device(device)
            .is_some_and(|version| version >= release::NAMESPACED_DEVICE_MODELS_SINCE);
        if is_namespaced || in_own_namespace.is_present() {
            return in_own_namespace;
        }

        let mut models = self.snapshot.objects.of(&DEVICE_MODEL).iter();
        let is_file = self.snapshot.origin.context.is_none();
        match models.find(|model| model.name() == name) {
            Some(model) => Lookup::Present(model),
            // Files count as complete, but a live read may have covered only one namespace.
            None if is_file || self.snapshot.coverage.covers(&DEVICE_MODEL, None) => {
                in_own_namespace
            }
            None => Lookup::Unknown,
        }
    }

    /// What the Device has reported. `None` if the reports could not be read.
    pub fn reports_of(&self, device: &'a Device) -> Option<&'a Reports> {
        let status = self
            .snapshot
            .get(&DEVICE_STATUS, device.namespace(), device.name());
        if let Lookup::Present(status) = status {
            let is_known = !self.snapshot.coverage.has_only_metadata(&DEVICE_STATUS);
            return is_known.then_some(&status.status);
        }

        let gap = self
            .snapshot
            .coverage
            .gap(&DEVICE_STATUS, &Namespaces::around(device.namespace()));
        let is_before_device_status = match self.cloudcore_of_device(device) {
            Some(version) => version < release::DEVICE_STATUS_SINCE,
            None => device.status.last().is_some(),
        };
        let has_no_other =
            status.is_absent() || gap.reason == GapReason::NotServed || is_before_device_status;
        (has_no_other && !self.snapshot.coverage.has_only_metadata(&DEVICE))
            .then_some(&device.status)
    }
}
