//! etcd and kube-apiserver, and kube-controller-manager for the tests that need it.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::http::Http;
use super::process::{Server, free_port, within};
use super::run::Shell;

pub const ADMIN: &str = "canary-admin-token";
/// Of the user `guest`, who has only the rights that a test grants.
pub const GUEST: &str = "canary-guest-token";

pub struct Cluster {
    servers: Vec<Server>,
    pub http: Http,
    pub port: u16,
    /// Its KUBECONFIG has the contexts `admin`, which is current, and `guest`.
    pub shell: Shell,
}

impl Cluster {
    /// Without KubeEdge's CRDs.
    pub fn bare() -> Self {
        // Another test can take a port between our finding it and the server's binding it.
        let mut attempts = std::iter::repeat_with(Self::try_to_start);
        attempts
            .next()
            .unwrap()
            .or_else(|_| attempts.next().unwrap())
            .unwrap_or_else(|log| panic!("the API server did not start:\n{log}"))
    }

    fn try_to_start() -> Result<Self, String> {
        let (shell, [etcd, peer, port]) = (Shell::new(), [(); 3].map(|()| free_port()));
        let folder = shell.folder().to_owned();
        let key = rcgen::KeyPair::generate().unwrap();
        shell.write("sa.key", key.serialize_pem());
        shell.write("sa.pub", key.public_key_pem());
        shell.write(
            "tokens.csv",
            format!("{ADMIN},admin,1,system:masters\n{GUEST},guest,2\n"),
        );
        let flags = |text: String| {
            text.split_whitespace()
                .map(|flag| flag.replace("DIR", folder.to_str().unwrap()))
                .collect::<Vec<_>>()
        };
        let etcd_flags = flags(format!(
            "--data-dir=DIR/etcd --listen-client-urls=http://127.0.0.1:{etcd} --advertise-client-urls=http://127.0.0.1:{etcd}
             --listen-peer-urls=http://127.0.0.1:{peer} --unsafe-no-fsync"
        ));
        let api_flags = flags(format!(
            "--etcd-servers=http://127.0.0.1:{etcd} --cert-dir=DIR --bind-address=127.0.0.1 --advertise-address=127.0.0.1
             --endpoint-reconciler-type=none --secure-port={port} --token-auth-file=DIR/tokens.csv --authorization-mode=RBAC
             --disable-admission-plugins=ServiceAccount,TaintNodesByCondition --service-cluster-ip-range=10.96.0.0/16
             --service-account-key-file=DIR/sa.pub --service-account-signing-key-file=DIR/sa.key
             --service-account-issuer=https://kubernetes.default.svc"
        ));
        let servers = vec![
            Server::start("etcd", &etcd_flags, &folder),
            Server::start("kube-apiserver", &api_flags, &folder),
        ];
        let cluster = Self {
            servers,
            http: Http::new(port),
            port,
            shell,
        };
        let is_up = || {
            ["/readyz", "/api/v1/namespaces/kube-node-lease"]
                .iter()
                .all(|path| cluster.call("GET", path, &Value::Null).0 == 200)
        };
        within(Duration::from_secs(90), || is_up().then_some(()))
            .ok_or_else(|| cluster.shell.read("kube-apiserver.log"))?;
        let server = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": "apiserver.crt"});
        cluster
            .shell
            .write("kubeconfig", kubeconfig(&server).to_string());
        cluster.create(
            "/api/v1/namespaces",
            &json!({"metadata": {"name": "plant"}}),
        );
        Ok(cluster)
    }

    /// It notices a silent node after 4 seconds.
    pub fn start_controllers(&mut self) {
        let flags = format!(
            "--kubeconfig={} --leader-elect=false --secure-port=0 --node-monitor-period=1s --node-monitor-grace-period=4s
             --node-eviction-rate=10 --controllers=*,-garbagecollector,-resourcequota,-podgc",
            self.kubeconfig().display()
        );
        let flags: Vec<_> = flags.split_whitespace().map(String::from).collect();
        self.servers.push(Server::start(
            "kube-controller-manager",
            &flags,
            self.shell.folder(),
        ));
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.shell.path("kubeconfig")
    }

    /// Status 0 if there was no answer.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("authorization", format!("Bearer {ADMIN}"));
        let request = request.header(
            "content-type",
            if method == "PATCH" {
                "application/merge-patch+json"
            } else {
                "application/json"
            },
        );
        let answer = self.http.send(
            request
                .body(if body.is_null() {
                    Vec::new()
                } else {
                    body.to_string().into()
                })
                .unwrap(),
        );
        answer.map_or((0, Value::Null), |answer| {
            (
                answer.status().as_u16(),
                serde_json::from_slice(&answer.into_body().whole()).unwrap_or_default(),
            )
        })
    }

    #[track_caller]
    fn must(&self, method: &str, path: &str, body: &Value) -> Value {
        let (status, answer) = self.call(method, path, body);
        assert!(
            (200..300).contains(&status),
            "{method} {path}: {status} {answer}"
        );
        answer
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.must("POST", collection, object)
    }

    #[track_caller]
    pub fn patch(&self, object: &Value, patch: &Value) -> Value {
        self.must("PATCH", &path_of(object), patch)
    }

    #[track_caller]
    pub fn set_status(&self, object: &Value, status: &Value) -> Value {
        self.must(
            "PATCH",
            &format!("{}/status", path_of(object)),
            &json!({"status": status}),
        )
    }

    #[track_caller]
    pub fn delete(&self, object: &Value) {
        self.must(
            "DELETE",
            &path_of(object),
            &json!({"gracePeriodSeconds": 0}),
        );
    }

    /// The object as it is now.
    pub fn current(&self, object: &Value) -> Option<Value> {
        match self.call("GET", &path_of(object), &Value::Null) {
            (404, _) => None,
            (200, found) => Some(found),
            other => panic!("{other:?}"),
        }
    }

    pub fn list(&self, collection: &str) -> Vec<Value> {
        let list = self.must("GET", collection, &Value::Null);
        let typed = |item: &Value| {
            let mut item = item.clone();
            (item["apiVersion"], item["kind"]) = (
                list["apiVersion"].clone(),
                list["kind"]
                    .as_str()
                    .unwrap()
                    .trim_end_matches("List")
                    .into(),
            );
            item
        };
        list["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(typed)
            .collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        while self.servers.pop().is_some() {}
    }
}

pub fn kubeconfig(cluster: &Value) -> Value {
    let contexts = ["admin", "guest"]
        .map(|name| json!({"name": name, "context": {"cluster": "test", "user": name}}));
    let users = [("admin", ADMIN), ("guest", GUEST)]
        .map(|(name, token)| json!({"name": name, "user": {"token": token}}));
    json!({"apiVersion": "v1", "kind": "Config", "current-context": "admin", "clusters": [{"name": "test", "cluster": cluster}], "contexts": contexts, "users": users})
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

pub fn path_of(object: &Value) -> String {
    let version = object["apiVersion"].as_str().unwrap();
    let namespace = object["metadata"]["namespace"]
        .as_str()
        .map(|name| format!("/namespaces/{name}"))
        .unwrap_or_default();
    let root = if version == "v1" { "api" } else { "apis" };
    format!(
        "/{root}/{version}{namespace}/{}s/{}",
        object["kind"].as_str().unwrap().to_lowercase(),
        name_of(object)
    )
}
