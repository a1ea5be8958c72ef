//! Changes between releases that can keep a node from starting, and that can be checked only on the
//! device.

use super::Version;
use super::release::v;

/// Each change, with the first release that has the change.
static CHANGES: &[(Version, &str)] = &[
    (
        v(12, 0),
        "edgecore.yaml has a new format, v1alpha2, in which the kubelet's settings have moved",
    ),
    (
        v(13, 0),
        "the default container runtime is containerd, and no longer Docker",
    ),
    (v(14, 0), "Docker works only through cri-dockerd"),
    (v(15, 0), "containerd must be 1.6 or later"),
    (
        v(16, 0),
        "remoteRuntimeEndpoint is ignored; set tailoredKubeletConfig.containerRuntimeEndpoint",
    ),
    (
        v(16, 0),
        "the chart runs mosquitto as a DaemonSet, whose port an older static pod may hold",
    ),
    (
        v(20, 0),
        "the default of edged.rootDirectory is /var/lib/kubelet, and no longer /var/lib/edged",
    ),
    (
        v(21, 0),
        "node jobs run only if modules.taskManager.enable is true, and it is false by default",
    ),
];

/// The changes that affect an edgecore that is upgraded from `from` to `to`.
pub fn between(
    from: Version,
    to: Version,
) -> impl Iterator<Item = &'static (Version, &'static str)> {
    CHANGES
        .iter()
        .filter(move |(since, _)| from < *since && *since <= to)
}
