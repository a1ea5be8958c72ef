//! Completion through kubectl, and the manifests in `deploy/`.

use serde_json::json;

use crate::live_prune::with_orphans;
use crate::proxy::{Fault, Proxy};
use crate::support::process::eventually;

#[test]
fn kubectl_completes_commands_flags_codes_and_names() {
    let cluster = with_orphans(0);
    Proxy::before(&cluster).fail("", || Fault::Stall);
    let minor: u32 = cluster.shell.run("kubectl version --client -o json").json()["clientVersion"]
        ["minor"]
        .as_str()
        .unwrap()[..2]
        .parse()
        .unwrap();
    // Before 1.26 kubectl completes no plugin, so there the helper is called as a later kubectl calls it.
    let program = if minor >= 26 {
        "kubectl __complete edge"
    } else {
        "kubectl_complete-edge"
    };
    let offers = |words: &str| {
        cluster
            .shell
            .run(&format!("{program} {words}"))
            .exits(0)
            .stdout
            .lines()
            .map(|line| line.split('\t').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    for (words, expected) in [
        ("do", "doctor :4"),
        ("doctor --fail", "--fail-on :4"),
        ("doctor -o j", "json junit :4"),
        (
            "doctor --only node-offline,sync-w",
            "node-offline,sync-wedged :4",
        ),
        ("explain tun", "tunnel-broken :4"),
        ("doctor --context ''", "admin guest :4"),
        ("doctor --context guest --node ''", ":4"),
        ("doctor --kubeconfig proxied --node ''", ":4"),
        ("doctor -f ''", ":0"),
    ] {
        assert_eq!(offers(words), expected, "{words}");
    }
    // A busy machine can miss the short time limit.
    for (words, expected) in [
        ("doctor --node ''", "edge-a :4"),
        ("nodes e", "edge-a :4"),
        ("pods -n pl", "plant :4"),
        ("pods --node=e", "edge-a :4"),
    ] {
        eventually(words, || (offers(words) == expected).then_some(()));
    }
}

#[test]
fn the_read_only_role_is_complete_and_cannot_write_and_the_repair_role_can() {
    let cluster = with_orphans(1);
    let shell = &cluster.shell;
    for kind in ["Secret", "Service"] {
        cluster.delivered("edge-a", &cluster.object(kind, "used"));
    }
    cluster.record(
        "edge-a",
        &cluster.running_pod("web", "edge-a", json!({})),
        "",
    );
    shell.run("kubectl create namespace kubeedge && cd $CHECKOUT/deploy && kubectl apply -f read-only.yaml -f repair.yaml -f cronjob.yaml").exits(0);
    let as_job = |command: &str| {
        shell.run(&format!(
            "edge {command} --as system:serviceaccount:kubeedge:kubectl-edge"
        ))
    };
    eventually("the role", || (as_job("nodes").status == 0).then_some(()));
    let [limited, full] = [
        as_job("doctor --settle 0 -o json"),
        shell.run("edge doctor --settle 0 -o json"),
    ];
    assert_eq!(
        (
            limited.findings(),
            &limited.json()["skipped"],
            &limited.json()["failedReads"]
        ),
        (full.findings(), &full.json()["skipped"], &json!([]))
    );

    let before = cluster.records();
    for repair in [
        "prune-objectsync --yes",
        "resync --wedged --yes",
        "resync secret/used --yes",
    ] {
        as_job(repair).exits(1).says("forbidden");
    }
    assert_eq!(cluster.records(), before);
    shell.run("kubectl create clusterrolebinding repair --clusterrole kubectl-edge-repair --serviceaccount kubeedge:kubectl-edge").exits(0);
    eventually("the second role", || {
        (as_job("resync --wedged --yes").status == 0).then_some(())
    });
    as_job("prune-objectsync --yes --backup saved")
        .exits(0)
        .says("1 deleted");
    as_job("restore-objectsync saved --yes")
        .exits(0)
        .says("1 restored");
}
