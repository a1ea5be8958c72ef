use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use super::Prune;
use crate::clock::Clock;
use crate::collect::live::fake::FakeCluster;
use crate::fleet::Fleet;
use crate::repair::executor::{Executor, Mode};
use crate::repair::{Action, Outcome};
use crate::testing::{Scene, seeded};

/// The names of the records that a prune with no flags would delete.
fn deleted_in(scene: &Scene) -> BTreeSet<String> {
    let snapshot = scene.snapshot();
    let plan = Prune::default().plan(&Fleet::new(&snapshot));

    let deletes = plan
        .steps
        .iter()
        .filter(|step| step.action == Action::Delete);
    deletes.map(|step| step.target.name.to_string()).collect()
}

#[test]
fn pods_of_another_namespace_do_not_show_that_a_secret_is_unused() {
    let scene = Scene::healthy()
        .release("edge-a", "v1.12.0")
        .object("Secret", "login", json!({}))
        .record_of_uid("edge-a", "Secret", "login", "old", "10");
    assert_eq!(deleted_in(&scene).len(), 1);

    let only_cloudcore_pods = scene
        .without_kind("Pod")
        .cloudcore_pod("cloudcore-1", "v1.12.0");
    assert_eq!(deleted_in(&only_cloudcore_pods).len(), 0);
}

#[test]
fn a_pod_that_is_bound_to_a_missing_node_keeps_its_record() {
    let scene = Scene::healthy()
        .pending_pod("early", "new", 600)
        .record("new", "Pod", "early", "0");

    assert_eq!(deleted_in(&scene).len(), 0);
    assert_eq!(deleted_in(&scene.terminating("early", 60)).len(), 1);
}

#[test]
fn the_deletes_of_models_share_a_list_of_devices_only_while_it_is_fresh() {
    let on = |node| json!({"spec": {"nodeName": node, "deviceModelRef": {"name": "thermometer"}}});
    let scene = move |node_of_oven| {
        let mut scene = Scene::healthy().object("Device", "oven", on(node_of_oven));
        for number in 0..50 {
            let node = format!("gone-{number}");
            scene = scene
                .device_records(&node, "old", "thermometer")
                .without("ObjectSync", &format!("{node}.uid-old"));
        }
        scene
    };
    let cluster = FakeCluster::new(move |moment| {
        scene(if moment.seconds < 1 {
            "edge-a"
        } else {
            "gone-7"
        })
    });
    let snapshot = scene("edge-a").snapshot();
    let mut plan = Prune::default().plan(&Fleet::new(&snapshot));
    let not_interrupted = AtomicBool::new(false);
    let executor = Executor::new(&cluster.client, Mode::Apply, &snapshot, &not_interrupted);
    let lists_of_devices = || {
        let lists = cluster.lists();
        lists
            .iter()
            .filter(|list| list.contains("/devices?"))
            .count()
    };

    executor.run(&mut plan);
    assert_eq!(
        (cluster.requests("DELETE").len(), lists_of_devices()),
        (50, 1)
    );

    // The same steps, later. The Device has moved, and asks for its model on one of the nodes.
    cluster.clock.sleep(Duration::from_secs(2));
    for step in &mut plan.steps {
        step.result = Outcome::Planned;
    }
    executor.run(&mut plan);
    assert_eq!(
        (cluster.requests("DELETE").len(), lists_of_devices()),
        (99, 2)
    );
}

/// What really happened to an object and its record.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Truth {
    Delivered,
    Behind,
    FirstDelivery,
    Wedged,
    Gone,
    Recreated,
    /// The node also has a record of the new object.
    RecreatedAndRecorded,
}

#[derive(Clone, Debug)]
struct Case {
    node: &'static str,
    /// Old releases can leave it empty.
    kind: &'static str,
    truth: Truth,
}

/// Connected, offline, connected to the release with the endless delete, and deleted.
const NODES: [&str; 4] = ["edge-a", "edge-b", "legacy", "gone"];
const KINDS: [&str; 5] = ["Pod", "ConfigMap", "Secret", "Service", ""];
const LISTS: [&str; 7] = [
    "Node",
    "Lease",
    "Pod",
    "ConfigMap",
    "Secret",
    "Service",
    "Device",
];
const TRUTHS: [Truth; 7] = [
    Truth::Delivered,
    Truth::Behind,
    Truth::FirstDelivery,
    Truth::Wedged,
    Truth::Gone,
    Truth::Recreated,
    Truth::RecreatedAndRecorded,
];

fn any_case() -> impl Strategy<Value = Case> {
    (select(&NODES[..]), select(&KINDS[..]), select(&TRUTHS[..]))
        .prop_map(|(node, kind, truth)| Case { node, kind, truth })
}

impl Case {
    fn is_recreated(&self) -> bool {
        matches!(self.truth, Truth::Recreated | Truth::RecreatedAndRecorded)
    }

    fn recorded_uid(&self, name: &str) -> String {
        if self.is_recreated() {
            format!("old-{name}")
        } else {
            format!("uid-{name}")
        }
    }

    fn add_to(&self, mut scene: Scene, name: &str) -> Scene {
        if self.truth != Truth::Gone && !self.kind.is_empty() {
            scene = scene.object(self.kind, name, json!({}));
        }
        if self.truth == Truth::RecreatedAndRecorded {
            scene = scene.record(self.node, self.kind, name, "10");
        }

        let status = match self.truth {
            Truth::Behind => "4",
            Truth::FirstDelivery => "0",
            Truth::Wedged => "",
            _ => "10",
        };
        scene.record_of_uid(self.node, self.kind, name, &self.recorded_uid(name), status)
    }

    /// The records of this case that are known to be safe to delete, if `unread` was not read.
    fn safe_to_delete(&self, name: &str, unread: &[&str]) -> Vec<String> {
        let is_read = |kind| !unread.contains(&kind);
        let record = format!("{}.{}", self.node, self.recorded_uid(name));
        if !is_read("Node") {
            return Vec::new();
        }

        if self.node == "gone" {
            return match self.truth {
                Truth::FirstDelivery if self.kind == "Pod" && !is_read("Pod") => Vec::new(),
                Truth::RecreatedAndRecorded => vec![record, format!("gone.uid-{name}")],
                _ => vec![record],
            };
        }

        if !self.is_recreated() || ["Pod", ""].contains(&self.kind) || !is_read(self.kind) {
            return Vec::new();
        }
        let is_in_endless_delete = self.node == "legacy" && is_read("Lease");
        let is_safe = if is_in_endless_delete {
            self.kind == "Service" || is_read("Pod")
        } else {
            self.truth == Truth::RecreatedAndRecorded
        };
        if is_safe { vec![record] } else { Vec::new() }
    }
}

/// A Device and its model, whose records are for a node that has not joined.
#[derive(Clone, Copy, Debug, PartialEq)]
enum DeviceCase {
    AsksForTheNode,
    MovedToAnotherNode,
    Deleted,
    /// It is deleted, but another Device on that node has its model.
    ModelIsShared,
}

const DEVICE_CASES: [DeviceCase; 4] = [
    DeviceCase::AsksForTheNode,
    DeviceCase::MovedToAnotherNode,
    DeviceCase::Deleted,
    DeviceCase::ModelIsShared,
];

impl DeviceCase {
    fn add_to(self, scene: Scene, name: &str) -> Scene {
        let model = format!("{name}-model");
        let on = |node| json!({"spec": {"nodeName": node, "deviceModelRef": {"name": model}}});

        let scene = scene.device_records("new", name, &model);
        match self {
            Self::AsksForTheNode => scene.object("Device", name, on("new")),
            Self::MovedToAnotherNode => scene.object("Device", name, on("edge-a")),
            Self::Deleted => scene,
            Self::ModelIsShared => scene.object("Device", &format!("{name}-twin"), on("new")),
        }
    }

    fn safe_to_delete(self, name: &str, unread: &[&str]) -> Vec<String> {
        let of_device = format!("new.uid-{name}");
        let of_model = format!("new.uid-{name}-model");

        match self {
            _ if unread.contains(&"Node") || unread.contains(&"Device") => Vec::new(),
            Self::AsksForTheNode => Vec::new(),
            Self::MovedToAnotherNode | Self::Deleted => vec![of_device, of_model],
            Self::ModelIsShared => vec![of_device],
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_default_plan_deletes_exactly_what_is_known_to_be_safe(
        cases in prop::collection::vec(any_case(), 1..12),
        devices in prop::collection::vec(select(&DEVICE_CASES[..]), 0..4),
        unread in subsequence(&LISTS[..], 0..4),
    ) {
        // A kind counts as listed only if the dump has an object of it.
        let mut scene = Scene::healthy()
            .offline("edge-b", 600)
            .node("legacy")
            .release("legacy", "v1.12.0")
            .object("Secret", "other", json!({}))
            .object("Service", "other", json!({}))
            .object("Device", "other", json!({"spec": {"nodeName": "edge-a"}}));

        let mut safe = BTreeSet::new();
        for (index, case) in cases.iter().enumerate() {
            let name = format!("object-{index}");
            scene = case.add_to(scene, &name);
            safe.extend(case.safe_to_delete(&name, &unread));
        }
        for (index, device) in devices.iter().enumerate() {
            let name = format!("device-{index}");
            scene = device.add_to(scene, &name);
            safe.extend(device.safe_to_delete(&name, &unread));
        }
        for kind in &unread {
            scene = scene.without_kind(kind);
        }

        prop_assert_eq!(deleted_in(&scene), safe);
    }
}
