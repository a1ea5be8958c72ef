//! What is known of each KubeEdge release. Checks, repairs, `explain` and the docs all read these tables.

use std::ops::RangeInclusive;

use super::Version;

const fn v(minor: u16, patch: u16) -> Version {
    Version::new(1, minor, patch)
}

pub const EDGE_LEASES_SINCE: Version = v(12, 0);
pub const NODE_UPDATES_ACKNOWLEDGED_SINCE: Version = v(23, 0);
/// Older installations have no `tunnelport` record, and forward port 10350 by hand.
pub const TUNNEL_PORTS_SINCE: Version = v(8, 0);
/// v1.12.0 encodes status patches differently from every release after it.
pub const ODD_PATCH_ENCODING: Version = v(12, 0);

#[derive(Debug)]
pub struct Defect {
    pub name: &'static str,
    pub component: &'static str,
    pub summary: &'static str,
    /// The first affected release, and the one that fixed it, for each line that had it.
    pub spans: &'static [(Version, Option<Version>)],
    /// The findings that it leads to.
    pub codes: &'static [&'static str],
}

pub static ENDLESS_DELETE: Defect = Defect {
    name: "endless-delete",
    component: "cloudcore",
    summary: "a record of a replaced object deletes the new object at the edge every 5 seconds",
    spans: &[(v(6, 0), Some(v(12, 1)))],
    codes: &["sync-uid-mismatch"],
};

pub static HOST_PORT_REJECTION: Defect = Defect {
    name: "host-port-rejection",
    component: "edgecore",
    summary: "a pod with a host port fails with reason NodePorts when edgecore restarts",
    spans: &[(v(12, 0), Some(v(12, 2)))],
    codes: &["daemonset-pod-failed-on-reconnect", "pod-rejected", "version-defect"],
};

pub static IGNORED_POD_DELETE: Defect = Defect {
    name: "ignored-pod-delete",
    component: "edgecore",
    summary: "a pod that was removed during an outage keeps running until edgecore restarts",
    spans: &[(v(12, 0), Some(v(12, 2))), (v(13, 0), Some(v(14, 0)))],
    codes: &["sync-object-gone", "version-defect"],
};

pub static STATEFUL_POD_DELETE: Defect = Defect {
    name: "statefulset-pod-delete",
    component: "edgecore",
    summary: "a deleted StatefulSet pod stays Terminating",
    spans: &[(v(13, 0), Some(v(13, 1))), (v(14, 0), Some(v(14, 1)))],
    codes: &["pod-stuck-terminating", "version-defect"],
};

pub static TUNNEL_PORT_OVERWRITTEN: Defect = Defect {
    name: "tunnel-port-overwritten",
    component: "edgecore",
    summary: "the node's status overwrites the tunnel port, which breaks kubectl logs and exec",
    spans: &[(v(12, 0), Some(v(12, 1)))],
    codes: &["tunnel-broken", "version-defect"],
};

pub static KUBE_PROXY_BLOCKS_START: Defect = Defect {
    name: "kube-proxy-blocks-start",
    component: "edgecore",
    summary: "edgecore refuses to start while kube-proxy runs on the node",
    spans: &[(v(0, 0), Some(v(19, 0)))],
    codes: &["daemonset-not-for-edge"],
};

pub static DISCONNECT_LOOP: Defect = Defect {
    name: "disconnect-loop",
    component: "cloudcore",
    summary: "a record of a deleted Node makes cloudcore drop the node that holds the record",
    spans: &[(v(14, 0), None)],
    codes: &["sync-disconnect-loop"],
};

pub static EMPTY_STATUS_BLOCKS: Defect = Defect {
    name: "empty-status-blocks",
    component: "cloudcore",
    summary: "updates are dropped in silence while a record has no status",
    spans: &[(v(12, 0), None)],
    codes: &["sync-wedged"],
};

pub static DEFECTS: [&Defect; 8] = [
    &ENDLESS_DELETE,
    &HOST_PORT_REJECTION,
    &IGNORED_POD_DELETE,
    &STATEFUL_POD_DELETE,
    &TUNNEL_PORT_OVERWRITTEN,
    &KUBE_PROXY_BLOCKS_START,
    &DISCONNECT_LOOP,
    &EMPTY_STATUS_BLOCKS,
];

/// For each KubeEdge 1.x, the Kubernetes 1.x that any of its READMEs marks as compatible.
pub static COMPATIBILITY: [(u16, RangeInclusive<u16>); 16] = [
    (8, 15..=22),
    (9, 15..=22),
    (10, 16..=22),
    (11, 16..=22),
    (12, 16..=22),
    (13, 17..=23),
    (14, 22..=24),
    (15, 24..=26),
    (16, 25..=27),
    (17, 26..=28),
    (18, 27..=29),
    (19, 27..=29),
    (20, 28..=30),
    (21, 28..=30),
    (22, 29..=31),
    (23, 30..=32),
];

/// `None` for a release outside the table, of which nothing is known.
pub fn compatible_kubernetes(release: Version) -> Option<&'static RangeInclusive<u16>> {
    COMPATIBILITY.iter().find(|(minor, _)| release.major == 1 && release.minor == *minor).map(|(_, range)| range)
}

pub fn is_newer_than_table(release: Version) -> bool {
    COMPATIBILITY.last().is_some_and(|(newest, _)| release >= v(newest + 1, 0))
}

impl Defect {
    fn span_of(&self, release: Version) -> Option<&(Version, Option<Version>)> {
        self.spans.iter().find(|(first, fixed)| *first <= release && fixed.is_none_or(|fixed| release < fixed))
    }

    pub fn affects(&self, release: Version) -> bool {
        self.span_of(release).is_some()
    }

    pub fn fix_for(&self, release: Version) -> Option<Version> {
        self.span_of(release)?.1
    }

    pub fn releases(&self) -> String {
        let span = |&(first, fixed): &(Version, Option<Version>)| match fixed {
            Some(fixed) if first == v(0, 0) => format!("fixed in {fixed}"),
            Some(fixed) => format!("from {first}, fixed in {fixed}"),
            None => format!("from {first}, no fix known"),
        };
        self.spans.iter().map(span).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_defect_ends_with_its_fix() {
        let affected =
            [v(11, 3), v(12, 0), v(12, 1), v(12, 2), v(13, 5), v(14, 0)].map(|r| IGNORED_POD_DELETE.affects(r));
        assert_eq!(affected, [false, true, true, false, true, false]);
        assert_eq!(IGNORED_POD_DELETE.fix_for(v(13, 2)), Some(v(14, 0)));
    }

    #[test]
    fn the_table_ends_after_its_last_minor_release() {
        assert!(!is_newer_than_table(v(23, 9)));
        assert!(is_newer_than_table(v(24, 0)) && is_newer_than_table(Version::new(2, 0, 0)));
    }
}
