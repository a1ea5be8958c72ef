//! Files that released versions wrote. They are never edited: a new format gets a file of its own.
//! The backup and the journal entry are opened in `live_restore_resync`.

use crate::support::run::Shell;

/// The directory of the files, for use in a command line.
pub const STORED: &str = "$CHECKOUT/tests/data/stored";

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let shell = Shell::new();
    let snapshot = format!("{STORED}/snapshot-v1.json");

    let doctor = format!("edge doctor -o json -f {snapshot} --fail-on error");
    let findings = shell.run(&doctor).exits(1).findings();
    for expected in [
        "edge-ghost-pod logger-1 error",
        "sync-wedged broker-login error",
        "edge-watch-stale logger-2 info",
    ] {
        assert!(findings.contains(&expected.into()), "{findings:?}");
    }

    shell
        .run(&format!("edge events -f {snapshot}"))
        .says("Disconnected");

    let as_format_2 = format!(r#"sed '1s/"version":1/"version":2/' {snapshot}"#);
    shell
        .run(&format!("{as_format_2} | edge doctor -f -"))
        .refuses("needs a newer kubectl-edge");
}

#[test]
fn a_baseline_of_format_1_still_matches() {
    let baseline = format!("{STORED}/baseline-v1.json");
    let line =
        format!("edge doctor -o json -f $R/node-deleted --fail-on info --baseline {baseline}");

    let run = Shell::new().run(&line).exits(0);

    assert!(run.findings().len() > 6);
}

#[test]
fn a_config_file_of_format_1_keeps_its_meaning() {
    let line = format!("edge doctor -o json -f $R/shutdown --config {STORED}/config-v1.yaml");

    let run = Shell::new().run(&line).exits(0);

    assert_eq!(run.findings(), ["node-offline worker-1 warning"]);
}
