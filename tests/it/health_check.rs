//! `doctor` in scripts.

use serde_json::Value;

use crate::NONE;
use crate::support::run::{CHECKOUT, Shell};

const FORMATS: [&str; 7] = [
    "table",
    "wide",
    "json",
    "yaml",
    "junit",
    "prometheus",
    "markdown",
];

#[test]
fn healthy_faulty_broken_and_blind_differ_by_status_in_every_format() {
    let shell = Shell::new();
    shell
        .run("head -c 3000 $R/healthy/cluster.json > cut")
        .exits(0);
    for (input, status, nagios) in [
        ("$R/healthy", 0, "0 OK"),
        ("$R/offline", 1, "1 WARNING"),
        ("$R/shutdown", 1, "2 CRITICAL"),
        ("missing", 2, "3 UNKNOWN"),
        ("$R/healthy -f cut", 3, "3 UNKNOWN"),
    ] {
        for format in FORMATS {
            let run = shell
                .run(&format!("edge doctor -f {input} -o {format}"))
                .exits(status);
            assert!(
                status == 2 || run.stdout.contains("tunnel-broken"),
                "{format} does not list the skipped checks"
            );
        }
        let run = shell.run(&format!("edge doctor -f {input} -o nagios"));
        assert_eq!(
            (
                format!("{} {}", run.status, run.stdout.split(' ').nth(1).unwrap()).as_str(),
                run.stdout.lines().count()
            ),
            (nagios, 1)
        );
        assert_eq!(
            shell
                .run(&format!("edge doctor -f {input} --quiet"))
                .exits(status)
                .stdout,
            ""
        );
    }
    shell.run("edge doctor --no-such-flag").exits(2);
    shell
        .run("edge doctor -o nagios --no-such-flag")
        .exits(3)
        .says("KUBEEDGE UNKNOWN");
}

pub fn assert_fits_the_schema(report: &Value) {
    let schema = serde_json::from_slice(
        &std::fs::read(format!("{CHECKOUT}/docs/report.schema.json")).unwrap(),
    )
    .unwrap();
    jsonschema::validate(&schema, report).unwrap();
    let mut broken = report.clone();
    broken["summary"]["error"] = "many".into();
    assert!(!jsonschema::is_valid(&schema, &broken));
}

#[test]
fn real_reports_fit_the_schema_and_yaml_says_the_same() {
    let shell = Shell::new();
    shell.run("edge doctor --demo -o json > base");
    for arguments in [
        "--demo",
        "-f $R/ghost-pod",
        "-f $R/uid-mismatch/cloudcore.log",
        "-f $R/shutdown --baseline base --ignore node-offline",
    ] {
        let report = shell
            .run(&format!("edge doctor {arguments} -o json"))
            .json();
        assert_fits_the_schema(&report);
        assert_eq!(
            serde_yaml::from_str::<Value>(
                &shell
                    .run(&format!("edge doctor {arguments} -o yaml"))
                    .stdout
            )
            .unwrap(),
            report
        );
    }
}

#[test]
fn junit_counts_its_own_cases() {
    let run = Shell::new().run("edge doctor -f $R/shutdown/cluster.json -o junit --fail-on error");
    let document = roxmltree::Document::parse(&run.stdout).unwrap();
    let count = |tag: &str| {
        document
            .descendants()
            .filter(|node| node.has_tag_name(tag))
            .count()
            .to_string()
    };
    let stated = ["tests", "failures", "skipped"]
        .map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(
        stated,
        [count("testcase"), count("failure"), count("skipped")]
    );
    assert_eq!(stated[1], "3");
}

#[test]
fn fail_on_only_and_ignore_decide_the_status_and_drop_nothing() {
    let shell = Shell::new();
    let doctor = |flags: &str| {
        shell.run(&format!(
            "edge doctor -f $R/shutdown/cluster.json -o json {flags}"
        ))
    };
    for (flags, status) in [
        ("--fail-on never", 0),
        ("--fail-on error --only node-offline", 0),
        ("--only sync-wedged", 0),
        ("--ignore node-offline --fail-on error", 1),
        (
            "--fail-on error --ignore 'pod-stuck-terminating=plant/*'",
            0,
        ),
        (
            "--fail-on error --ignore 'pod-stuck-terminating=plant/dns-*'",
            1,
        ),
    ] {
        let summary = doctor(flags).exits(status).json()["summary"].clone();
        assert_eq!(
            summary
                .as_object()
                .unwrap()
                .values()
                .map(|count| count.as_u64().unwrap())
                .sum::<u64>(),
            6,
            "{flags}"
        );
    }
    shell
        .run("edge doctor -f $R/silent-watch --fail-on info")
        .exits(1);
    doctor("--ignore node-ofline").refuses("did you mean node-offline?");
}

#[test]
fn the_config_file_does_what_the_flags_do_and_sets_thresholds() {
    let shell = Shell::new();
    shell.write(
        ".config/kubectl-edge/config.yaml",
        "only: [node-offline]\nthresholds: {nodeOffline: 1h}\n",
    );
    assert_eq!(
        shell
            .run("edge doctor -f $R/offline -o json")
            .exits(0)
            .findings(),
        NONE
    );
    shell.write("other.yaml", "failOn: error\n");
    shell
        .run("edge doctor -f $R/offline --config other.yaml")
        .exits(0)
        .says("node-offline");
    shell
        .run("edge doctor -f $R/offline --config other.yaml --fail-on warning")
        .exits(1);
    shell.write("other.yaml", "failOnn: error\n");
    shell
        .run("edge doctor --demo --config other.yaml")
        .refuses("other.yaml: unknown key \"failOnn\"; did you mean failOn?");
}

#[test]
fn a_baseline_fails_only_on_what_is_new_and_resolves_only_what_was_checked() {
    let shell = Shell::new();
    shell
        .run("edge doctor -f $R/offline/cluster.json -o json --output-file base")
        .exits(1);
    let against = |files: &str| shell.run(&format!("edge doctor --baseline base -o json {files}"));
    against("-f $R/offline/cluster.json --now 2026-12-26T00:00:00Z").exits(0);
    let later = against("-f $R/ghost-pod/cluster.json").exits(1);
    assert!(
        later
            .each("resolved", &["/id"])
            .contains(&"node-offline:Node/edge-b".into())
    );
    assert_eq!(
        against("-f $R/healthy/cloudcore.log").each("resolved", &["/id"]),
        NONE
    );
    shell
        .run("edge doctor --demo --baseline $R/healthy/cluster.json")
        .refuses("not a JSON report");
}

#[test]
fn the_output_file_is_replaced_whole_or_not_at_all() {
    let shell = Shell::new();
    shell.write("out/edge.prom", "old");
    shell.run("ln out/edge.prom held; edge doctor -f missing -o prometheus --output-file out/edge.prom").exits(2);
    assert_eq!(shell.read("out/edge.prom"), "old");
    assert_eq!(
        shell
            .run("edge doctor --demo -o prometheus --output-file out/edge.prom")
            .exits(1)
            .stdout,
        ""
    );
    assert!(
        shell
            .read("out/edge.prom")
            .contains("kubectl_edge_node_connected{node=\"edge-a\"} 0")
    );
    assert_eq!(
        (
            shell.read("held").as_str(),
            shell.run("ls -A out").stdout.as_str()
        ),
        ("old", "edge.prom\n")
    );
    shell
        .run("edge doctor --demo --output-file nowhere/edge.prom")
        .refuses("cannot write nowhere/edge.prom");
}
