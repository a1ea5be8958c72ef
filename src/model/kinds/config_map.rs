//! ConfigMaps. Only their metadata is kept, and a few settings from cloudcore's ConfigMap.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::registry::{ApiNames, ApiObject, register_kind};
use crate::model::settings::{CloudcoreSettings, SettingsFile};
use crate::model::{HasMeta, Meta};

register_kind!(CONFIG_MAP: ConfigMap = ApiNames {
    group: "",
    version: "v1",
    kind: "ConfigMap",
    short_names: &["cm"],
    namespaced: true,
});

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ConfigMap {
    pub metadata: Meta,
    /// cloudcore's settings. Set only for a ConfigMap named `cloudcore` that was read with its
    /// data.
    #[serde(skip)]
    pub cloudcore_settings: Option<Box<CloudcoreSettings>>,
}

impl HasMeta for ConfigMap {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for ConfigMap {
    const IS_METADATA_ONLY: bool = true;

    fn finish_parsing(&mut self, json: &[u8]) {
        if self.name() == "cloudcore" {
            self.cloudcore_settings = settings_in(json).map(Box::new);
        }
    }
}

fn settings_in(config_map: &[u8]) -> Option<CloudcoreSettings> {
    let config_map: Value = serde_json::from_slice(config_map).ok()?;
    CloudcoreSettings::of(SettingsFile::parse(
        config_map["data"]["cloudcore.yaml"].as_str()?,
        1,
    ))
}
