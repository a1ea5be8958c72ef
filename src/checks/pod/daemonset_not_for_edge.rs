use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::names::CLOUD_ONLY_DAEMON_SETS;
use crate::kubeedge::{Version, defect};
use crate::model::kinds::node::{EDGE_LABEL, Node};
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DAEMON_SET;
use crate::model::{HasMeta, ObjectRef, Span};
use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::words::count;

pub static CHECK: Check = Check {
    name: "daemonset-not-for-edge",
    area: Area::Pod,
    explanation: Explanation {
        severity: "warning",
        summary: "A DaemonSet that needs the cloud's network is placed on edge nodes.",
        meaning: "kube-proxy has a pod on an edge node, or a cloud CNI, DNS cache or the like \
            has one that does not work there.",
        mechanism: "These DaemonSets tolerate every taint and expect to reach the API server \
            directly, which edge pods cannot.",
        releases: "All.",
        defects: &[&defect::KUBE_PROXY_BLOCKS_START],
        look_alikes: "Variants made for the edge, such as kube-flannel-edge-ds, cilium-kubeedge \
            and edgemesh-agent, and a CNI that runs well there.",
        fix: "Add a node affinity that requires the label node-role.kubernetes.io/edge not \
            to exist. Make the same change in the chart or operator that owns the DaemonSet.",
    },
    needs: &[Need::PODS, Need::NODES],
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
    let mut by_owner = BTreeMap::<ObjectRef, Vec<(&Pod, &Node)>>::new();
    for (pod, node) in fleet
        .pods_on_edge_nodes()
        .filter(|(pod, _)| pod.is_owned_by(&DAEMON_SET) && !pod.metadata.is_terminating())
    {
        let owner = fleet.top_owner(pod);
        let is_cloud_only = CLOUD_ONLY_DAEMON_SETS
            .iter()
            .any(|start| owner.name.starts_with(start))
            && !owner.name.contains("edge");
        let is_on_its_way_out = fleet
            .workload(&owner)
            .is_some_and(|daemon_set| !daemon_set.template().selects(node));
        if is_cloud_only
            && !is_on_its_way_out
            && (is_kube_proxy(&owner) || is_failing(fleet, pod, node))
        {
            by_owner.entry(owner).or_default().push((pod, node));
        }
    }
    by_owner
        .into_iter()
        .map(|(owner, pods)| finding(fleet, owner, &pods))
        .collect()
}

fn is_kube_proxy(owner: &ObjectRef) -> bool {
    owner.name.starts_with("kube-proxy")
}

/// On a node that is or just was offline, every pod is marked not ready.
fn is_failing(fleet: &Fleet, pod: &Pod, node: &Node) -> bool {
    let has_had_time = node.is_ready()
        && fleet.is_older(
            pod.metadata.created.max(node.state_since()),
            Span::minutes(2),
        );
    !pod.is_ready()
        && (has_had_time || pod.restarts() > 2 || pod.waiting_reason() == Some("CrashLoopBackOff"))
}

fn finding(fleet: &Fleet, owner: ObjectRef, pods: &[(&Pod, &Node)]) -> Finding {
    let describe = |(pod, node): &(&Pod, &Node)| {
        format!(
            "{} on {} is {}",
            pod.name(),
            node.name(),
            pod.waiting_reason().unwrap_or(&pod.status.phase)
        )
    };
    let blocks_start = |(pod, node): &&(&Pod, &Node)| {
        pod.is_running()
            && Version::of_edgecore(node)
                .is_some_and(|version| defect::KUBE_PROXY_BLOCKS_START.affects(version))
    };
    let trap = pods
        .iter()
        .find(blocks_start)
        .filter(|_| is_kube_proxy(&owner));
    let remedy = match fleet.workload(&owner) {
        Some(daemon_set) => fleet.kubectl_on(
            &["patch"],
            &owner,
            &[
                "--type=merge",
                "-p",
                &patch(json!(daemon_set.template().affinity_terms())),
            ],
        ),
        // Without its present terms, a patch could drop them.
        None => fleet.kubectl_on(&["edit"], &owner, &[]),
    };
    Finding::new(
        Severity::Warning,
        owner,
        format!(
            "It is meant for cloud nodes, and is placed on {}.",
            count(pods.len(), "edge node")
        ),
    )
    .on_all(pods.iter().map(|(_, node)| node.name()))
    .facts(pods.iter().take(3).map(describe))
    .facts(trap.map(|(_, node)| {
        format!(
            "on {}, {}",
            node.name(),
            defect::KUBE_PROXY_BLOCKS_START.summary
        )
    }))
    .remedy(
        format!("Keep it off edge nodes with a node affinity: {EDGE_LABEL} DoesNotExist."),
        [remedy],
    )
    .resting_on_pods(pods.iter().take(3).map(|(pod, _)| *pod))
}

/// Terms are alternatives, so each of them must exclude the edge.
fn patch(terms: Value) -> String {
    let mut terms = terms
        .as_array()
        .filter(|terms| !terms.is_empty())
        .cloned()
        .unwrap_or_else(|| vec![json!({"matchExpressions": []})]);
    for rules in terms
        .iter_mut()
        .filter_map(|term| term["matchExpressions"].as_array_mut())
    {
        rules.push(json!({"key": EDGE_LABEL, "operator": "DoesNotExist"}));
    }
    let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}});
    json!({"spec": {"template": {"spec": {"affinity": affinity}}}}).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::Scene;

    fn placed(name: &str) -> Scene {
        Scene::healthy()
            .pod("agent", "edge-b")
            .owned("agent", "DaemonSet", name)
    }

    #[test]
    fn kube_proxy_always_counts_and_a_cni_only_when_it_fails() {
        let crashing =
            |name| placed(name).patch("Pod", "agent", json!({"status": {"conditions": []}}));
        assert_eq!(
            placed("kube-proxy").only(CHECK.name).object.name,
            "kube-proxy"
        );
        assert_eq!(
            crashing("calico-node").only(CHECK.name).object.name,
            "calico-node"
        );
        placed("calico-node").assert_quiet();
        crashing("kube-flannel-edge-ds").assert_quiet();
    }

    #[test]
    fn the_patch_keeps_the_terms_that_were_there() {
        let patch =
            super::patch(json!([{"matchExpressions": [{"key": "os", "operator": "Exists"}]}]));
        assert!(patch.contains(
            r#"[{"key":"os","operator":"Exists"},{"key":"node-role.kubernetes.io/edge","operator":"DoesNotExist"}]"#
        ));
    }
}
