//! Records that look like orphans, and that `prune-objectsync` must keep.

use serde_json::{Value, json};

use crate::proxy::{Fault, Proxy};
use crate::support::cluster::Cluster;

/// A version that is not the registered one, so it has to be discovered.
const DEVICES: &str = "devices.kubeedge.io/v1alpha1";

fn create(cluster: &Cluster, kind: &str, name: &str, spec: Value) -> Value {
    let collection = format!("/apis/{DEVICES}/namespaces/plant/{}s", kind.to_lowercase());
    let object =
        json!({"apiVersion": DEVICES, "kind": kind, "metadata": {"name": name}, "spec": spec});
    cluster.create(&collection, &object)
}

/// Returns the Device `oven`. It and its model have records for the node `new`, which has not
/// joined.
fn device_before_its_node(cluster: &Cluster) -> Value {
    cluster.define("devices.kubeedge.io", "Device", "Namespaced");
    cluster.define("devices.kubeedge.io", "DeviceModel", "Namespaced");
    cluster.edge_node("edge-a", "v1.23.1");

    let spec = json!({
        "nodeName": "new",
        "deviceModelRef": {"name": "thermometer"},
        "protocol": {"configData": {"password": "canary-device"}},
    });
    let device = create(cluster, "Device", "oven", spec);
    let model = create(cluster, "DeviceModel", "thermometer", json!({}));

    cluster.record("new", &device, "0");
    cluster.record("new", &model, "0");
    device
}

#[test]
fn a_device_that_waits_for_its_node_keeps_its_records_until_it_moves() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    let device = device_before_its_node(&cluster);
    let prune = "edge prune-objectsync --yes --include-pending-deletes --kubeconfig proxied";
    let proxy = Proxy::before(&cluster);

    shell
        .run(prune)
        .exits(0)
        .says("Keep 2 ObjectSyncs")
        .says("still asks for it");
    assert_eq!(
        shell.run("edge doctor -o json").exits(0).findings(),
        ["device-node-missing oven info"]
    );
    assert_eq!(
        shell
            .run("edge snapshot | edge syncs -f - -o json")
            .each("items", &["/state"]),
        ["waiting"; 2]
    );
    shell
        .run("edge trace device/oven")
        .exits(1)
        .says("the node does not exist");

    cluster.patch(&device, &json!({"spec": {"nodeName": "edge-a"}}));
    proxy.fail("/devices?", || Fault::Status(403));
    shell.run(prune).exits(3).says("devices: forbidden");
    assert_eq!(cluster.records().len(), 2);

    proxy.set(|_| Fault::None);
    shell.run(prune).exits(0).says("2 deleted");
}

#[test]
fn a_device_that_comes_to_ask_after_the_plan_keeps_its_model() {
    let cluster = Cluster::start();
    device_before_its_node(&cluster);

    // Only the plan's list of Devices is empty. The check before each delete sees the real one.
    let lists = std::sync::atomic::AtomicUsize::new(0);
    Proxy::before(&cluster).set(move |request| {
        let is_first = || lists.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 0;
        if request.contains("/devices?") && is_first() {
            Fault::Text(r#"{"kind": "DeviceList", "metadata": {}, "items": []}"#)
        } else {
            Fault::None
        }
    });

    cluster
        .shell
        .run("edge prune-objectsync --yes --kubeconfig proxied")
        .exits(0)
        .says("2 skipped");
    assert_eq!(cluster.records().len(), 2);
}

#[test]
fn the_records_of_many_devices_are_pruned_with_one_list_of_devices() {
    let cluster = Cluster::start();
    device_before_its_node(&cluster);
    for number in 0..40 {
        let spec = json!({"nodeName": "edge-a", "deviceModelRef": {"name": "thermometer"}});
        let moved = create(&cluster, "Device", &format!("moved-{number}"), spec);
        cluster.delivered("gone", &moved);
    }
    let proxy = Proxy::before(&cluster);

    cluster
        .shell
        .run("edge prune-objectsync --yes --kubeconfig proxied")
        .exits(0)
        .says("40 deleted");

    // The plan lists the Devices, and each delete reads its own Device again.
    let mut reads = proxy.take_requests();
    reads.retain(|request| request.contains("/devices?"));
    let by_name = reads.iter().filter(|read| read.contains("metadata.name"));
    assert_eq!((by_name.count(), reads.len()), (40, 41));
    assert!(reads.iter().all(|read| !read.contains("resourceVersion=0")));
    assert_eq!(cluster.records().len(), 2);
}

#[test]
fn a_failed_read_of_cloudcores_pods_never_turns_keep_into_delete() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("old", "v1.12.0");
    let proxy = Proxy::before(&cluster);
    proxy.fail("/namespaces/kubeedge/pods", || Fault::Status(403));
    let prune = "edge prune-objectsync -n plant --yes --settle 0 --kubeconfig proxied";

    shell
        .run(prune)
        .exits(0)
        .says("cloudcore's pods could not be read (forbidden)");

    let (record, _) = cluster.replaced("old", "Service", "api");
    shell
        .run(prune)
        .exits(3)
        .says("Keep 1 ObjectSync")
        .says("cloudcore's pods: forbidden");
    shell
        .run(&format!("{prune} --cloudcore-version v1.23.1"))
        .exits(0)
        .says("a delete is pending");
    assert!(cluster.current(&record).is_some());

    // A snapshot must not forget that this was a failure.
    let saved = shell
        .run("edge snapshot -n plant --settle 0 --kubeconfig proxied | edge doctor -f - -o json");
    assert!(
        saved
            .each("skipped", &["/code", "/applicable"])
            .contains(&"version-skew true".into())
    );
}
