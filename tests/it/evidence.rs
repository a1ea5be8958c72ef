//! Logs, watches, edge databases and bundles.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::NONE;
use crate::files::items;
use crate::recordings::recording;
use crate::support::run::Shell;

fn recorded_text(name: &str) -> String {
    String::from_utf8(recording(name)).unwrap()
}

/// The log as someone may paste it: each line has a prefix, is cut short, and is followed by prose.
fn as_pasted(log: &str, prefix: &str) -> String {
    let mut pasted = String::new();
    for line in log.lines() {
        let start = &line[..line.floor_char_boundary(260)];
        pasted += &format!("{prefix}{start}\r\nand then:\n");
    }
    pasted
}

#[test]
fn a_log_gives_its_finding_behind_any_prefix_and_among_prose() {
    let shell = Shell::new();
    let prefixes = [
        "",
        "Dec 25 09:00:00 host unit[7]: ",
        "[pod/cloudcore-5d/cloudcore] ",
        "> ",
    ];

    for (name, finding) in [
        (
            "daemonset-replaced/controller-manager.log",
            "daemonset-pod-failed-on-reconnect cache-n4tf2 warning",
        ),
        (
            "shutdown-early/kubelet-worker-2.log",
            "pod-stale-after-shutdown resolver-58d46f57cb-8pz69 error",
        ),
        (
            "uid-mismatch/cloudcore.log",
            "sync-uid-mismatch aggregator error",
        ),
        (
            "disconnect-loop/cloudcore.log",
            "sync-disconnect-loop edge-a error",
        ),
    ] {
        let log = recorded_text(name);

        for prefix in prefixes {
            shell.write("log", as_pasted(&log, prefix));
            let run = shell.run("edge doctor -o json -f log").exits(1);
            assert_eq!(run.findings(), [finding], "{prefix}");
        }

        shell.write("log", log.replace('\n', "\r"));
        let run = shell.run("edge doctor -o json -f log").exits(1);
        assert_eq!(run.findings(), [finding], "bare carriage returns");
    }
}

#[test]
fn ordinary_logs_raise_nothing_and_fill_the_timeline() {
    let shell = Shell::new();

    for log in [
        "healthy/cloudcore.log",
        "healthy/controller-manager.log",
        "healthy/edgecore-edge-a.log",
        "offline/cloudcore.log",
        "offline/controller-manager.log",
        "ghost-pod/cloudcore.log",
        "daemonset-replaced/cloudcore.log",
        "shutdown/controller-manager.log",
    ] {
        let run = shell
            .run(&format!("edge doctor -o json -f $R/{log}"))
            .exits(0);
        assert_eq!(run.findings(), NONE, "{log}");
    }

    shell
        .run("edge events -f $R/offline/cloudcore.log --node edge-b")
        .exits(0)
        .says("Connected")
        .says("Disconnected");
}

#[test]
fn a_fault_that_newer_state_shows_to_be_over_stays_only_on_the_timeline() {
    let shell = Shell::new();
    let input = "-f $R/shutdown-early/kubelet-worker-2.log \
                 -f $R/uid-mismatch/cloudcore.log \
                 -f $R/disconnect-loop/cloudcore.log \
                 -f $R/healthy/cluster.json \
                 --now 2026-12-25T12:00:00Z";

    let doctor = shell.run(&format!("edge doctor -o json {input}")).exits(0);
    assert_eq!(doctor.findings(), NONE);

    shell
        .run(&format!("edge events {input}"))
        .says("ShutdownTimedOut")
        .says("DeleteSent")
        .says("DroppedAsDeleted");
}

#[test]
fn repeated_deletes_in_a_watch_are_found_however_they_are_joined() {
    let shell = Shell::new();
    let watch = recorded_text("uid-mismatch/watch.json");

    shell.write("joined", watch.replace('\n', ""));
    let joined = shell.run("edge doctor -o json -f joined");
    assert_eq!(joined.findings(), ["sync-uid-mismatch aggregator error"]);

    // A single delete is normal.
    let first_delete = watch.lines().find(|line| line.contains("DELETED")).unwrap();
    shell.write("once", first_delete);
    let once = shell.run("edge doctor -o json -f once").exits(0);
    assert_eq!(once.findings(), NONE);

    let with_state = shell.run("edge doctor -o json -f $R/uid-mismatch --only sync-uid-mismatch");
    assert_eq!(with_state.each("findings", &["/node"]), ["atlas-1"]);
}

#[test]
fn a_keadm_archive_gives_its_database_and_nothing_else() {
    let shell = Shell::new();
    let database = recording("ghost-pod/edgecore-edge-b.db");
    shell.write("edgecore/edgecore.db", &database);
    shell.write("edgecore/server.key", "canary-key");
    shell.write(
        "system/history",
        recorded_text("uid-mismatch/cloudcore.log"),
    );
    shell
        .run("tar czf edge.tar.gz edgecore system && mkdir tmp")
        .exits(0);

    let doctor = "TMPDIR=tmp edge doctor -o json -f $R/ghost-pod/cluster.json";
    let from_database = shell
        .run(&format!("{doctor} -f edgecore/edgecore.db"))
        .findings();
    let from_archive = shell.run(&format!("{doctor} -f edge.tar.gz")).findings();

    assert!(from_database.contains(&"edge-ghost-pod logger-1 error".into()));
    assert_eq!(from_database, from_archive);

    // The database is unchanged, and no file was left behind.
    let database_after = std::fs::read(shell.path("edgecore/edgecore.db")).unwrap();
    assert_eq!(database_after, database);
    assert_eq!(
        shell.run("ls tmp edgecore").stdout,
        "edgecore:\nedgecore.db\nserver.key\n\ntmp:\n"
    );
}

#[test]
fn trace_adds_what_the_edge_really_holds() {
    Shell::new()
        .run("edge trace cm/sensor-config -f $R/silent-watch")
        .says("but the metaserver does not list it")
        .says("kubectl edge resync configmap/sensor-config");
}

/// Writes a recording to the directory `bundle`, in the layout of troubleshoot.sh.
fn write_bundle(shell: &Shell, recording: &str) {
    let mut files = BTreeMap::<String, Vec<Value>>::new();
    for item in items(recording) {
        // troubleshoot.sh collects no Secrets.
        if item["kind"] != "Secret" {
            files.entry(bundle_file_stem(&item)).or_default().push(item);
        }
    }

    for (stem, items) in files {
        let content = if stem.starts_with("custom-resources/") {
            json!(items)
        } else {
            json!({
                "kind": format!("{}List", items[0]["kind"].as_str().unwrap()),
                "apiVersion": items[0]["apiVersion"],
                "items": items,
            })
        };

        let path = format!("bundle/cluster-resources/{stem}");
        shell.write(&format!("{path}.json"), content.to_string());
        shell.write(
            &format!("{path}.yaml"),
            serde_yaml::to_string(&content).unwrap(),
        );
    }

    let version = "apiVersion: troubleshoot.sh/v1beta2\n\
                   kind: SupportBundle\n\
                   spec:\n  versionNumber: 0.1.0\n";
    shell.write("bundle/version.yaml", version);
    shell.write("bundle/analysis.json", "[]");
}

/// Where a bundle has this object, below `cluster-resources` and without the file extension.
fn bundle_file_stem(item: &Value) -> String {
    let mut plural = item["kind"].as_str().unwrap().to_lowercase();
    if !plural.ends_with('s') {
        plural.push('s');
    }

    let resource = if plural.ends_with("objectsyncs") {
        format!("custom-resources/{plural}.reliablesyncs.kubeedge.io")
    } else {
        plural
    };

    match item["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("{resource}/{namespace}"),
        None => resource,
    }
}

#[test]
fn a_support_bundle_covers_what_it_really_holds() {
    let shell = Shell::new();
    write_bundle(&shell, "offline");
    let expected = shell
        .run("edge doctor -o json -f $R/offline/cluster.json")
        .findings();

    for command in [
        "edge doctor -o json -f bundle",
        "tar czf b.tar.gz bundle; edge doctor -o json -f b.tar.gz",
    ] {
        let run = shell
            .run(command)
            .exits(1)
            .says("secrets: not in the input");
        assert_eq!(run.findings(), expected);
    }

    // Without a file for the namespace, its pods are unknown.
    let find_gone_objects = "edge doctor -o json -f bundle --only sync-object-gone";
    shell.run("rm bundle/cluster-resources/pods/plant.*");
    assert_eq!(shell.run(find_gone_objects).findings(), NONE);

    // With an empty list, they are gone, unless their owners still count them.
    let no_pods = r#"{"kind": "PodList", "apiVersion": "v1", "items": []}"#;
    shell.write("bundle/cluster-resources/pods/plant.json", no_pods);
    assert_eq!(shell.run(find_gone_objects).findings(), NONE);
    shell.run("cd bundle/cluster-resources && rm -rf daemonsets replicasets statefulsets");
    assert!(shell.run(find_gone_objects).findings().len() > 10);
}

#[test]
fn a_snapshot_of_one_node_says_nothing_of_the_others() {
    let shell = Shell::new();
    for node in ["edge-a", "edge-b"] {
        let line = format!("edge snapshot -f $R/offline/cluster.json --node {node} {node}.json");
        shell.run(&line).exits(0);
    }

    // The database of edge-b must not be compared with a snapshot that leaves edge-b out.
    let with_database = shell
        .run("edge doctor -o json -f edge-a.json -f $R/offline/edgecore-edge-b.db")
        .exits(0)
        .says("saved for edge-a, so other nodes are left out");
    assert_eq!(with_database.findings(), NONE);

    let nodes = shell.run("edge nodes -o json -f edge-a.json");
    assert_eq!(nodes.each("items", &["/name"]), ["edge-a"]);

    for command in [
        "doctor --node edge-b",
        "nodes edge-b",
        "forecast edge-b --offline 1h",
        "trace cm/sensor-config --node edge-b",
    ] {
        shell
            .run(&format!("edge {command} -f edge-a.json"))
            .refuses("saved for edge-a, not for edge-b");
    }

    // Together, the two snapshots cover both nodes.
    let from_dump =
        shell.run("edge doctor -o json -f $R/offline/cluster.json --node edge-a --node edge-b");
    let from_snapshots = shell.run("edge doctor -o json -f edge-a.json -f edge-b.json");
    assert_eq!(from_snapshots.findings(), from_dump.findings());

    let anonymous = shell.run("edge snapshot -f edge-b.json --anonymize | edge nodes -o json -f -");
    assert_eq!(anonymous.each("items", &["/state"]), ["offline"]);
}
