//! cloudcore's Helm chart: its directory in each release, and the settings that have a Helm value.
//!
//! The chart is in no Helm repository, and its own version number does not follow the releases. So
//! the chart is always taken from the release's Git tag.

use super::Version;
use super::release::{TASK_MANAGER_SINCE, v};

pub const REPOSITORY: &str = "https://github.com/kubeedge/kubeedge";

// The chart's defaults.
pub const CLOUDCORE_IMAGE: &str = "kubeedge/cloudcore";
pub const WEBSOCKET_PORT: u32 = 10000;
pub const NODE_LIMIT: u32 = 1000;

/// From this release, the value `iptablesManager.framework` chooses between nft and legacy.
pub const IPTABLES_FRAMEWORK_SINCE: Version = v(21, 0);

/// The parts of the chart that use a KubeEdge image, by their key in the Helm values.
pub const PARTS_WITH_IMAGES: [&str; 4] = [
    "cloudCore",
    "iptablesManager",
    "controllerManager",
    "admission",
];

/// The keys of `cloudcore.yaml` that have a Helm value, each with the first release that has it.
static KEYS: &[(&str, Version)] = &[
    ("modules.cloudHub.advertiseAddress", v(10, 0)),
    ("modules.cloudHub.dnsNames", v(11, 0)),
    ("modules.cloudHub.nodeLimit", v(10, 0)),
    ("modules.cloudHub.websocket.port", v(10, 0)),
    ("modules.cloudStream.enable", v(10, 0)),
    ("modules.dynamicController.enable", v(10, 0)),
    ("modules.router.enable", v(10, 0)),
    ("modules.nodeUpgradeJobController.enable", v(15, 0)),
    ("modules.taskManager.enable", TASK_MANAGER_SINCE),
    ("featureGates.requireAuthorization", v(17, 0)),
];

/// The chart's directory in the repository. `None` for a release without a chart.
pub fn directory(release: Version) -> Option<&'static str> {
    match release {
        _ if release >= v(11, 0) => Some("manifests/charts/cloudcore"),
        _ if release >= v(10, 0) => Some("build/helm/charts/cloudcore"),
        _ => None,
    }
}

/// The Helm value that sets this key of `cloudcore.yaml`. An unknown release counts as the newest.
pub fn value_for(key: &str, release: Option<Version>) -> Option<String> {
    if key == "modules.iptablesManager.mode" {
        return Some("iptablesManager.mode".into());
    }

    let (_, since) = KEYS.iter().find(|(known, _)| *known == key)?;
    release
        .is_none_or(|release| release >= *since)
        .then(|| format!("cloudCore.{key}"))
}
