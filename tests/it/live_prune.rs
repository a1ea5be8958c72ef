//! `prune-objectsync` on a real API server.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::NONE;
use crate::edge_player::in_background;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::{Cluster, name_of, uid_of};
use crate::support::kubeedge::{LEASES, NO_STATUS};
use crate::support::process::{eventually, wait_until};
use crate::support::run::Run;
use crate::views::on_a_terminal;

/// A cluster with the node edge-a, and one record for each of `count` nodes that do not exist.
/// Those nodes are named `gone-0`, `gone-1` and so on.
pub fn with_orphans(count: usize) -> Cluster {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");

    let settings = cluster.object("ConfigMap", "settings");
    for number in 0..count {
        cluster.delivered(&format!("gone-{number}"), &settings);
    }
    cluster
}

/// `new` and `old` are connected and differ in their release. `away` is offline, and `silent` is
/// Ready but its Lease has expired.
fn add_nodes_in_every_state(cluster: &Cluster) {
    cluster.edge_node("new", "v1.23.1");
    cluster.edge_node("old", "v1.12.0");
    cluster.offline_node("away", "v1.12.0", 600);

    cluster.edge_node("silent", "v1.12.0");
    let expired = json!({"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}});
    cluster.call("PATCH", &format!("{LEASES}/silent"), &expired);
}

/// Records that prune deletes, with nothing to send in their place.
fn add_records_to_delete(cluster: &Cluster) {
    cluster.delivered("gone", &cluster.object("ConfigMap", "of-gone-node"));
    cluster.delivered_then_deleted("new", &cluster.edge_node("worker", "v1.23.1"));

    let leases = "/apis/coordination.k8s.io/v1/namespaces/plant/leases";
    let lock = cluster.create(leases, &json!({"metadata": {"name": "lock"}}));
    cluster.delivered_then_deleted("new", &lock);

    let (_, successor) = cluster.replaced("new", "Service", "superseded");
    cluster.delivered("new", &successor);
}

/// Records that prune must keep.
fn add_records_to_keep(cluster: &Cluster) {
    cluster.replaced("new", "Service", "no-successor");
    cluster.replaced("away", "Service", "offline");
    cluster.replaced("silent", "Service", "lease-ran-out");

    // Pending deletes of pods.
    let deleted_pod = cluster.running_pod("deleted-pod", "away", json!({}));
    cluster.delivered_then_deleted("away", &deleted_pod);
    let replaced_pod = cluster.running_pod("replaced-pod", "old", json!({}));
    cluster.delivered_then_deleted("old", &replaced_pod);
    let successor = cluster.running_pod("replaced-pod", "old", json!({}));
    cluster.delivered("old", &successor);

    // Records of objects that still exist.
    cluster.record("away", &cluster.object("ConfigMap", "behind"), "0");
    cluster.record("new", &cluster.object("ConfigMap", "wedged"), NO_STATUS);
    let kindless = cluster.delivered("new", &cluster.object("ConfigMap", "kindless"));
    cluster.patch(&kindless, &json!({"spec": {"objectKind": ""}}));
}

#[test]
fn every_row_of_the_policy() {
    let cluster = Cluster::start();
    add_nodes_in_every_state(&cluster);
    add_records_to_delete(&cluster);
    add_records_to_keep(&cluster);

    // Replaced objects on the old release. The node needs the first two, but not the third.
    let (_, endless) = cluster.replaced("old", "Service", "endless");
    let (_, mounted) = cluster.replaced("old", "Secret", "mounted");
    let (_, unused) = cluster.replaced("old", "Secret", "unused");
    let volumes = json!([{"name": "login", "secret": {"secretName": "mounted"}}]);
    cluster.running_pod("user", "old", json!({"volumes": volumes}));

    let proxy = Proxy::before(&cluster);
    let records_before = cluster.records();
    let prune = |flags: &str| {
        let line = format!("edge prune-objectsync --kubeconfig proxied --settle 1s {flags}");
        cluster.shell.run(&line)
    };

    // Without --yes, or in a dry run, nothing changes.
    prune("")
        .exits(2)
        .says("add --yes")
        .says("Plan for context admin, server http://127.0.0.1");
    prune("--dry-run --yes").exits(0).says("resync --wedged");
    prune("--dry-run=server")
        .exits(0)
        .says("accepted by the server's dry run");
    assert_eq!(cluster.records(), records_before);

    // Filters narrow the plan.
    let planned_deletes = |flags: &str| {
        let plan = prune(&format!("--dry-run -o json {flags}"));
        let mut steps = plan.each("items", &["/action", "/object/name"]);
        steps.retain(|step| step.starts_with("delete"));
        steps
    };
    assert_eq!(
        planned_deletes("--node new --kind svc"),
        ["delete superseded"]
    );
    assert_eq!(
        planned_deletes("--code sync-node-gone"),
        ["delete of-gone-node"]
    );
    assert_eq!(planned_deletes("-n default"), NONE);

    // The real run.
    proxy.take_requests();
    let run = prune("--yes -o json").exits(0);
    assert_eq!(
        run.each("items", &["/object/name", "/action", "/result"]),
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

    // It wrote only records, and read nothing from the API server's cache.
    for request in proxy.take_requests() {
        assert!(
            request.starts_with("GET") || request.contains("objectsyncs"),
            "{request}"
        );
        assert!(!request.contains("resourceVersion=0"), "{request}");
    }

    // A record at version 0 makes cloudcore send the successor.
    for object in [&endless, &mounted] {
        let record = cluster.record_of("old", object).unwrap();
        assert_eq!(record["status"]["objectResourceVersion"], "0");
    }
    assert_eq!(cluster.record_of("old", &unused), None);

    // Six ObjectSyncs were deleted and two created. The record of `worker` is a ClusterObjectSync.
    assert_eq!(cluster.records().len(), records_before.len() - 6 + 2);
    prune("").exits(0).says("Nothing to do");

    // Pending deletes go only on request.
    prune("--include-pending-deletes --node away --yes")
        .exits(0)
        .says("may be left running")
        .says("Pod plant/deleted-pod on away");
    assert_eq!(records_on(&cluster, "away").len(), 1);
}

fn records_on(cluster: &Cluster, node: &str) -> Vec<Value> {
    let prefix = format!("{node}.");
    let mut records = cluster.records();
    records.retain(|record| name_of(record).starts_with(&prefix));
    records
}

#[test]
fn what_changes_between_the_plan_and_the_delete_is_skipped() {
    let cluster = with_orphans(3);
    let shell = &cluster.shell;
    let worker = cluster.edge_node("worker", "v1.23.1");
    let (old_record, successor) = cluster.replaced("edge-a", "Service", "api");
    let successor_record = cluster.delivered("edge-a", &successor);
    let worker_record = cluster.delivered_then_deleted("edge-a", &worker);

    // On a terminal, prune shows its plan and waits for a confirmation.
    let mut prune = shell
        .command(&on_a_terminal("edge prune-objectsync -o json > result"))
        .stdin(Stdio::piped())
        .stdout(File::create(shell.path("screen")).unwrap())
        .spawn()
        .unwrap();
    wait_until("the question", || {
        shell.file_contains("screen", "Go ahead?")
    });

    // A node returns, a record is updated, and the successor loses its record.
    cluster.edge_node("gone-0", "v1.23.1");
    let orphans = records_on(&cluster, "gone-1");
    cluster.set_status(&orphans[0], &json!({"objectResourceVersion": "7"}));
    cluster.delete(&successor_record);

    prune.stdin.as_mut().unwrap().write_all(b"y\n").unwrap();
    eventually("the end", || prune.try_wait().unwrap());
    assert!(prune.wait().unwrap().success());

    let result = shell.run("cat result");
    assert_eq!(
        result.each("items", &["/node", "/object/name", "/result"]),
        [
            "edge-a api skipped",
            "edge-a worker deleted",
            "gone-0 settings skipped",
            "gone-1 settings skipped",
            "gone-2 settings deleted"
        ]
    );
    assert!(cluster.current(&old_record).is_some());
    assert!(cluster.current(&worker_record).is_none());
}

#[test]
fn an_object_that_reappears_after_the_plan_keeps_its_record() {
    let cluster = with_orphans(0);
    let shell = &cluster.shell;
    let record = cluster.delivered_then_deleted("edge-a", &cluster.object("Secret", "login"));

    // The proxy holds back the last check of the Secret while the test holds the gate.
    let gate = Arc::new(Mutex::new(()));
    let closed_gate = gate.lock().unwrap();
    let proxy_gate = Arc::clone(&gate);
    Proxy::before(&cluster).set(move |request| {
        if request.contains("secrets?fieldSelector") {
            drop(proxy_gate.lock().unwrap());
        }
        Fault::None
    });

    // The backup is written after the plan is made.
    let line = "edge prune-objectsync --kubeconfig proxied --include-pending-deletes \
                --settle 0 --yes --backup saved";
    let prune = shell.command(line).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the backup", || shell.path("saved").exists());
    cluster.object("Secret", "login");
    drop(closed_gate);

    Run::checked(prune.wait_with_output().unwrap())
        .exits(0)
        .says("1 skipped");
    assert!(cluster.current(&record).is_some());
}

#[test]
fn without_the_rights_to_know_or_a_backup_nothing_is_deleted() {
    let cluster = with_orphans(1);
    let shell = &cluster.shell;
    let (old_record, successor) = cluster.replaced("edge-a", "Secret", "login");
    cluster.delivered("edge-a", &successor);

    // No backup can be written.
    shell.write("taken", "precious");
    shell
        .run("edge prune-objectsync --yes --backup taken")
        .exits(2)
        .says("cannot write the backup");
    shell
        .run("edge prune-objectsync --yes --backup nowhere/file")
        .exits(2)
        .says("cannot write the backup");
    shell
        .run("XDG_STATE_HOME=$HOME/taken edge prune-objectsync --yes")
        .exits(2)
        .says("for the backup");

    shell
        .run("edge prune-objectsync --yes --demo")
        .refuses("can only be planned");

    // The nodes are unknown.
    let prune_as_guest = "edge prune-objectsync --yes --context guest --include-pending-deletes";
    cluster.grant_all_but("nodes");
    shell.run(prune_as_guest).exits(3).says("nodes: forbidden");

    assert_eq!(cluster.records().len(), 3);
    assert_eq!(shell.read("taken"), "precious");

    // The Secrets are unknown, so only the record of the missing node is deleted.
    cluster.grant_all_but("secrets");
    shell
        .run(prune_as_guest)
        .exits(0)
        .says("1 deleted")
        .says("Secrets were left out");
    assert!(cluster.current(&old_record).is_some());
}

/// What stops a prune in the middle of its deletes.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Kill,
    Interrupt,
    DyingServer,
}

/// Lets a prune delete ten records, stops it, and checks what it tells the operator.
fn prune_ten_and_stop(cluster: &Cluster, proxy: &Proxy, stop: Stop, backup: &str) {
    let shell = &cluster.shell;
    let records_left = cluster.records().len() - 10;

    // After the tenth, each delete waits until the gate opens, and then fails.
    let gate = Arc::new(Mutex::new(()));
    let closed_gate = gate.lock().unwrap();
    let proxy_gate = Arc::clone(&gate);
    let deletes = AtomicUsize::new(0);
    proxy.set(move |request| {
        if request.starts_with("DELETE") && deletes.fetch_add(1, Ordering::Relaxed) >= 10 {
            drop(proxy_gate.lock());
            Fault::HangUp
        } else {
            Fault::None
        }
    });

    // With `exec`, the signal reaches the binary and not the shell.
    let line = format!(
        "exec edge prune-objectsync --kubeconfig proxied --yes --backup {backup} 2> stderr"
    );
    let prune = shell.command(&line).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("ten deletes", || cluster.records().len() == records_left);

    match stop {
        Stop::Kill => {
            shell.run(&format!("kill -KILL {}", prune.id())).exits(0);
        }
        Stop::Interrupt => {
            shell.run(&format!("kill -INT {}", prune.id())).exits(0);
            wait_until("the interrupt", || {
                shell.file_contains("stderr", "Interrupted")
            });
        }
        Stop::DyingServer => {}
    }
    drop(closed_gate);

    let run = Run::checked(prune.wait_with_output().unwrap()).says("restore-objectsync");
    if stop == Stop::Kill {
        run.exits(Run::KILLED);
    } else {
        let run = run.exits(1);
        assert!(
            run.stdout.contains(&format!("{records_left} steps left")),
            "{run:?}"
        );
    }
}

/// The parts of the records that a restore must bring back.
fn content_of_records(cluster: &Cluster) -> Vec<Value> {
    let content = |record: &Value| json!([name_of(record), record["spec"], record["status"]]);
    cluster.records().iter().map(content).collect()
}

#[test]
fn a_kill_an_interrupt_or_a_dying_server_leaves_a_backup_and_a_job_to_finish() {
    let cluster = with_orphans(120);
    let shell = &cluster.shell;
    let proxy = Proxy::before(&cluster);
    let originals = content_of_records(&cluster);

    prune_ten_and_stop(&cluster, &proxy, Stop::Kill, "first-backup");
    prune_ten_and_stop(&cluster, &proxy, Stop::Interrupt, "second-backup");
    prune_ten_and_stop(&cluster, &proxy, Stop::DyingServer, "third-backup");

    // One more run finishes the job, although its first three deletes are throttled.
    let deletes = AtomicUsize::new(0);
    proxy.set(move |request| {
        if request.starts_with("DELETE") && deletes.fetch_add(1, Ordering::Relaxed) < 3 {
            Fault::TooManyRequests
        } else {
            Fault::None
        }
    });
    shell
        .run("edge prune-objectsync --kubeconfig proxied --yes")
        .exits(0)
        .says("90 deleted");
    assert_eq!(cluster.records().len(), 0);

    // The backup of the killed run has every record.
    shell
        .run("edge restore-objectsync first-backup --yes")
        .exits(0);
    assert_eq!(content_of_records(&cluster), originals);
}

#[test]
fn the_new_record_survives_a_kill_and_a_delete_in_flight() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("old", "v1.12.0");
    let (old_record, service) = cluster.replaced("old", "Service", "api");

    // Kill a prune as soon as it has deleted the old record.
    let mut prune = shell
        .command("exec edge prune-objectsync --yes --settle 0 > /dev/null")
        .spawn()
        .unwrap();
    wait_until("the delete", || cluster.current(&old_record).is_none());
    prune.kill().unwrap();
    prune.wait().unwrap();

    // cloudcore cannot parse the reminder's API version, and so leaves the reminder alone.
    let [reminder] = &cluster.records()[..] else {
        panic!("{:?}", cluster.records());
    };
    assert_eq!(
        name_of(reminder),
        format!("old.resend-{}", uid_of(&service))
    );
    assert_eq!(
        reminder["spec"]["objectAPIVersion"],
        "kubectl-edge/resend/v1"
    );

    // The rest happens as on another machine, which has nothing but the cluster.
    shell.run("rm -r .local").exits(0);
    let report = shell.run("edge doctor --settle 0 -o json").exits(1);
    assert_eq!(report.findings(), ["sync-resend-unfinished api warning"]);
    let codes = |line: &str| shell.run(line).exits(1).each("findings", &["/code"]);
    for line in [
        "edge doctor --settle 0 -o json --only sync-resend-unfinished -n plant",
        "edge snapshot --settle 0 --anonymize | edge doctor -f - -o json",
        "kubectl get nodes,services,objectsyncs -A -o json | edge doctor -f - -o json",
    ] {
        assert_eq!(codes(line), ["sync-resend-unfinished"], "{line}");
    }
    let fix = report.each("findings", &["/remedy/commands/0"]).remove(0);

    // During the next run, the late acknowledgement of a delete removes the new record once.
    let mut removals = 0;
    let acknowledge_late = || {
        if removals == 0
            && let Some(record) = cluster.record_of("old", &service)
            && record["status"].is_object()
        {
            cluster.delete(&record);
            removals += 1;
        }
    };
    let run = in_background(acknowledge_late, || shell.run(&format!("{fix} --yes")));
    run.exits(0).says("an interrupted run").says("1 created");

    assert_eq!(removals, 1);
    let record = cluster.record_of("old", &service).unwrap();
    assert_eq!(record["status"], json!({"objectResourceVersion": "0"}));
    assert_eq!(cluster.records(), [record]);
}

#[test]
fn no_failed_write_loses_the_resend_or_leaves_a_reminder_for_good() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("old", "v1.12.0");
    let (old_record, service) = cluster.replaced("old", "Service", "api");
    let proxy = Proxy::before(&cluster);
    let prune_while_refusing = |method: &'static str, part: &'static str| {
        proxy.set(move |request| {
            if request.starts_with(method) && request.contains(part) {
                Fault::Status(403)
            } else {
                Fault::None
            }
        });
        let line = "edge prune-objectsync --yes --settle 0 --kubeconfig proxied";
        shell.run(line).exits(1).says("1 step left");
    };

    // Without a reminder, the old record is not deleted.
    prune_while_refusing("POST", "objectsyncs");
    assert_eq!(cluster.records(), std::slice::from_ref(&old_record));

    // A reminder beside the old record is no second finding.
    prune_while_refusing("DELETE", "objectsyncs");
    assert_eq!(cluster.records().len(), 2);
    let report = shell.run("edge doctor --settle 0 -o json --only sync");
    assert_eq!(report.each("findings", &["/code"]), ["sync-uid-mismatch"]);

    // The resend is done, and only the reminder is left.
    prune_while_refusing("DELETE", "resend-");
    let new_record = cluster.record_of("old", &service).unwrap();
    assert_eq!(cluster.current(&old_record), None);
    assert_eq!(cluster.records().len(), 2);

    shell
        .run("edge prune-objectsync --yes --settle 0")
        .exits(0)
        .says("the reminder of an interrupted run is removed");
    assert_eq!(cluster.records(), [new_record]);
}

#[test]
fn remedies_pasted_from_doctor_clear_their_findings() {
    let cluster = with_orphans(1);
    let shell = &cluster.shell;
    cluster.edge_node("old", "v1.12.0");
    cluster.replaced("old", "Service", "api");
    cluster.record("edge-a", &cluster.object("Secret", "login"), NO_STATUS);
    cluster.delivered_then_deleted("edge-a", &cluster.edge_node("worker", "v1.23.1"));
    let wrong_label = json!({"metadata": {"labels": {"node-role.kubernetes.io/edge": "true"}}});
    cluster.patch(&cluster.edge_node("mislabelled", "v1.23.1"), &wrong_label);

    let before = shell.run("edge doctor --settle 0 -o json").exits(1);
    let commands = before.each("findings", &["/remedy/commands/0"]);
    assert_eq!(commands.len(), 5);

    for mut command in commands {
        if command.contains("kubectl edge") {
            command += " --yes --settle 0";
        }
        shell.run(&command).exits(0);
    }

    let after = shell.run("edge doctor --settle 0 -o json").exits(0);
    assert_eq!(after.findings(), NONE);
}

#[test]
fn the_remedy_for_a_ghost_creates_a_record_that_prune_then_keeps() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("edge-b", "v1.23.1");
    let find_ghosts = "edge doctor --live -f $R/ghost-pod/edgecore-edge-b.db \
                       --settle 0 -o json --only edge-ghost-pod";

    let before = shell.run(find_ghosts).exits(1);
    let remedies = before.each("findings", &["/object/name", "/remedy/commands/0"]);
    let command = remedies
        .iter()
        .find_map(|line| line.strip_prefix("logger-1 "))
        .unwrap();
    shell
        .run(&format!("{command} --yes"))
        .exits(0)
        .says("could not be asked whether the pod has stopped");

    let ghosts_left = shell.run(find_ghosts).each("findings", &["/object/name"]);
    assert_eq!(ghosts_left.len(), remedies.len() - 1);
    assert!(!ghosts_left.contains(&"logger-1".into()));

    let prune = shell
        .run("edge prune-objectsync --yes --settle 0 -o json")
        .exits(0);
    assert_eq!(
        prune.each("items", &["/object/name", "/action"]),
        ["logger-1 keep"]
    );
}
