//! `doctor` in scripts.

use serde_json::Value;

use crate::NONE;
use crate::support::run::{CHECKOUT, Shell};

/// Every format but `nagios`, which has exit statuses of its own.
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

    for (input, status, nagios_result) in [
        ("$R/healthy", 0, "0 OK"),
        ("$R/offline", 1, "1 WARNING"),
        ("$R/shutdown", 1, "2 CRITICAL"),
        ("missing", 2, "3 UNKNOWN"),
        ("$R/healthy -f cut", 3, "3 UNKNOWN"),
    ] {
        let doctor = |flags: &str| shell.run(&format!("edge doctor -f {input} {flags}"));

        for format in FORMATS {
            let run = doctor(&format!("-o {format}")).exits(status);

            // With status 2 there is no report.
            if status != 2 {
                assert!(
                    run.stdout.contains("tunnel-broken"),
                    "{format} does not list the skipped checks"
                );
            }
        }

        let nagios = doctor("-o nagios");
        let state = nagios.stdout.split(' ').nth(1).unwrap();
        assert_eq!(format!("{} {state}", nagios.status), nagios_result);
        assert_eq!(nagios.stdout.lines().count(), 1);

        assert_eq!(doctor("--quiet").exits(status).stdout, "");
    }

    shell.run("edge doctor --no-such-flag").exits(2);
    shell
        .run("edge doctor -o nagios --no-such-flag")
        .exits(3)
        .says("KUBEEDGE UNKNOWN");
}

pub fn assert_fits_the_schema(report: &Value) {
    let schema = std::fs::read(format!("{CHECKOUT}/docs/report.schema.json")).unwrap();
    let schema = serde_json::from_slice(&schema).unwrap();
    jsonschema::validate(&schema, report).unwrap();

    // A schema that accepts anything would prove nothing.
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

        let yaml = shell
            .run(&format!("edge doctor {arguments} -o yaml"))
            .stdout;
        assert_eq!(serde_yaml::from_str::<Value>(&yaml).unwrap(), report);
    }
}

#[test]
fn junit_counts_its_own_cases() {
    let run = Shell::new().run("edge doctor -f $R/shutdown/cluster.json -o junit --fail-on error");

    let document = roxmltree::Document::parse(&run.stdout).unwrap();
    let stated = |attribute: &str| document.root_element().attribute(attribute).unwrap();
    let counted = |tag: &str| {
        let elements = document.descendants().filter(|node| node.has_tag_name(tag));
        elements.count().to_string()
    };

    assert_eq!(stated("tests"), counted("testcase"));
    assert_eq!(stated("failures"), counted("failure"));
    assert_eq!(stated("skipped"), counted("skipped"));
    assert_eq!(stated("failures"), "3");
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
        let report = doctor(flags).exits(status).json();

        let summary = report["summary"].as_object().unwrap();
        let total: u64 = summary.values().map(|count| count.as_u64().unwrap()).sum();
        assert_eq!(total, 6, "{flags}");
    }

    shell
        .run("edge doctor -f $R/silent-watch --fail-on info")
        .exits(1);
    doctor("--ignore node-ofline").refuses("did you mean node-offline?");
}

#[test]
fn only_and_ignore_take_an_area() {
    let shell = Shell::new();
    let codes = |flags: &str| {
        let mut codes = shell
            .run(&format!("edge doctor --demo -o json {flags}"))
            .each("findings", &["/code"]);
        codes.dedup();
        codes
    };

    assert_eq!(codes("--only pod"), ["pod-stuck-terminating"]);
    assert_eq!(codes("--ignore sync,pod"), ["node-offline"]);
    assert_eq!(
        codes("--only sync --ignore sync=plant/*,sync=/*"),
        ["sync-uid-mismatch"]
    );
    shell
        .run("edge doctor --demo --only snyc")
        .refuses("did you mean sync?");
}

#[test]
fn a_check_that_is_not_applicable_is_not_skipped_in_any_format() {
    let shell = Shell::new();
    let doctor = |format: &str| {
        shell
            .run(&format!(
                "edge doctor -f $R/healthy/cluster.json -o {format}"
            ))
            .exits(0)
    };

    let report = doctor("json");
    let skipped = report.each("skipped", &["/code"]);
    assert!(skipped.contains(&"tunnel-broken".into()));
    assert!(!skipped.contains(&"edge-ghost-pod".into()));
    let not_applicable = report.each("notApplicable", &["/code"]);
    assert!(not_applicable.contains(&"edge-ghost-pod".into()));

    let count = skipped.len();
    doctor("nagios")
        .says(&format!("{count} checks skipped"))
        .says(&format!(" skipped={count};"));
    doctor("junit")
        .says(&format!(r#"skipped="{count}""#))
        .never_says("edge-ghost-pod");

    doctor("prometheus")
        .says("kubectl_edge_check_skipped{code=\"edge-ghost-pod\"} 0")
        .says("kubectl_edge_check_skipped{code=\"tunnel-broken\"} 1")
        .says("kubectl_edge_check_applicable{code=\"edge-ghost-pod\"} 0")
        .says("kubectl_edge_check_applicable{code=\"tunnel-broken\"} 1");

    for format in ["table", "markdown", "html"] {
        doctor(format)
            .says("Not applicable")
            .never_says("edge-ghost-pod");
    }
    doctor("nagios").never_says("edge-ghost-pod");
}

#[test]
fn with_a_log_alone_no_check_is_skipped() {
    let doctor = |format: &str| {
        let line = format!("edge doctor -f $R/healthy/cloudcore.log -o {format}");
        Shell::new().run(&line).exits(0)
    };

    assert_eq!(doctor("json").json()["skipped"], serde_json::json!([]));
    doctor("nagios").says(" skipped=0;").never_says("Skipped");
}

#[test]
fn the_config_file_does_what_the_flags_do_and_sets_thresholds() {
    let shell = Shell::new();

    // The file in the default place needs no flag.
    let config = "only: [node-offline]\nthresholds: {nodeOffline: 1h}\n";
    shell.write(".config/kubectl-edge/config.yaml", config);
    let run = shell.run("edge doctor -f $R/offline -o json").exits(0);
    assert_eq!(run.findings(), NONE);

    // `--config` replaces that file, and a flag wins over the file.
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
    let compare = |input: &str| shell.run(&format!("edge doctor --baseline base -o json {input}"));

    // The same findings, only older.
    compare("-f $R/offline/cluster.json --now 2026-12-26T00:00:00Z").exits(0);

    let later = compare("-f $R/ghost-pod/cluster.json").exits(1);
    let resolved = later.each("resolved", &["/id"]);
    assert!(resolved.contains(&"node-offline:Node/edge-b".into()));

    // A log alone cannot show that these findings are over.
    let log_only = compare("-f $R/healthy/cloudcore.log");
    assert_eq!(log_only.each("resolved", &["/id"]), NONE);

    shell
        .run("edge doctor --demo --baseline $R/healthy/cluster.json")
        .refuses("not a JSON report");
}

#[test]
fn the_output_file_is_replaced_whole_or_not_at_all() {
    let shell = Shell::new();
    let old = "# HELP kubectl_edge_exit_status An earlier report.\n";
    shell.write("out/edge.prom", old);
    // The hard link keeps its content only if the file is replaced, and not written in place.
    shell.run("ln out/edge.prom held");

    let run = shell
        .run("edge doctor --demo -o prometheus --output-file out/edge.prom")
        .exits(1);
    assert_eq!(run.stdout, "");
    let metrics = shell.read("out/edge.prom");
    assert!(metrics.contains("kubectl_edge_node_connected{node=\"edge-a\"} 0"));
    assert_eq!(shell.read("held"), old);
    assert_eq!(shell.run("ls -A out").stdout, "edge.prom\n");

    shell
        .run("edge doctor --demo --output-file nowhere/edge.prom")
        .refuses("cannot write nowhere/edge.prom");
}
