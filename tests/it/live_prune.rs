//! `prune-objectsync` on a real API server.

use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::NONE;
use crate::edge_player::meanwhile;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::{Cluster, name_of};
use crate::support::process::eventually;
use crate::support::run::Run;
use crate::views::on_a_terminal;

const STEPS: [&str; 3] = ["/object/name", "/action", "/result"];

pub fn with_orphans(count: usize) -> Cluster {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    let settings = cluster.object("ConfigMap", "settings");
    (0..count).for_each(|number| drop(cluster.delivered(&format!("gone-{number}"), &settings)));
    cluster
}

#[test]
fn every_row_of_the_policy() {
    let cluster = Cluster::start();
    for (node, release) in [
        ("new", "v1.23.1"),
        ("old", "v1.12.0"),
        ("silent", "v1.12.0"),
    ] {
        cluster.edge_node(node, release);
    }
    cluster.set_ready(&cluster.edge_node("away", "v1.12.0"), false, 600);
    cluster.call(
        "PATCH",
        "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/silent",
        &json!({"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}}),
    );
    let delivered_then_deleted = |node, object: Value| {
        cluster.delivered(node, &object);
        cluster.delete(&object);
    };
    cluster.delivered("gone", &cluster.object("ConfigMap", "of-gone-node"));
    delivered_then_deleted("new", cluster.edge_node("worker", "v1.23.1"));
    delivered_then_deleted(
        "new",
        cluster.create(
            "/apis/coordination.k8s.io/v1/namespaces/plant/leases",
            &json!({"metadata": {"name": "lock"}}),
        ),
    );
    let (_, endless) = cluster.replaced("old", "Service", "endless");
    let (_, mounted) = cluster.replaced("old", "Secret", "mounted");
    let (_, unused) = cluster.replaced("old", "Secret", "unused");
    cluster.running_pod(
        "user",
        "old",
        json!({"volumes": [{"name": "login", "secret": {"secretName": "mounted"}}]}),
    );
    cluster.delivered("new", &cluster.replaced("new", "Service", "superseded").1);
    cluster.replaced("new", "Service", "no-successor");
    cluster.replaced("away", "Service", "offline");
    cluster.replaced("silent", "Service", "lease-ran-out");
    delivered_then_deleted(
        "away",
        cluster.running_pod("deleted-pod", "away", json!({})),
    );
    delivered_then_deleted("old", cluster.running_pod("replaced-pod", "old", json!({})));
    cluster.delivered(
        "old",
        &cluster.running_pod("replaced-pod", "old", json!({})),
    );
    cluster.record("away", &cluster.object("ConfigMap", "behind"), "0");
    cluster.record("new", &cluster.object("ConfigMap", "wedged"), "");
    cluster.patch(
        &cluster.delivered("new", &cluster.object("ConfigMap", "kindless")),
        &json!({"spec": {"objectKind": ""}}),
    );

    let (proxy, before) = (Proxy::before(&cluster), cluster.records());
    let prune = |flags: &str| {
        cluster.shell.run(&format!(
            "edge prune-objectsync --kubeconfig proxied --settle 1s {flags}"
        ))
    };
    prune("")
        .exits(2)
        .says("add --yes")
        .says("Plan for context admin, server http://127.0.0.1");
    prune("--dry-run --yes").exits(0).says("resync --wedged");
    prune("--dry-run=server")
        .exits(0)
        .says("accepted by the server's dry run");
    assert_eq!(cluster.records(), before);
    let narrowed = |flags| {
        prune(&format!("--dry-run -o json {flags}"))
            .each("items", &["/action", "/object/name"])
            .into_iter()
            .filter(|step| step.starts_with("delete"))
            .collect::<Vec<_>>()
    };
    assert_eq!(narrowed("--node new --kind svc"), ["delete superseded"]);
    assert_eq!(narrowed("--code sync-node-gone"), ["delete of-gone-node"]);
    assert_eq!(narrowed("-n default"), NONE);

    proxy.take_requests();
    assert_eq!(
        prune("--yes -o json").exits(0).each("items", &STEPS),
        [
            "behind keep kept",
            "deleted-pod keep kept",
            "endless create created",
            "endless delete deleted",
            "kindless keep kept",
            "lease-ran-out keep kept",
            "lock delete deleted",
            "mounted create created",
            "mounted delete deleted",
            "no-successor keep kept",
            "of-gone-node delete deleted",
            "offline keep kept",
            "replaced-pod keep kept",
            "superseded delete deleted",
            "unused delete deleted",
            "wedged keep kept",
            "worker delete deleted",
        ]
    );
    assert!(
        proxy
            .take_requests()
            .iter()
            .all(
                |request| (request.starts_with("GET") || request.contains("objectsyncs"))
                    && !request.contains("resourceVersion=0")
            )
    );
    let status = |object| {
        cluster
            .record_of("old", object)
            .map(|record| record["status"]["objectResourceVersion"].clone())
    };
    assert_eq!(
        [&endless, &mounted, &unused].map(status),
        [Some(json!("0")), Some(json!("0")), None]
    );
    assert_eq!(cluster.records().len(), before.len() - 6 + 2);
    prune("").exits(0).says("Nothing to do");

    prune("--include-pending-deletes --node away --yes")
        .exits(0)
        .says("may be left running")
        .says("Pod plant/deleted-pod on away");
    assert_eq!(
        cluster
            .records()
            .iter()
            .filter(|record| name_of(record).starts_with("away."))
            .count(),
        1
    );
}

#[test]
fn what_changes_between_the_plan_and_the_delete_is_skipped() {
    let cluster = with_orphans(3);
    let worker = cluster.edge_node("worker", "v1.23.1");
    let (old, new) = cluster.replaced("edge-a", "Service", "api");
    let successor = cluster.delivered("edge-a", &new);
    let of_worker = cluster.delivered("edge-a", &worker);
    cluster.delete(&worker);
    let mut command = cluster
        .shell
        .command(&on_a_terminal("edge prune-objectsync -o json > result"));
    let mut prune = command
        .stdin(Stdio::piped())
        .stdout(std::fs::File::create(cluster.shell.path("screen")).unwrap())
        .spawn()
        .unwrap();
    eventually("the question", || {
        cluster
            .shell
            .read("screen")
            .contains("Go ahead?")
            .then_some(())
    });

    cluster.edge_node("gone-0", "v1.23.1");
    cluster.set_status(
        cluster
            .records()
            .iter()
            .find(|record| name_of(record).starts_with("gone-1"))
            .unwrap(),
        &json!({"objectResourceVersion": "7"}),
    );
    cluster.delete(&successor);
    std::io::Write::write_all(prune.stdin.as_mut().unwrap(), b"y\n").unwrap();
    eventually("the end", || prune.try_wait().unwrap());
    assert!(prune.wait().unwrap().success());
    let results = cluster
        .shell
        .run("cat result")
        .each("items", &["/node", "/object/name", "/result"]);
    assert_eq!(
        results,
        [
            "edge-a api skipped",
            "edge-a worker deleted",
            "gone-0 settings skipped",
            "gone-1 settings skipped",
            "gone-2 settings deleted"
        ]
    );
    assert!(cluster.current(&old).is_some() && cluster.current(&of_worker).is_none());
}

#[test]
fn an_object_that_reappears_after_the_plan_keeps_its_record() {
    let cluster = with_orphans(0);
    let secret = cluster.object("Secret", "login");
    let record = cluster.delivered("edge-a", &secret);
    cluster.delete(&secret);
    let (proxy, gate) = (Proxy::before(&cluster), Arc::new(Mutex::new(())));
    let (held, waiting) = (gate.lock().unwrap(), Arc::clone(&gate));
    proxy.set(move |request| {
        drop(
            request
                .contains("secrets?fieldSelector")
                .then(|| waiting.lock().unwrap()),
        );
        Fault::None
    });
    let line = "edge prune-objectsync --kubeconfig proxied --include-pending-deletes --settle 0 --yes --backup saved";
    let prune = cluster
        .shell
        .command(line)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the backup", || {
        cluster.shell.path("saved").exists().then_some(())
    });
    cluster.object("Secret", "login");
    drop(held);
    Run::checked(prune.wait_with_output().unwrap())
        .exits(0)
        .says("1 skipped");
    assert!(cluster.current(&record).is_some());
}

#[test]
fn without_the_rights_to_know_or_a_backup_nothing_is_deleted() {
    let cluster = with_orphans(1);
    let (old, new) = cluster.replaced("edge-a", "Secret", "login");
    cluster.delivered("edge-a", &new);
    cluster.shell.write("taken", "precious");
    cluster
        .shell
        .run("edge prune-objectsync --yes --backup taken")
        .exits(2)
        .says("cannot write the backup");
    cluster
        .shell
        .run("edge prune-objectsync --yes --backup nowhere/file")
        .exits(2)
        .says("cannot write the backup");
    cluster
        .shell
        .run("XDG_STATE_HOME=$HOME/taken edge prune-objectsync --yes")
        .exits(2)
        .says("for the backup");
    cluster
        .shell
        .run("edge prune-objectsync --yes --demo")
        .refuses("can only be planned");
    cluster.grant_all_but("nodes");
    cluster
        .shell
        .run("edge prune-objectsync --yes --context guest --include-pending-deletes")
        .exits(3)
        .says("nodes: forbidden");
    assert_eq!(
        (
            cluster.records().len(),
            cluster.shell.read("taken").as_str()
        ),
        (3, "precious")
    );
    cluster.grant_all_but("secrets");
    cluster
        .shell
        .run("edge prune-objectsync --yes --context guest --include-pending-deletes")
        .exits(3)
        .says("1 deleted");
    assert!(cluster.current(&old).is_some());
}

#[test]
fn a_kill_an_interrupt_or_a_dying_server_leaves_a_backup_and_a_job_to_finish() {
    let cluster = with_orphans(120);
    let (proxy, originals) = (Proxy::before(&cluster), cluster.records());
    for (signal, status) in [("KILL", -1), ("INT", 1), ("", 1)] {
        let (deletes, gate) = (AtomicUsize::new(0), Arc::new(Mutex::new(())));
        let (held, waiting, before) = (
            gate.lock().unwrap(),
            Arc::clone(&gate),
            cluster.records().len(),
        );
        proxy.set(move |request| {
            match request.starts_with("DELETE") && deletes.fetch_add(1, Ordering::Relaxed) >= 10 {
                true => waiting.lock().map_or(Fault::HangUp, |_| Fault::HangUp),
                false => Fault::None,
            }
        });
        let line = format!(
            "exec edge prune-objectsync --kubeconfig proxied --yes --backup backup{signal} 2> said"
        );
        let prune = cluster
            .shell
            .command(&line)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        eventually("ten deletes", || {
            (cluster.records().len() == before - 10).then_some(())
        });
        if !signal.is_empty() {
            cluster
                .shell
                .run(&format!("kill -{signal} {}", prune.id()))
                .exits(0);
        }
        eventually("the interrupt", || {
            (signal != "INT" || cluster.shell.read("said").contains("Interrupted")).then_some(())
        });
        drop(held);
        let run = Run::checked(prune.wait_with_output().unwrap())
            .exits(status)
            .says("restore-objectsync");
        assert!(
            signal == "KILL" || run.stdout.contains(&format!("{} steps left", before - 10)),
            "{run:?}"
        );
    }
    let throttled = AtomicUsize::new(0);
    proxy.set(move |request| {
        if request.starts_with("DELETE") && throttled.fetch_add(1, Ordering::Relaxed) < 3 {
            Fault::TooManyRequests
        } else {
            Fault::None
        }
    });
    cluster
        .shell
        .run("edge prune-objectsync --kubeconfig proxied --yes")
        .exits(0)
        .says("90 deleted");
    assert_eq!(cluster.records().len(), 0);
    cluster
        .shell
        .run("edge restore-objectsync backupKILL --yes")
        .exits(0);
    let content = |records: Vec<Value>| {
        records
            .iter()
            .map(|record| json!([name_of(record), record["spec"], record["status"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(content(cluster.records()), content(originals));
}

#[test]
fn the_new_record_survives_a_kill_and_a_delete_in_flight() {
    let cluster = Cluster::start();
    cluster.edge_node("old", "v1.12.0");
    let (stale, service) = cluster.replaced("old", "Service", "api");
    let mut prune = cluster
        .shell
        .command("exec edge prune-objectsync --yes --settle 0 > /dev/null")
        .spawn()
        .unwrap();
    eventually("the delete", || {
        cluster.current(&stale).is_none().then_some(())
    });
    prune.kill().unwrap();
    prune.wait().unwrap();

    let mut removals = 0;
    let late_acknowledgement = || {
        if let Some(record) = cluster
            .record_of("old", &service)
            .filter(|record| removals == 0 && record["status"].is_object())
        {
            cluster.delete(&record);
            removals += 1;
        }
    };
    meanwhile(late_acknowledgement, || {
        cluster
            .shell
            .run("edge prune-objectsync --yes")
            .exits(0)
            .says("an interrupted run")
            .says("1 created")
    });
    assert_eq!(
        (
            removals,
            cluster.record_of("old", &service).unwrap()["status"].clone()
        ),
        (1, json!({"objectResourceVersion": "0"}))
    );
    assert_eq!(
        cluster
            .shell
            .run("ls .local/state/kubectl-edge | grep -c pending")
            .stdout,
        "0\n"
    );
}

#[test]
fn remedies_pasted_from_doctor_clear_their_findings() {
    let cluster = with_orphans(1);
    cluster.edge_node("old", "v1.12.0");
    cluster.replaced("old", "Service", "api");
    cluster.record("edge-a", &cluster.object("Secret", "login"), "");
    let worker = cluster.edge_node("worker", "v1.23.1");
    cluster.delivered("edge-a", &worker);
    cluster.delete(&worker);
    cluster.patch(
        &cluster.edge_node("mislabelled", "v1.23.1"),
        &json!({"metadata": {"labels": {"node-role.kubernetes.io/edge": "true"}}}),
    );
    let commands = cluster
        .shell
        .run("edge doctor --settle 0 -o json")
        .exits(1)
        .each("findings", &["/remedy/commands/0"]);
    assert_eq!(commands.len(), 5);
    for command in commands {
        cluster
            .shell
            .run(&format!(
                "{command} {}",
                if command.contains("kubectl edge") {
                    "--yes --settle 0"
                } else {
                    ""
                }
            ))
            .exits(0);
    }
    assert_eq!(
        cluster
            .shell
            .run("edge doctor --settle 0 -o json")
            .exits(0)
            .findings(),
        NONE
    );
}

#[test]
fn the_remedy_for_a_ghost_creates_a_record_that_prune_then_keeps() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-b", "v1.23.1");
    let doctor = "edge doctor --live -f $R/ghost-pod/edgecore-edge-b.db --settle 0 -o json";
    let ghosts = || {
        cluster
            .shell
            .run(&format!("{doctor} --only edge-ghost-pod"))
    };
    let remedies = ghosts()
        .exits(1)
        .each("findings", &["/object/name", "/remedy/commands/0"]);
    let command = remedies
        .iter()
        .find_map(|line| line.strip_prefix("logger-1 "))
        .unwrap();
    cluster
        .shell
        .run(command)
        .exits(0)
        .says("edge-b.05c15e87-a1c2-4742-9da2-bae238ba6efd created");

    let left = ghosts().each("findings", &["/object/name"]);
    assert_eq!(
        (left.len(), left.contains(&"logger-1".into())),
        (remedies.len() - 1, false)
    );
    let prune = cluster
        .shell
        .run("edge prune-objectsync --yes --settle 0 -o json")
        .exits(0);
    assert_eq!(
        prune.each("items", &["/object/name", "/action"]),
        ["logger-1 keep"]
    );
}
