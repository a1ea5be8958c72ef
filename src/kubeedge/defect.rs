//! The known defects of KubeEdge. Checks, repairs, `explain` and the docs all read this table.

use std::fmt;

use super::Version;
use super::release::v;

#[derive(Debug, PartialEq)]
pub struct Defect {
    pub name: &'static str,
    pub component: Component,
    pub summary: &'static str,
    /// One range for each release line that had the defect.
    affected: &'static [Affected],
}

/// The program that has a defect. Only an upgrade of that program removes the defect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component {
    Cloudcore,
    Edgecore,
}

/// A range of releases that have a defect.
#[derive(Debug, PartialEq)]
struct Affected {
    first: Version,
    fixed_in: Option<Version>,
}

pub static ENDLESS_DELETE: Defect = Defect {
    name: "endless-delete",
    component: Component::Cloudcore,
    summary: "the ObjectSync of a re-created object deletes the new object on the node every 5 \
        seconds",
    affected: &[Affected::between(v(6, 0), v(12, 1))],
};

pub static HOST_PORT_REJECTION: Defect = Defect {
    name: "host-port-rejection",
    component: Component::Edgecore,
    summary: "a pod with a host port fails with reason NodePorts when edgecore restarts",
    affected: &[Affected::between(v(12, 0), v(12, 2))],
};

pub static IGNORED_POD_DELETE: Defect = Defect {
    name: "ignored-pod-delete",
    component: Component::Edgecore,
    summary: "a pod that was removed during an outage keeps running until edgecore restarts",
    affected: &[
        Affected::between(v(9, 2), v(12, 2)),
        Affected::between(v(13, 0), v(14, 0)),
    ],
};

pub static POD_DELETE_BY_NAME: Defect = Defect {
    name: "pod-delete-by-name",
    component: Component::Edgecore,
    summary: "the delete of an old pod removes a new pod of the same name from the node's database",
    affected: &[Affected::between(v(0, 0), v(12, 0))],
};

/// The kubelet may clean up volumes before it has its pods. That is a race, which was seen on
/// v1.23.1. The code has been the same since v1.12.0.
pub static RESTART_EMPTIES_VOLUMES: Defect = Defect {
    name: "restart-empties-volumes",
    component: Component::Edgecore,
    summary: "a restart of edgecore can empty the ConfigMap and emptyDir volumes of running pods",
    affected: &[Affected::since(v(12, 0))],
};

/// edgecore reloads its pods when it starts, and when it gets the delete of a pod that is gone.
pub static RELOAD_WITH_HELD_POD: Defect = Defect {
    name: "reload-with-held-pod",
    component: Component::Edgecore,
    summary: "if edgecore reloads its pods while one is held, releasing that pod stops every \
        other pod on the node",
    affected: &[Affected::since(v(22, 0))],
};

/// cloudcore answers a status patch with an empty Pod while it cannot reach the API server.
pub static POD_ROW_BLANKED: Defect = Defect {
    name: "pod-row-blanked",
    component: Component::Edgecore,
    summary: "a pod whose status was posted while cloudcore had no API server is lost from the \
        node's database, and stops when edgecore restarts",
    affected: &[Affected::since(v(12, 0))],
};

pub static RESTART_DROPS_PODS: Defect = Defect {
    name: "restart-drops-pods",
    component: Component::Edgecore,
    summary: "every pod on the node is stopped when edgecore restarts",
    affected: &[
        Affected::between(v(13, 0), v(13, 1)),
        Affected::between(v(14, 0), v(14, 1)),
    ],
};

/// The delete of a pod that is already gone has only its name and UID. This release then reloads
/// its pods with the code that has [`RESTART_DROPS_PODS`].
pub static STUB_DELETE_DROPS_PODS: Defect = Defect {
    name: "late-delete-drops-pods",
    component: Component::Edgecore,
    summary: "every pod on the node is stopped when it gets the delete of a pod that is \
        already gone",
    affected: &[Affected::between(v(14, 0), v(14, 1))],
};

pub static STATEFUL_POD_DELETE: Defect = Defect {
    name: "statefulset-pod-delete",
    component: Component::Edgecore,
    summary: "a deleted StatefulSet pod stays Terminating",
    affected: &[
        Affected::between(v(13, 0), v(13, 1)),
        Affected::between(v(14, 0), v(14, 1)),
    ],
};

pub static TUNNEL_PORT_OVERWRITTEN: Defect = Defect {
    name: "tunnel-port-overwritten",
    component: Component::Edgecore,
    summary: "the node's status overwrites the tunnel port, which breaks kubectl logs and exec",
    affected: &[Affected::between(v(12, 0), v(12, 1))],
};

pub static KUBE_PROXY_BLOCKS_START: Defect = Defect {
    name: "kube-proxy-blocks-start",
    component: Component::Edgecore,
    summary: "edgecore refuses to start while kube-proxy runs on the node",
    affected: &[Affected::between(v(0, 0), v(19, 0))],
};

pub static DISCONNECT_LOOP: Defect = Defect {
    name: "disconnect-loop",
    component: Component::Cloudcore,
    summary: "the ClusterObjectSync of a deleted Node makes cloudcore disconnect the node that \
        it belongs to",
    affected: &[Affected::since(v(14, 0))],
};

pub static EMPTY_STATUS_BLOCKS: Defect = Defect {
    name: "empty-status-blocks",
    component: Component::Cloudcore,
    summary: "no update is sent, and no error is logged, while an ObjectSync has no status",
    affected: &[Affected::since(v(12, 0))],
};

pub static NULL_NAMESPACE: Defect = Defect {
    name: "null-namespace",
    component: Component::Cloudcore,
    summary: "changes of cluster-scoped objects do not reach the watches of a node's metaserver",
    affected: &[Affected::between(v(6, 0), v(14, 0))],
};

pub static DELETE_NEVER_SENT: Defect = Defect {
    name: "delete-never-sent",
    component: Component::Cloudcore,
    summary: "an object that was deleted during an outage is never deleted on the node",
    affected: &[Affected::between(v(6, 0), v(9, 2))],
};

pub static TOKEN_NOT_SAVED: Defect = Defect {
    name: "token-not-saved",
    component: Component::Cloudcore,
    summary: "the join token expires a day after cloudcore starts, and is not replaced",
    affected: &[
        Affected::between(v(18, 0), v(18, 2)),
        Affected::between(v(19, 0), v(19, 1)),
    ],
};

pub static DEVICE_WITHOUT_MODEL: Defect = Defect {
    name: "device-without-model",
    component: Component::Cloudcore,
    summary: "a Device that has a node and no deviceModelRef crashes cloudcore",
    affected: &[
        Affected::between(v(4, 0), v(15, 0)),
        Affected::since(v(15, 1)),
    ],
};

pub static REPORTS_CREATE_NO_TWIN: Defect = Defect {
    name: "reports-create-no-twin",
    component: Component::Cloudcore,
    summary: "a device's reported values are dropped unless its status already has their twins",
    affected: &[Affected::between(v(15, 0), v(16, 2))],
};

pub static DEFECTS: &[&Defect] = &[
    &ENDLESS_DELETE,
    &HOST_PORT_REJECTION,
    &IGNORED_POD_DELETE,
    &POD_DELETE_BY_NAME,
    &RESTART_DROPS_PODS,
    &RESTART_EMPTIES_VOLUMES,
    &RELOAD_WITH_HELD_POD,
    &POD_ROW_BLANKED,
    &STUB_DELETE_DROPS_PODS,
    &STATEFUL_POD_DELETE,
    &TUNNEL_PORT_OVERWRITTEN,
    &KUBE_PROXY_BLOCKS_START,
    &DISCONNECT_LOOP,
    &EMPTY_STATUS_BLOCKS,
    &NULL_NAMESPACE,
    &DELETE_NEVER_SENT,
    &TOKEN_NOT_SAVED,
    &DEVICE_WITHOUT_MODEL,
    &REPORTS_CREATE_NO_TWIN,
];

impl Defect {
    pub fn affects(&self, release: Version) -> bool {
        self.affected.iter().any(|range| range.contains(release))
    }

    /// The release to upgrade to. `None` if `release` is not affected, or if no fix is known.
    pub fn fix_for(&self, release: Version) -> Option<Version> {
        let fixed_in = self
            .affected
            .iter()
            .find(|range| range.contains(release))?
            .fixed_in?;

        // Never advise a release in which a restart of edgecore stops all pods.
        Some(RESTART_DROPS_PODS.fix_for(fixed_in).unwrap_or(fixed_in))
    }

    pub fn first_release(&self) -> Version {
        self.affected[0].first
    }

    /// The first affected releases, such as `v1.13.0 or v1.14.0`. Use this for a defect that only
    /// one release of each release line had.
    pub fn first_releases(&self) -> String {
        let releases: Vec<_> = self
            .affected
            .iter()
            .map(|range| range.first.to_string())
            .collect();
        releases.join(" or ")
    }

    /// The affected releases, in words.
    pub fn releases(&self) -> String {
        let ranges: Vec<_> = self.affected.iter().map(Affected::describe).collect();
        ranges.join("; ")
    }
}

impl fmt::Display for Component {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Cloudcore => "cloudcore",
            Self::Edgecore => "edgecore",
        })
    }
}

impl Affected {
    const fn between(first: Version, fixed_in: Version) -> Self {
        Self {
            first,
            fixed_in: Some(fixed_in),
        }
    }

    const fn since(first: Version) -> Self {
        Self {
            first,
            fixed_in: None,
        }
    }

    fn contains(&self, release: Version) -> bool {
        self.first <= release && self.fixed_in.is_none_or(|fixed| release < fixed)
    }

    fn describe(&self) -> String {
        match self.fixed_in {
            Some(fixed) if self.first == v(0, 0) => format!("fixed in {fixed}"),
            Some(fixed) => format!("from {}, fixed in {fixed}", self.first),
            None => format!("from {}, no fix known", self.first),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_defect_ends_with_its_fix() {
        let releases = [
            v(9, 1),
            v(11, 3),
            v(12, 0),
            v(12, 1),
            v(12, 2),
            v(13, 5),
            v(14, 0),
        ];
        let affected = releases.map(|release| IGNORED_POD_DELETE.affects(release));

        assert_eq!(affected, [false, true, true, true, false, true, false]);
        assert_eq!(IGNORED_POD_DELETE.fix_for(v(13, 2)), Some(v(14, 1)));
    }
}
