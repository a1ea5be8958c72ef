//! The devices behind the tunnel. The API server does not proxy to loopback, so the proxy answers
//! for them, with a summary that a real node gave.

use serde_json::{Value, json};

use crate::proxy::Fault;
use crate::support::kubeedge::ago;

const RECORDED: &str = include_str!("../data/recordings/ghost-by-tunnel/summary-edge-a.json");

/// The node that a request, as `METHOD URL`, asks for its summary.
pub fn probed_node(request: &str) -> Option<&str> {
    request
        .strip_prefix("GET /api/v1/nodes/")?
        .split_once("/proxy/stats/summary")
        .map(|(node, _)| node)
}

/// The answer of a node that runs these pods, and whose clock is so many seconds behind.
pub fn summary(node: &str, pods: &[Value], seconds_behind: i64) -> Fault {
    let mut summary: Value = serde_json::from_str(RECORDED).unwrap();
    let listed = |pod: &Value| {
        let metadata = &pod["metadata"];
        let mut listed = summary["pods"][0].clone();
        listed["podRef"] = json!({
            "namespace": metadata["namespace"],
            "name": metadata["name"],
            "uid": metadata["uid"],
        });
        listed
    };

    summary["pods"] = pods.iter().map(listed).collect();
    summary["node"]["nodeName"] = node.into();
    summary["node"]["cpu"]["time"] = ago(seconds_behind).into();
    Fault::Reply(200, summary.to_string())
}
