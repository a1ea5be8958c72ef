use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::{Version, defect, release};
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, ObjectRef, Span, Text, annotation};
use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "tunnel-broken",
    area: Area::Node,
    explanation: Explanation {
        severity: "warning",
        summary: "kubectl logs and exec cannot reach an edge node.",
        meaning: "cloudStream is on, but the node's kubelet port is not a tunnel port, belongs \
            to a cloudcore that is gone, or the node shares its address with another.",
        mechanism: "When a node's tunnel connects, cloudcore writes its own tunnel port, 10351 \
            or above, into the Node. The API server dials that port at the node's address, \
            and an iptables rule leads it to cloudcore.",
        releases: "From v1.8.0. Stale iptables rules are cleaned up from v1.16.6, v1.17.5, \
            v1.18.3 and v1.19.2.",
        defects: &[&defect::TUNNEL_PORT_OVERWRITTEN],
        look_alikes: "cloudStream may be off on purpose. An installation without the ConfigMap \
            tunnelport forwards port 10350 by hand. A correct port does not prove that the \
            iptables rule exists.",
        fix: "Set modules.edgeStream.enable to true in edgecore.yaml, check that the node \
            reaches cloudcore's port 10004, and restart edgecore.",
    },
    needs: &[Need::NODES, Need::CloudcoreSettings],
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

#[derive(Deserialize)]
struct TunnelPorts {
    #[serde(rename = "ipTunnelPort")]
    by_address: BTreeMap<Text, u32>,
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let Some(ports) = tunnel_ports(fleet) else {
        return Vec::new();
    };
    let is_live = |address: &Text| {
        fleet.snapshot.cloudcore_pods().any(|pod| {
            pod.is_active() && [&pod.status.pod_ip, &pod.status.host_ip].contains(&address)
        })
    };
    let live_ports: Vec<u32> = ports
        .by_address
        .iter()
        .filter(|(address, _)| is_live(address))
        .map(|(_, port)| *port)
        .collect();
    let mut by_address = HashMap::<_, Vec<&str>>::new();
    for node in fleet.snapshot.edge_nodes().filter(|node| node.is_ready()) {
        by_address
            .entry(node.internal_ip())
            .or_default()
            .push(node.name());
    }
    let finding = |node: &Node| {
        let port = node.kubelet_port()?;
        let twins = by_address
            .get(&node.internal_ip())
            .filter(|names| names.len() > 1)
            .zip(node.internal_ip());
        let (fact, remedy) = if !ports.by_address.values().any(|known| *known == port) {
            let known = some_of(ports.by_address.values(), 5);
            (
                format!("its kubelet port is {port}, and cloudcore's tunnel ports are {known}"),
                "Turn on modules.edgeStream in edgecore.yaml, and restart edgecore.",
            )
        } else if !live_ports.is_empty() && !live_ports.contains(&port) {
            (
                format!("its port {port} belongs to a cloudcore replica that is gone"),
                "Restart edgecore, so that its tunnel connects to a live replica.",
            )
        } else {
            let (names, address) = twins?;
            (
                format!("{} all have the address {address}", some_of(names, 3)),
                "Give each node an InternalIP of its own.",
            )
        };
        let finding = Finding::of_node(
            Severity::Warning,
            node.name(),
            "kubectl logs and exec cannot reach it through the tunnel.",
        )
        .fact("cloudStream is on")
        .fact(fact)
        .remedy(
            remedy,
            [fleet.kubectl_on(
                &["get"],
                &ObjectRef::node(node.name()),
                &["-o", "jsonpath={.status.daemonEndpoints}"],
            )],
        );
        Some(finding)
    };
    let should_have_a_tunnel = |node: &&Node| {
        let is_too_old =
            Version::of_edgecore(node).is_some_and(|version| version < release::TUNNEL_PORTS_SINCE);
        node.is_ready() && !is_too_old && fleet.is_older(node.state_since(), Span::MINUTE)
    };
    fleet
        .snapshot
        .edge_nodes()
        .filter(should_have_a_tunnel)
        .filter_map(finding)
        .collect()
}

/// `None` unless the tunnel is known to be in use.
fn tunnel_ports(fleet: &Fleet) -> Option<TunnelPorts> {
    fleet
        .snapshot
        .cloudcore_settings()?
        .cloud_stream
        .filter(|is_on| *is_on)?;
    let config_map = fleet
        .snapshot
        .find(&ObjectRef::new(
            &CONFIG_MAP,
            Some(fleet.snapshot.cloudcore.namespace()),
            "tunnelport",
        ))
        .present()?;
    serde_json::from_str(config_map.annotations.get(annotation::TUNNEL_PORTS)?)
        .ok()
        .filter(|ports: &TunnelPorts| !ports.by_address.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Scene;

    fn tunnelled(is_on: bool, port_of_a: u32) -> Scene {
        let record = r#"{"ipTunnelPort":{"10.0.0.1":10351,"10.0.0.2":10352}}"#;
        let port =
            |port| json!({"status": {"daemonEndpoints": {"kubeletEndpoint": {"Port": port}}}});
        (Scene::healthy().cloudcore_config(&format!("cloudStream: {{enable: {is_on}}}")))
            .object(
                "ConfigMap",
                "tunnelport",
                json!({"metadata": {"namespace": "kubeedge", "annotations": {annotation::TUNNEL_PORTS: record}}}),
            )
            .patch("Node", "edge-a", port(port_of_a))
            .patch("Node", "edge-b", port(10351))
    }

    #[test]
    fn a_plain_port_is_a_fault_only_with_cloud_stream_on() {
        assert_eq!(
            tunnelled(true, 10350).only(CHECK.name).object.name,
            "edge-a"
        );
        tunnelled(false, 10350).assert_quiet();
        tunnelled(true, 10352).assert_quiet();
    }

    #[test]
    fn the_port_of_a_replica_that_is_gone_leads_nowhere() {
        let scene = tunnelled(true, 10352)
            .cloudcore_pod("cloudcore-1", "v1.23.1")
            .patch(
                "Pod",
                "cloudcore-1",
                json!({"status": {"podIP": "10.0.0.1"}}),
            );
        assert!(scene.only(CHECK.name).evidence[1].contains("is gone"));
    }
}
