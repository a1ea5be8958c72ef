//! The views on a real API server.

use std::process::Child;

use serde_json::json;

use crate::edge_player::in_background;
use crate::proxy::{Fault, Proxy};
use crate::support::cluster::Cluster;
use crate::support::process::wait_until;

#[test]
fn the_lists_say_the_same_live_as_from_a_snapshot() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.offline_node("edge-b", "v1.23.1", 600);
    let web = cluster.running_pod("web", "edge-a", json!({}));
    cluster.delivered("edge-a", &web);
    let away = cluster.running_pod("away", "edge-b", json!({}));
    cluster.record("edge-b", &away, "0");

    shell.run("edge snapshot saved").exits(0);
    let view = |command: &str| shell.run(&format!("edge {command} -o json")).exits(0);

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
        let live = view(command).json();
        let saved = view(&format!("{command} -f saved")).json();
        assert_eq!(live["items"], saved["items"], "{command}");
    }

    assert_eq!(
        view("pods").each("items", &["/name", "/state", "/sync"]),
        [
            "away unknown, last seen Running waiting",
            "web Running delivered"
        ]
    );
    shell.run("edge pods --context guest").refuses("forbidden");
}

#[test]
fn trace_waits_until_every_node_has_acknowledged() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("edge-a", "v1.23.1");
    cluster.offline_node("edge-b", "v1.23.1", 600);
    let settings = cluster.object("ConfigMap", "settings");
    let record_on_edge_a = cluster.delivered("edge-a", &settings);
    cluster.delivered("edge-b", &settings);
    shell
        .run("edge trace cm/settings")
        .exits(0)
        .says("arrived on 2 of 2 nodes");

    // No node acknowledges this update.
    let changed = cluster.patch(&settings, &json!({"data": {"key": "new"}}));
    shell
        .run("edge trace cm/settings --wait 1s")
        .exits(1)
        .says("Gave up waiting for edge-a, edge-b");

    // edge-a acknowledges it, and edge-b stays offline.
    let status = json!({"objectResourceVersion": changed["metadata"]["resourceVersion"]});
    let acknowledge_once_awaited = || {
        if shell.file_contains("stderr", "Waiting for edge-a (") {
            cluster.set_status(&record_on_edge_a, &status);
        }
    };
    let run = in_background(acknowledge_once_awaited, || {
        shell.run("edge trace cm/settings --wait 2m --skip-offline 2> stderr")
    });
    run.exits(0).says("Offline nodes were left out: edge-b");

    shell
        .run("edge trace cm/setings --wait 2m")
        .refuses("did you mean settings?");
    shell
        .run("edge trace confgmap/settings")
        .refuses("did you mean ConfigMap?");

    // No controller runs here, so this rollout never starts.
    shell.run("kubectl create deployment web -n plant --image app");
    shell
        .run("edge trace deploy/web")
        .exits(1)
        .says("not yet seen by its controller");
}

/// Ends a process that would run forever, even if the test panics.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn events_are_followed_across_dropped_and_expired_watches() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    let node = cluster.edge_node("edge-a", "v1.23.1");
    let proxy = Proxy::before(&cluster);

    let wait_until_shown =
        |reason: &str| wait_until(reason, || shell.file_contains("stdout", reason));
    let create_event = |reason: &str| {
        let event = json!({
            "metadata": {"generateName": "e"},
            "involvedObject": {"kind": "Node", "name": "edge-a"},
            "reason": reason,
        });
        cluster.create("/api/v1/namespaces/default/events", &event);
    };

    // Each watch ends after one event.
    proxy.fail("watch=true", || Fault::DropWatch);
    let line = "exec edge events --watch --kubeconfig proxied > stdout 2> stderr";
    let watch = KillOnDrop(shell.command(line).spawn().unwrap());
    wait_until_shown("NodeReady");
    for reason in ["First", "Second"] {
        create_event(reason);
        wait_until_shown(reason);
    }

    // The server is unreachable.
    proxy.fail_all(|| Fault::HangUp);
    create_event("Third");
    wait_until("the outage", || shell.file_contains("stderr", "resuming"));
    create_event("Fourth");

    // The server is starting, and refuses everybody.
    proxy.fail_all(|| Fault::Status(403));
    proxy.take_requests();
    wait_until("more tries", || proxy.count_requests() > 6);

    // The server is back, but the watch has expired.
    proxy.fail("watch=true", || Fault::Status(410));
    wait_until_shown("Fourth");

    // The server works normally.
    proxy.set(|_| Fault::None);
    cluster.set_ready(&node, false, 0);
    wait_until_shown("NodeNotReady");
    drop(watch);

    let output = shell.read("stdout");
    for reason in ["First", "Second", "Third", "Fourth"] {
        assert_eq!(output.matches(reason).count(), 1, "{reason}");
    }
}
