//! Faults recorded from real KubeEdge.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::run::{CHECKOUT, Run, Shell};

/// The content of a file in the directory of the recordings.
pub fn recording(name: &str) -> Vec<u8> {
    std::fs::read(format!("{CHECKOUT}/tests/data/recordings/{name}")).unwrap()
}

/// An entry of `expected.json`: some recorded files, and what `doctor` should find in them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    files: Vec<String>,
    /// Findings that must appear, as `CODE NAME` or `CODE NAME SEVERITY`.
    must: Vec<String>,
    /// Other codes that may appear. Any code may appear with the severity `info`.
    may: Vec<String>,
    /// Codes that must not appear with any severity.
    never: Vec<String>,
    /// For a finding, as `CODE NAME`, the code of the finding that causes it.
    causes: BTreeMap<String, String>,
}

impl Case {
    fn all() -> Vec<Self> {
        let cases: Vec<Self> = serde_json::from_slice(&recording("expected.json")).unwrap();
        assert_eq!(cases.len(), 23);
        cases
    }

    /// A `-f` flag for each file.
    fn file_flags(&self) -> String {
        let flags: Vec<_> = self
            .files
            .iter()
            .map(|file| format!("-f $R/{file}"))
            .collect();
        flags.join(" ")
    }

    fn assert_nothing_is_missed(&self, findings: &[String]) {
        for required in &self.must {
            let is_found = findings
                .iter()
                .any(|finding| starts_with_words(finding, required));
            assert!(is_found, "{} misses {required}", self.file_flags());
        }
    }

    fn assert_no_false_alarm(&self, findings: &[String]) {
        let files = self.file_flags();

        for finding in findings {
            let words: Vec<_> = finding.split(' ').collect();
            let code = words[0].to_owned();
            let code_and_name = words[..2].join(" ");
            let severity = words[2];

            let is_required = self
                .must
                .iter()
                .any(|required| starts_with_words(required, &code_and_name));
            let is_allowed = self.may.contains(&code) || severity == "info";
            assert!(is_required || is_allowed, "{files} raises {finding}");
            assert!(!self.never.contains(&code), "{files} raises {finding}");
        }
    }

    fn assert_causes(&self, run: &Run) {
        let lines = run.each("findings", &["/code", "/object/name", "/causedBy"]);

        for (symptom, cause) in &self.causes {
            let expected = format!("{symptom} {cause}:");
            let is_found = lines.iter().any(|line| line.starts_with(&expected));
            assert!(is_found, "{}: {symptom}", self.file_flags());
        }
    }
}

/// Like `starts_with`, but the last word must be whole.
fn starts_with_words(text: &str, words: &str) -> bool {
    format!("{text} ").starts_with(&format!("{words} "))
}

fn assert_evidence_and_remedies(run: &Run) {
    for finding in run.json()["findings"].as_array().unwrap() {
        assert!(finding["evidence"][0].is_string(), "{finding}");
        let commands = |field: &str| finding["remedy"][field].as_array().unwrap();
        let (fixes, looks) = (commands("commands"), commands("readOnlyCommands"));
        assert!(!fixes.is_empty() || !looks.is_empty(), "{finding}");
        assert!(!fixes.iter().any(|fix| looks.contains(fix)), "{finding}");

        // A remedy that uses `--force` must warn about offline nodes.
        let remedy = finding["remedy"].to_string();
        if remedy.contains("--force") {
            assert!(remedy.contains("offline edge node"), "{remedy}");
        }
    }
}

#[test]
fn every_recording_gives_its_findings_and_no_false_alarm() {
    for case in Case::all() {
        let run = Shell::new().run(&format!("edge doctor {} -o json", case.file_flags()));
        let findings = run.findings();

        case.assert_nothing_is_missed(&findings);
        case.assert_no_false_alarm(&findings);
        case.assert_causes(&run);
        assert_evidence_and_remedies(&run);

        let is_only_info = findings.iter().all(|finding| finding.ends_with(" info"));
        run.exits(if is_only_info { 0 } else { 1 });
    }
}

/// The secrets in the recordings start with `canary-`, and `Shell::run` fails if it sees one.
#[test]
fn no_secret_of_the_recordings_reaches_any_output() {
    let dump = recording("healthy/cluster.json");
    assert!(String::from_utf8_lossy(&dump).contains("canary-"));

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
    for entry in std::fs::read_dir(format!("{CHECKOUT}/tests/data/recordings")).unwrap() {
        let path = entry.unwrap().path();
        if !path.is_dir() {
            continue;
        }

        for command in commands {
            let run = Shell::new().run(&format!("edge {command} -f '{}'", path.display()));
            assert!(run.status < 2, "{command}: {run:?}");
            assert!(!run.stdout.is_empty(), "{command}: {run:?}");
        }
    }
}

#[test]
fn a_snapshot_gives_the_same_findings_and_an_anonymous_one_the_same_codes() {
    for case in Case::all() {
        let shell = Shell::new();
        let files = case.file_flags();
        shell
            .run(&format!("edge snapshot {files} saved.json.gz"))
            .exits(0);
        shell
            .run(&format!("edge snapshot {files} --anonymize anonymous.json"))
            .exits(0);

        let direct = shell.run(&format!("edge doctor {files} -o json"));
        let saved = shell.run("edge doctor -f saved.json.gz -o json");
        let anonymous = shell.run("edge doctor -f anonymous.json -o json");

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
    let affected_pods = |recording: &str, code: &str| {
        let line = format!("edge doctor -o json -f $R/{recording}/cluster.json --only {code}");
        shell.run(&line).each("findings", &["/object/name"])
    };

    // edge-b had been silent for 6m20s when `offline` was recorded.
    let evicted = forecast("edge-b --offline 6m20s -f $R/healthy/cluster.json").exits(1);
    assert_eq!(
        evicted.each("items", &["/name"]),
        affected_pods("offline", "pod-stuck-terminating")
    );
    assert_eq!(evicted.each("items", &["/outcome"]), ["replaced"]);

    forecast("edge-b --offline 4m -f $R/healthy/cluster.json").exits(0);

    let restarted = forecast("arm5 --offline 2m -f $R/daemonset-at-risk/cluster.json").exits(1);
    assert_eq!(
        restarted.each("items", &["/name"]),
        affected_pods("daemonset-replaced", "daemonset-pod-failed-on-reconnect")
    );
}
