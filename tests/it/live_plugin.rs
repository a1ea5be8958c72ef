//! Completion through kubectl, and the manifests in `deploy/`.

use serde_json::json;

use crate::live_prune::with_orphans;
use crate::proxy::{Fault, Proxy};
use crate::support::kubeedge::NO_STATUS;
use crate::support::process::wait_until;
use crate::support::run::Shell;

/// The command that completes the words after `kubectl edge`.
fn completion_command(shell: &Shell) -> &'static str {
    let version = shell.run("kubectl version --client -o json").json();
    let minor = version["clientVersion"]["minor"].as_str().unwrap();
    let minor: u32 = minor[..2].parse().unwrap();

    // Before 1.26 kubectl completes no plugin, so call the program that a later kubectl calls.
    if minor >= 26 {
        "kubectl __complete edge"
    } else {
        "kubectl_complete-edge"
    }
}

#[test]
fn kubectl_completes_commands_flags_codes_and_names() {
    let cluster = with_orphans(0);
    let shell = &cluster.shell;
    Proxy::before(&cluster).fail_all(|| Fault::Stall);

    // The candidates without their descriptions. The last word tells the shell what to do next:
    // `:4` means not to complete file names, and `:0` means to complete them.
    let command = completion_command(shell);
    let complete = |words: &str| {
        let output = shell.run(&format!("{command} {words}")).exits(0).stdout;
        let candidates: Vec<_> = output
            .lines()
            .map(|line| line.split('\t').next().unwrap())
            .collect();
        candidates.join(" ")
    };

    for (words, expected) in [
        ("do", "doctor :4"),
        ("doctor --fail", "--fail-on :4"),
        ("doctor -o j", "json junit :4"),
        (
            "doctor --only node-offline,sync-w",
            "node-offline,sync-wedged :4",
        ),
        ("explain tun", "tunnel-broken tunnel :4"),
        ("doctor --context ''", "admin guest :4"),
        ("doctor --context guest --node ''", ":4"),
        ("doctor --kubeconfig proxied --node ''", ":4"),
        ("doctor -f ''", ":0"),
    ] {
        assert_eq!(complete(words), expected, "{words}");
    }

    // These names come from the cluster. Retry, since a busy machine can miss the short time limit.
    for (words, expected) in [
        ("doctor --node ''", "edge-a :4"),
        ("nodes e", "edge-a :4"),
        ("pods -n pl", "plant :4"),
        ("pods --node=e", "edge-a :4"),
    ] {
        wait_until(words, || complete(words) == expected);
    }
}

#[test]
fn the_read_only_role_is_complete_and_cannot_write_and_the_repair_role_can() {
    let cluster = with_orphans(1);
    let shell = &cluster.shell;
    for kind in ["Secret", "Service"] {
        cluster.delivered("edge-a", &cluster.object(kind, "used"));
    }
    let pod = cluster.running_pod("web", "edge-a", json!({}));
    cluster.record("edge-a", &pod, NO_STATUS);

    let install = "kubectl create namespace kubeedge && cd $CHECKOUT/deploy && \
                   kubectl apply -f read-only.yaml -f repair.yaml -f cronjob.yaml";
    shell.run(install).exits(0);
    let account = "system:serviceaccount:kubeedge:kubectl-edge";
    let as_job = |command: &str| shell.run(&format!("edge {command} --as {account}"));
    wait_until("the role", || as_job("nodes").status == 0);

    // With the role for Secrets, it sees all that an administrator sees.
    let bind = "kubectl apply -f $CHECKOUT/deploy/secrets.yaml && \
                kubectl create clusterrolebinding secrets \
                --clusterrole kubectl-edge-secrets --serviceaccount kubeedge:kubectl-edge";
    shell.run(bind).exits(0);
    wait_until("the role for Secrets", || {
        as_job("syncs --kind secret").status == 0
    });
    let limited = as_job("doctor --settle 0 -o json");
    let full = shell.run("edge doctor --settle 0 -o json");
    assert_eq!(limited.findings(), full.findings());
    assert_eq!(limited.json()["skipped"], full.json()["skipped"]);
    assert_eq!(limited.json()["failedReads"], json!([]));

    // It cannot write.
    let records_before = cluster.records();
    for repair in [
        "prune-objectsync --yes",
        "resync --wedged --yes",
        "resync secret/used --yes",
    ] {
        as_job(repair)
            .exits(1)
            .says("forbidden")
            .says("deploy/repair.yaml")
            .never_says("command again");
    }
    assert_eq!(cluster.records(), records_before);

    // The repair role can.
    let bind = "kubectl create clusterrolebinding repair \
                --clusterrole kubectl-edge-repair --serviceaccount kubeedge:kubectl-edge";
    shell.run(bind).exits(0);
    wait_until("the second role", || {
        as_job("resync --wedged --yes").status == 0
    });
    as_job("prune-objectsync --yes --backup saved")
        .exits(0)
        .says("1 deleted");
    as_job("restore-objectsync saved --yes")
        .exits(0)
        .says("1 restored");
}
