//! KubeEdge's Devices. Their protocol settings can hold passwords, and are never read.

use serde::{Deserialize, Serialize};

use crate::model::placement::NodeSelector;
use crate::model::pod_spec::LocalName;
use crate::model::registry::fields::Field;
use crate::model::registry::{ApiNames, ApiObject, register_kind};
use crate::model::{HasMeta, Kind, Meta, Text, empty_as_none, nullable};

register_kind!(DEVICE: Device = ApiNames {
    group: "devices.kubeedge.io",
    version: "v1beta1",
    kind: "Device",
    short_names: &[],
    namespaced: true,
});

impl Kind {
    pub fn is_device_model(&self) -> bool {
        self.group == DEVICE.group && self.name == "DeviceModel"
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Device {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    spec: DeviceSpec,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct DeviceSpec {
    device_model_ref: Option<LocalName>,
    #[serde(deserialize_with = "empty_as_none")]
    node_name: Option<Text>,
    /// Version v1alpha2 has this in place of `nodeName`.
    node_selector: Option<NodeSelector>,
}

impl Device {
    /// Of a node selector, cloudcore uses only the first value.
    pub fn node_name(&self) -> Option<&str> {
        let selected = || {
            self.spec
                .node_selector
                .as_ref()?
                .terms
                .first()?
                .match_expressions
                .first()?
                .values
                .first()
        };
        self.spec
            .node_name
            .as_ref()
            .or_else(selected)
            .map(Text::as_str)
    }

    pub fn model_name(&self) -> Option<&str> {
        self.spec.device_model_ref.as_ref()?.name.non_empty()
    }

    /// False where only the metadata was saved, as in older snapshots.
    pub fn has_spec(&self) -> bool {
        self.node_name().is_some() || self.model_name().is_some()
    }
}

impl HasMeta for Device {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for Device {
    const FIELDS: &'static [Field] = &[
        Field::Public("spec.nodeSelector.nodeSelectorTerms.matchExpressions.operator"),
        Field::Public("spec.nodeSelector.nodeSelectorTerms.matchFields.operator"),
    ];
}
