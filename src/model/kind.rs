//! Kinds, and the many ways in which records and people spell them.

use serde::{Deserialize, Serialize};

use super::Text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Kind {
    #[serde(default)]
    pub group: Text,
    #[serde(rename = "kind")]
    pub name: Text,
}

const SYNC_GROUP: &str = "reliablesyncs.kubeedge.io";

pub static NODE: Kind = Kind::fixed("", "Node");
pub static POD: Kind = Kind::fixed("", "Pod");
pub static EVENT: Kind = Kind::fixed("", "Event");
pub static CONFIG_MAP: Kind = Kind::fixed("", "ConfigMap");
pub static SECRET: Kind = Kind::fixed("", "Secret");
pub static NAMESPACE: Kind = Kind::fixed("", "Namespace");
pub static DEFINITION: Kind = Kind::fixed("apiextensions.k8s.io", "CustomResourceDefinition");
pub static LEASE: Kind = Kind::fixed("coordination.k8s.io", "Lease");
pub static SIGNING_REQUEST: Kind = Kind::fixed("certificates.k8s.io", "CertificateSigningRequest");
pub static DAEMON_SET: Kind = Kind::fixed("apps", "DaemonSet");
pub static DEPLOYMENT: Kind = Kind::fixed("apps", "Deployment");
pub static REPLICA_SET: Kind = Kind::fixed("apps", "ReplicaSet");
pub static STATEFUL_SET: Kind = Kind::fixed("apps", "StatefulSet");
pub static OBJECT_SYNC: Kind = Kind::fixed(SYNC_GROUP, "ObjectSync");
pub static CLUSTER_OBJECT_SYNC: Kind = Kind::fixed(SYNC_GROUP, "ClusterObjectSync");
pub static WORKLOADS: [&Kind; 4] = [&DAEMON_SET, &DEPLOYMENT, &REPLICA_SET, &STATEFUL_SET];

/// Kinds that need no discovery: apiVersion, kind, short name, and whether it is namespaced.
const BUILT_IN: [(&str, &str, &str, bool); 22] = [
    ("v1", "Node", "no", false),
    ("v1", "Namespace", "ns", false),
    ("v1", "Pod", "po", true),
    ("v1", "Event", "ev", true),
    ("v1", "ConfigMap", "cm", true),
    ("v1", "Secret", "", true),
    ("v1", "Service", "svc", true),
    ("v1", "Endpoints", "ep", true),
    ("v1", "ServiceAccount", "sa", true),
    ("v1", "PersistentVolumeClaim", "pvc", true),
    ("v1", "PersistentVolume", "pv", false),
    ("apps/v1", "DaemonSet", "ds", true),
    ("apps/v1", "Deployment", "deploy", true),
    ("apps/v1", "ReplicaSet", "rs", true),
    ("apps/v1", "StatefulSet", "sts", true),
    ("batch/v1", "Job", "", true),
    ("coordination.k8s.io/v1", "Lease", "", true),
    ("certificates.k8s.io/v1", "CertificateSigningRequest", "csr", false),
    ("storage.k8s.io/v1", "VolumeAttachment", "", false),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd", false),
    ("reliablesyncs.kubeedge.io/v1alpha1", "ObjectSync", "", true),
    ("reliablesyncs.kubeedge.io/v1alpha1", "ClusterObjectSync", "", false),
];

impl Kind {
    const fn fixed(group: &'static str, name: &'static str) -> Self {
        Self { group: Text::fixed(group), name: Text::fixed(name) }
    }

    pub fn new(api_version: &str, name: &str) -> Self {
        // The two Event APIs are views of the same objects.
        let group =
            if name == "Event" && api_version.starts_with("events.k8s.io/") { "" } else { group_of(api_version) };
        Self { group: group.into(), name: name.into() }
    }

    pub fn is_record(&self) -> bool {
        self.group == SYNC_GROUP
    }

    pub fn is_workload(&self) -> bool {
        WORKLOADS.contains(&self)
    }

    /// The resource name by Kubernetes' own rule of thumb; discovery knows the exceptions.
    pub fn plural(&self) -> String {
        let name = self.name.to_lowercase();
        match name.strip_suffix('y') {
            _ if name == "endpoints" => name,
            Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
            _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => format!("{name}es"),
            _ => format!("{name}s"),
        }
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// A kind with what it takes to ask the API for it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    #[serde(flatten)]
    pub kind: Kind,
    pub api_version: Text,
    pub plural: Text,
    #[serde(default)]
    pub short_names: Vec<Text>,
    pub namespaced: bool,
}

impl Resource {
    pub fn guess(api_version: &str, kind: Kind, namespaced: bool) -> Self {
        Self {
            plural: kind.plural().into(),
            kind,
            api_version: api_version.into(),
            short_names: Vec::new(),
            namespaced,
        }
    }

    /// The URL path of the collection. An empty namespace means all of them.
    pub fn path(&self, namespace: &str) -> String {
        let root = if self.kind.group.is_empty() { "api" } else { "apis" };
        if self.namespaced && !namespace.is_empty() {
            format!("/{root}/{}/namespaces/{}/{}", self.api_version, escape(namespace), self.plural)
        } else {
            format!("/{root}/{}/{}", self.api_version, self.plural)
        }
    }

    pub fn path_of(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.path(namespace), escape(name))
    }

    fn is_spelled(&self, spelling: &str) -> bool {
        self.kind.name.eq_ignore_ascii_case(spelling) || self.plural.eq_ignore_ascii_case(spelling)
    }
}

fn escape(segment: &str) -> String {
    form_urlencoded::byte_serialize(segment.as_bytes()).collect()
}

/// The kinds known so far: the built-in ones, and those that discovery or a file has shown.
#[derive(Clone, Debug)]
pub struct Catalog(Vec<Resource>);

impl Default for Catalog {
    fn default() -> Self {
        let resource = |(api_version, name, short, namespaced): (&str, &str, &str, bool)| Resource {
            short_names: if short.is_empty() { Vec::new() } else { vec![short.into()] },
            ..Resource::guess(api_version, Kind::new(api_version, name), namespaced)
        };
        Self(BUILT_IN.map(resource).into())
    }
}

impl Catalog {
    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter()
    }

    pub fn get(&self, kind: &Kind) -> Option<&Resource> {
        self.iter().find(|resource| resource.kind == *kind)
    }

    /// For the kinds that have a constant here, all of which are built in.
    pub fn built_in(kind: &Kind) -> Resource {
        Self::default().get(kind).cloned().unwrap_or_else(|| Resource::guess("v1", kind.clone(), true))
    }

    pub fn learn(&mut self, resource: Resource) {
        if self.get(&resource.kind).is_none() {
            self.0.push(resource);
        }
    }

    pub fn replace(&mut self, resource: Resource) {
        self.0.retain(|known| known.kind != resource.kind);
        self.0.push(resource);
    }

    /// Resolves a record's `objectAPIVersion` and `objectKind`. Without a version, only the core group or a kind
    /// that exists once will do: a wrong guess would make the object look deleted.
    pub fn resolve(&self, api_version: &str, spelling: &str) -> Option<&Resource> {
        let mut spelled = self.iter().filter(|resource| resource.is_spelled(spelling));
        if !api_version.is_empty() {
            return spelled.find(|resource| resource.kind.group == group_of(api_version));
        }
        spelled.next().filter(|first| first.kind.group.is_empty() || spelled.next().is_none())
    }

    /// Resolves what a person typed: `cm`, `ConfigMap`, `deployments.apps` or `devices.v1beta1.devices.kubeedge.io`.
    pub fn find(&self, typed: &str) -> Option<&Resource> {
        let typed = typed.to_lowercase();
        let (name, group) = typed.split_once('.').map_or((typed.as_str(), None), |(name, group)| (name, Some(group)));
        self.iter().find(|resource| {
            let in_group = |group: &str| {
                resource.kind.group == group
                    || group.split_once('.').is_some_and(|(_, rest)| resource.kind.group == rest)
            };
            (resource.is_spelled(name) || resource.short_names.iter().any(|short| short == name))
                && group.is_none_or(in_group)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_old_releases_resolves() {
        let catalog = Catalog::default();
        for (api_version, spelling) in [("v1", "Pod"), ("v1", "pods"), ("", "pod")] {
            assert_eq!(catalog.resolve(api_version, spelling).unwrap().kind, POD);
        }
        assert_eq!(catalog.resolve("", ""), None);
        assert_eq!(catalog.resolve("serving.knative.dev/v1", "Service"), None);
    }

    #[test]
    fn typed_names_resolve_as_in_kubectl() {
        let catalog = Catalog::default();
        for typed in ["deploy", "Deployment", "deployments.apps", "deployment.v1.apps"] {
            assert_eq!(catalog.find(typed).unwrap().kind, DEPLOYMENT, "{typed}");
        }
        assert_eq!(catalog.find("pods.apps"), None);
    }

    #[test]
    fn plurals_follow_english() {
        let plural = |name| Kind::new("x/v1", name).plural();
        assert_eq!(
            ["ServiceAccountAccess", "NetworkPolicy", "Gateway", "Endpoints"].map(plural),
            ["serviceaccountaccesses", "networkpolicies", "gateways", "endpoints"]
        );
    }
}
