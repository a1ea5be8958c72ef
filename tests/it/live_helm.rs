//! The steps that change a Helm release, run as printed with Helm 3 and with Helm 4.

use serde_json::{Value, json};

use crate::github_player::redirect_clones;
use crate::paste::{commands_of, edit_with, find_and_fix, paste, remedy_of, type_in};
use crate::site::Site;
use crate::support::assets;
use crate::support::cluster::{Cluster, uid_of};
use crate::support::process::wait_until;
use crate::support::run::Shell;

const CHART: &str = "source/manifests/charts/cloudcore";
const NAMESPACE: &str = "kubeedge";
const MISCONFIGURED: &str = "cloudcore-misconfigured";

#[test]
fn with_helm_3() {
    run_the_steps("3.19.0");
}

#[test]
fn with_helm_4() {
    run_the_steps("4.2.0");
}

fn run_the_steps(version: &str) {
    let helm = assets::helm(version).join("helm");

    Site::run_pods(|site| {
        let cluster = &site.cluster;
        let shell = &cluster.shell;
        std::os::unix::fs::symlink(&helm, shell.path("bin/helm")).unwrap();
        shell.run("helm version").says(&format!("v{version}"));
        publish_charts(shell);
        cluster.create_casecret();
        cluster.permit_cloudcore(NAMESPACE);

        install(cluster, "cloudcore", CHART);
        set_a_value(cluster);
        edit_a_value(cluster);
        upgrade(cluster);
        uninstall(cluster, "cloudcore");

        install(cluster, "hub", CHART);
        if version.starts_with('4') {
            // This shows that the test has the conflict which the printed line must overcome.
            shell
                .run(&format!("helm upgrade hub {CHART} -n {NAMESPACE}"))
                .exits(1)
                .says("conflict");
        }
        set_a_value(cluster);
        uninstall(cluster, "hub");

        leave_another_chart_alone(cluster);
    });
}

/// Makes a repository with the tags v1.22.0 and v1.23.1, and leaves the first checked out.
fn publish_charts(shell: &Shell) {
    redirect_clones(shell, "source");
    let tag = |release: &str| {
        let commands = format!("git add . && git commit -m {release} && git tag {release}");
        shell.run(&format!("cd source && {commands}")).exits(0);
    };

    shell
        .run(&format!(
            "git init source && mkdir -p {CHART} && cp -R \"$CHECKOUT/tests/data/chart/.\" {CHART}"
        ))
        .exits(0);
    tag("v1.22.0");

    // With the values of the old chart alone, this template fails.
    let values = format!("{CHART}/values.yaml");
    shell.write(&values, shell.read(&values) + "added: {level: two}\n");
    shell.write(
        &format!("{CHART}/templates/added.yaml"),
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: added\n\
         data:\n  level: {{ .Values.added.level }}\n",
    );
    tag("v1.23.1");
    shell.run("git -C source checkout v1.22.0").exits(0);
}

/// The node limit is too low for the two nodes.
fn install(cluster: &Cluster, release_name: &str, chart: &str) {
    let hub = json!({"advertiseAddress": ["192.0.2.1"], "nodeLimit": 2});
    let values = json!({"cloudCore": {"image": {"tag": "v1.22.0"}, "modules": {"cloudHub": hub}}});
    cluster.shell.write("values.json", values.to_string());
    cluster
        .shell
        .run(&format!(
            "helm install {release_name} {chart} -n {NAMESPACE} -f values.json"
        ))
        .exits(0);
    cluster.wait_for_cloudcore(NAMESPACE);
    cluster.rewrite_cloudcore_yaml(NAMESPACE);
}

fn uninstall(cluster: &Cluster, release_name: &str) {
    // No garbage collector runs.
    cluster
        .shell
        .run(&format!(
            "helm uninstall {release_name} -n {NAMESPACE} \
             && kubectl delete replicasets,pods --all -n {NAMESPACE}"
        ))
        .exits(0);
    wait_until("the pods to go", || {
        cluster.cloudcore_pods(NAMESPACE).is_empty()
    });
}

fn hub_settings(cluster: &Cluster) -> Value {
    let settings: Value = serde_yaml::from_str(&cluster.cloudcore_yaml(NAMESPACE)).unwrap();
    settings["modules"]["cloudHub"].clone()
}

fn set_a_value(cluster: &Cluster) {
    let old_pod = cluster.cloudcore_pods(NAMESPACE).remove(0);

    find_and_fix(
        &cluster.shell,
        MISCONFIGURED,
        &["set-cloudcore", "restart-cloudcore"],
    );

    assert_eq!(
        hub_settings(cluster),
        json!({"advertiseAddress": ["192.0.2.1"], "nodeLimit": 4})
    );
    wait_until("the new pod", || {
        matches!(&cluster.cloudcore_pods(NAMESPACE)[..],
            [pod] if uid_of(pod) != uid_of(&old_pod) && pod["status"]["phase"] == "Running")
    });
}

fn edit_a_value(cluster: &Cluster) {
    let shell = &cluster.shell;
    let mistake = "cloudCore.modules.cloudHub.advertiseAddress={hub.example}";
    shell
        .run(&format!(
            "helm upgrade cloudcore {CHART} -n {NAMESPACE} --reuse-values --set '{mistake}'"
        ))
        .exits(0);
    cluster.rewrite_cloudcore_yaml(NAMESPACE);

    edit_with(shell, "EDITOR", "s/hub.example/192.0.2.2/");
    find_and_fix(shell, MISCONFIGURED, &["edit-cloudcore"]);

    assert_eq!(
        hub_settings(cluster),
        json!({"advertiseAddress": ["192.0.2.2"], "nodeLimit": 4})
    );
}

fn upgrade(cluster: &Cluster) {
    let shell = &cluster.shell;
    let settings = hub_settings(cluster);
    cluster.rewrite_cloudcore_yaml(NAMESPACE);

    let report = shell.run("edge upgrade-check --to v1.23.1 -o json").json();
    let mut items = report["items"].as_array().unwrap().iter();
    let order = items.find(|item| item["topic"] == "order").unwrap();
    paste(shell, &order["remedy"], &["upgrade-cloudcore"]);

    let pods = cluster.cloudcore_pods(NAMESPACE);
    let images: Vec<_> = pods
        .iter()
        .map(|pod| &pod["spec"]["containers"][0]["image"])
        .collect();
    assert_eq!(images, ["kubeedge/cloudcore:v1.23.1"]);
    assert_eq!(hub_settings(cluster), settings);
    let added = shell.run("kubectl get configmap added -n kubeedge -o jsonpath={.data.level}");
    assert_eq!(added.stdout, "two");
}

/// An upgrade with cloudcore's chart would delete the other parts of a larger chart.
fn leave_another_chart_alone(cluster: &Cluster) {
    let shell = &cluster.shell;
    shell.run(&format!("cp -R {CHART} platform")).exits(0);
    shell.write(
        "platform/Chart.yaml",
        "{apiVersion: v2, name: platform, version: 1.0.0}",
    );
    shell.write(
        "platform/templates/shop.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shop\n",
    );
    install(cluster, "platform", "./platform");
    let state = || {
        let commands = "helm history platform -n kubeedge -o json \
            && kubectl get configmap shop cloudcore -n kubeedge -o json";
        shell.run(commands).exits(0).stdout
    };
    let before = state();

    let remedy = remedy_of(shell, MISCONFIGURED);
    assert!(remedy.to_string().contains("the command changes nothing"));
    let commands = commands_of(&remedy, &["set-cloudcore", "restart-cloudcore"]);
    type_in(shell, commands[0]).exits(0);
    assert!(commands[1].contains("helm upgrade platform"));
    type_in(shell, commands[1]).exits(1).never_says("Error");

    assert_eq!(state(), before);
}
