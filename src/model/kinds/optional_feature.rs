//! The kinds of KubeEdge's optional features. The checks mostly ask only whether a controller has
//! acted on them.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::model::registry::{ApiNames, ApiObject, register_kind};
use crate::model::{HasMeta, List, Meta, Text, nullable};

register_kind!(NODE_GROUP: Controlled = ApiNames {
    group: "apps.kubeedge.io",
    version: "v1alpha1",
    kind: "NodeGroup",
    short_names: &[],
    namespaced: false,
});

register_kind!(EDGE_APPLICATION: Controlled = ApiNames {
    group: "apps.kubeedge.io",
    version: "v1alpha1",
    kind: "EdgeApplication",
    short_names: &[],
    namespaced: true,
});

register_kind!(RULE: Controlled = ApiNames {
    group: "rules.kubeedge.io",
    version: "v1",
    kind: "Rule",
    short_names: &[],
    namespaced: true,
});

register_kind!(SERVICE_ACCOUNT_ACCESS: ServiceAccountAccess = ApiNames {
    group: "policy.kubeedge.io",
    version: "v1alpha1",
    kind: "ServiceAccountAccess",
    short_names: &[],
    namespaced: true,
});

/// An object that does nothing without its controller. Its spec can hold whole Secrets.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Controlled {
    pub metadata: Meta,
    #[serde(skip_serializing)]
    spec: Option<IgnoredAny>,
    #[serde(skip_serializing, deserialize_with = "nullable")]
    status: BTreeMap<Text, IgnoredAny>,
    /// Not a field of the API. A snapshot saves this field in place of the spec and the status.
    pub lacks_status: bool,
}

impl HasMeta for Controlled {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for Controlled {
    fn finish_parsing(&mut self, _json: &[u8]) {
        self.lacks_status |= self.spec.is_some() && self.status.is_empty();
    }
}

/// A service account's permissions, which cloudcore sends to the nodes that run its pods.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ServiceAccountAccess {
    pub metadata: Meta,
    #[serde(deserialize_with = "nullable")]
    pub status: AccessStatus,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AccessStatus {
    pub node_list: List<Text>,
}

impl HasMeta for ServiceAccountAccess {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for ServiceAccountAccess {}
