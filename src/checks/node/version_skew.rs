use std::ops::RangeInclusive;

use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::Version;
use crate::kubeedge::release::{self, INCOMPATIBLE_PATCH_ENCODING};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::VersionSkew,
    explanation: Explanation {
        severity: "warning; info for a patch release, or for a Kubernetes version outside \
            KubeEdge's table",
        summary: "A node's edgecore does not fit cloudcore's release.",
        meaning: "edgecore is newer than cloudcore. Or one of the two programs is v1.12.0 and the \
            other is newer. v1.12.0 encodes status patches differently from every later release.",
        mechanism: "cloudcore translates for older nodes, but not for newer nodes. cloudcore's \
            release is taken from its image tag, or from --cloudcore-version.",
        releases: "A development build, or a release newer than the table, gives no finding.",
        defects: &[],
        look_alikes: "An edgecore that is older than cloudcore. For a Kubernetes version outside \
            its compatibility table, KubeEdge says only that some features may be missing.",
        fix: "Upgrade cloudcore first, and then the edge nodes.",
        guards: &[],
    },
    needs: &[Need::NODES, Need::CloudcoreVersion],
    also_reads: &[],
    run,
};

inventory::submit!(&CHECK);

enum Skew {
    PatchEncoding,
    EdgecoreIsNewer,
    KubernetesNotListed {
        kubernetes: Version,
        listed: &'static RangeInclusive<u16>,
    },
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let Some(cloudcore) = fleet.snapshot.cloudcore_version().filter(is_known) else {
        return Vec::new();
    };
    fleet
        .snapshot
        .edge_nodes()
        .filter_map(|node| finding(fleet, node, cloudcore))
        .collect()
}

fn is_known(version: &Version) -> bool {
    !release::is_newer_than_table(*version)
}

fn skew(fleet: &Fleet, edgecore: Version, cloudcore: Version) -> Option<Skew> {
    if edgecore != cloudcore && edgecore.min(cloudcore) == INCOMPATIBLE_PATCH_ENCODING {
        return Some(Skew::PatchEncoding);
    }
    if edgecore > cloudcore {
        return Some(Skew::EdgecoreIsNewer);
    }

    let kubernetes = Version::leading(fleet.snapshot.kubernetes_version.as_deref()?)?;
    let listed = release::compatible_kubernetes(cloudcore)?;
    (!listed.contains(&kubernetes.minor))
        .then_some(Skew::KubernetesNotListed { kubernetes, listed })
}

fn finding(fleet: &Fleet, node: &Node, cloudcore: Version) -> Option<Finding> {
    let name = node.name();
    let edgecore = Version::of_edgecore(node).filter(is_known)?;

    let (severity, message, summary) = match skew(fleet, edgecore, cloudcore)? {
        Skew::PatchEncoding => (
            Severity::Warning,
            format!(
                "edgecore {edgecore} on node {name} and cloudcore {cloudcore} encode status \
                 patches differently."
            ),
            format!("Upgrade the one that is at {INCOMPATIBLE_PATCH_ENCODING}."),
        ),
        Skew::EdgecoreIsNewer => (
            if edgecore.minor == cloudcore.minor {
                Severity::Info
            } else {
                Severity::Warning
            },
            format!("edgecore {edgecore} on node {name} is newer than cloudcore {cloudcore}."),
            format!("Upgrade cloudcore to {edgecore} or later."),
        ),
        Skew::KubernetesNotListed { kubernetes, listed } => (
            Severity::Info,
            format!(
                "Node {name} is served by KubeEdge {cloudcore}, which lists Kubernetes 1.{} to \
                 1.{}, but the cluster runs {kubernetes}.",
                listed.start(),
                listed.end()
            ),
            "Nothing is known to be broken. Choose a listed pair at the next upgrade.".to_owned(),
        ),
    };
    let remedy = Remedy::new(summary).look(fleet.kubectl(&["edge", "nodes", "-o", "wide"]));

    // The finding rests on no object, because a node's release does not change between two reads.
    let finding = Finding::new(CHECK.code, severity, node.reference(), message, remedy)
        .on_node(name)
        .fact(format!(
            "its kubelet version is {}, and cloudcore is {cloudcore}",
            node.kubelet_version()?
        ));
    Some(finding)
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
                pair(edgecore, cloudcore).only(CHECK.code.name()).severity,
                Severity::Warning
            );
        }
        assert_eq!(
            pair("v1.23.1", "v1.23.0").only(CHECK.code.name()).severity,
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
