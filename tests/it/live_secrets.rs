//! What the shipped roles may know of Secrets, and passwords that a real API server hands out.

use serde_json::json;

use crate::NONE;
use crate::support::cluster::Cluster;
use crate::support::kubeedge::PLANT;
use crate::support::process::wait_until;

#[test]
fn without_their_role_secrets_are_unknown_and_a_healthy_fleet_passes() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;
    cluster.edge_node("edge-a", "v1.23.1");
    let login = cluster.object("Secret", "login");
    let volumes = json!({"volumes": [{"name": "login", "secret": {"secretName": "login"}}]});
    cluster.delivered("edge-a", &login);
    cluster.delivered("edge-a", &cluster.running_pod("web", "edge-a", volumes));

    let bind = |file: &str, role: &str| {
        let line = format!(
            "kubectl apply -f $CHECKOUT/deploy/{file}.yaml && \
             kubectl create clusterrolebinding {role} --clusterrole kubectl-edge-{role} --user guest"
        );
        shell.run(&line).exits(0);
    };
    let guest = |command: &str| shell.run(&format!("edge {command} --context guest"));
    bind("repair", "repair");
    bind("read-only", "read");
    wait_until("the role", || guest("nodes").status == 0);

    for command in [
        "doctor",
        "doctor -n plant",
        "doctor -o nagios",
        "syncs",
        "snapshot saved",
        "resync --wedged --yes",
    ] {
        guest(command)
            .exits(0)
            .says("Secrets were left out")
            .never_says("All is well");
    }
    shell
        .run("edge doctor -f saved")
        .exits(0)
        .says("Secrets were left out");

    // A command that is about a Secret has no answer.
    guest("syncs --kind secret").exits(3);
    guest("trace secret/login -n plant")
        .exits(3)
        .says("secrets: forbidden");
    guest("resync --all --node edge-a --dry-run")
        .exits(3)
        .says("secrets: forbidden");

    // Whether the Secret exists or not, its ObjectSync stays.
    let prune = "prune-objectsync --yes --include-pending-deletes --settle 0";
    guest(prune).exits(0).says("Secrets were left out");
    cluster.delete(&login);
    guest(prune).exits(0).says("Secrets were left out");
    assert_eq!(cluster.records().len(), 2);
    assert_eq!(guest("doctor --settle 0 -o json").findings(), NONE);

    bind("secrets", "secrets");
    wait_until("the second role", || {
        guest("syncs --kind secret").status == 0
    });
    guest("doctor --settle 0")
        .exits(1)
        .says("sync-object-gone")
        .never_says("Secrets were left out");
}

/// Pods come as protobuf.
#[test]
fn the_password_of_an_image_is_not_read_from_the_cluster() {
    let cluster = Cluster::start();
    cluster.edge_node("edge-a", "v1.23.1");
    let containers = json!([{"name": "main", "image": "bob:canary-a/b@registry.example/cam:1"}]);
    let spec = json!({"nodeName": "edge-a", "containers": containers});
    let pod = json!({"metadata": {"name": "cam"}, "spec": spec});
    cluster.create(&format!("{PLANT}/pods"), &pod);

    for command in ["snapshot --settle 0", "pods -o json"] {
        let run = cluster.shell.run(&format!("edge {command} -n plant"));
        run.exits(0).says("REDACTED@registry.example/cam:1");
    }
}
