//! Kubernetes objects, cut down to the fields that the checks use.
//!
//! The types keep the API's own shape. That makes them the allow-list: a field that is not declared here is never
//! held in memory, and so cannot reach an output or a saved snapshot.

mod config;
mod event;
pub mod kind;
mod list;
mod meta;
mod node;
mod placement;
mod pod;
mod record;
mod selector;
mod text;
mod time;
mod workload;

pub use config::{CloudcoreSettings, Plain};
pub use event::Event;
pub use kind::{Catalog, Kind, Resource};
pub use list::{Labels, List};
pub use meta::{HasMeta, IGNORE_ANNOTATION, Meta, Object, RESYNC_ANNOTATION, TUNNEL_ANNOTATION};
pub use node::{Condition, EDGE_LABEL, Lease, Node};
pub use placement::{NOT_READY, Taint, Toleration, UNREACHABLE};
pub use pod::{Pod, PodSpec};
pub use record::{Acknowledged, Record};
pub use selector::Selector;
pub use text::{Text, printable};
pub use time::{Span, Time};
pub use workload::Workload;

use serde::{Deserialize, Deserializer};

/// Reads `null` as the default value, as Go does.
fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
