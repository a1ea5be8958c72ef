//! ConfigMaps. Only their metadata is kept, and a few settings of cloudcore's own.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::registry::{ApiNames, ApiObject, register_kind};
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
    /// Only of a ConfigMap named `cloudcore` that was read whole.
    #[serde(skip)]
    pub cloudcore_settings: Option<CloudcoreSettings>,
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
            self.cloudcore_settings = CloudcoreSettings::from_config_map(json);
        }
    }
}

/// What the checks need from `cloudcore.yaml`. `None` means that cloudcore's default applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CloudcoreSettings {
    pub node_limit: Option<u32>,
    pub sync_controller: Option<bool>,
    pub dynamic_controller: Option<bool>,
    pub cloud_stream: Option<bool>,
}

impl CloudcoreSettings {
    /// `None` unless the ConfigMap has a `cloudcore.yaml` with a `modules` section.
    fn from_config_map(json: &[u8]) -> Option<Self> {
        let config_map: Value = serde_json::from_slice(json).ok()?;
        let file: Value =
            serde_saphyr::from_str(config_map["data"]["cloudcore.yaml"].as_str()?).ok()?;
        let modules = file.get("modules").filter(|modules| modules.is_object())?;

        let setting = |module, key| member(member(modules, module)?, key);
        let is_enabled = |module| setting(module, "enable")?.as_bool();
        let node_limit = setting("cloudHub", "nodeLimit").and_then(Value::as_u64);

        Some(Self {
            node_limit: node_limit.and_then(|limit| limit.try_into().ok()),
            sync_controller: is_enabled("syncController"),
            dynamic_controller: is_enabled("dynamicController"),
            cloud_stream: is_enabled("cloudStream"),
        })
    }
}

/// cloudcore decodes its configuration as Go's JSON does, without regard to the case of a key.
fn member<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    let (_, value) = object
        .as_object()?
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(key))?;
    Some(value)
}
