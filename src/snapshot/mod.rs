//! Everything that was read, from wherever, with a record of how complete it is.

mod clock;
mod coverage;
mod edge_store;
mod objects;
mod sighting;
mod table;

use std::collections::BTreeSet;

pub use coverage::{Coverage, Key, Lookup};
pub use edge_store::{EdgeObject, EdgeStore};
pub use objects::{Objects, OddObject};
pub use sighting::{Sighting, Signal};
pub use table::Table;

use crate::kubeedge::Version;
use crate::model::{Catalog, CloudcoreSettings, HasMeta, Kind, Lease, Meta, Node, Pod, Record, Text, Time, kind};

pub const NODE_LEASES: &str = "kube-node-lease";

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub objects: Objects,
    pub coverage: Coverage,
    /// The nodes that it was saved for. Unless this is empty, `coverage` does not hold for the pods and records of others.
    pub only_nodes: BTreeSet<Text>,
    pub catalog: Catalog,
    /// What logs and watches showed, oldest first.
    pub history: Vec<Sighting>,
    pub edge_stores: Vec<EdgeStore>,
    pub now: Time,
    /// The suspects were confirmed with consistent reads, so the cautions about dumps do not apply.
    pub confirmed: bool,
    pub kubernetes_version: Option<Text>,
    pub cloudcore: CloudcoreHints,
    pub origin: Origin,
    /// Reads that should have worked and did not. With any of these, health is not established.
    pub failures: Vec<String>,
    /// What the reader should know before trusting the verdict.
    pub notes: Vec<String>,
}

/// What is known of cloudcore apart from the objects: from flags, or from a read of its own.
#[derive(Clone, Debug, Default)]
pub struct CloudcoreHints {
    pub namespace: Option<Text>,
    pub version: Option<Version>,
    pub settings: Option<CloudcoreSettings>,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The context's name, or the files'.
    pub label: String,
    /// Flags that make a pasted command reach the same cluster.
    pub flags: Vec<String>,
}

impl CloudcoreHints {
    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("kubeedge")
    }
}

impl Snapshot {
    pub fn node(&self, name: &str) -> Lookup<&Node> {
        self.coverage.judge(self.objects.nodes.get("", name), &kind::NODE, "", name)
    }

    pub fn pod(&self, namespace: &str, name: &str) -> Lookup<&Pod> {
        self.coverage.judge(self.objects.pods.get(namespace, name), &kind::POD, namespace, name)
    }

    pub fn lease(&self, node: &str) -> Lookup<&Lease> {
        self.coverage.judge(self.objects.leases.get(NODE_LEASES, node), &kind::LEASE, NODE_LEASES, node)
    }

    /// The record that `node` has for the object with this UID.
    pub fn record(&self, node: &str, namespace: &str, uid: &str) -> Lookup<&Record> {
        let name = format!("{node}.{uid}");
        self.coverage.judge(self.objects.records.get(namespace, &name), Record::kind_in(namespace), namespace, &name)
    }

    pub fn find(&self, kind: &Kind, namespace: &str, name: &str) -> Lookup<&Meta> {
        self.coverage.judge(self.objects.meta(kind, namespace, name), kind, namespace, name)
    }

    pub fn edge_nodes(&self) -> impl Iterator<Item = &Node> {
        self.objects.nodes.iter().filter(|node| node.is_edge())
    }

    pub fn cloudcore_pods(&self) -> impl Iterator<Item = &Pod> {
        let pods = self.objects.pods.in_namespace(self.cloudcore.namespace()).iter();
        pods.filter(|pod| pod.meta().labels.get("kubeedge") == Some("cloudcore"))
    }

    pub fn cloudcore_settings(&self) -> Option<CloudcoreSettings> {
        let config_map = || self.objects.plain(&kind::CONFIG_MAP)?.get(self.cloudcore.namespace(), "cloudcore");
        self.cloudcore.settings.or_else(|| config_map()?.cloudcore_settings)
    }

    /// From the flag, or the image tag if all replicas agree on one.
    pub fn cloudcore_version(&self) -> Option<Version> {
        let tag_of = |pod: &Pod| {
            let mut images = pod.spec.containers.iter().map(|container| container.image.as_str());
            let image = images.find(|image| image.contains("cloudcore"))?.split('@').next()?;
            image.rsplit_once(':')?.1.parse::<Version>().ok()
        };
        self.cloudcore.version.or_else(|| {
            let mut versions = self.cloudcore_pods().filter(|pod| pod.is_active()).map(tag_of);
            let first = versions.next()??;
            versions.all(|other| other == Some(first)).then_some(first)
        })
    }

    /// Drops the objects of other namespaces and the pods and records of other nodes, and notes what is left.
    pub fn narrow_to(&mut self, namespace: &str, nodes: &[String]) {
        if !namespace.is_empty() {
            let shared = ["", NODE_LEASES, self.cloudcore.namespace(), namespace].map(Text::from);
            self.objects.events.retain(|event| event.about.kind == "Node" || event.namespace() == namespace);
            self.objects.records.retain(|record| ["", namespace].contains(&record.namespace()));
            self.objects.retain(|kind, meta| *kind == kind::EVENT || shared.contains(&meta.namespace));
            self.history.retain(|sighting| shared.contains(&sighting.namespace));
            self.coverage.narrow_to(&self.catalog, namespace);
        }
        if !nodes.is_empty() {
            self.only_nodes = nodes.iter().map(|node| node.as_str().into()).collect();
            let is_wanted = |node: &str| nodes.iter().any(|wanted| wanted == node);
            self.objects.records.retain(|record| is_wanted(record.node()));
            self.edge_stores.retain(|store| is_wanted(&store.node));
            let named: BTreeSet<_> =
                self.objects.records.iter().map(|record| record.spec.object_name.clone()).collect();
            let cloudcore = self.cloudcore.namespace();
            self.objects
                .pods
                .retain(|pod| is_wanted(pod.node()) || named.contains(pod.name()) || pod.namespace() == cloudcore);
        }
    }

    pub fn fail(&mut self, failure: String) {
        if !self.failures.contains(&failure) {
            self.failures.push(failure);
        }
    }
}
