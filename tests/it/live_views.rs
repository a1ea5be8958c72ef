//! The views on a real API server.

use serde_json::json;

use crate::edge_player::meanwhile;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::Cluster;
use crate::support::process::eventually;

#[test]
fn the_lists_say_the_same_live_as_from_a_snapshot() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.set_ready(&cluster.edge_node("edge-b", "v1.23.1"), false, 600);
    cluster.delivered("edge-a", &cluster.running_pod("web", "edge-a", json!({})));
    cluster.record(
        "edge-b",
        &cluster.running_pod("away", "edge-b", json!({})),
        "0",
    );
    cluster.shell.run("edge snapshot saved").exits(0);
    let view = |command: &str| {
        cluster
            .shell
            .run(&format!("edge {command} -o json"))
            .exits(0)
    };
    for command in [
        "nodes",
        "nodes --node edge-b",
        "pods",
        "pods --node edge-b",
        "syncs",
        "syncs --kind po --summary",
        "events",
        "trace po/web",
        "forecast --offline 1m",
    ] {
        assert_eq!(
            view(command).json()["items"],
            view(&format!("{command} -f saved")).json()["items"],
            "{command}"
        );
    }
    assert_eq!(
        view("pods").each("items", &["/name", "/state", "/sync"]),
        [
            "away unknown, last seen Running waiting",
            "web Running delivered"
        ]
    );
    cluster
        .shell
        .run("edge pods --context guest")
        .refuses("forbidden");
}

#[test]
fn trace_waits_until_every_node_has_acknowledged() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.set_ready(&cluster.edge_node("edge-b", "v1.23.1"), false, 600);
    let settings = cluster.object("ConfigMap", "settings");
    let records = ["edge-a", "edge-b"].map(|node| cluster.delivered(node, &settings));
    cluster
        .shell
        .run("edge trace cm/settings")
        .exits(0)
        .says("arrived on 2 of 2 nodes");
    let changed = cluster.patch(&settings, &json!({"data": {"key": "new"}}));
    cluster
        .shell
        .run("edge trace cm/settings --wait 1s")
        .exits(1)
        .says("Gave up waiting for edge-a, edge-b");
    let acknowledge = || {
        if std::fs::read_to_string(cluster.shell.path("said"))
            .is_ok_and(|said| said.contains("Waiting for edge-a ("))
        {
            cluster.set_status(
                &records[0],
                &json!({"objectResourceVersion": changed["metadata"]["resourceVersion"]}),
            );
        }
    };
    meanwhile(acknowledge, || {
        cluster
            .shell
            .run("edge trace cm/settings --wait 2m --skip-offline 2> said")
            .exits(0)
            .says("Left out as offline: edge-b")
    });
    cluster
        .shell
        .run("edge trace cm/setings --wait 2m")
        .refuses("did you mean settings?");
    cluster
        .shell
        .run("edge trace confgmap/settings")
        .refuses("did you mean ConfigMap?");

    // No controller runs here, so this rollout never starts.
    cluster
        .shell
        .run(
            "kubectl create deployment web -n plant --image app > /dev/null; edge trace deploy/web",
        )
        .exits(1)
        .says("not yet seen by its controller");
}

#[test]
fn events_are_followed_across_dropped_and_expired_watches() {
    let cluster = Cluster::start();
    let node = cluster.edge_node("edge-a", "v1.23.1");
    let proxy = Proxy::before(&cluster);
    proxy.fail("watch=true", || Fault::DropWatch);
    cluster.shell.write("seen", "");
    let mut watch = cluster
        .shell
        .command("exec edge events --watch --kubeconfig proxied > seen 2> said")
        .spawn()
        .unwrap();
    let is_seen = |reason: &str| {
        eventually(reason, || {
            cluster.shell.read("seen").contains(reason).then_some(())
        })
    };
    let send = |reason: &str| {
        let event = json!({"metadata": {"generateName": "e"}, "involvedObject": {"kind": "Node", "name": "edge-a"}, "reason": reason});
        cluster.create("/api/v1/namespaces/default/events", &event);
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        is_seen("NodeReady");
        for reason in ["First", "Second"] {
            send(reason);
            is_seen(reason);
        }
        proxy.set(|_| Fault::HangUp);
        send("Third");
        eventually("the outage", || {
            cluster
                .shell
                .read("said")
                .contains("resuming")
                .then_some(())
        });
        send("Fourth");
        proxy.fail("watch=true", || Fault::Status(410));
        is_seen("Fourth");
        proxy.set(|_| Fault::None);
        cluster.set_ready(&node, false, 0);
        is_seen("NodeNotReady");
    }));
    watch.kill().unwrap();
    watch.wait().unwrap();
    outcome.unwrap();
    assert_eq!(
        ["First", "Second", "Third", "Fourth"].map(|reason| cluster
            .shell
            .read("seen")
            .matches(reason)
            .count()),
        [1; 4]
    );
}
