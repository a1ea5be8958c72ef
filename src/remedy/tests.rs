use serde_json::{Value, json};

use super::{Action, Place, Remedy, Role, Setting};
use crate::fleet::Fleet;
use crate::kubeedge::Version;
use crate::model::ObjectRef;
use crate::model::kinds::pod::POD;
use crate::testing::{Scene, ago, assert_shell_parses};

fn remedy(scene: &Scene, actions: impl IntoIterator<Item = Action>) -> Remedy {
    let remedy = Remedy::new("Do it.").fix(&Fleet::new(&scene.snapshot()), actions);
    for command in remedy.steps.iter().flat_map(|step| &step.commands) {
        assert_shell_parses(command);
    }
    remedy
}

/// The steps that change something.
fn steps(remedy: &Remedy) -> Vec<&'static str> {
    let writes = remedy.steps.iter().filter(|step| !step.is_read_only());
    writes.map(|step| step.action.name()).collect()
}

fn turn_on(module: &'static str) -> [Action; 2] {
    [
        Action::SetCloudcore(vec![Setting::Module(module)]),
        Action::RestartCloudcore,
    ]
}

fn pod(name: &str) -> ObjectRef {
    ObjectRef::new(&POD, Some("plant"), name)
}

fn with_settings(scene: Scene, modules: &str) -> Scene {
    let data = json!({"data": {"cloudcore.yaml": format!("modules: {{{modules}}}")}});
    scene.patch("ConfigMap", "cloudcore", data)
}

fn with_helm_release(name: Value) -> Scene {
    let annotation = json!({"metadata": {"annotations": {"meta.helm.sh/release-name": name}}});
    Scene::installed()
        .patch("Deployment", "cloudcore", annotation.clone())
        .patch("ConfigMap", "cloudcore", annotation)
}

fn with_held_pod(scene: Scene) -> Scene {
    let held = json!({"metadata": {"annotations": {"edge.kubeedge.io/hold-upgrade": "true"}}});
    scene
        .pending_pod("pump", "edge-a", 600)
        .patch("Pod", "pump", held)
}

#[test]
fn with_helm_a_setting_is_a_value_of_the_chart_in_the_releases_tag() {
    let scene = with_settings(
        Scene::installed(),
        "router: {enable: true}, cloudHub: {advertiseAddress: [192.0.2.1]}",
    );

    assert_eq!(
        remedy(&scene, turn_on("dynamicController")).fix_commands(),
        [
            "test -d kubeedge-v1.23.1 || git clone --depth 1 --branch v1.23.1 \
             https://github.com/kubeedge/kubeedge kubeedge-v1.23.1",
            // The router may have been turned on by hand, so it is set too.
            "helm upgrade cloudcore kubeedge-v1.23.1/manifests/charts/cloudcore -n kubeedge \
             --reuse-values --set cloudCore.image.tag=v1.23.1 \
             --set 'cloudCore.modules.cloudHub.advertiseAddress={192.0.2.1}' \
             --set cloudCore.modules.dynamicController.enable=true \
             --set cloudCore.modules.router.enable=true \
             $(helm version --short | grep -q '^v3' || echo --server-side=false)",
            "kubectl delete pods -n kubeedge -l kubeedge=cloudcore",
        ]
    );
}

#[test]
fn a_setting_without_a_helm_value_is_edited_in_the_config_map() {
    for (scene, module) in [
        (Scene::installed(), "syncController"),
        (with_helm_release(Value::Null), "router"),
    ] {
        let remedy = remedy(&scene, turn_on(module));
        assert_eq!(
            remedy.fix_commands()[0],
            "kubectl edit configmap/cloudcore -n kubeedge"
        );
        assert!(
            remedy
                .summary()
                .contains(&format!("set modules.{module}.enable to true"))
        );
    }
}

#[test]
fn a_restart_after_an_edit_tests_the_settings_again() {
    let remedy = remedy(&with_helm_release(Value::Null), turn_on("router"));
    assert_eq!(
        remedy.fix_commands()[1],
        "kubectl edge doctor --only cloudcore-misconfigured,cloudcore-crd-missing,device-invalid \
         --fail-on error && kubectl delete pods -n kubeedge -l kubeedge=cloudcore"
    );
}

#[test]
fn helm_keeps_the_image_and_the_port_that_are_in_force() {
    let image = json!({"containers": [{"image": "hub.example:5000/acme/cloudcore:v1.23.1-acme"}]});
    let scene = with_settings(Scene::installed(), "cloudHub: {websocket: {port: 11000}}").patch(
        "Deployment",
        "cloudcore",
        json!({"spec": {"template": {"spec": image}}}),
    );

    assert!(remedy(&scene, turn_on("router")).fix_commands()[1].contains(
        "--set cloudCore.image.repository=hub.example:5000/acme/cloudcore --set cloudCore.image.tag=v1.23.1-acme \
         --set cloudCore.modules.cloudHub.websocket.port=11000"
    ));
}

#[test]
fn a_forced_delete_is_only_the_alternative_to_a_restart() {
    let scene = Scene::installed()
        .pod("leaving", "edge-b")
        .terminating("leaving", 200);
    let remedy = scene.only("pod-stuck-terminating").remedy;

    let roles = remedy
        .steps
        .iter()
        .map(|step| (step.action.name(), step.role));
    assert_eq!(
        Vec::from_iter(roles),
        [
            ("restart-edgecore", Role::Step),
            ("force-delete-pod", Role::Alternative)
        ]
    );
}

#[test]
fn a_helm_release_that_may_be_of_another_chart_is_looked_at_first() {
    let remedy = remedy(&with_helm_release(json!("platform")), turn_on("router"));
    let expected = "helm list --filter '^platform$' -o yaml -n kubeedge | grep 'chart: cloudcore-[0-9]' && helm upgrade platform ";
    assert!(
        remedy.fix_commands()[1].starts_with(expected),
        "{remedy:#?}"
    );
}

#[test]
fn helm_reaches_the_cluster_that_was_read_or_is_not_printed() {
    let helm_line = |flags: &[&str]| {
        let mut snapshot = Scene::installed().snapshot();
        snapshot.origin.flags = flags.iter().map(ToString::to_string).collect();
        let remedy = Remedy::new("").fix(&Fleet::new(&snapshot), turn_on("router"));
        remedy
            .fix_commands()
            .into_iter()
            .find(|line| line.starts_with("helm"))
            .map(String::from)
    };

    assert!(
        helm_line(&["--context", "east"])
            .unwrap()
            .contains(" --kube-context east ")
    );
    assert_eq!(helm_line(&["--cluster", "east"]), None);
}

#[test]
fn a_host_service_is_changed_on_its_host() {
    let mut snapshot = Scene::healthy().snapshot();
    snapshot
        .coverage
        .mark_listed(&POD, crate::model::Namespaces::All);
    let remedy = Remedy::new("").fix(&Fleet::new(&snapshot), turn_on("router"));

    let on_host = remedy
        .steps
        .iter()
        .filter(|step| step.place == Place::CloudHost);
    assert_eq!(
        Vec::from_iter(on_host.flat_map(|step| &step.commands)),
        [
            "${EDITOR:-vi} /etc/kubeedge/config/cloudcore.yaml",
            "systemctl restart cloudcore"
        ]
    );
    assert_eq!(remedy.fix_commands(), [""; 0]);
}

#[test]
fn replicas_restart_one_after_another() {
    let scene = Scene::installed().cloudcore_pod("cloudcore-2", "v1.23.1");
    let wait = "kubectl rollout status deployment/cloudcore -n kubeedge --timeout=5m";

    assert_eq!(
        remedy(&scene, [Action::RestartCloudcore]).fix_commands(),
        [format!(
            "kubectl delete pod/cloudcore-1 -n kubeedge && {wait} && kubectl delete pod/cloudcore-2 -n kubeedge && {wait}"
        )]
    );
}

#[test]
fn no_step_starts_a_cloudcore_that_would_fail() {
    let no_model = json!({"spec": {"nodeName": "edge-a"}});
    let refusal = r#"E1225 11:59:00.000000 1 upstream.go:1] failed: nodes is forbidden: User "system:serviceaccount:kubeedge:cloudcore" cannot list resource "nodes" in API group "" at the cluster scope"#;
    let cases = [
        (
            with_settings(Scene::installed(), "cloudHub: {nodeLimit: '10'}"),
            "nodeLimit",
            &["edit-cloudcore"][..],
        ),
        (
            Scene::installed().without("Secret", "casecret"),
            "casecret",
            &[],
        ),
        (
            Scene::installed()
                .without("Secret", "cloudcore")
                .object("Secret", "login", json!({})),
            "Secret kubeedge/cloudcore",
            &["replace-stream-certificate"],
        ),
        (
            Scene::installed().object("Device", "fridge", no_model),
            "fridge",
            &["unbind-device"],
        ),
        (Scene::installed().log(refusal), "list nodes", &["grant"]),
    ];
    let fixes = [
        Vec::from(turn_on("router")),
        vec![Action::DeleteServerCertificate, Action::RestartCloudcore],
        vec![Action::StopOldCloudcoreFirst],
        vec![Action::UpgradeCloudcore(Version::new(1, 23, 1))],
    ];

    for (scene, reason, cures) in cases {
        for fix in &fixes {
            let remedy = remedy(&scene, fix.clone());
            assert_eq!(steps(&remedy), cures, "{remedy:#?}");
            assert!(remedy.withheld[0].reason.contains(reason), "{remedy:#?}");
            assert!(
                remedy
                    .summary()
                    .starts_with("Do not restart cloudcore yet: ")
            );
        }
    }
}

#[test]
fn a_restart_follows_the_step_that_makes_it_safe_unless_that_is_an_edit() {
    let scene =
        Scene::installed().object("Device", "fridge", json!({"spec": {"nodeName": "edge-a"}}));
    assert_eq!(
        steps(&scene.only("device-invalid").remedy),
        ["unbind-device", "restart-cloudcore"]
    );

    let scene = with_settings(Scene::installed(), "cloudHub: {nodeLimit: '10'}");
    let edit = Action::EditCloudcore {
        key: Some("modules.cloudHub.nodeLimit".into()),
    };
    assert_eq!(
        steps(&remedy(&scene, [edit, Action::RestartCloudcore])),
        ["edit-cloudcore"]
    );
}

#[test]
fn a_guard_that_cannot_be_tested_says_what_to_look_at_first() {
    let remedy = remedy(
        &Scene::installed().without_kind("Secret"),
        [Action::RestartCloudcore],
    );

    assert_eq!(
        remedy.steps[0].commands,
        ["kubectl get secret/casecret -n kubeedge"]
    );
    assert_eq!(remedy.steps[0].role, Role::Precondition);
    assert!(remedy.steps.last().unwrap().is_unchecked);
    assert_eq!(steps(&remedy), ["restart-cloudcore"]);
}

#[test]
fn no_fix_restarts_an_edgecore_that_would_drop_its_pods() {
    let unready = json!([
        {"type": "Ready", "status": "False", "lastTransitionTime": ago(900)},
        {"type": "ContainersReady", "status": "True"},
    ]);

    for (release, drops_pods) in [
        ("v1.13.0", true),
        ("v1.13.1", false),
        ("v1.14.0-dirty", true),
        ("v1.14.1", false),
    ] {
        let scene = Scene::healthy()
            .release("edge-a", release)
            .back_since("edge-a", 300)
            .patch("Pod", "web", json!({"status": {"conditions": unready}}))
            .pod("leaving", "edge-a")
            .terminating("leaving", 200)
            .record("edge-a", "ConfigMap", "old", "5");
        let mut remedies: Vec<_> = scene
            .findings()
            .into_iter()
            .map(|finding| finding.remedy)
            .collect();
        remedies.retain(|remedy| remedy.summary().to_lowercase().contains("restart edgecore"));
        assert_eq!(remedies.len(), 3);

        for remedy in remedies {
            assert_eq!(
                remedy.summary().contains("stops every pod"),
                drops_pods,
                "{release}: {remedy:?}"
            );
            assert_eq!(remedy.device_commands().is_empty(), drops_pods);
        }
    }
}

#[test]
fn a_held_pod_withholds_whatever_makes_edgecore_reload_its_pods() {
    let ghost = Action::StopGhostPod {
        pod: pod("ghost"),
        node: "edge-a".into(),
        uid: None,
    };

    for action in [
        Action::restart_edgecore(["edge-a"]),
        Action::ForceDeletePod(pod("web")),
        ghost,
    ] {
        let held = remedy(&with_held_pod(Scene::installed()), [action.clone()]);
        assert_eq!(held.steps, []);
        assert!(
            held.withheld[0]
                .reason
                .starts_with("Pod plant/pump is held")
        );

        // An older edgecore ignores the annotation.
        let older = with_held_pod(Scene::installed()).release("edge-a", "v1.21.0");
        assert_eq!(steps(&remedy(&older, [action.clone()])), [action.name()]);
    }
}

#[test]
fn pods_with_config_map_volumes_are_restarted_together_with_edgecore() {
    let restart = |node| remedy(&Scene::installed(), [Action::restart_edgecore([node])]);

    assert_eq!(
        restart("edge-b").device_commands(),
        ["systemctl restart edgecore"]
    );

    let with_empty_dir = |empty_dir| {
        let volumes = json!({"spec": {"volumes": [{"emptyDir": empty_dir}]}});
        let scene = Scene::installed().patch("Pod", "web", volumes);
        remedy(&scene, [Action::restart_edgecore(["edge-a"])])
            .summary()
            .contains("also restart")
    };
    assert!(with_empty_dir(json!({})));
    assert!(!with_empty_dir(json!({"medium": "Memory"})));

    let with_volume = restart("edge-a");
    assert!(
        with_volume
            .summary()
            .contains("also restarts Pod plant/web")
    );
    let command = &with_volume.steps.last().unwrap().commands[0];
    assert!(
        command.contains("systemctl stop edgecore && ")
            && command.ends_with("crictl stopp; systemctl start edgecore; }")
    );
}

#[test]
fn a_pod_that_the_database_has_lost_is_sent_again_before_a_restart() {
    let mut snapshot = Scene::installed().edge_holds("Pod", "web", 10).snapshot();
    let restart = |snapshot: &_| {
        Remedy::new("").fix(
            &Fleet::new(snapshot),
            [Action::restart_edgecore(["edge-a"])],
        )
    };
    assert_eq!(steps(&restart(&snapshot)), ["restart-edgecore"]);

    snapshot.edge_stores[0].stored[0].uid = "".into();
    assert_eq!(
        restart(&snapshot).cluster_commands(),
        ["kubectl edge resync pod/web -n plant --node edge-a"]
    );
    assert_eq!(restart(&snapshot).device_commands(), [""; 0]);
}

#[test]
fn an_unknown_release_is_said_to_be_so() {
    let scene = Scene::installed().release("edge-a", "v0.0.0-master");

    for action in [
        Action::restart_edgecore(["edge-a"]),
        Action::ForceDeletePod(pod("web")),
    ] {
        let remedy = remedy(&scene, [action]);
        assert!(remedy.summary().contains("release is not known"));
        assert_eq!(remedy.steps[0].commands, ["edgecore --version"]);
    }
}

#[test]
fn no_fix_deletes_a_pod_that_would_stay_terminating() {
    let fixes_on = |release| {
        let scene = Scene::healthy()
            .release("edge-b", release)
            .pending_pod("db-0", "edge-b", 900)
            .owned("db-0", "StatefulSet", "db");
        scene.only("pod-undelivered").remedy.fix_commands().len()
    };
    assert_eq!(["v1.13.0", "v1.13.1"].map(fixes_on), [0, 1]);
}

#[test]
fn every_step_for_a_device_is_valid_shell() {
    let actions = [
        Action::restart_edgecore(["edge-a"]),
        Action::restart_edgecore(None),
        Action::EditEdgecore,
        Action::MoveNodeCertificateAway,
        Action::ClearFailedJoin,
        Action::RemoveJoinSandbox,
        Action::DisableKubelet,
        Action::EnableTimeSync,
        Action::PullImage("it's; $(odd)".into()),
    ];
    for action in actions {
        let remedy = remedy(&Scene::installed(), [action]);
        assert_eq!(remedy.steps.last().unwrap().place, Place::Device);
    }
}

#[test]
fn the_schema_has_the_name_of_every_action() {
    let schema: Value =
        serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    let sorts = schema["$defs"]["action"]["anyOf"].as_array().unwrap();
    let in_schema: Vec<_> = sorts
        .iter()
        .flat_map(|sort| sort["enum"].as_array().unwrap())
        .collect();

    let table = include_str!("action.rs").split("=> (\"").skip(1);
    let in_table: Vec<_> = table.map(|row| row.split('"').next().unwrap()).collect();
    assert_eq!(in_schema, in_table);
}
