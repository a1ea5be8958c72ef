//! Steps that the remedies of several checks share.

use super::Remedy;
use crate::fleet::Fleet;
use crate::model::ObjectRef;

impl Remedy {
    /// Adds a restart of edgecore, which the summary has called for.
    pub(super) fn restarting_edgecore(self, _fleet: &Fleet, _node: &str) -> Self {
        self.on_device("systemctl restart edgecore")
    }
}

/// It does not wait, because a node that is offline would never let it return.
pub(super) fn delete_pod(fleet: &Fleet, pod: &ObjectRef) -> String {
    fleet.kubectl_on(&["delete"], pod, &["--wait=false", "--ignore-not-found"])
}

pub(super) fn force_delete_pod(fleet: &Fleet, pod: &ObjectRef) -> String {
    fleet.kubectl_on(&["delete"], pod, &["--force", "--grace-period=0"])
}

pub(super) fn describe(fleet: &Fleet, object: &ObjectRef) -> String {
    fleet.kubectl_on(&["describe"], object, &[])
}

/// Our own page about a node.
pub(super) fn show_node(fleet: &Fleet, node: &str) -> String {
    fleet.kubectl(&["edge", "nodes", node])
}
