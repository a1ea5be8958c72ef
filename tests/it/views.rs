//! What the commands print for the recordings.

use crate::support::run::Shell;

const OFFLINE: &str = "-f $R/offline/cluster.json";

/// Runs the commands, and shows each one with its output and its exit status.
fn transcript(commands: &[&str]) -> String {
    transcript_with_input(commands, "")
}

/// Like [`transcript`], but adds the flags `input` to each command, without showing them.
fn transcript_with_input(commands: &[&str], input: &str) -> String {
    let shell = Shell::new();

    let mut text = String::new();
    for command in commands {
        let run = shell.run(&format!("{command} {input}"));
        text += &format!(
            "$ {command}\n{}{}[{}]\n\n",
            run.stdout, run.stderr, run.status
        );
    }
    text
}

#[test]
fn doctor() {
    let commands = [
        "edge doctor",
        "edge doctor --node edge-a",
        "edge doctor -o markdown",
        "edge doctor -o nagios",
        "edge doctor -o prometheus",
    ];

    insta::assert_snapshot!(transcript_with_input(&commands, OFFLINE));
}

#[test]
fn doctor_on_other_faults() {
    let commands = [
        "edge doctor -f $R/shutdown",
        "edge doctor -f $R/ghost-pod",
        "edge doctor -f $R/daemonset-failed",
        "edge doctor -f $R/node-deleted",
    ];

    insta::assert_snapshot!(transcript(&commands));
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

    let mut text = transcript_with_input(&commands, OFFLINE);
    text += &transcript_with_input(
        &["edge nodes --all --no-headers"],
        "-f $R/shutdown/cluster.json",
    );

    insta::assert_snapshot!(text);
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

    let mut text = transcript_with_input(&commands, OFFLINE);
    text += &transcript(&[
        "edge pods --problems -f $R/daemonset-failed",
        "edge pods --all --problems -f $R/shutdown-early",
    ]);

    insta::assert_snapshot!(text);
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

    insta::assert_snapshot!(transcript_with_input(&commands, OFFLINE));
}

#[test]
fn events() {
    let input = "-f $R/daemonset-replaced/cluster.json";
    let commands = [
        "edge events --node arm5 --since 3m",
        "edge events --node arm5 --problems -o wide",
        "edge events --since 1s",
    ];

    insta::assert_snapshot!(transcript_with_input(&commands, input));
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

    let mut text = transcript_with_input(&commands, OFFLINE);
    text += &transcript_with_input(
        &["edge trace secret/broker-login"],
        "-f $R/ghost-pod/cluster.json",
    );

    insta::assert_snapshot!(text);
}

#[test]
fn forecast_and_plans() {
    let commands = [
        "edge forecast --offline 1h -f $R/daemonset-at-risk",
        "edge prune-objectsync -f $R/uid-mismatch",
        "edge prune-objectsync --include-pending-deletes --kind pod -f $R/offline",
        "edge resync --wedged -f $R/ghost-pod",
    ];

    insta::assert_snapshot!(transcript(&commands));
}

#[test]
fn both_event_apis_give_one_timeline_with_series_counts() {
    let shell = Shell::new();
    let event = r#"{
        "apiVersion": "events.k8s.io/v1",
        "kind": "Event",
        "metadata": {"name": "e", "namespace": "default"},
        "regarding": {"kind": "Node", "name": "edge-a"},
        "reason": "NodeNotReady",
        "note": "down",
        "eventTime": "2026-12-25T09:00:00.000000Z",
        "series": {"count": 4, "lastObservedTime": "2026-12-25T09:30:00.000000Z"}
    }"#;
    shell.write("events", event);

    let run = shell.run("edge events -f events -o json");

    assert_eq!(
        run.each("items", &["/node", "/count", "/time", "/message"]),
        ["edge-a 4 2026-12-25T09:30:00Z down"]
    );
}

#[test]
fn long_names_fit_the_terminal_and_are_whole_in_a_pipe() {
    let shell = Shell::new();
    let long_name = "edge-b-".repeat(12) + "end";
    shell
        .run(&format!(
            "sed s/edge-b/{long_name}/g $R/offline/cluster.json > long"
        ))
        .exits(0);

    for command in ["nodes", "pods", "syncs", "trace cm/sensor-config"] {
        shell
            .run(&format!("edge {command} -f long"))
            .says(&long_name);

        for width in [80, 120] {
            let output = shell
                .run(&format!("COLUMNS={width} edge {command} -f long"))
                .stdout;

            // The table ends at the first empty line.
            for row in output.lines().take_while(|line| !line.is_empty()) {
                assert!(row.chars().count() <= width, "{output}");
            }
        }
    }
}

#[test]
fn colour_and_strips_are_for_terminals() {
    let shell = Shell::new();
    let has_colour = |line: &str| shell.run(line).stdout.contains('\u{1b}');

    assert!(!has_colour("edge doctor --demo"));
    assert!(has_colour("edge doctor --demo --color always"));
    assert!(has_colour("edge nodes --demo --color=always"));

    assert!(has_colour(&on_a_terminal("edge doctor --demo")));
    assert!(!has_colour(&on_a_terminal("NO_COLOR=1 edge doctor --demo")));
    assert!(!has_colour(&on_a_terminal(
        "edge doctor --demo --color never"
    )));

    let events = "edge events -f $R/daemonset-replaced";
    shell
        .run(&on_a_terminal(&format!("NO_COLOR=1 {events}")))
        .says("░█");
    shell.run(events).never_says("█");
}

/// Wraps a command line so that it runs on a pseudo-terminal. The line must have no single quote.
pub fn on_a_terminal(line: &str) -> String {
    if cfg!(target_os = "linux") {
        format!("script -qec '{line}' /dev/null")
    } else {
        format!("script -q /dev/null sh -c '{line}'")
    }
}
