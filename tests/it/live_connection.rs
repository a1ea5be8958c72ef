//! Connecting as kubectl does.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::cluster::{ADMIN, Cluster, kubeconfig};
use crate::support::process::free_port;
use crate::support::run::Shell;

/// Writes the kubeconfig `other`, in which `admin` has these credentials.
fn write_kubeconfig_with_user(cluster: &Cluster, user: Value) {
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

    let dead_server = json!({"server": format!("https://127.0.0.1:{}", free_port())});
    shell.write("kubeconfig", kubeconfig(&dead_server).to_string());
    shell.run("edge doctor").refuses("Connection refused");
    shell
        .run("edge doctor --context admn")
        .refuses("did you mean admin?");

    // In a pod, a broken kubeconfig must not lead to the pod's own cluster.
    shell.write("kubeconfig", "users:\n- token: canary-token\n  oops: [\n");
    let port = free_port();
    let in_a_pod = format!("KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT={port}");
    shell
        .run(&format!("{in_a_pod} edge prune-objectsync --yes"))
        .refuses("malformed");
}

#[test]
fn flags_and_merged_files_reach_the_cluster() {
    let cluster = Cluster::start();
    let shell = &cluster.shell;

    // The first file that sets a value wins.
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

    // Flags win over the files.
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

    // Flags are enough without any file.
    let server = format!("https://127.0.0.1:{}", cluster.port);
    let doctor = format!("KUBECONFIG=missing edge doctor -s {server} --token {ADMIN}");
    shell
        .run(&format!("{doctor} --certificate-authority apiserver.crt"))
        .exits(0);
    shell
        .run(&format!("{doctor} --insecure-skip-tls-verify -v 6"))
        .exits(0)
        .says("GET /api/v1/nodes?")
        .says(" ms");

    // Nothing listens at this proxy, and a server on loopback is reached without it.
    let proxy = format!("http://127.0.0.1:{}", free_port());
    shell
        .run(&format!(
            "HTTPS_PROXY={proxy} NO_PROXY=example.org, edge doctor"
        ))
        .exits(0);
}

#[test]
fn credential_plugins_run_once_and_cannot_hang() {
    let cluster = Cluster::start();
    let api_version = "client.authentication.k8s.io/v1beta1";
    let doctor_with_plugin = |script: &str| {
        let exec = json!({
            "apiVersion": api_version,
            "command": "sh",
            "args": ["-c", script],
            "env": [{"name": "TOKEN", "value": ADMIN}],
        });
        write_kubeconfig_with_user(&cluster, json!({"exec": exec}));
        cluster
            .shell
            .run("edge doctor --kubeconfig other --timeout 5s -v")
    };

    let credential = json!({
        "kind": "ExecCredential",
        "apiVersion": api_version,
        "status": {"token": "%s"},
    });
    doctor_with_plugin(&format!("echo ran >> runs; printf '{credential}' $TOKEN")).exits(0);
    assert_eq!(cluster.shell.read("runs"), "ran\n");

    doctor_with_plugin("exec sleep 600").refuses("credential plugin");

    // The error must not show the token that this plugin prints.
    doctor_with_plugin("echo $TOKEN; exit 1").refuses("credential plugin");
}

#[test]
fn an_oidc_token_is_sent_and_an_expired_one_is_explained() {
    let cluster = Cluster::start();
    let doctor_with_expiry = |unix_time: i64| {
        let claims = BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": unix_time}).to_string());
        let token = format!("e30.{claims}.c2ln");
        let user = json!({"auth-provider": {"name": "oidc", "config": {"id-token": token}}});
        write_kubeconfig_with_user(&cluster, user);
        cluster.shell.run("edge doctor --kubeconfig other")
    };

    // This API server knows no OIDC issuer, so it rejects a token that reaches it.
    doctor_with_expiry(4_000_000_000).refuses("the credentials were rejected (401)");
    doctor_with_expiry(1).refuses("cannot be loaded or renewed");
}

#[test]
fn a_proxy_in_the_kubeconfig_carries_the_requests() {
    let cluster = Cluster::start();
    let proxy_address = start_connect_proxy(cluster.port);

    // Nothing listens at this server's address, so only the proxy can lead to the cluster.
    let server = json!({
        "server": format!("https://127.0.0.1:{}", free_port()),
        "certificate-authority": "apiserver.crt",
        "proxy-url": format!("http://{proxy_address}"),
    });
    cluster
        .shell
        .write("other", kubeconfig(&server).to_string());

    cluster.shell.run("edge doctor --kubeconfig other").exits(0);
}

/// Starts an HTTP CONNECT proxy that leads every connection to this loopback port.
fn start_connect_proxy(port: u16) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();

    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            skip_request_head(&client);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();

            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            copy_in_background(&client, &server);
            copy_in_background(&server, &client);
        }
    });
    address
}

fn skip_request_head(client: &TcpStream) {
    for line in BufReader::new(client).lines().map_while(Result::ok) {
        if line.is_empty() {
            break;
        }
    }
}

fn copy_in_background(from: &TcpStream, to: &TcpStream) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    std::thread::spawn(move || std::io::copy(&mut from, &mut to));
}
