//! JSON and YAML. This is the only module that writes YAML.

use serde::Serialize;

use crate::API_VERSION;

/// What every query command prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Items<Item, More = ()> {
    api_version: &'static str,
    kind: &'static str,
    #[serde(flatten)]
    more: More,
    items: Vec<Item>,
}

impl<Item> Items<Item> {
    pub fn new(kind: &'static str, items: Vec<Item>) -> Self {
        Self {
            api_version: API_VERSION,
            kind,
            more: (),
            items,
        }
    }

    /// Adds the fields of `more` before the items.
    pub fn with<More>(self, more: More) -> Items<Item, More> {
        Items {
            api_version: self.api_version,
            kind: self.kind,
            more,
            items: self.items,
        }
    }
}

const ALWAYS_WORKS: &str = "our documents have only string keys and plain values";

pub fn json(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect(ALWAYS_WORKS) + "\n"
}

pub fn json_line(document: &impl Serialize) -> String {
    serde_json::to_string(document).expect(ALWAYS_WORKS) + "\n"
}

pub fn yaml(document: &impl Serialize) -> String {
    serde_yaml::to_string(document).expect(ALWAYS_WORKS)
}
