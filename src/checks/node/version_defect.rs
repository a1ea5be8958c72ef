use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Class, Fleet};
use crate::kubeedge::defect::{self, Defect};
use crate::kubeedge::{Version, release};
use crate::model::HasMeta;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::POD;
use crate::model::kinds::workload::STATEFUL_SET;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::VersionDefect,
    explanation: Explanation {
        severity: "warning",
        summary: "A known defect of the node's release affects something that runs on the node.",
        meaning: "Nothing may be broken yet. But the next restart, delete or outage will hit a \
            defect that a later release has fixed.",
        mechanism: "The node's edgecore release is looked up in the table of known defects. A \
            defect counts only if the node has something that the defect affects: a pod with a \
            host port, a pending pod delete, a StatefulSet's pod, or the tunnel. Two defects of \
            cloudcore are found in its log.",
        releases: "A development build, an unusual version string, or a release newer than the \
            table gives no finding.",
        defects: &[
            &defect::HOST_PORT_REJECTION,
            &defect::IGNORED_POD_DELETE,
            &defect::STUB_DELETE_DROPS_PODS,
            &defect::STATEFUL_POD_DELETE,
            &defect::TUNNEL_PORT_OVERWRITTEN,
            &defect::NULL_NAMESPACE,
            &defect::DELETE_NEVER_SENT,
        ],
        look_alikes: "An affected release that runs nothing to which the defect applies.",
        fix: "Upgrade cloudcore first, and then edgecore, to the release that the finding names.",
        guards: &[],
    },
    needs: &[Need::NODES, Need::PODS],
    also_reads: &[Need::RecordTargets, Need::CloudcoreSettings],
    run,
};

inventory::submit!(&CHECK);

/// Says what on a node a defect would affect, if anything.
type FindExposure = fn(&Fleet, &Node) -> Option<String>;

static EXPOSURES: &[(&Defect, FindExposure)] = &[
    (&defect::HOST_PORT_REJECTION, pod_with_host_port),
    (&defect::IGNORED_POD_DELETE, pending_pod_delete),
    (&defect::STUB_DELETE_DROPS_PODS, pending_pod_delete),
    (&defect::STATEFUL_POD_DELETE, pod_of_stateful_set),
    (&defect::TUNNEL_PORT_OVERWRITTEN, tunnel_in_use),
];

/// What on this node the defect would affect, whichever release the node runs.
pub fn exposure(fleet: &Fleet, node: &Node, defect: &Defect) -> Option<String> {
    let (_, find_exposure) = EXPOSURES.iter().find(|(known, _)| *known == defect)?;
    find_exposure(fleet, node)
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let of_nodes = fleet
        .snapshot
        .edge_nodes()
        .filter_map(|node| finding(fleet, node));
    of_nodes
        .chain(super::logged_defect::findings(fleet))
        .collect()
}

fn finding(fleet: &Fleet, node: &Node) -> Option<Finding> {
    let name = node.name();
    let version =
        Version::of_edgecore(node).filter(|version| !release::is_newer_than_table(*version))?;

    let mut defects = Vec::new();
    let mut facts = Vec::new();
    for (defect, find_exposure) in EXPOSURES {
        if defect.affects(version)
            && let Some(exposure) = find_exposure(fleet, node)
        {
            defects.push(defect);
            facts.push(format!(
                "{exposure} ({}: {})",
                defect.name,
                defect.releases()
            ));
        }
    }
    let fixed_in = defects
        .iter()
        .filter_map(|defect| defect.fix_for(version))
        .max()?;

    let summaries: Vec<_> = defects.iter().map(|defect| defect.summary).collect();
    let message = format!(
        "Node {name} runs edgecore {version}, in which {}.",
        summaries.join("; and ")
    );
    let remedy = Remedy::new(format!(
        "Upgrade cloudcore, and then edgecore, to {fixed_in} or later."
    ))
    .and("First see what edgecore's restart would break.")
    .look(fleet.kubectl(&["edge", "forecast", name, "--offline", "2m"]));

    Some(Finding::of_node(CHECK.code, Severity::Warning, name, message, remedy).facts(facts))
}

fn pod_with_host_port(fleet: &Fleet, node: &Node) -> Option<String> {
    // A pod that has already failed of this defect shows it too.
    let mut pods = fleet
        .pods_on(node.name())
        .filter(|pod| !pod.has_finished() || pod.status.reason == "NodePorts");
    let pod = pods.find(|pod| pod.spec.has_host_port())?;
    Some(format!("{} has a host port", pod.reference()))
}

fn pending_pod_delete(fleet: &Fleet, node: &Node) -> Option<String> {
    if node.is_connected() {
        return None;
    }

    let mut of_pods = fleet
        .records_of(node.name())
        .filter(|assessment| assessment.is_of(&POD));
    let deleted = of_pods
        .find(|assessment| matches!(assessment.class, Class::ObjectGone | Class::UidMismatch))?;
    Some(format!("the delete of {} is waiting", deleted.object()))
}

fn pod_of_stateful_set(fleet: &Fleet, node: &Node) -> Option<String> {
    let pod = fleet
        .pods_on(node.name())
        .find(|pod| pod.is_owned_by(&STATEFUL_SET))?;
    Some(format!("{} belongs to a StatefulSet", pod.reference()))
}

fn tunnel_in_use(fleet: &Fleet, _: &Node) -> Option<String> {
    fleet
        .snapshot
        .uses_tunnel()
        .then(|| "cloudStream is on".to_owned())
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
                .only(CHECK.code.name())
                .remedy
                .summary()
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
