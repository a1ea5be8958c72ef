//! `restore-objectsync` and `resync` on a real API server.

use serde_json::{Value, json};

use crate::edge_player::meanwhile;
use crate::live_prune::with_orphans;
use crate::proxy::{Fault, Proxy};
use crate::stored::STORED;
use crate::support::cluster::Cluster;

fn uid_of_cluster(cluster: &Cluster) -> Value {
    cluster
        .call("GET", "/api/v1/namespaces/kube-system", &Value::Null)
        .1["metadata"]["uid"]
        .clone()
}

#[test]
fn the_printed_command_undoes_a_prune_and_may_be_repeated() {
    let cluster = with_orphans(2);
    let worker = cluster.edge_node("worker", "v1.23.1");
    let mut originals = cluster.records();
    originals.push(cluster.patch(
        &cluster.delivered("edge-a", &worker),
        &json!({"metadata": {"labels": {"site": "north"}}}),
    ));
    cluster.delete(&worker);
    let result = cluster
        .shell
        .run("edge prune-objectsync --yes -o json")
        .exits(0)
        .json();
    let (undo, backup) = (
        result["undo"].as_str().unwrap(),
        result["backup"].as_str().unwrap(),
    );
    assert!(backup.contains(".local/state/kubectl-edge/"));

    cluster
        .shell
        .run(undo)
        .exits(2)
        .says("brings the disconnect loop back");
    cluster
        .shell
        .run(&format!("{undo} --dry-run=server"))
        .exits(0);
    assert!(
        originals
            .iter()
            .all(|record| cluster.current(record).is_none())
    );
    Proxy::before(&cluster).fail("/status", || Fault::Status(500));
    cluster
        .shell
        .run(&format!("{undo} --yes --kubeconfig proxied"))
        .exits(1)
        .says("3 steps left");
    cluster
        .shell
        .run(&format!("{undo} --yes"))
        .exits(0)
        .says("3 restored");
    let content = |record: &Value| {
        json!([
            record["spec"],
            record["status"],
            record["metadata"]["labels"]
        ])
    };
    originals
        .iter()
        .for_each(|record| assert_eq!(content(&cluster.current(record).unwrap()), content(record)));
    let moved_on = cluster.set_status(&originals[0], &json!({"objectResourceVersion": "99"}));
    cluster
        .shell
        .run(undo)
        .exits(0)
        .says("exists again")
        .says("Nothing to do");
    assert_eq!(cluster.current(&moved_on), Some(moved_on));

    let text = std::fs::read_to_string(backup).unwrap();
    for (content, cause) in [
        (
            text.replace(uid_of_cluster(&cluster).as_str().unwrap(), "other"),
            "a backup of another cluster",
        ),
        (
            text.replace("\"settings\"", "\"sittings\""),
            "do not match their checksum",
        ),
        (text[..text.len() / 2].into(), "damaged (cut short)"),
        (
            text.replace("\"version\":1", "\"version\":2"),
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
    cluster.edge_node("old", "v1.12.0");
    let service = cluster.object("Service", "api");
    // Only the identities are changed, to those of this cluster.
    let stored = |name: &str| {
        let mut file = cluster.shell.run(&format!("cat {STORED}/{name}")).json();
        file["cluster"]["uid"] = uid_of_cluster(&cluster);
        file
    };
    let mut entry = stored("journal-v1.json");
    entry["resend"]["uid"] = service["metadata"]["uid"].clone();
    cluster.shell.write(
        ".local/state/kubectl-edge/pending-resend-1.json",
        entry.to_string(),
    );
    assert_eq!(
        cluster
            .shell
            .run("edge prune-objectsync --dry-run -o json")
            .each("items", &["/action", "/node", "/object/name"]),
        ["create old api"]
    );

    let backup = stored("backup-v1.json");
    cluster
        .shell
        .write("backup", serde_json::to_string_pretty(&backup).unwrap());
    cluster
        .shell
        .run("edge restore-objectsync backup --yes")
        .exits(0)
        .says("brings the endless delete back")
        .says("3 restored");
    for saved in backup["items"].as_array().unwrap() {
        let restored = cluster.current(saved).unwrap();
        assert_eq!(
            (&restored["spec"], &restored["status"]),
            (&saved["spec"], &saved["status"])
        );
    }
}

#[test]
fn resync_resets_wedged_records_and_annotates_only_for_healthy_ones() {
    let cluster = with_orphans(0);
    cluster.edge_node("edge-b", "v1.23.1");
    let secret = cluster.object("Secret", "login");
    let (wedged, healthy) = (
        cluster.record("edge-a", &secret, ""),
        cluster.delivered("edge-b", &secret),
    );
    let others = [("ahead", "99999999"), ("garbled", "abc")]
        .map(|(name, status)| cluster.record("edge-b", &cluster.object("ConfigMap", name), status));
    let status = |record: &Value| {
        cluster.current(record).unwrap()["status"]["objectResourceVersion"].clone()
    };
    let resync = |flags: &str| cluster.shell.run(&format!("edge resync {flags}"));

    resync("secret/login --node edge-a").exits(2);
    resync("secret/login --dry-run=server").exits(0);
    assert_eq!(status(&wedged), Value::Null);
    resync("secret/login --node edge-a --yes --wait 1s")
        .exits(1)
        .says("1 reset")
        .says("Gave up waiting for edge-a");
    resync("--wedged --yes")
        .exits(0)
        .says("2 reset")
        .says("restart it");
    assert_eq!([&wedged, &others[0], &others[1]].map(status), ["0"; 3]);
    assert_eq!(
        (cluster.current(&secret), cluster.current(&healthy)),
        (Some(secret.clone()), Some(healthy.clone()))
    );

    let run = meanwhile(
        || cluster.acknowledge_all(),
        || resync("secret/login --yes --wait 2m"),
    );
    run.exits(0)
        .says("every node that holds the object will get it: edge-a, edge-b")
        .says("Every node has acknowledged it");
    let changed = cluster.current(&secret).unwrap();
    assert!(changed["metadata"]["annotations"]["kubectl-edge/resync"].is_string());
    assert_eq!(
        (&changed["data"], status(&healthy)),
        (
            &secret["data"],
            changed["metadata"]["resourceVersion"].clone()
        )
    );
    resync("secret/logn --yes").refuses("did you mean login?");
}
