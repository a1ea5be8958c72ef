//! Logs, watches, edge databases and bundles.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::NONE;
use crate::files::items;
use crate::recordings::recording;
use crate::support::run::Shell;

fn text(name: &str) -> String {
    String::from_utf8(recording(name)).unwrap()
}

#[test]
fn a_log_gives_its_finding_behind_any_prefix_and_among_prose() {
    let shell = Shell::new();
    for (log, finding) in [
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
        for prefix in [
            "",
            "Dec 25 09:00:00 host unit[7]: ",
            "[pod/cloudcore-5d/cloudcore] ",
            "> ",
        ] {
            shell.write(
                "log",
                text(log)
                    .lines()
                    .map(|line| {
                        format!(
                            "{prefix}{}\r\nand then:\n",
                            &line[..line.floor_char_boundary(260)]
                        )
                    })
                    .collect::<String>(),
            );
            assert_eq!(
                shell.run("edge doctor -o json -f log").exits(1).findings(),
                [finding],
                "{prefix}"
            );
        }
        shell.write("log", text(log).replace('\n', "\r"));
        assert_eq!(
            shell.run("edge doctor -o json -f log").exits(1).findings(),
            [finding],
            "bare carriage returns"
        );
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
        assert_eq!(
            shell
                .run(&format!("edge doctor -o json -f $R/{log}"))
                .exits(0)
                .findings(),
            NONE,
            "{log}"
        );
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
    let files = "-f $R/shutdown-early/kubelet-worker-2.log -f $R/uid-mismatch/cloudcore.log -f $R/disconnect-loop/cloudcore.log -f $R/healthy/cluster.json --now 2026-12-25T12:00:00Z";
    assert_eq!(
        shell
            .run(&format!("edge doctor -o json {files}"))
            .exits(0)
            .findings(),
        NONE
    );
    shell
        .run(&format!("edge events {files}"))
        .says("ShutdownTimedOut")
        .says("DeleteSent")
        .says("DroppedAsDeleted");
}

#[test]
fn repeated_deletes_in_a_watch_are_found_however_they_are_joined() {
    let (shell, watch) = (Shell::new(), text("uid-mismatch/watch.json"));
    shell.write("joined", watch.replace('\n', ""));
    assert_eq!(
        shell.run("edge doctor -o json -f joined").findings(),
        ["sync-uid-mismatch aggregator error"]
    );
    shell.write(
        "once",
        watch.lines().find(|line| line.contains("DELETED")).unwrap(),
    );
    assert_eq!(
        shell.run("edge doctor -o json -f once").exits(0).findings(),
        NONE
    );
    let with_state = shell.run("edge doctor -o json -f $R/uid-mismatch --only sync-uid-mismatch");
    assert_eq!(with_state.each("findings", &["/node"]), ["atlas-1"]);
}

#[test]
fn a_keadm_archive_gives_its_database_and_nothing_else() {
    let (shell, database) = (Shell::new(), recording("ghost-pod/edgecore-edge-b.db"));
    shell.write("edgecore/edgecore.db", &database);
    shell.write("edgecore/server.key", "canary-key");
    shell.write("system/history", text("uid-mismatch/cloudcore.log"));
    shell
        .run("tar czf edge.tar.gz edgecore system && mkdir tmp")
        .exits(0);
    let [alone, packed] = ["edgecore/edgecore.db", "edge.tar.gz"].map(|file| {
        shell
            .run(&format!(
                "TMPDIR=tmp edge doctor -o json -f $R/ghost-pod/cluster.json -f {file}"
            ))
            .findings()
    });
    assert!(alone.contains(&"edge-ghost-pod logger-1 error".into()));
    assert_eq!(alone, packed);
    assert_eq!(
        std::fs::read(shell.path("edgecore/edgecore.db")).unwrap(),
        database
    );
    assert_eq!(
        shell.run("ls tmp edgecore").stdout,
        "edgecore:\nedgecore.db\nserver.key\n\ntmp:\n"
    );
}

#[test]
fn trace_adds_what_the_edge_really_holds() {
    Shell::new()
        .run("edge trace cm/sensor-config -f $R/silent-watch")
        .says("not in meta_v2")
        .says("kubectl edge resync configmap/sensor-config");
}

/// Lays a recording out as troubleshoot.sh does, which collects no Secrets.
fn write_bundle(shell: &Shell, name: &str) {
    let mut files = BTreeMap::<String, Vec<Value>>::new();
    for item in items(name)
        .into_iter()
        .filter(|item| item["kind"] != "Secret")
    {
        let (kind, namespace) = (
            item["kind"].as_str().unwrap().to_lowercase(),
            item["metadata"]["namespace"].as_str(),
        );
        let plural = if kind.ends_with('s') {
            kind
        } else {
            kind + "s"
        };
        let stem = if plural.ends_with("objectsyncs") {
            format!("custom-resources/{plural}.reliablesyncs.kubeedge.io")
        } else {
            plural
        };
        files
            .entry(namespace.map_or(stem.clone(), |namespace| format!("{stem}/{namespace}")))
            .or_default()
            .push(item);
    }
    for (stem, items) in files {
        let content = if stem.starts_with("custom") {
            json!(items)
        } else {
            json!({"kind": format!("{}List", items[0]["kind"].as_str().unwrap()), "apiVersion": items[0]["apiVersion"], "items": items})
        };
        shell.write(
            &format!("bundle/cluster-resources/{stem}.json"),
            content.to_string(),
        );
        shell.write(
            &format!("bundle/cluster-resources/{stem}.yaml"),
            serde_yaml::to_string(&content).unwrap(),
        );
    }
    shell.write(
        "bundle/version.yaml",
        "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec:\n  versionNumber: 0.1.0\n",
    );
    shell.write("bundle/analysis.json", "[]");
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
        assert_eq!(
            shell
                .run(command)
                .exits(1)
                .says("secrets: not in the input")
                .findings(),
            expected
        );
    }
    let gone = "edge doctor -o json -f bundle --only sync-object-gone";
    assert_eq!(
        shell
            .run(&format!("rm bundle/cluster-resources/pods/plant.*; {gone}"))
            .findings(),
        NONE
    );
    shell.write(
        "bundle/cluster-resources/pods/plant.json",
        r#"{"kind": "PodList", "apiVersion": "v1", "items": []}"#,
    );
    assert!(shell.run(gone).findings().len() > 10);
}

#[test]
fn a_snapshot_of_one_node_says_nothing_of_the_others() {
    let shell = Shell::new();
    for node in ["edge-a", "edge-b"] {
        shell
            .run(&format!(
                "edge snapshot -f $R/offline/cluster.json --node {node} {node}.json"
            ))
            .exits(0);
    }
    let with_database =
        shell.run("edge doctor -o json -f edge-a.json -f $R/offline/edgecore-edge-b.db");
    assert_eq!(
        with_database
            .exits(0)
            .says("saved for edge-a, so other nodes are left out")
            .findings(),
        NONE
    );
    assert_eq!(
        shell
            .run("edge nodes -o json -f edge-a.json")
            .each("items", &["/name"]),
        ["edge-a"]
    );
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
    let whole = shell
        .run("edge doctor -o json -f $R/offline/cluster.json --node edge-a --node edge-b")
        .findings();
    assert_eq!(
        shell
            .run("edge doctor -o json -f edge-a.json -f edge-b.json")
            .findings(),
        whole
    );
    let anonymous = shell.run("edge snapshot -f edge-b.json --anonymize | edge nodes -o json -f -");
    assert_eq!(anonymous.each("items", &["/state"]), ["offline"]);
}
