//! Connecting as kubectl does.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::cluster::{ADMIN, Cluster, kubeconfig};
use crate::support::process::free_port;
use crate::support::run::Shell;

fn with_user(cluster: &Cluster, user: Value) {
    let mut config: Value = serde_json::from_str(&cluster.shell.read("kubeconfig")).unwrap();
    config["users"][0]["user"] = user;
    cluster.shell.write("other", config.to_string());
}

#[test]
fn a_kubeconfig_that_is_missing_or_wrong_gets_one_line() {
    let shell = Shell::new();
    shell.run("edge doctor").refuses("no kubeconfig found");
    shell
        .run("edge doctor --kubeconfig missing")
        .refuses("cannot read kubeconfig missing");
    shell.write(
        "kubeconfig",
        kubeconfig(&json!({"server": format!("https://127.0.0.1:{}", free_port())})).to_string(),
    );
    shell.run("edge doctor").refuses("Connection refused");
    shell
        .run("edge doctor --context admn")
        .refuses("did you mean admin?");
    // In a pod, a broken kubeconfig must not turn into the pod's own cluster.
    shell.write("kubeconfig", "users:\n- token: canary-token\n  oops: [\n");
    shell
        .run(&format!(
            "KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT={} edge prune-objectsync --yes",
            free_port()
        ))
        .refuses("malformed");
}

#[test]
fn flags_and_merged_files_reach_the_cluster() {
    let cluster = Cluster::start();
    let (shell, server) = (
        &cluster.shell,
        format!("https://127.0.0.1:{}", cluster.port),
    );
    shell.write(
        "first",
        "apiVersion: v1\nkind: Config\ncurrent-context: guest\n",
    );
    shell
        .run("KUBECONFIG=missing::kubeconfig:first edge doctor")
        .exits(0)
        .says("admin ·");
    shell
        .run("KUBECONFIG=first:kubeconfig edge doctor")
        .refuses("forbidden");
    shell
        .run("KUBECONFIG=first:kubeconfig edge doctor --user admin")
        .exits(0);
    shell.run("edge doctor --as guest").refuses("forbidden");
    shell
        .run("edge doctor --as guest --as-group system:masters")
        .exits(0);
    shell
        .run("edge doctor --token canary-expired")
        .refuses("log in again");
    shell
        .run("edge doctor --tls-server-name elsewhere")
        .refuses("certificate");
    let bare = format!("KUBECONFIG=missing edge doctor -s {server} --token {ADMIN}");
    shell
        .run(&format!("{bare} --certificate-authority apiserver.crt"))
        .exits(0);
    shell
        .run(&format!("{bare} --insecure-skip-tls-verify -v 6"))
        .exits(0)
        .says("GET /api/v1/nodes?")
        .says(" ms");
    shell
        .run(&format!(
            "HTTPS_PROXY=http://127.0.0.1:{} NO_PROXY=example.org, edge doctor",
            free_port()
        ))
        .exits(0);
}

#[test]
fn credential_plugins_run_once_and_cannot_hang() {
    let cluster = Cluster::start();
    let plugin = |script: &str| {
        let exec = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "sh", "args": ["-c", script], "env": [{"name": "TOKEN", "value": ADMIN}]});
        with_user(&cluster, json!({"exec": exec}));
        cluster
            .shell
            .run("edge doctor --kubeconfig other --timeout 5s -v")
    };
    plugin(r#"echo ran >> runs; printf '{"kind":"ExecCredential","apiVersion":"client.authentication.k8s.io/v1beta1","status":{"token":"%s"}}' $TOKEN"#).exits(0);
    assert_eq!(cluster.shell.read("runs"), "ran\n");
    plugin("exec sleep 600").refuses("credential plugin");
    plugin("echo $TOKEN; exit 1").refuses("credential plugin");
}

#[test]
fn an_oidc_token_is_sent_and_an_expired_one_is_explained() {
    let cluster = Cluster::start();
    let token = |expiry: i64| {
        format!(
            "e30.{}.c2ln",
            BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string())
        )
    };
    for (expiry, cause) in [
        (4_000_000_000, "the credentials were rejected (401)"),
        (1, "cannot be loaded or renewed"),
    ] {
        with_user(
            &cluster,
            json!({"auth-provider": {"name": "oidc", "config": {"id-token": token(expiry)}}}),
        );
        cluster
            .shell
            .run("edge doctor --kubeconfig other")
            .refuses(cause);
    }
}

#[test]
fn a_proxy_in_the_kubeconfig_carries_the_requests() {
    let (cluster, listener) = (Cluster::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    // Nothing listens at this server's address, so only the proxy can lead to the cluster.
    let server = json!({"server": format!("https://127.0.0.1:{}", free_port()), "certificate-authority": "apiserver.crt", "proxy-url": format!("http://{}", listener.local_addr().unwrap())});
    cluster
        .shell
        .write("other", kubeconfig(&server).to_string());
    let port = cluster.port;
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .find(String::is_empty);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (mut from, mut to) in [
                (client.try_clone().unwrap(), server.try_clone().unwrap()),
                (server, client),
            ] {
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            }
        }
    });
    cluster.shell.run("edge doctor --kubeconfig other").exits(0);
}
