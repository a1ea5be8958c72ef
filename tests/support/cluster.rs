//! etcd and kube-apiserver, and the controllers and the scheduler for the tests that need them.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::http::Http;
use super::process::{Server, free_port, within};
use super::run::Shell;

/// The token of the user `admin`, who may do anything.
pub const ADMIN: &str = "canary-admin-token";

/// The token of the user `guest`, who has only the RBAC permissions that a test grants.
pub const GUEST: &str = "canary-guest-token";

/// A control plane that belongs to one test. It has the namespace `plant`.
pub struct Cluster {
    servers: Vec<Server>,
    pub http: Http,
    pub port: u16,
    etcd_port: u16,
    /// Its KUBECONFIG has the contexts `admin`, which is current, and `guest`.
    pub shell: Shell,
}

impl Cluster {
    /// Starts a cluster without KubeEdge's CRDs.
    pub fn bare() -> Self {
        // Try twice: another process can take a free port before the server binds it.
        if let Ok(cluster) = Self::try_to_start() {
            return cluster;
        }
        match Self::try_to_start() {
            Ok(cluster) => cluster,
            Err(log) => panic!("the API server did not start:\n{log}"),
        }
    }

    /// The error is the log of the API server.
    fn try_to_start() -> Result<Self, String> {
        let shell = Shell::new();
        let etcd_port = free_port();
        let port = free_port();
        let servers = vec![
            start_etcd(&shell, etcd_port),
            start_api_server(&shell, etcd_port, port),
        ];
        let cluster = Self {
            servers,
            http: Http::new(port),
            port,
            etcd_port,
            shell,
        };

        if !within(Duration::from_secs(90), || cluster.is_ready()) {
            return Err(cluster.shell.read("kube-apiserver.log"));
        }

        let server = json!({
            "server": format!("https://127.0.0.1:{port}"),
            "certificate-authority": "apiserver.crt",
        });
        cluster
            .shell
            .write("kubeconfig", kubeconfig(&server).to_string());
        cluster.create(
            "/api/v1/namespaces",
            &json!({"metadata": {"name": "plant"}}),
        );
        Ok(cluster)
    }

    fn is_ready(&self) -> bool {
        self.serves("/readyz") && self.serves("/api/v1/namespaces/kube-node-lease")
    }

    /// Kills the API server, runs `meanwhile`, and starts the API server again.
    pub fn without_api_server(&mut self, meanwhile: impl FnOnce(&Shell)) {
        drop(self.servers.remove(1));
        meanwhile(&self.shell);
        let server = start_api_server(&self.shell, self.etcd_port, self.port);
        self.servers.insert(1, server);
        super::process::wait_until("the API server", || self.is_ready());
    }

    /// Starts kube-controller-manager, which notices a silent node after 8 seconds.
    pub fn start_controllers(&mut self) {
        let flags = [
            &format!("--kubeconfig={}", self.kubeconfig().display()),
            "--leader-elect=false",
            "--secure-port=0",
            "--node-monitor-period=1s",
            "--node-monitor-grace-period=8s",
            "--node-eviction-rate=10",
            "--controllers=*,-garbagecollector,-resourcequota,-podgc",
        ];
        let server = Server::start("kube-controller-manager", &flags, self.shell.home());
        self.servers.push(server);
    }

    pub fn start_scheduler(&mut self) {
        let kubeconfig = format!("--kubeconfig={}", self.kubeconfig().display());
        let mut flags = vec![&kubeconfig, "--leader-elect=false", "--secure-port=0"];

        // Before 1.23 it also listens on a fixed port, and exits if another test's has that port.
        let version = self.call_successfully("GET", "/version", &Value::Null);
        let minor = version["minor"].as_str().unwrap().trim_end_matches('+');
        if minor.parse::<u32>().unwrap() < 23 {
            flags.push("--port=0");
        }

        let server = Server::start("kube-scheduler", &flags, self.shell.home());
        self.servers.push(server);
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.shell.path("kubeconfig")
    }

    /// Sends a request as `admin`, and returns the HTTP status and the body of the response.
    /// The status is 0 if there was no response.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let content_type = match method {
            "PATCH" => "application/merge-patch+json",
            _ => "application/json",
        };
        let body = match body {
            Value::Null => Vec::new(),
            _ => body.to_string().into_bytes(),
        };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("authorization", format!("Bearer {ADMIN}"))
            .header("content-type", content_type)
            .body(body)
            .unwrap();

        let Some(response) = self.http.send(request) else {
            return (0, Value::Null);
        };
        let status = response.status().as_u16();
        let body = response.into_body().read_all();
        (status, serde_json::from_slice(&body).unwrap_or_default())
    }

    /// Whether a GET of this path succeeds.
    pub fn serves(&self, path: &str) -> bool {
        let (status, _) = self.call("GET", path, &Value::Null);
        status == 200
    }

    #[track_caller]
    fn call_successfully(&self, method: &str, path: &str, body: &Value) -> Value {
        let (status, response) = self.call(method, path, body);
        assert!(
            (200..300).contains(&status),
            "{method} {path}: {status} {response}"
        );
        response
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.call_successfully("POST", collection, object)
    }

    #[track_caller]
    pub fn patch(&self, object: &Value, patch: &Value) -> Value {
        self.once_cached(self.call_successfully("PATCH", &path_of(object), patch))
    }

    #[track_caller]
    pub fn set_status(&self, object: &Value, status: &Value) -> Value {
        let path = format!("{}/status", path_of(object));
        self.once_cached(self.call_successfully("PATCH", &path, &json!({"status": status})))
    }

    /// Waits until the server's cache has this version of the object, because the plugin lists from
    /// that cache.
    fn once_cached(&self, object: Value) -> Value {
        let version = object["metadata"]["resourceVersion"].as_str().unwrap();
        let path = format!("{}?resourceVersion={version}", path_of(&object));
        // The status does not matter: a patch that removes a finalizer can end the object.
        self.call("GET", &path, &Value::Null);
        object
    }

    /// Deletes the object at once, with no grace period.
    #[track_caller]
    pub fn delete(&self, object: &Value) {
        let options = json!({"gracePeriodSeconds": 0});
        self.call_successfully("DELETE", &path_of(object), &options);
    }

    /// Reads the object again. `None` if it does not exist.
    pub fn current(&self, object: &Value) -> Option<Value> {
        let (status, response) = self.call("GET", &path_of(object), &Value::Null);
        match status {
            200 => Some(response),
            404 => None,
            _ => panic!("{status} {response}"),
        }
    }

    /// The items of a collection, each with its `apiVersion` and `kind`.
    pub fn list(&self, collection: &str) -> Vec<Value> {
        let list = self.call_successfully("GET", collection, &Value::Null);
        let kind = list["kind"].as_str().unwrap().trim_end_matches("List");

        let mut items = list["items"].as_array().unwrap().clone();
        for item in &mut items {
            item["apiVersion"] = list["apiVersion"].clone();
            item["kind"] = kind.into();
        }
        items
    }
}

impl Drop for Cluster {
    /// Stops the servers in reverse order, so that each one ends before the one it depends on.
    fn drop(&mut self) {
        while let Some(server) = self.servers.pop() {
            drop(server);
        }
    }
}

fn start_etcd(shell: &Shell, port: u16) -> Server {
    let peer_port = free_port();
    let flags = [
        &format!("--data-dir={}", shell.path("etcd").display()),
        &format!("--listen-client-urls=http://127.0.0.1:{port}"),
        &format!("--advertise-client-urls=http://127.0.0.1:{port}"),
        &format!("--listen-peer-urls=http://127.0.0.1:{peer_port}"),
        "--unsafe-no-fsync",
    ];
    Server::start("etcd", &flags, shell.home())
}

fn start_api_server(shell: &Shell, etcd_port: u16, port: u16) -> Server {
    let key = rcgen::KeyPair::generate().unwrap();
    shell.write("sa.key", key.serialize_pem());
    shell.write("sa.pub", key.public_key_pem());
    shell.write(
        "tokens.csv",
        format!("{ADMIN},admin,1,system:masters\n{GUEST},guest,2\n"),
    );

    let home = shell.home().display();
    let flags = [
        &format!("--etcd-servers=http://127.0.0.1:{etcd_port}"),
        &format!("--cert-dir={home}"),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        &format!("--secure-port={port}"),
        &format!("--token-auth-file={home}/tokens.csv"),
        "--authorization-mode=RBAC",
        // No address has this type. So the server dials no Node, even if kubectl has created a Node
        // with an address that `Http` would have refused.
        "--kubelet-preferred-address-types=None",
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        "--service-cluster-ip-range=10.96.0.0/16",
        &format!("--service-account-key-file={home}/sa.pub"),
        &format!("--service-account-signing-key-file={home}/sa.key"),
        "--service-account-issuer=https://kubernetes.default.svc",
    ];
    Server::start("kube-apiserver", &flags, shell.home())
}

/// A kubeconfig with this `cluster` section, and the contexts `admin` and `guest`.
pub fn kubeconfig(cluster: &Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "admin",
        "clusters": [{"name": "test", "cluster": cluster}],
        "contexts": [
            {"name": "admin", "context": {"cluster": "test", "user": "admin"}},
            {"name": "guest", "context": {"cluster": "test", "user": "guest"}},
        ],
        "users": [
            {"name": "admin", "user": {"token": ADMIN}},
            {"name": "guest", "user": {"token": GUEST}},
        ],
    })
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

pub fn uid_of(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap()
}

pub fn plural_of(kind: &str) -> String {
    kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" }
}

/// The path of the object in the API.
pub fn path_of(object: &Value) -> String {
    let root = match object["apiVersion"].as_str().unwrap() {
        "v1" => "/api/v1".to_owned(),
        group_version => format!("/apis/{group_version}"),
    };
    let plural = plural_of(object["kind"].as_str().unwrap());
    let name = name_of(object);

    match object["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("{root}/namespaces/{namespace}/{plural}/{name}"),
        None => format!("{root}/{plural}/{name}"),
    }
}
