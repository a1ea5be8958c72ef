//! Dumps that lack something, and releases that the program does not know.

use serde_json::{Value, json};

use crate::NONE;
use crate::support::run::{CHECKOUT, Shell};

/// Writes a recording to `dump.json`, without the objects for which `is_dropped` holds.
fn recording_without(name: &str, is_dropped: impl Fn(&str, &str) -> bool) -> Shell {
    let path = format!("{CHECKOUT}/tests/data/recordings/{name}/cluster.json");
    let mut dump: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    dump["items"].as_array_mut().unwrap().retain(|item| {
        let name = item["metadata"]["name"].as_str().unwrap();
        !is_dropped(item["kind"].as_str().unwrap(), name)
    });

    let shell = Shell::new();
    shell.write("dump.json", dump.to_string());
    shell
}

#[test]
fn without_leases_the_time_still_comes_from_the_data() {
    let shell = recording_without("healthy", |kind, _| kind == "Lease");
    shell.run("touch -t 203701010000 dump.json").exits(0);

    for command in [
        "edge doctor -f dump.json",
        "cat dump.json | edge doctor -f -",
    ] {
        let run = shell.run(&format!("{command} -o json")).exits(0);
        let time = run.json()["asOf"].as_str().unwrap().to_owned();
        assert!(time.starts_with("2026-12-25T09:0"), "{time}");
        run.says("The input has no Leases")
            .says("its time is an estimate");
    }
}

#[test]
fn without_leases_a_fault_is_still_found() {
    for recording in ["offline", "node-deleted", "orphan-record"] {
        let codes = |shell: Shell| {
            let run = shell.run("edge doctor -f dump.json -o json").exits(1);
            run.each("findings", &["/code", "/object/name"])
        };
        assert_eq!(
            codes(recording_without(recording, |kind, _| kind == "Lease")),
            codes(recording_without(recording, |_, _| false)),
            "{recording}"
        );
    }
}

#[test]
fn a_node_that_the_dump_lacks_is_not_called_deleted() {
    let cases: [fn(&str, &str) -> bool; 3] = [
        |kind, name| kind == "Node" && name == "edge-b",
        |_, name| name == "edge-b",
        |kind, name| kind == "Lease" || name == "edge-b",
    ];
    for is_dropped in cases {
        let shell = recording_without("healthy", is_dropped);
        shell.run("edge snapshot saved -f dump.json").exits(0);

        for file in ["dump.json", "saved"] {
            let run = shell.run(&format!("edge doctor -f {file} -o json"));
            assert_eq!(run.findings(), NONE);
            run.exits(0)
                .says("edge-b is not in it")
                .says("the input has only some of the nodes");
        }
    }
}

#[test]
fn pods_that_a_selector_left_out_are_not_called_deleted() {
    let shell = recording_without("healthy", |kind, name| {
        kind == "Pod" && !name.starts_with("sensor")
    });
    let run = shell.run("edge doctor -f dump.json -o json").exits(0);
    assert_eq!(run.findings(), NONE);
    run.says("the input has only some of the pods");
}

#[test]
fn every_format_names_a_release_that_is_newer_than_the_table() {
    let shell = Shell::new();
    let doctor = |format: &str| {
        let line = format!("edge doctor -f $C/newer-release.json --fail-on info -o {format}");
        shell.run(&line).exits(0).never_says("All is well")
    };

    for format in "table wide json yaml markdown html nagios junit".split(' ') {
        doctor(format).says("does not know the defects of cloudcore v1.99.0, edgecore v1.99.1");
    }
    doctor("prometheus")
        .says(r#"release_unknown{program="cloudcore",version="v1.99.0"} 1"#)
        .says(r#"release_unknown{program="edgecore",version="v1.99.1"} 1"#);

    let report = doctor("json").json();
    crate::health_check::assert_fits_the_schema(&report);
    assert_eq!(
        report["versions"]["newerThanKnown"][1],
        json!({"program": "edgecore", "version": "v1.99.1"})
    );
}
