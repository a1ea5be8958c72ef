//! What a cloudcore that has started leaves in the cluster.

use serde_json::{Value, json};

use crate::support::cluster::Cluster;

impl Cluster {
    /// cloudcore keeps it in `kubeedge`, wherever its pods run.
    pub fn create_casecret(&self) -> Value {
        let namespace = json!({"metadata": {"name": "kubeedge"}});
        let (status, _) = self.call("POST", "/api/v1/namespaces", &namespace);
        assert!([201, 409].contains(&status), "{status}");

        let secret =
            json!({"metadata": {"name": "casecret"}, "stringData": {"cakeydata": "canary-key"}});
        self.create("/api/v1/namespaces/kubeedge/secrets", &secret)
    }

    /// Lets the service account `cloudcore` of this namespace do anything.
    pub fn permit_cloudcore(&self, namespace: &str) -> Value {
        let binding = json!({
            "metadata": {"name": "cloudcore"},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": "cloudcore", "namespace": namespace}],
        });
        self.create(
            "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
            &binding,
        )
    }

    /// The text of `cloudcore.yaml`.
    pub fn cloudcore_yaml(&self, namespace: &str) -> String {
        let (_, config_map) = self.call("GET", &config_map(namespace), &Value::Null);
        config_map["data"]["cloudcore.yaml"]
            .as_str()
            .unwrap()
            .into()
    }

    /// At each start cloudcore writes its settings back, and so becomes their manager.
    pub fn rewrite_cloudcore_yaml(&self, namespace: &str) {
        let path = config_map(namespace);
        let (_, mut config_map) = self.call("GET", &path, &Value::Null);
        let mut settings: Value = serde_yaml::from_str(&self.cloudcore_yaml(namespace)).unwrap();
        settings["commonConfig"]["tunnelPort"] = 10351.into();
        config_map["data"]["cloudcore.yaml"] = serde_yaml::to_string(&settings).unwrap().into();

        let path = format!("{path}?fieldManager=cloudcore");
        let (status, response) = self.call("PUT", &path, &config_map);
        assert_eq!(status, 200, "{response}");
    }

    pub fn cloudcore_pods(&self, namespace: &str) -> Vec<Value> {
        self.list(&format!(
            "/api/v1/namespaces/{namespace}/pods?labelSelector=kubeedge=cloudcore"
        ))
    }

    #[track_caller]
    pub fn wait_for_cloudcore(&self, namespace: &str) {
        let command =
            format!("kubectl rollout status -n {namespace} deployment/cloudcore --timeout 2m");
        self.shell.run(&command).exits(0);
    }
}

fn config_map(namespace: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/configmaps/cloudcore")
}
