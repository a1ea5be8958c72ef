//! The file that `snapshot` writes: a head that says what was read and when, then one object to a line.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::anonymize::Aliases;
use super::json::TypeMeta;
use crate::API_VERSION;
use crate::model::kinds::config_map::CloudcoreSettings;
use crate::model::{Catalog, Resource, Text, Time};
use crate::snapshot::Coverage;
use crate::snapshot::{EdgeStore, Observation, ReadFailure, Snapshot};

const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    captured_at: Time,
    #[serde(default)]
    confirmed: bool,
    kubernetes_version: Option<Text>,
    cloudcore_namespace: Option<Text>,
    cloudcore_version: Option<Text>,
    cloudcore_settings: Option<CloudcoreSettings>,
    #[serde(default)]
    coverage: Coverage,
    #[serde(default)]
    only_nodes: BTreeSet<Text>,
    /// The kinds that are not built in.
    #[serde(default)]
    resources: Vec<Resource>,
    #[serde(default)]
    failures: Vec<Text>,
    #[serde(default)]
    notes: Vec<Text>,
    #[serde(default)]
    history: Vec<Observation>,
    #[serde(default)]
    edge_stores: Vec<EdgeStore>,
}

pub(super) fn is_snapshot(type_meta: &TypeMeta) -> bool {
    type_meta.kind == "Snapshot" && type_meta.api_version.starts_with("kubectl-edge/")
}

pub fn write(snapshot: &Snapshot, anonymize: bool, out: &mut dyn Write) -> io::Result<()> {
    let built_in = Catalog::default();
    let texts = |lines: &[String]| lines.iter().map(|line| Text::from(line.as_str())).collect();
    let head = Head {
        captured_at: snapshot.now,
        confirmed: snapshot.confirmed,
        kubernetes_version: snapshot.kubernetes_version.clone(),
        cloudcore_namespace: snapshot.cloudcore.namespace.clone(),
        cloudcore_version: snapshot
            .cloudcore
            .version
            .map(|version| version.to_string().into()),
        cloudcore_settings: snapshot.cloudcore_settings(),
        coverage: snapshot.coverage.clone(),
        only_nodes: snapshot.only_nodes.clone(),
        resources: snapshot
            .catalog
            .iter()
            .filter(|resource| built_in.get(&resource.kind).is_none())
            .cloned()
            .collect(),
        failures: texts(&snapshot.failure_messages()),
        notes: texts(&snapshot.notes),
        history: snapshot.history.clone(),
        edge_stores: snapshot.edge_stores.clone(),
    };
    let mut aliases = anonymize.then(Aliases::default);
    let mut finished = |mut start: Value, rest: Value| {
        if let (Value::Object(start), Value::Object(rest)) = (&mut start, rest) {
            start.extend(rest);
        }
        if let Some(aliases) = &mut aliases {
            aliases.apply(&mut start);
        }
        start.to_string()
    };
    let head = finished(
        json!({"apiVersion": API_VERSION, "kind": "Snapshot", "version": VERSION}),
        serde_json::to_value(head)?,
    );
    write!(
        out,
        "{},\"items\":[",
        head.strip_suffix('}').unwrap_or(&head)
    )?;
    let mut separator = "\n";
    snapshot.objects.to_json().try_for_each(|(kind, object)| {
        let mut object = object?;
        prune(&mut object);
        let api_version = snapshot
            .catalog
            .get(kind)
            .map(|resource| &resource.api_version);
        let item = finished(
            json!({"apiVersion": api_version, "kind": kind.name}),
            object,
        );
        write!(out, "{}{item}", std::mem::replace(&mut separator, ",\n"))
    })?;
    writeln!(out, "\n]}}")
}

/// Drops what is empty, except where empty means something: the edge label's value is the empty string.
/// It suits only objects, whose fields all have defaults. The head has fields that must be there even when empty.
fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(members) => members.retain(|key, value| {
            if !matches!(key.as_str(), "labels" | "annotations" | "nodeSelector") {
                prune(value);
            }
            match value {
                Value::Null => false,
                Value::String(text) => !text.is_empty(),
                Value::Array(items) => !items.is_empty(),
                Value::Object(inner) => !inner.is_empty(),
                _ => true,
            }
        }),
        _ => {}
    }
}

/// Adds what the head of a saved snapshot says, and returns when it was captured.
pub(super) fn restore(
    head: &[u8],
    snapshot: &mut Snapshot,
    is_first: bool,
) -> Result<Time, String> {
    let head: Value = serde_json::from_slice(head).unwrap_or_default();
    if let Some(version) = head["version"]
        .as_u64()
        .filter(|version| *version > VERSION)
    {
        return Err(format!(
            "it is a snapshot of format {version}, which needs a newer kubectl-edge"
        ));
    }
    let parsed = Head::deserialize(&head)
        .ok()
        .filter(|_| head["version"] == VERSION);
    let head = parsed.ok_or("the head of this snapshot is damaged")?;
    // Two snapshots are two moments, and nothing has confirmed one against the other.
    snapshot.confirmed = head.confirmed && is_first;
    snapshot.kubernetes_version = head
        .kubernetes_version
        .or(snapshot.kubernetes_version.take());
    snapshot.cloudcore.namespace = head.cloudcore_namespace;
    snapshot.cloudcore.version = head
        .cloudcore_version
        .and_then(|version| version.parse().ok());
    snapshot.cloudcore.settings = head.cloudcore_settings;
    snapshot.coverage.merge(head.coverage);
    snapshot.only_nodes.extend(head.only_nodes);
    head.resources
        .into_iter()
        .for_each(|resource| snapshot.catalog.replace(resource));
    head.failures
        .iter()
        .for_each(|failure| snapshot.add_failure(ReadFailure::Saved(failure.clone())));
    snapshot
        .notes
        .extend(head.notes.iter().map(Text::to_string));
    snapshot.history.extend(head.history);
    snapshot.edge_stores.extend(head.edge_stores);
    Ok(head.captured_at)
}
