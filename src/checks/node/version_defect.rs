use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::{Class, Fleet};
use crate::kubeedge::defect;
use crate::kubeedge::defect::Defect;
use crate::kubeedge::{Version, release};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::workload::STATEFUL_SET;

pub static CHECK: Check = Check {
    name: "version-defect",
    area: Area::Node,
    explanation: Explanation {
        severity: "warning",
        summary: "A known defect of the node's release applies to what runs on it.",
        meaning: "Nothing may be broken yet, but the next restart, delete or outage will hit a \
            defect that a later release has fixed.",
        mechanism: "The release in the node's kubelet version is looked up in the table of \
            known defects. A defect counts only where the node has what it takes: a pod with \
            a host port, a pending pod delete, a StatefulSet pod, or the tunnel.",
        releases: "A development build, an odd version string, or a release newer than the \
            table raises nothing.",
        defects: &[
            &defect::HOST_PORT_REJECTION,
            &defect::IGNORED_POD_DELETE,
            &defect::STATEFUL_POD_DELETE,
            &defect::TUNNEL_PORT_OVERWRITTEN,
        ],
        look_alikes: "An affected release that runs nothing to which the defect applies.",
        fix: "Upgrade cloudcore first, then edgecore, to the release that the finding names.",
    },
    needs: &[Need::NODES, Need::PODS],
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
    run: |fleet| {
        fleet
            .snapshot
            .edge_nodes()
            .filter_map(|node| finding(fleet, node))
            .collect()
    },
};
inventory::submit!(&CHECK);

/// What on this node exposes it to each defect.
fn exposures(fleet: &Fleet, node: &Node) -> [(&'static Defect, Option<String>); 4] {
    let pod_that = |test: fn(&Pod) -> bool| {
        fleet
            .pods_on(node.name())
            .find(|pod| test(pod))
            .map(Pod::reference)
    };
    let has_host_port = |pod: &Pod| {
        pod.spec.host_ports().next().is_some()
            && (!pod.has_finished() || pod.status.reason == "NodePorts")
    };
    let pending_delete = (fleet.records_of(node.name())).find(|each| {
        !node.is_ready()
            && each.is_of(&POD)
            && matches!(each.class, Class::ObjectGone | Class::UidMismatch)
    });
    let has_tunnel = fleet
        .snapshot
        .cloudcore_settings()
        .is_some_and(|settings| settings.cloud_stream == Some(true));
    [
        (
            &defect::HOST_PORT_REJECTION,
            pod_that(has_host_port).map(|pod| format!("{pod} has a host port")),
        ),
        (
            &defect::IGNORED_POD_DELETE,
            pending_delete.map(|each| format!("the delete of {} is waiting", each.object())),
        ),
        (
            &defect::STATEFUL_POD_DELETE,
            pod_that(|pod| pod.is_owned_by(&STATEFUL_SET))
                .map(|pod| format!("{pod} is a StatefulSet's")),
        ),
        (
            &defect::TUNNEL_PORT_OVERWRITTEN,
            has_tunnel.then(|| "cloudStream is on".into()),
        ),
    ]
}

fn finding(fleet: &Fleet, node: &Node) -> Option<Finding> {
    let version =
        Version::of_edgecore(node).filter(|version| !release::is_newer_than_table(*version))?;
    let applying = exposures(fleet, node)
        .into_iter()
        .filter(|(defect, _)| defect.affects(version));
    let applying: Vec<_> = applying
        .filter_map(|(defect, exposure)| Some((defect, exposure?)))
        .collect();
    let fixed = applying
        .iter()
        .filter_map(|(defect, _)| defect.fix_for(version))
        .max()?;
    let summaries: Vec<_> = applying.iter().map(|(defect, _)| defect.summary).collect();
    let finding =
        Finding::of_node(
            Severity::Warning,
            node.name(),
            format!("In edgecore {version}, {}.", summaries.join("; and ")),
        )
        .facts(applying.iter().map(|(defect, exposure)| {
            format!("{exposure} ({}: {})", defect.name, defect.releases())
        }))
        .remedy(
            format!(
                "Upgrade edgecore to {fixed} or later, after cloudcore; see first what a \
            restart would break."
            ),
            [fleet.kubectl(&["edge", "forecast", node.name(), "--offline", "2m"])],
        );
    Some(finding)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

    #[test]
    fn it_takes_both_the_release_and_the_pod() {
        let host_port = json!({"spec": {"containers": [{"ports": [{"hostPort": 6379}]}]}});
        let on = |release| {
            Scene::healthy()
                .release("edge-a", release)
                .patch("Pod", "web", host_port.clone())
        };
        assert!(
            on("v1.12.1")
                .only(CHECK.name)
                .remedy
                .summary
                .contains("v1.12.2")
        );
        for release in [
            "v1.12.2",
            "v1.11.3",
            "v1.99.0",
            "v1.12.1-beta.0.62+ea67-dirty",
            "v0.0.0-master+$Format:%h$",
        ] {
            on(release).assert_quiet();
        }
        Scene::healthy().release("edge-a", "v1.12.1").assert_quiet();
    }
}
