//! What edgecore and cloudcore do with the pods of a connected node.

use serde_json::{Value, json};

use crate::site::is_terminating;
use crate::support::cluster::{Cluster, path_of};
use crate::support::kubeedge::ago;

/// No node can pull this image.
pub const BAD_IMAGE: &str = "app:no-such-tag";

impl Cluster {
    /// Starts the node's new pods, and ends those that were deleted.
    pub fn play_kubelet(&self, node: &str) {
        for pod in self.list(&format!("/api/v1/pods?fieldSelector=spec.nodeName={node}")) {
            // A controller may have removed the pod since the list, so no failure counts.
            let path = path_of(&pod);
            if is_terminating(&pod) {
                self.call("DELETE", &path, &json!({"gracePeriodSeconds": 0}));
            } else if let Some(status) = next_status(&pod) {
                self.call(
                    "PATCH",
                    &format!("{path}/status"),
                    &json!({"status": status}),
                );
            }
        }
    }
}

/// `None` if the pod has its status already.
fn next_status(pod: &Value) -> Option<Value> {
    let container = &pod["spec"]["containers"][0];
    let can_start = container["image"] != BAD_IMAGE;
    let ready = if can_start { "True" } else { "False" };

    let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
    if conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == ready) {
        return None;
    }

    let state = if can_start {
        json!({"running": {"startedAt": ago(0)}})
    } else {
        json!({"waiting": {"reason": "ImagePullBackOff", "message": "canary-message"}})
    };
    Some(json!({
        "phase": if can_start { "Running" } else { "Pending" },
        "startTime": ago(0),
        "conditions": [
            {"type": "Ready", "status": ready, "lastTransitionTime": ago(0)},
            {"type": "PodScheduled", "status": "True"},
        ],
        "containerStatuses": [{
            "name": container["name"],
            "image": container["image"],
            "imageID": "",
            "ready": can_start,
            "restartCount": 0,
            "state": state,
        }],
    }))
}
