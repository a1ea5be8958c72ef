//! No verdict is green over what was not looked at, and none is red over a healthy fleet.

use crate::support::run::Shell;

#[test]
fn a_namespace_that_the_input_lacks_gets_no_verdict() {
    let shell = Shell::new();

    for command in ["doctor", "forecast --offline 1h", "trace pod/db"] {
        let run = |input: &str| shell.run(&format!("edge {command} -f $C/{input}"));
        run("two-namespaces.json -n shopp").refuses("did you mean shop?");
        run("one-namespace.snapshot.json -n shop").refuses("shop");
    }

    shell
        .run("edge doctor -f $C/one-namespace.snapshot.json")
        .exits(0)
        .says("only namespace plant was checked")
        .never_says("All is well");
    shell
        .run("edge doctor -f $C/morning.json.gz --cloudcore-namespace kubeedg")
        .refuses("did you mean kubeedge?");
    shell
        .run("edge snapshot -f $C/morning.json.gz -n kubeedge | edge forecast -f - --offline 1m")
        .exits(0)
        .says("only in namespace kubeedge");
}

#[test]
fn a_stopped_cloudcore_is_found_behind_ignored_nodes() {
    let run = Shell::new().run("edge doctor -f $C/cloudcore-off-nodes-ignored.json.gz -o json");
    assert_eq!(
        run.exits(1).findings(),
        ["cloudcore-unavailable cloudcore error"]
    );
}

#[test]
fn tunnelport_is_read_from_kubeedge_wherever_cloudcore_runs() {
    let run = Shell::new()
        .run("edge doctor -f $C/other-namespace.json --cloudcore-namespace edge-system -o json");
    assert_eq!(run.findings(), ["tunnel-broken cloudcore info"]);
}

#[test]
fn a_misspelled_ignore_annotation_ignores_nothing_when_anonymized() {
    let run = Shell::new()
        .run("edge snapshot -f $C/ignore-typo.json --anonymize | edge doctor -f - -o json");
    assert_eq!(run.exits(1).each("findings", &["/code"]), ["node-offline"]);
}

#[test]
fn of_two_moments_the_newer_is_used() {
    let shell = Shell::new();
    shell
        .run("mkdir both && cp $C/morning.json.gz $C/evening.json.gz both")
        .exits(0);

    for inputs in [
        "$C/morning.json.gz -f $C/evening.json.gz",
        "$C/evening.json.gz -f $C/morning.json.gz",
        "both",
    ] {
        let run = shell.run(&format!("edge doctor -o json -f {inputs}"));
        assert_eq!(
            run.says("evening.json.gz was left out").findings(),
            ["rollout-stalled signage warning"]
        );
    }

    shell
        .run("edge doctor -f $C/morning.json.gz -f $R/offline/cluster.json")
        .refuses("of different clusters");

    let dumps =
        shell.run("edge doctor -f $R/healthy/cluster.json -f $R/offline/cluster.json -o json");
    let alone = shell.run("edge doctor -f $R/offline/cluster.json -o json");
    assert_eq!(dumps.says("was left out").findings(), alone.findings());
}

#[test]
fn a_baseline_applies_only_to_its_cluster() {
    let shell = Shell::new();
    shell
        .run("edge doctor -f $R/offline/cluster.json -o json > baseline")
        .exits(1);

    shell
        .run("cp $R/offline/cluster.json renamed && edge doctor -f renamed --baseline baseline")
        .exits(0);
    shell
        .run("edge doctor -f $C/two-outages.json.gz --baseline baseline")
        .refuses("made of another cluster");

    // The first release noted no UIDs, which leaves the names of the nodes.
    shell
        .run(
            "edge doctor -f $C/two-outages.json.gz --baseline \
            $CHECKOUT/tests/data/stored/baseline-v1.json",
        )
        .refuses("made of another cluster");
}

#[test]
fn a_credential_flag_is_not_sent_to_several_clusters() {
    let shell = Shell::new();
    for flag in [
        "--token canary-token",
        "--user admin",
        "--client-key key",
        "--username me",
    ] {
        for contexts in ["--all-contexts", "--contexts a,b"] {
            shell
                .run(&format!("edge doctor {contexts} {flag}"))
                .refuses("to every cluster");
        }
    }
}

#[test]
fn a_trace_counts_only_the_current_revision_and_every_node() {
    let shell = Shell::new();
    let trace = |arguments: &str| {
        shell
            .run(&format!("edge trace ds/pos -f $C/{arguments}"))
            .exits(1)
    };

    trace("rollout-while-offline.json.gz")
        .says("0 of 3 nodes")
        .says("node offline, no new pod");
    trace("rollout-while-offline.json.gz --skip-offline")
        .says("old revision")
        .says("left out: store-1, store-2");
    trace("rollout-while-offline.json.gz --skip-offline --node store-1").never_says("0 of 0");
    trace("rollout-bad-tag.json.gz --node store-2").says("not yet on store-2");
    trace("rollout-bad-tag.json.gz --node cloud").says("has not arrived");
}

#[test]
fn a_trace_says_what_it_cannot_know() {
    let shell = Shell::new();

    shell
        .run("edge trace cm/settings -f $C/no-pods.json")
        .exits(1)
        .says("pods: not in the input");
    shell
        .run("edge trace secret/membership-db -f $C/membership-secret.json")
        .exits(0)
        .says("never gets an ObjectSync");
}

#[test]
fn the_uptime_strip_draws_two_outages_as_far_as_they_are_known() {
    let run = Shell::new()
        .run(r#"script -qec "stty cols 100; edge events -f $C/two-outages.json.gz" /dev/null"#);
    let strip = |node: &str| -> Vec<char> {
        let line = run
            .stdout
            .lines()
            .find(|line| line.starts_with(node) && line.contains('░'))
            .unwrap();
        line.chars()
            .filter(|symbol| "█░·".contains(*symbol))
            .collect()
    };
    // The strips run from 16:04:46 to 16:33:07.
    let at = |strip: &[char], minute: usize| strip[(minute * 60 - 286) * strip.len() / 1701];

    let store_1 = strip("store-1");
    assert!(
        (13..20).all(|minute| at(&store_1, minute) == '░'),
        "{store_1:?}"
    );
    assert!(
        (21..31).all(|minute| at(&store_1, minute) == '·'),
        "{store_1:?}"
    );
    let store_3 = strip("store-3");
    assert!(
        (23..31).all(|minute| at(&store_3, minute) == '·'),
        "{store_3:?}"
    );
}
