//! JSON and YAML.

use serde::Serialize;

use crate::API_VERSION;

const CANNOT_FAIL: &str = "our documents have only string keys and plain values";

/// The document that every list prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Items<Item> {
    api_version: &'static str,
    kind: &'static str,
    items: Vec<Item>,
}

impl<Item> Items<Item> {
    pub fn new(kind: &'static str, items: Vec<Item>) -> Self {
        Self {
            api_version: API_VERSION,
            kind,
            items,
        }
    }
}

pub fn json(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect(CANNOT_FAIL) + "\n"
}

pub fn json_line(document: &impl Serialize) -> String {
    serde_json::to_string(document).expect(CANNOT_FAIL) + "\n"
}

pub fn yaml(document: &impl Serialize) -> String {
    serde_yaml::to_string(document).expect(CANNOT_FAIL)
}
