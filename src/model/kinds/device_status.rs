//! What a device has reported: in a DeviceStatus from KubeEdge 1.23, and in the Device before.

use serde::{Deserialize, Serialize};

use crate::model::registry::fields::Field;
use crate::model::registry::{ApiNames, ApiObject, register_kind};
use crate::model::{HasMeta, List, Meta, Text, Time, nullable};

register_kind!(DEVICE_STATUS: DeviceStatus = ApiNames {
    group: super::device::GROUP,
    version: "v1beta1",
    kind: "DeviceStatus",
    short_names: &[],
    namespaced: true,
});

pub(super) const REPORTS: &[Field] = &[Field::Public("state")];

/// The states that KubeEdge defines. A mapper can send any other text.
const STATES: [&str; 6] = [
    "ok",
    "online",
    "offline",
    "disconnected",
    "unhealthy",
    "unknown",
];

/// A DeviceStatus has the name of its Device.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeviceStatus {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    pub status: Reports,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reports {
    pub twins: List<Twin>,
    /// The state never expires: the devices of a dead node stay `online`.
    pub state: Text,
    last_online_time: Text,
    /// Before KubeEdge 1.23, users set `reportToCloud` and `reportCycle` here.
    pub(super) report_to_cloud: Option<bool>,
    pub(super) report_cycle: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Twin {
    pub property_name: Text,
    pub reported: Option<TwinValue>,
    /// Only in version v1alpha2.
    pub(super) desired: Option<TwinValue>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TwinValue {
    /// The value is the plant's own data, so it is never saved.
    #[serde(skip_serializing)]
    value: Text,
    #[serde(skip_serializing, deserialize_with = "nullable")]
    metadata: TwinMetadata,
    /// `has_value` and `time` are not fields of the API. A snapshot keeps only these two fields.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_value: bool,
    /// The time of the report, by the node's clock.
    pub time: Option<Time>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct TwinMetadata {
    /// In milliseconds.
    timestamp: Text,
}

impl Reports {
    pub fn twin(&self, property: &str) -> Option<&Twin> {
        self.twins
            .iter()
            .find(|twin| twin.property_name == property)
    }

    /// The last report of a value or of being online, by the node's clock.
    pub fn last(&self) -> Option<Time> {
        let of_twins = self.twins.iter().map(|twin| twin.reported.as_ref()?.time);
        Time::latest(of_twins.chain([self.last_online_time.parse().ok()]))
    }

    /// Whether some value was reported without its time, so that its age is unknown.
    pub fn has_undated_value(&self) -> bool {
        let mut reported = self.twins.iter().flat_map(|twin| &twin.reported);
        reported.any(|value| value.is_set() && value.time.is_none())
    }

    pub(super) fn finish_parsing(&mut self) {
        if !self.state.is_empty() && !STATES.contains(&self.state.as_str()) {
            self.state = "unknown".into();
        }
        for twin in self.twins.iter_mut() {
            for value in twin.reported.iter_mut().chain(&mut twin.desired) {
                value.finish_parsing();
            }
        }
    }
}

impl TwinValue {
    pub fn is_set(&self) -> bool {
        self.has_value
    }

    /// The value. `None` if the value is not set, or was left out of a snapshot.
    pub fn value(&self) -> Option<&str> {
        self.value.non_empty()
    }

    pub(super) fn finish_parsing(&mut self) {
        self.has_value |= !self.value.is_empty();
        if let Ok(milliseconds @ 1..) = self.metadata.timestamp.parse::<i64>() {
            self.time = Some(Time::from_unix(milliseconds / 1000));
        }
    }
}

impl HasMeta for DeviceStatus {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for DeviceStatus {
    const FIELDS: &'static [Field] = &[Field::Part("status", REPORTS)];

    fn finish_parsing(&mut self, _json: &[u8]) {
        self.status.finish_parsing();
    }
}
