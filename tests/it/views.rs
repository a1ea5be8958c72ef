//! What the commands print for the recordings.

use crate::support::run::Shell;

const OFFLINE: &str = "-f $R/offline/cluster.json";

fn transcript(commands: &[&str], files: &str) -> String {
    let shell = Shell::new();
    let entry = |command: &&str| {
        let run = shell.run(&format!("{command} {files}"));
        format!(
            "$ {command}\n{}{}[{}]\n\n",
            run.stdout, run.stderr, run.status
        )
    };
    commands.iter().map(entry).collect()
}

#[test]
fn doctor() {
    insta::assert_snapshot!(transcript(
        &[
            "edge doctor",
            "edge doctor --node edge-a",
            "edge doctor -o markdown",
            "edge doctor -o nagios",
            "edge doctor -o prometheus"
        ],
        OFFLINE
    ));
}

#[test]
fn doctor_on_other_faults() {
    let folders = ["shutdown", "ghost-pod", "daemonset-failed", "node-deleted"]
        .map(|name| format!("edge doctor -f $R/{name}"));
    insta::assert_snapshot!(transcript(&folders.each_ref().map(String::as_str), ""));
}

#[test]
fn nodes() {
    let commands = [
        "COLUMNS=80 edge nodes",
        "edge nodes -o wide --sort-by since",
        "edge nodes --problems -o json",
        "edge nodes -l kubernetes.io/hostname=edge-a -o name",
        "edge nodes edge-b",
        "edge nodes edge-c",
    ];
    insta::assert_snapshot!(
        transcript(&commands, OFFLINE)
            + &transcript(
                &["edge nodes --all --no-headers"],
                "-f $R/shutdown/cluster.json"
            )
    );
}

#[test]
fn pods() {
    let commands = [
        "COLUMNS=80 edge pods",
        "edge pods --node edge-b -o wide",
        "edge pods -l app=aggregator --problems -o yaml",
        "edge pods -n other",
        "edge pods --sort-by nmae",
    ];
    let others = [
        "edge pods --problems -f $R/daemonset-failed",
        "edge pods --all --problems -f $R/shutdown-early",
    ];
    insta::assert_snapshot!(transcript(&commands, OFFLINE) + &transcript(&others, ""));
}

#[test]
fn syncs() {
    let commands = [
        "edge syncs --problems",
        "edge objectsyncs --kind svc -o json",
        "edge syncs --state object-gone -o name",
        "edge syncs --summary --node edge-b",
        "edge syncs --kind secert",
    ];
    insta::assert_snapshot!(transcript(&commands, OFFLINE));
}

#[test]
fn events() {
    let commands = [
        "edge events --node arm5 --since 3m",
        "edge events --node arm5 --problems -o wide",
        "edge events --since 1s",
    ];
    insta::assert_snapshot!(transcript(
        &commands,
        "-f $R/daemonset-replaced/cluster.json"
    ));
}

#[test]
fn trace() {
    let commands = [
        "edge trace cm/sensor-config",
        "edge trace cm sensor-config --skip-offline",
        "edge trace ds/sensor --node edge-b",
        "edge trace po/db-0 -o json",
        "edge trace po/logger-1",
        "edge trace cm/sensor-confg",
        "edge trace cm/kube-root-ca.crt",
    ];
    insta::assert_snapshot!(
        transcript(&commands, OFFLINE)
            + &transcript(
                &["edge trace secret/broker-login"],
                "-f $R/ghost-pod/cluster.json"
            )
    );
}

#[test]
fn forecast_and_plans() {
    let commands = [
        "edge forecast --offline 1h -f $R/daemonset-at-risk",
        "edge prune-objectsync -f $R/uid-mismatch",
        "edge prune-objectsync --include-pending-deletes --kind pod -f $R/offline",
        "edge resync --wedged -f $R/ghost-pod",
    ];
    insta::assert_snapshot!(transcript(&commands, ""));
}

#[test]
fn both_event_apis_give_one_timeline_with_series_counts() {
    let shell = Shell::new();
    shell.write("events", r#"{"apiVersion": "events.k8s.io/v1", "kind": "Event", "metadata": {"name": "e", "namespace": "default"},
        "regarding": {"kind": "Node", "name": "edge-a"}, "reason": "NodeNotReady", "note": "down", "eventTime": "2026-12-25T09:00:00.000000Z",
        "series": {"count": 4, "lastObservedTime": "2026-12-25T09:30:00.000000Z"}}"#);
    let run = shell.run("edge events -f events -o json");
    assert_eq!(
        run.each("items", &["/node", "/count", "/time", "/message"]),
        ["edge-a 4 2026-12-25T09:30:00Z down"]
    );
}

#[test]
fn long_names_fit_the_terminal_and_are_whole_in_a_pipe() {
    let (shell, long) = (Shell::new(), "edge-b-".repeat(12) + "end");
    shell
        .run(&format!(
            "sed s/edge-b/{long}/g $R/offline/cluster.json > long"
        ))
        .exits(0);
    for command in ["nodes", "pods", "syncs", "trace cm/sensor-config"] {
        shell.run(&format!("edge {command} -f long")).says(&long);
        for width in [80, 120] {
            let table = shell
                .run(&format!("COLUMNS={width} edge {command} -f long"))
                .stdout;
            assert!(
                table
                    .lines()
                    .take_while(|line| !line.is_empty())
                    .all(|line| line.chars().count() <= width),
                "{table}"
            );
        }
    }
}

#[test]
fn colour_and_strips_are_for_terminals() {
    let shell = Shell::new();
    let has_colour = |line: &str| shell.run(line).stdout.contains('\u{1b}');
    assert!(
        !has_colour("edge doctor --demo")
            && has_colour("edge doctor --demo --color always")
            && has_colour("edge nodes --demo --color=always")
    );
    assert!(has_colour(&on_a_terminal("edge doctor --demo")));
    assert!(
        !has_colour(&on_a_terminal("NO_COLOR=1 edge doctor --demo"))
            && !has_colour(&on_a_terminal("edge doctor --demo --color never"))
    );
    shell
        .run(&on_a_terminal(
            "NO_COLOR=1 edge events -f $R/daemonset-replaced",
        ))
        .says("░█");
    assert!(
        !shell
            .run("edge events -f $R/daemonset-replaced")
            .stdout
            .contains('█')
    );
}

pub fn on_a_terminal(line: &str) -> String {
    if cfg!(target_os = "linux") {
        format!("script -qec '{line}' /dev/null")
    } else {
        format!("script -q /dev/null sh -c '{line}'")
    }
}
