//! The UIDs that identify a report's cluster, even if the cluster was read from files.

use serde::{Deserialize, Serialize};

use crate::model::Text;
use crate::snapshot::Snapshot;

/// How many node UIDs are kept. At least one of these nodes is likely to outlive the baseline.
const NODES_NOTED: usize = 5;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterIdentity {
    /// The UID of the namespace kube-system, which exists as long as the cluster.
    uid: Option<Text>,
    /// The UIDs of the oldest nodes. They are compared if namespaces were not read.
    node_uids: Vec<Text>,
}

impl ClusterIdentity {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut nodes: Vec<_> = snapshot
            .objects
            .nodes()
            .iter()
            .map(|node| &node.metadata)
            .collect();
        nodes.retain(|node| !node.is_manifest());
        nodes.sort_by_key(|node| node.created);

        Self {
            uid: cluster_uid(snapshot),
            node_uids: nodes
                .iter()
                .take(NODES_NOTED)
                .map(|node| node.uid.clone())
                .collect(),
        }
    }

    /// Whether the snapshot is of this cluster. `None` if there is nothing to compare.
    pub(super) fn matches(&self, snapshot: &Snapshot) -> Option<bool> {
        if let (Some(ours), Some(theirs)) = (&self.uid, cluster_uid(snapshot)) {
            return Some(*ours == theirs);
        }

        let nodes = snapshot.objects.nodes();
        if self.node_uids.is_empty() || nodes.is_empty() {
            return None;
        }
        Some(
            nodes
                .iter()
                .any(|node| self.node_uids.contains(&node.metadata.uid)),
        )
    }
}

fn cluster_uid(snapshot: &Snapshot) -> Option<Text> {
    Text::optional(&snapshot.namespace("kube-system").present()?.uid)
}
