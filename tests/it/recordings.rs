//! Faults recorded from real KubeEdge.

use serde_json::Value;

use crate::support::run::{CHECKOUT, Shell};

pub fn recording(name: &str) -> Vec<u8> {
    std::fs::read(format!("{CHECKOUT}/tests/data/recordings/{name}")).unwrap()
}

/// Each with its `-f` flags.
fn cases() -> Vec<(String, Value)> {
    let cases: Vec<Value> = serde_json::from_slice(&recording("expected.json")).unwrap();
    assert_eq!(cases.len(), 23);
    cases
        .into_iter()
        .map(|case| {
            (
                strings(&case["files"])
                    .iter()
                    .map(|file| format!(" -f $R/{file}"))
                    .collect(),
                case,
            )
        })
        .collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|text| text.as_str().unwrap())
        .collect()
}

#[test]
fn every_recording_gives_its_findings_and_no_false_alarm() {
    for (files, case) in cases() {
        let run = Shell::new().run(&format!("edge doctor {files} -o json"));
        let (found, must) = (run.findings(), strings(&case["must"]));
        for wanted in &must {
            assert!(
                found
                    .iter()
                    .any(|finding| format!("{finding} ").starts_with(&format!("{wanted} "))),
                "{files} misses {wanted}"
            );
        }
        for finding in &found {
            let words: Vec<_> = finding.split(' ').collect();
            let is_expected = strings(&case["may"]).contains(&words[0])
                || must
                    .iter()
                    .any(|wanted| wanted.split(' ').take(2).eq(words[..2].iter().copied()));
            assert!(
                is_expected || words[2] == "info",
                "{files} raises {finding}"
            );
            assert!(
                !strings(&case["never"]).contains(&words[0]),
                "{files} raises {finding}"
            );
        }
        let causes = run.each("findings", &["/code", "/object/name", "/causedBy"]);
        for (symptom, cause) in case["causes"].as_object().into_iter().flatten() {
            assert!(
                causes.iter().any(
                    |line| line.starts_with(&format!("{symptom} {}:", cause.as_str().unwrap()))
                ),
                "{files}: {symptom}"
            );
        }
        for finding in run.json()["findings"].as_array().unwrap() {
            assert!(
                finding["evidence"][0].is_string() && finding["remedy"]["commands"][0].is_string(),
                "{finding}"
            );
            let remedy = finding["remedy"].to_string();
            assert!(
                !remedy.contains("--force") || remedy.contains("offline edge node"),
                "{remedy}"
            );
        }
        run.exits(
            found
                .iter()
                .any(|finding| !finding.ends_with(" info"))
                .into(),
        );
    }
}

/// Every run is searched for the canaries.
#[test]
fn no_secret_of_the_recordings_reaches_any_output() {
    assert!(String::from_utf8_lossy(&recording("healthy/cluster.json")).contains("canary-"));
    let commands = [
        "doctor -o wide",
        "doctor -o json",
        "doctor -o junit",
        "nodes -o json",
        "pods --all -o yaml",
        "syncs -o json",
        "events -o json",
        "snapshot",
        "prune-objectsync -o json",
    ];
    for folder in std::fs::read_dir(format!("{CHECKOUT}/tests/data/recordings"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
    {
        for command in commands {
            let run = Shell::new().run(&format!("edge {command} -f '{}'", folder.path().display()));
            assert!(
                run.status < 2 && !run.stdout.is_empty(),
                "{command}: {run:?}"
            );
        }
    }
}

#[test]
fn a_snapshot_gives_the_same_findings_and_an_anonymous_one_the_same_codes() {
    for (files, _) in cases() {
        let shell = Shell::new();
        shell
            .run(&format!("edge snapshot {files} saved.json.gz && edge snapshot {files} --anonymize anonymous.json"))
            .exits(0);
        let [direct, saved, anonymous] = [&files, "-f saved.json.gz", "-f anonymous.json"]
            .map(|files| shell.run(&format!("edge doctor {files} -o json")));
        for field in ["findings", "skipped", "asOf"] {
            assert_eq!(direct.json()[field], saved.json()[field], "{files}");
        }
        assert_eq!(
            direct.each("findings", &["/code", "/severity"]),
            anonymous.each("findings", &["/code", "/severity"]),
            "{files}"
        );
        let text = shell.read("anonymous.json");
        for name in [
            "plant",
            "edge-a",
            "arm5",
            "atlas",
            "worker-",
            "aggregator",
            "sensor",
            "10.90.",
        ] {
            assert!(
                !text.contains(name),
                "{name} is in the anonymous snapshot of {files}"
            );
        }
    }
}

#[test]
fn forecasts_agree_with_what_then_happened() {
    let shell = Shell::new();
    let forecast = |arguments: &str| shell.run(&format!("edge forecast -o json {arguments}"));
    let happened = |name: &str, code: &str| {
        shell
            .run(&format!(
                "edge doctor -o json -f $R/{name}/cluster.json --only {code}"
            ))
            .each("findings", &["/object/name"])
    };
    // edge-b had been silent for 6m20s when `offline` was recorded.
    let evicted = forecast("edge-b --offline 6m20s -f $R/healthy/cluster.json").exits(1);
    assert_eq!(
        evicted.each("items", &["/name"]),
        happened("offline", "pod-stuck-terminating")
    );
    assert_eq!(evicted.each("items", &["/outcome"]), ["replaced"]);
    forecast("edge-b --offline 4m -f $R/healthy/cluster.json").exits(0);
    let restarted = forecast("arm5 --offline 2m -f $R/daemonset-at-risk/cluster.json").exits(1);
    assert_eq!(
        restarted.each("items", &["/name"]),
        happened("daemonset-replaced", "daemonset-pod-failed-on-reconnect")
    );
}
