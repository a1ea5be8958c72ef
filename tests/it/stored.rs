//! Files that released versions wrote. They are never edited: a new format gets a new file beside them.
//! The backup and the journal entry are opened in `live_restore_resync`.

use crate::support::run::Shell;

pub const STORED: &str = "$CHECKOUT/tests/data/stored";

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let shell = Shell::new();
    let findings = shell
        .run(&format!(
            "edge doctor -o json -f {STORED}/snapshot-v1.json --fail-on error"
        ))
        .exits(1)
        .findings();
    for wanted in [
        "edge-ghost-pod logger-1 error",
        "sync-wedged broker-login error",
        "edge-watch-stale logger-2 info",
    ] {
        assert!(findings.contains(&wanted.into()), "{findings:?}");
    }
    shell
        .run(&format!("edge events -f {STORED}/snapshot-v1.json"))
        .says("Disconnected");
    shell
        .run(&format!(
            "sed '1s/\"version\":1/\"version\":2/' {STORED}/snapshot-v1.json | edge doctor -f -"
        ))
        .refuses("needs a newer kubectl-edge");
}

#[test]
fn a_baseline_of_format_1_still_matches() {
    let run = Shell::new()
        .run(&format!("edge doctor -o json -f $R/node-deleted --fail-on info --baseline {STORED}/baseline-v1.json"))
        .exits(0);
    assert!(run.findings().len() > 6);
}

#[test]
fn a_config_file_of_format_1_keeps_its_meaning() {
    let run = Shell::new()
        .run(&format!(
            "edge doctor -o json -f $R/shutdown --config {STORED}/config-v1.yaml"
        ))
        .exits(0);
    assert_eq!(run.findings(), ["node-offline worker-1 warning"]);
}
