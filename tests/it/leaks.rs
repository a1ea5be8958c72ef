//! Credentials in URLs and images reach no output. `Shell::run` fails on any `canary-`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::run::Shell;

const COMMANDS: [&str; 8] = [
    "doctor -o wide",
    "doctor -o json",
    "doctor -o html",
    "nodes shop-8",
    "pods -o json",
    "events",
    "snapshot",
    "snapshot --anonymize",
];

/// `login` is in every place that takes an image, a URL or free text.
fn dump(login: &str) -> Value {
    let image = format!("{login}@registry.example/cam:1");
    let text = format!(r#"Get "https://{login}@registry.example/v2/": pulling {image} failed"#);
    let time = "2026-12-25T10:00:00Z";
    let metadata = |name: &str| json!({"name": name, "namespace": "shop", "uid": name, "creationTimestamp": time});
    let node = |name: &str, status: &str| {
        let message = format!("container runtime is down: canary-text {text}");
        json!({
            "apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "uid": name, "labels": {"node-role.kubernetes.io/edge": ""}},
            "status": {"conditions": [
                {"type": "Ready", "status": status, "message": message, "lastTransitionTime": time},
            ]},
        })
    };
    let spec = json!({"nodeName": "shop-7", "containers": [{"name": "a", "image": image}]});
    let waiting = json!({"waiting": {"reason": "InvalidImageName", "message": text}});

    json!({"apiVersion": "v1", "kind": "List", "items": [
        node("shop-7", "True"),
        node("shop-8", "False"),
        {
            "apiVersion": "v1", "kind": "Pod", "metadata": metadata("cam"), "spec": spec,
            "status": {"phase": "Pending", "containerStatuses": [{"name": "a", "state": waiting}]},
        },
        {
            "apiVersion": "v1", "kind": "Pod", "metadata": metadata("refused"), "spec": spec,
            "status": {"phase": "Failed", "reason": "UnexpectedAdmissionError", "message": text},
        },
        {
            "apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata("cams"),
            "spec": {"template": {"spec": spec}},
        },
        {
            "apiVersion": "v1", "kind": "Event", "metadata": metadata("evicted"),
            "involvedObject": {"kind": "Pod", "namespace": "shop", "name": "cam"},
            "reason": "Evicted", "lastTimestamp": time,
            "message": format!("{text}, see https://hub.example/a?token=canary-query"),
        },
    ]})
}

fn log(login: &str) -> String {
    format!(
        "Error: edge node join failed: pull Images failed: failed to pull and unpack image \
         \"{login}@registry.example/installation-package:v1.23.1\": i/o timeout\n"
    )
}

fn settings(login: &str) -> String {
    let url = format!("https://{login}@192.0.2.1:10002");
    let file = |kind: &str, modules: Value| {
        let file = json!({"apiVersion": "v1alpha2", "kind": kind, "modules": modules});
        serde_yaml::to_string(&file).unwrap()
    };
    let cloudcore = json!({"cloudHub": {"advertiseAddress": [url], "dnsNames": [url]}});
    let edgecore = json!({"edgeHub": {"httpServer": url, "websocket": {"server": url}}});
    file("CloudCore", cloudcore) + "---\n" + &file("EdgeCore", edgecore)
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(3445),
        cases: 12,
        max_shrink_iters: 20,
        failure_persistence: None,
        ..Config::default()
    })]

    /// A canary stands on both sides of the odd characters, so that no part of a password stays.
    #[test]
    fn no_command_shows_a_login(login in "canary-user:canary-[a-z0-9:/@?#%=+é!$&'()*,;~]{0,6}canary-end") {
        let shell = Shell::new();
        shell.write("dump.json", dump(&login).to_string());
        shell.write("dump.yaml", serde_yaml::to_string(&dump(&login)).unwrap());
        shell.write("keadm.log", log(&login));
        shell.write("settings.yaml", settings(&login));

        let files = "-f keadm.log -f settings.yaml --now 2026-12-25T12:00:00Z";
        for command in COMMANDS {
            let run = shell.run(&format!("edge {command} -f dump.json {files}"));
            prop_assert!(run.status < 2 && !run.stdout.is_empty(), "{command}: {run:?}");
        }
        shell
            .run(&format!("edge doctor -o wide -f dump.yaml {files}"))
            .exits(1)
            .says("REDACTED@registry.example/cam:1")
            .says("container runtime is down");
    }
}

#[test]
fn the_password_of_an_image_may_have_any_character() {
    let shell = Shell::new();
    let mut dump = dump("canary-token");
    dump["items"][2]["spec"]["containers"][0]["image"] = "canary-a:canary- \"b canary-@cam".into();
    shell.write("dump.json", dump.to_string());

    shell
        .run("edge snapshot -f dump.json")
        .exits(0)
        .says("\"REDACTED@cam\"");
}

#[test]
fn a_log_line_with_a_login_is_still_understood() {
    let shell = Shell::new();
    shell.write("keadm.log", log("bob:canary-password"));

    shell
        .run("edge doctor -f keadm.log")
        .exits(1)
        .says("registry.example/installation-package:v1.23.1");
}

#[test]
fn an_error_does_not_repeat_the_password_of_a_url() {
    let shell = Shell::new();
    let doctor = |flags: &str| shell.run(&format!("edge doctor --timeout 1s {flags}"));

    doctor("--server https://bob:canary-a@127.0.0.1:1").refuses("from https://127.0.0.1:1");
    for password in ["1/canary-a", "a?canary-a", "1#canary-a"] {
        doctor(&format!(
            "--server 'https://localhost:{password}@127.0.0.1:1'"
        ))
        .refuses("the server's address");
    }
    doctor("-f https://bob:canary-a@127.0.0.1:1/dump.json")
        .refuses("cannot read https://REDACTED@127.0.0.1:1/dump.json");
}
