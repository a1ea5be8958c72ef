//! 1,000 edge nodes, 10,000 pods shaped like a recorded one, 31,000 records, and a few planted faults.

use serde_json::{Value, json};

use crate::support::cluster::Cluster;
use crate::support::kubeedge::{PLANT, ago};
use crate::support::run::CHECKOUT;

const NODES: usize = 1000;
const PODS_PER_NODE: usize = 10;
pub const FAULTY: usize = 7;
const OFFLINE: usize = 500;

pub fn node_name(number: usize) -> String {
    format!("site-{number:04}")
}

pub fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> Value + Sync) -> Vec<Value> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items
            .chunks(items.len().div_ceil(8))
            .map(|part| scope.spawn(|| part.iter().map(&work).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// Returns the findings that it should give, sorted.
pub fn fleet(cluster: &Cluster) -> Vec<String> {
    let recorded: Value = serde_json::from_slice(
        &std::fs::read(format!(
            "{CHECKOUT}/tests/data/recordings/healthy/cluster.json"
        ))
        .unwrap(),
    )
    .unwrap();
    let model = |kind: &str, start: &str| {
        let mut items = recorded["items"].as_array().unwrap().iter();
        items
            .find(|item| {
                item["kind"] == kind
                    && item["metadata"]["name"]
                        .as_str()
                        .unwrap()
                        .starts_with(start)
            })
            .unwrap()
    };
    let (node_model, pod_model) = (model("Node", "edge-a"), model("Pod", "sensor-"));
    let shared: Vec<_> = (0..20)
        .map(|number| {
            cluster.object(
                ["ConfigMap", "Secret"][number % 2],
                &format!("shared-{number}"),
            )
        })
        .collect();
    // Dumps count a record only once it is a minute old, so the faults go in first.
    let (old, login) = (
        cluster.object("ConfigMap", "replaced"),
        cluster.object("Secret", "login"),
    );
    cluster.delivered(&node_name(FAULTY), &old);
    cluster.delete(&old);
    cluster.object("ConfigMap", "replaced");
    cluster.record(&node_name(FAULTY), &login, "");
    cluster.delivered("site-deleted", &login);

    in_parallel(&(0..NODES).collect::<Vec<_>>(), |number| {
        let name = node_name(*number);
        let node = cluster.set_status(&cluster.edge_node(&name, "v1.23.1"), &node_model["status"]);
        let node = cluster.set_ready(&node, *number != OFFLINE, 3600);
        cluster.delivered(&name, &node);
        shared
            .iter()
            .for_each(|object| drop(cluster.delivered(&name, object)));
        for index in 0..PODS_PER_NODE {
            let pod = pod(cluster, pod_model, &name, index);
            cluster.delivered(&name, &pod);
            if (*number, index) == (FAULTY + 1, 0) {
                cluster.delete(&pod);
            }
        }
        node
    });
    let others = [
        format!("node-offline {} warning", node_name(OFFLINE)),
        format!("sync-object-gone app-0-{} warning", node_name(FAULTY + 1)),
        "sync-node-gone login warning".into(),
    ];
    let mut planted = [planted_on_the_faulty_node(), others.into()].concat();
    planted.sort();
    planted
}

pub fn planted_on_the_faulty_node() -> Vec<String> {
    vec![
        "sync-uid-mismatch replaced error".into(),
        "sync-wedged login error".into(),
    ]
}

/// The recorded pod, with the environment, probes and limits that a production pod has on top.
fn pod(cluster: &Cluster, model: &Value, node: &str, index: usize) -> Value {
    let (mut spec, mut status) = (model["spec"].clone(), model["status"].clone());
    spec["nodeName"] = node.into();
    spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
        [0]["matchFields"][0]["values"][0] = node.into();
    let container = &mut spec["containers"][0];
    container["env"] = (0..12)
        .map(|number| json!({"name": format!("SETTING_{number}"), "value": format!("value-{number}-of-{node}")}))
        .collect();
    container["resources"] =
        json!({"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "128Mi"}});
    let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}});
    (container["livenessProbe"], container["readinessProbe"]) = (probe.clone(), probe);
    (status["qosClass"], status["startTime"]) = ("Burstable".into(), ago(0).into());
    let labels = json!({"app": format!("app-{index}"), "controller-revision-hash": "7dd55945cf", "pod-template-generation": "1"});
    let metadata = json!({"name": format!("app-{index}-{node}"), "labels": labels, "ownerReferences": model["metadata"]["ownerReferences"]});
    cluster.set_status(
        &cluster.create(
            &format!("{PLANT}/pods"),
            &json!({"metadata": metadata, "spec": spec}),
        ),
        &status,
    )
}

/// Ten records for each of 1,000 nodes that do not exist.
pub fn orphans(cluster: &Cluster) -> Vec<Value> {
    in_parallel(&(0..10_000).collect::<Vec<_>>(), |number| {
        let metadata = json!({"namespace": "plant", "name": format!("app-{number}"), "uid": format!("00000000-0000-0000-0000-{number:012}")});
        cluster.record(
            &node_name(number / 10),
            &json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata}),
            "5",
        )
    })
}
