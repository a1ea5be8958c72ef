use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::{Version, release};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;

pub static CHECK: Check = Check {
    name: "version-skew",
    area: Area::Node,
    explanation: Explanation {
        severity: "warning; info for a patch release, or for a Kubernetes version outside \
            KubeEdge's table",
        summary: "A node's edgecore does not fit cloudcore's release.",
        meaning: "edgecore is newer than cloudcore, or exactly one of them is v1.12.0, which \
            encodes status patches unlike any later release.",
        mechanism: "cloudcore translates for older edges, not for newer ones. Its release comes \
            from its image tag, or from --cloudcore-version.",
        releases: "A development build, or a release newer than the table, raises nothing.",
        defects: &[],
        look_alikes: "An edge that is older than cloudcore. Outside its table of Kubernetes \
            versions, KubeEdge says only that some features may be missing.",
        fix: "Upgrade cloudcore first, and the edge nodes after it.",
    },
    needs: &[Need::NODES, Need::CloudcoreVersion],
    also_reads: &[
        Need::PODS,
        Need::EVENTS,
        Need::Workloads,
        Need::NodeLeases,
        Need::RecordTargets,
        Need::CloudcorePods,
        Need::CloudcoreSettings,
        Need::TunnelPorts,
    ],
    pod_rank: None,
    run,
};
inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let cloudcore = fleet
        .snapshot
        .cloudcore_version()
        .filter(|version| !release::is_newer_than_table(*version));
    cloudcore.map_or(Vec::new(), |cloudcore| {
        fleet
            .snapshot
            .edge_nodes()
            .filter_map(|node| finding(fleet, node, cloudcore))
            .collect()
    })
}

fn finding(fleet: &Fleet, node: &Node, cloudcore: Version) -> Option<Finding> {
    let edgecore =
        Version::of_edgecore(node).filter(|version| !release::is_newer_than_table(*version))?;
    let upgrade_cloudcore = format!("Upgrade cloudcore to {edgecore} or later.");
    let (severity, message, remedy) = if edgecore != cloudcore
        && edgecore.min(cloudcore) == release::INCOMPATIBLE_PATCH_ENCODING
    {
        let message = format!(
            "edgecore {edgecore} and cloudcore {cloudcore} encode status patches differently."
        );
        (
            Severity::Warning,
            message,
            format!(
                "Upgrade whichever is at {}.",
                release::INCOMPATIBLE_PATCH_ENCODING
            ),
        )
    } else if edgecore > cloudcore {
        let severity = if edgecore.minor == cloudcore.minor {
            Severity::Info
        } else {
            Severity::Warning
        };
        (
            severity,
            format!("edgecore {edgecore} is newer than cloudcore {cloudcore}."),
            upgrade_cloudcore,
        )
    } else {
        let kubernetes = Version::leading(fleet.snapshot.kubernetes_version.as_deref()?)?;
        let range = release::compatible_kubernetes(cloudcore)
            .filter(|range| !range.contains(&kubernetes.minor))?;
        let message = format!(
            "KubeEdge {cloudcore} lists Kubernetes 1.{} to 1.{}, and this is {kubernetes}.",
            range.start(),
            range.end()
        );
        (
            Severity::Info,
            message,
            "Nothing is known to be broken; prefer a listed pair at the next upgrade.".into(),
        )
    };
    let finding = Finding::of_node(severity, node.name(), message)
        .fact(format!(
            "its kubelet version is {}, and cloudcore is {cloudcore}",
            node.kubelet_version().unwrap_or_default()
        ))
        .remedy(remedy, [fleet.kubectl(&["edge", "nodes", "-o", "wide"])]);
    // A node's release does not change between two reads.
    Some(Finding {
        rests_on: Vec::new(),
        ..finding
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::Severity;
    use crate::testing::Scene;

    fn pair(edgecore: &str, cloudcore: &str) -> Scene {
        Scene::healthy()
            .release("edge-a", edgecore)
            .release("edge-b", "v1.11.0")
            .cloudcore_pod("cloudcore-1", cloudcore)
    }

    #[test]
    fn a_newer_edge_and_the_odd_release_are_warnings() {
        for (edgecore, cloudcore) in [
            ("v1.23.1", "v1.22.0"),
            ("v1.12.0", "v1.12.1"),
            ("v1.12.1", "v1.12.0"),
        ] {
            assert_eq!(
                pair(edgecore, cloudcore).only(CHECK.name).severity,
                Severity::Warning
            );
        }
        assert_eq!(
            pair("v1.23.1", "v1.23.0").only(CHECK.name).severity,
            Severity::Info
        );
    }

    #[test]
    fn an_older_edge_and_an_unknown_release_are_quiet() {
        for (edgecore, cloudcore) in [
            ("v1.22.0", "v1.23.1"),
            ("v1.99.0", "v1.23.1"),
            ("v1.23.1", "latest"),
        ] {
            pair(edgecore, cloudcore).assert_quiet();
        }
    }
}
