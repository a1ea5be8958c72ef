//! Whether the memory of `serve` stays flat while nodes and pods come and go.

use std::time::Instant;

use serde_json::json;

use crate::proxy::Proxy;
use crate::support::cluster::Cluster;
use crate::support::served::Served;

const NODES: usize = 50;
const CHECKS: usize = 1000;
/// By then the allocator has all that one check takes.
const WARM_UP: usize = 100;

pub fn measure(cluster: &Cluster) {
    let add = |number: usize| {
        let name = format!("edge-{number}");
        let node = cluster.edge_node(&name, "v1.23.1");
        let pod = cluster.running_pod(&name, &name, json!({}));
        [cluster.delivered(&name, &pod), pod, node]
    };
    let mut fleet: std::collections::VecDeque<_> = (0..NODES).map(add).collect();
    let proxy = Proxy::before(cluster);
    let served = Served::start(
        &cluster.shell,
        "--kubeconfig proxied --interval 1ms --settle 0",
    );
    served.wait_for("report_stale 0");

    let started = Instant::now();
    let mut checks = 0;
    let mut warm = None;
    let mut added = NODES;
    while checks < WARM_UP + CHECKS {
        // The oldest node goes offline and is replaced, under a name that was never used.
        let oldest = fleet.pop_front().unwrap();
        cluster.set_ready(&oldest[2], false, 0);
        fleet.push_back(add(added));
        added += 1;
        served.get("/metrics");
        oldest.iter().for_each(|object| cluster.delete(object));
        cluster.call(
            "DELETE",
            &format!(
                "{}/edge-{}",
                crate::support::kubeedge::LEASES,
                added - 1 - NODES
            ),
            &json!(null),
        );

        checks += proxy
            .take_requests()
            .iter()
            .filter(|request| request.starts_with("GET /version"))
            .count();
        if checks >= WARM_UP {
            warm.get_or_insert_with(|| megabytes(&served));
        }
    }

    let (warm, last) = (warm.unwrap(), megabytes(&served));
    println!(
        "| `serve`: {CHECKS} more checks of {NODES} nodes, while {} are replaced | {:.2} | {last:.1} | {:.2} times the memory after {WARM_UP} checks |",
        added - NODES,
        started.elapsed().as_secs_f64(),
        last / warm
    );
}

/// The peak so far.
fn megabytes(served: &Served) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", served.process.id())).unwrap();
    let (_, rest) = status.split_once("VmHWM:").unwrap();
    rest.split_whitespace()
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        * 1024.0
        / 1e6
}
