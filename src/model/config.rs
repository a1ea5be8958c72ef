//! Objects of which only the metadata is kept, and the one exception: cloudcore's own ConfigMap.

use serde::{Deserialize, Serialize};

use super::{HasMeta, Meta};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plain {
    pub metadata: Meta,
    #[serde(skip)]
    pub cloudcore_settings: Option<CloudcoreSettings>,
}

/// What the checks need from `cloudcore.yaml`. `None` means that the file leaves it to cloudcore's default.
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
    pub fn from_config_map(json: &[u8]) -> Option<Self> {
        let config_map: serde_json::Value = serde_json::from_slice(json).ok()?;
        let file: serde_json::Value = serde_saphyr::from_str(config_map["data"]["cloudcore.yaml"].as_str()?).ok()?;
        let modules = file["modules"].as_object()?;
        // cloudcore decodes its configuration as Go's JSON does, without regard to case.
        let setting = |module: &str, key: &str| {
            let (_, module) = modules.iter().find(|(name, _)| name.eq_ignore_ascii_case(module))?;
            module.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
        };
        let enabled = |module| setting(module, "enable")?.as_bool();
        Some(Self {
            node_limit: setting("cloudHub", "nodeLimit").and_then(|limit| limit.as_u64()?.try_into().ok()),
            sync_controller: enabled("syncController"),
            dynamic_controller: enabled("dynamicController"),
            cloud_stream: enabled("cloudStream"),
        })
    }
}

impl HasMeta for Plain {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}
