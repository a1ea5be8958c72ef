//! Rules that hold for every JSON document that is printed.

use serde_json::{Value, json};

use crate::support::run::Shell;

/// The paths of all empty strings. The value of a label can really be the empty string.
fn empty_strings(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::String(text) if text.is_empty() => vec![path.to_owned()],
        Value::Array(items) => items
            .iter()
            .flat_map(|item| empty_strings(item, path))
            .collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(name, _)| *name != "labels")
            .flat_map(|(name, member)| empty_strings(member, &format!("{path}.{name}")))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn nothing_is_null_and_never_the_empty_string() {
    let shell = Shell::new();
    let edge = json!({"node-role.kubernetes.io/edge": ""});
    let record = |name: &str| {
        json!({
            "apiVersion": "reliablesyncs.kubeedge.io/v1alpha1",
            "kind": "ObjectSync",
            "metadata": {"name": name, "namespace": "plant"},
        })
    };
    let bare_objects = json!({"apiVersion": "v1", "kind": "List", "items": [
        {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "edge-b", "labels": edge}},
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "web", "namespace": "plant"},
            "spec": {"nodeName": "edge-b"},
        },
        record("edge-b.uid"),
        record("nameless"),
    ]});
    shell.write("bare.json", bare_objects.to_string());

    for input in ["bare.json", "$R/ghost-pod", "$R/node-deleted"] {
        for command in [
            "doctor",
            "nodes",
            "pods -A",
            "syncs -A",
            "syncs -A --summary",
            "events -A",
            "forecast --offline 1h",
            "prune-objectsync",
        ] {
            let document = shell
                .run(&format!("edge {command} -o json -f {input}"))
                .json();
            assert_eq!(empty_strings(&document, command), [""; 0], "{input}");
        }
    }
}

#[test]
fn states_and_columns_have_one_name_each() {
    let run = |command: &str| Shell::new().run(&format!("edge {command} --demo"));

    run("syncs --state behind --sort-by version-on-node").exits(0);
    run("syncs --state overdue")
        .exits(2)
        .says("invalid value 'overdue'");
    run("syncs --sort-by acked").refuses("unknown column");
}
