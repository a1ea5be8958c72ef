//! What time it is according to the data, and which of the data's times can be trusted.

use super::{NODE_LEASES, Snapshot};
use crate::kubeedge::Version;
use crate::model::{HasMeta, Lease, Node, Span, Time};

/// Before this release, `managedFields[].time` stood still when only a value changed.
const WRITE_TIMES_FIXED: Version = Version::new(1, 25, 0);

impl Snapshot {
    /// The newest Lease renewal: the control plane's if there is one, because edge clocks drift.
    pub fn newest_renewal(&self) -> Option<Time> {
        let node_of = |lease: &Lease| self.objects.nodes.get("", lease.name());
        let is_control_plane = |lease: &&Lease| match lease.namespace() {
            NODE_LEASES => node_of(lease).is_some_and(|node| !node.is_edge() && node.is_ready()),
            namespace => namespace == "kube-system",
        };
        let renewed = |lease: &Lease| lease.spec.renew_time;
        let leases = || self.objects.leases.iter();
        leases().filter(is_control_plane).filter_map(renewed).max().or_else(|| {
            // Ready nodes renew within seconds of each other, so one far ahead of the median has a wrong clock.
            let mut ready: Vec<Time> =
                leases().filter(|lease| node_of(lease).is_some_and(Node::is_ready)).filter_map(renewed).collect();
            ready.sort_unstable();
            let limit = ready.get(ready.len().saturating_sub(1) / 2).map(|median| *median + Span::MINUTE);
            leases().filter_map(renewed).filter(|time| limit.is_none_or(|limit| *time <= limit)).max()
        })
    }

    /// The newest time that the control plane wrote as already past.
    pub fn newest_write(&self) -> Option<Time> {
        let mut newest = None;
        self.objects.for_each(|_, meta| newest = newest.max(meta.created).max(meta.changed()));
        let taints = self.objects.nodes.iter().flat_map(|node| node.spec.taints.iter());
        let controller_events = self.objects.events.iter().filter(|event| event.source.host.is_empty());
        let others = taints.map(|taint| taint.time_added).chain(controller_events.map(|event| event.last_seen()));
        others.fold(newest, Option::max)
    }

    /// Whether `managedFields` says when an object last changed, rather than only a time it cannot precede.
    pub fn write_times_are_reliable(&self) -> bool {
        if let Some(version) = self.kubernetes_version.as_deref().and_then(Version::leading) {
            return version >= WRITE_TIMES_FIXED;
        }
        // A dump does not name its server. API servers have held Leases since 1.26, and no kubelet may be newer
        // than the server. An edge's kubelet version is only the one its release was built for, so it comes last.
        let system_leases = self.objects.leases.in_namespace("kube-system");
        let newest_kubelet = |edge: bool| {
            let nodes = self.objects.nodes.iter().filter(|node| node.is_edge() == edge);
            nodes.filter_map(|node| Version::leading(node.kubelet_version())).max()
        };
        system_leases.iter().any(|lease| lease.name().contains("apiserver-"))
            || newest_kubelet(false)
                .or_else(|| newest_kubelet(true))
                .is_some_and(|version| version >= WRITE_TIMES_FIXED)
    }
}
