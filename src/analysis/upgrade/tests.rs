use serde_json::json;

use super::Level::{Blocks, Ok, Unknown, Warning};
use super::*;
use crate::testing::Scene;

fn fleet_at(release: &str) -> Scene {
    Scene::healthy()
        .patch("Pod", "web", json!({"spec": {"volumes": null}}))
        .release("edge-a", release)
        .release("edge-b", release)
}

fn check(scene: &Scene, kubernetes: &str, from: &str, to: &str) -> UpgradeCheck {
    let mut snapshot = scene.snapshot();
    snapshot.kubernetes_version = Some(kubernetes.into());
    UpgradeCheck::new(
        &Fleet::new(&snapshot),
        &Scope::default(),
        from.parse().unwrap(),
        to.parse().unwrap(),
    )
}

fn levels(check: &UpgradeCheck, topic: Topic) -> Vec<Level> {
    check
        .items
        .iter()
        .filter(|item| item.topic == topic)
        .map(|item| item.level)
        .collect()
}

#[test]
fn a_patch_release_of_a_healthy_fleet_has_nothing_to_warn_of() {
    let check = check(&fleet_at("v1.23.0"), "v1.32.3", "v1.23.0", "v1.23.1");

    assert_eq!(
        check.verdict(),
        "Nothing known blocks the upgrade from v1.23.0 to v1.23.1."
    );
}

#[test]
fn kubernetes_blocks_if_it_is_too_old() {
    for (kubernetes, level) in [
        ("v1.26.1", Blocks),
        ("v1.28.2+k3s1", Ok),
        ("v1.31.0", Warning),
    ] {
        let check = check(&fleet_at("v1.18.2"), kubernetes, "v1.18.2", "v1.19.1");

        assert_eq!(levels(&check, Topic::Kubernetes), [level]);
    }
}

#[test]
fn a_release_beyond_the_table_is_unknown_and_a_downgrade_blocks() {
    let fleet = fleet_at("v1.23.1");

    assert_eq!(
        check(&fleet, "v1.32.3", "v1.23.1", "v1.24.0").exit(),
        Exit::Incomplete
    );
    assert_eq!(
        check(&fleet, "v1.32.3", "v1.23.1", "v1.22.0").exit(),
        Exit::Findings
    );
}

#[test]
fn a_defect_counts_only_where_something_runs_that_it_affects() {
    let defects =
        |scene: Scene, to| levels(&check(&scene, "v1.23.5", "v1.13.2", to), Topic::Defects);

    assert!(defects(fleet_at("v1.13.2"), "v1.14.0").contains(&Blocks));
    assert!(!defects(fleet_at("v1.13.2").without_kind("Pod"), "v1.14.0").contains(&Blocks));
    let fixed = check(&fleet_at("v1.13.2"), "v1.23.5", "v1.13.2", "v1.14.2");
    assert!(
        fixed
            .items
            .iter()
            .flat_map(|item| &item.evidence)
            .any(|fact| fact.starts_with("ignored-pod-delete"))
    );
    assert!(!levels(&fixed, Topic::Defects).contains(&Blocks));
}

#[test]
fn an_offline_node_blocks_only_if_it_could_not_work_with_the_new_cloudcore() {
    let skew = |release| {
        levels(
            &check(
                &fleet_at(release).offline("edge-b", 600),
                "v1.22.4",
                release,
                "v1.12.4",
            ),
            Topic::Skew,
        )
    };

    assert_eq!(skew("v1.12.2"), [Warning]);
    assert_eq!(skew("v1.12.0"), [Blocks, Warning]);
}

#[test]
fn pods_that_restart_or_would_be_evicted_are_named() {
    let impatient = fleet_at("v1.22.0").patch("Pod", "web", json!({"spec": {"tolerations": []}}));
    let pods = |scene, from, to| levels(&check(&scene, "v1.30.1", from, to), Topic::Pods);

    assert_eq!(pods(fleet_at("v1.21.1"), "v1.21.1", "v1.22.0"), [Warning]);
    assert_eq!(pods(impatient, "v1.22.0", "v1.22.1"), [Warning]);
    assert_eq!(pods(fleet_at("v1.22.0"), "v1.22.0", "v1.22.1"), []);
}

#[test]
fn what_a_restart_of_edgecore_does_to_volumes_and_held_pods_is_named() {
    let pods = |patch| {
        let scene = fleet_at("v1.22.0").patch("Pod", "web", patch);
        levels(&check(&scene, "v1.30.1", "v1.22.0", "v1.22.1"), Topic::Pods)
    };
    let hold = json!({"edge.kubeedge.io/hold-upgrade": "true"});

    assert_eq!(
        pods(json!({"spec": {"volumes": [{"configMap": {"name": "settings"}}]}})),
        [Warning]
    );
    assert_eq!(
        pods(json!({"metadata": {"annotations": hold}, "status": {"phase": "Pending"}})),
        [Blocks]
    );
}

#[test]
fn a_patch_release_that_is_not_in_the_table_is_unknown() {
    let release = |to| {
        levels(
            &check(&fleet_at("v1.19.1"), "v1.29.1", "v1.19.1", to),
            Topic::Release,
        )
    };

    assert_eq!(release("v1.20.0"), []);
    assert_eq!(release("v1.20.1"), [Level::Unknown]);
}

#[test]
fn a_restart_that_would_lock_the_fleet_out_blocks_the_upgrade() {
    let order = |scene| {
        levels(
            &check(&scene, "v1.32.3", "v1.23.0", "v1.23.1"),
            Topic::Order,
        )
    };

    assert_eq!(order(Scene::installed()), [Ok]);
    assert_eq!(
        order(Scene::installed().without("Secret", "casecret")),
        [Blocks]
    );
}

#[test]
fn devices_block_the_change_of_their_api_and_unread_ones_are_unknown() {
    let devices = |scene| {
        levels(
            &check(&scene, "v1.24.1", "v1.14.2", "v1.15.4"),
            Topic::Devices,
        )
    };

    assert_eq!(
        devices(fleet_at("v1.14.2").device("oven", "edge-a")),
        [Blocks]
    );
    assert_eq!(devices(fleet_at("v1.14.2")), [Unknown]);
}

#[test]
fn files_do_not_show_whether_new_crds_and_permissions_are_there() {
    let check = check(
        &fleet_at("v1.22.0").device("oven", "edge-a"),
        "v1.31.0",
        "v1.22.0",
        "v1.23.1",
    );

    // The warning is about new fields in the CRDs that stay.
    assert_eq!(levels(&check, Topic::Crds), [Unknown, Warning]);
    assert_eq!(levels(&check, Topic::Permissions), [Unknown]);
}
