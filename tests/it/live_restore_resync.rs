//! `restore-objectsync` and `resync` on a real API server.

use serde_json::{Value, json};

use crate::edge_player::in_background;
use crate::live_prune::with_orphans;
use crate::proxy::{Fault, Proxy};
use crate::stored::STORED;
use crate::support::cluster::{Cluster, uid_of};
use crate::support::kubeedge::{NO_STATUS, ago};

/// The UID of the namespace kube-system, which identifies a cluster.
fn uid_of_cluster(cluster: &Cluster) -> String {
    let (_, namespace) = cluster.call("GET", "/api/v1/namespaces/kube-system", &Value::Null);
    uid_of(&namespace).to_owned()
}

#[test]
fn the_printed_command_undoes_a_prune_and_may_be_repeated() {
    let cluster = with_orphans(2);
    let shell = &cluster.shell;
    let worker = cluster.edge_node("worker", "v1.23.1");
    let worker_record = cluster.delivered_then_deleted("edge-a", &worker);
    let labels = json!({"metadata": {"labels": {"site": "north"}}});
    let mut originals = cluster.records();
    originals.push(cluster.patch(&worker_record, &labels));

    let result = shell
        .run("edge prune-objectsync --yes -o json")
        .exits(0)
        .json();
    let undo = result["undo"].as_str().unwrap();
    let backup = result["backup"].as_str().unwrap();
    assert!(backup.contains(".local/state/kubectl-edge/"));

    // Without --yes, or in a dry run, nothing is restored.
    shell
        .run(undo)
        .exits(2)
        .says("brings the disconnect loop back");
    shell.run(&format!("{undo} --dry-run=server")).exits(0);
    for original in &originals {
        assert_eq!(cluster.current(original), None);
    }

    // The first restore cannot write the statuses, and the second one finishes the job.
    Proxy::before(&cluster).fail("/status", || Fault::Status(500));
    shell
        .run(&format!("{undo} --yes --kubeconfig proxied"))
        .exits(1)
        .says("3 steps left");
    shell
        .run(&format!("{undo} --yes"))
        .exits(0)
        .says("3 restored");
    for original in &originals {
        let restored = cluster.current(original).unwrap();
        assert_eq!(restored["spec"], original["spec"]);
        assert_eq!(restored["status"], original["status"]);
        assert_eq!(
            restored["metadata"]["labels"],
            original["metadata"]["labels"]
        );
    }

    // A record that has changed since then is left alone.
    let updated = cluster.set_status(&originals[0], &json!({"objectResourceVersion": "99"}));
    shell
        .run(undo)
        .exits(0)
        .says("exists again")
        .says("Nothing to do");
    assert_eq!(cluster.current(&updated), Some(updated));

    assert_altered_backups_are_refused(&cluster, backup);
}

fn assert_altered_backups_are_refused(cluster: &Cluster, backup_path: &str) {
    let backup = std::fs::read_to_string(backup_path).unwrap();

    for (content, cause) in [
        (
            backup.replace(&uid_of_cluster(cluster), "other"),
            "a backup of another cluster",
        ),
        (
            backup.replace("\"settings\"", "\"sittings\""),
            "do not match their checksum",
        ),
        (backup[..backup.len() / 2].into(), "damaged (cut short)"),
        (
            backup.replace("\"version\":1", "\"version\":2"),
            "use a newer kubectl-edge",
        ),
        ("{}".into(), "it is not a backup"),
    ] {
        cluster.shell.write("other", content);
        cluster
            .shell
            .run("edge restore-objectsync other --yes")
            .refuses(cause);
    }
}

#[test]
fn a_backup_and_a_journal_entry_of_format_1_open_whole() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("old", "v1.12.0");
    let service = cluster.object("Service", "api");

    // Only the UIDs in the stored files are changed, to those of this cluster.
    let stored = |name: &str| {
        let mut file = shell.run(&format!("cat {STORED}/{name}")).json();
        file["cluster"]["uid"] = uid_of_cluster(&cluster).into();
        file
    };

    let mut entry = stored("journal-v1.json");
    entry["resend"]["uid"] = uid_of(&service).into();
    shell.write(
        ".local/state/kubectl-edge/pending-resend-1.json",
        entry.to_string(),
    );
    let plan = shell.run("edge prune-objectsync --dry-run -o json");
    assert_eq!(
        plan.each("items", &["/action", "/node", "/object/name"]),
        ["create old api"]
    );
    assert_eq!(
        shell
            .run("edge doctor --settle 0 -o json --only sync")
            .findings(),
        ["sync-resend-unfinished api warning"]
    );
    shell
        .run("edge prune-objectsync --yes")
        .exits(0)
        .says("1 created");
    let record = cluster.record_of("old", &service).unwrap();
    assert_eq!(record["status"]["objectResourceVersion"], "0");
    assert_eq!(shell.run("ls .local/state/kubectl-edge").stdout, "");

    let backup = stored("backup-v1.json");
    shell.write("backup", serde_json::to_string_pretty(&backup).unwrap());
    shell
        .run("edge restore-objectsync backup --yes")
        .exits(0)
        .says("brings the endless delete back")
        .says("3 restored");
    for saved in backup["items"].as_array().unwrap() {
        let restored = cluster.current(saved).unwrap();
        assert_eq!(restored["spec"], saved["spec"]);
        assert_eq!(restored["status"], saved["status"]);
    }
}

#[test]
fn resync_resets_wedged_records_and_annotates_only_for_healthy_ones() {
    let cluster = with_orphans(0);
    cluster.edge_node("edge-b", "v1.23.1");
    let secret = cluster.object("Secret", "login");
    let wedged = cluster.record("edge-a", &secret, NO_STATUS);
    let healthy = cluster.delivered("edge-b", &secret);
    let ahead = cluster.record("edge-b", &cluster.object("ConfigMap", "ahead"), "99999999");
    let garbled = cluster.record("edge-b", &cluster.object("ConfigMap", "garbled"), "abc");

    let resync = |flags: &str| cluster.shell.run(&format!("edge resync {flags}"));
    let acknowledged_version = |record: &Value| {
        let record = cluster.current(record).unwrap();
        record["status"]["objectResourceVersion"].clone()
    };

    // Without --yes, or in a dry run, nothing changes.
    resync("secret/login --node edge-a").exits(2);
    resync("secret/login --dry-run=server").exits(0);
    assert_eq!(acknowledged_version(&wedged), Value::Null);

    // Wedged records are reset. The Secret and its healthy record are not touched.
    resync("secret/login --node edge-a --yes --wait 1s")
        .exits(1)
        .says("1 reset")
        .says("Gave up waiting for edge-a");
    resync("--wedged --yes")
        .exits(0)
        .says("2 reset")
        .says("If nothing arrives, restart cloudcore. This interrupts the fleet");
    for record in [&wedged, &ahead, &garbled] {
        assert_eq!(acknowledged_version(record), "0");
    }
    assert_eq!(cluster.current(&secret).unwrap(), secret);
    assert_eq!(cluster.current(&healthy).unwrap(), healthy);

    // For a healthy record, an annotation makes cloudcore send the Secret again.
    let run = in_background(
        || cluster.acknowledge_all(),
        || resync("secret/login --yes --wait 2m"),
    );
    run.exits(0)
        .says("every node that holds the object will get it: edge-a, edge-b")
        .says("Every node has acknowledged it");
    let changed = cluster.current(&secret).unwrap();
    assert!(changed["metadata"]["annotations"]["kubectl-edge/resync"].is_string());
    assert_eq!(changed["data"], secret["data"]);
    assert_eq!(
        acknowledged_version(&healthy),
        changed["metadata"]["resourceVersion"]
    );

    resync("secret/logn --yes").refuses("did you mean login?");
}

#[test]
fn after_resync_all_only_what_the_node_never_acknowledged_is_behind() {
    let cluster = with_orphans(0);
    let shell = &cluster.shell;
    let changed_later = cluster.object("ConfigMap", "changed-later");
    cluster.delivered("edge-a", &changed_later);
    cluster.delivered("edge-a", &cluster.object("ConfigMap", "delivered"));
    cluster.record("edge-a", &cluster.object("ConfigMap", "behind"), "1");

    // Nothing is acknowledged, as when cloudcore has sent each version on this connection.
    shell
        .run("edge resync --all --node edge-a --yes")
        .exits(0)
        .says("3 reset");
    cluster.patch(&changed_later, &json!({"data": {"key": "new"}}));

    shell.run("edge snapshot saved --settle 0").exits(0);
    let in_ten_minutes = ago(-600);
    let report = shell.run(&format!(
        "edge doctor -f saved --now {in_ten_minutes} --only sync -o json"
    ));
    assert_eq!(
        report.findings(),
        [
            "sync-behind behind error",
            "sync-behind changed-later error"
        ]
    );
}
