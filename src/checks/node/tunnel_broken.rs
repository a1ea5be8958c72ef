use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::checks::{Area, Check, Explanation, Finding, Need, Remedy, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::{Version, defect, release};
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, Span, Text, annotation};
use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "tunnel-broken",
    area: Area::Node,
    explanation: Explanation {
        severity: "warning",
        summary: "kubectl logs and exec cannot reach an edge node.",
        meaning: "cloudStream is on. But the node's kubelet port is not a tunnel port, or is \
            that of a cloudcore that is gone, or the node shares its address with another.",
        mechanism: "When a node's tunnel connects, cloudcore writes its own tunnel port, 10351 \
            or above, into the Node. The API server connects to that port at the node's \
            address, and an iptables rule leads it to cloudcore.",
        releases: "From v1.8.0. Old iptables rules are cleaned up from v1.16.6, v1.17.5, \
            v1.18.3 and v1.19.2.",
        defects: &[&defect::TUNNEL_PORT_OVERWRITTEN],
        look_alikes: "cloudStream may be off on purpose. An installation without the ConfigMap \
            tunnelport forwards port 10350 by hand. A correct port does not prove that the \
            iptables rule exists.",
        fix: "Set modules.edgeStream.enable to true in edgecore.yaml, check that the node \
            can reach cloudcore's port 10004, and restart edgecore.",
    },
    needs: &[Need::NODES, Need::CloudcoreSettings],
    also_reads: &[Need::TunnelPorts, Need::CloudcorePods],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

/// How long after a node becomes Ready its tunnel must be up.
const TIME_TO_CONNECT: Span = Span::MINUTE;

fn run(fleet: &Fleet) -> Vec<Finding> {
    let Some(tunnels) = Tunnels::of(fleet) else {
        return Vec::new();
    };

    let nodes = fleet
        .snapshot
        .edge_nodes()
        .filter(|node| should_have_a_tunnel(fleet, node));
    nodes
        .filter_map(|node| Some(finding(fleet, node, &tunnels, tunnels.fault_of(node)?)))
        .collect()
}

fn should_have_a_tunnel(fleet: &Fleet, node: &Node) -> bool {
    let is_too_old =
        Version::of_edgecore(node).is_some_and(|version| version < release::TUNNEL_PORTS_SINCE);
    node.is_ready() && !is_too_old && fleet.is_older(node.state_since(), TIME_TO_CONNECT)
}

enum Fault<'a> {
    NotATunnelPort(u32),
    PortOfOldReplica(u32),
    SharedAddress {
        address: &'a str,
        nodes: &'a [&'a str],
    },
}

struct Tunnels<'a> {
    /// Of every cloudcore replica that there has been.
    ports: Vec<u32>,
    /// Of the replicas that run. It is empty if cloudcore does not run as a pod.
    live_ports: Vec<u32>,
    ready_nodes_by_address: HashMap<&'a str, Vec<&'a str>>,
}

/// The annotation on the ConfigMap `tunnelport`.
#[derive(Deserialize)]
struct TunnelPortRecord {
    #[serde(rename = "ipTunnelPort")]
    port_by_address: BTreeMap<Text, u32>,
}

impl<'a> Tunnels<'a> {
    /// `None` unless the tunnel is known to be in use.
    fn of(fleet: &Fleet<'a>) -> Option<Self> {
        let snapshot = fleet.snapshot;
        if snapshot.cloudcore_settings()?.cloud_stream != Some(true) {
            return None;
        }

        let config_map = snapshot
            .find(&snapshot.cloudcore.tunnel_ports())
            .present()?;
        let record: TunnelPortRecord =
            serde_json::from_str(config_map.annotations.get(annotation::TUNNEL_PORTS)?).ok()?;
        if record.port_by_address.is_empty() {
            return None;
        }

        let mut live_ports = Vec::new();
        for pod in snapshot.cloudcore_pods().filter(|pod| pod.is_active()) {
            for address in [&pod.status.pod_ip, &pod.status.host_ip] {
                live_ports.extend(record.port_by_address.get(address));
            }
        }

        let mut ready_nodes_by_address = HashMap::<_, Vec<_>>::new();
        for node in snapshot.edge_nodes().filter(|node| node.is_ready()) {
            if let Some(address) = node.internal_ip() {
                ready_nodes_by_address
                    .entry(address)
                    .or_default()
                    .push(node.name());
            }
        }

        Some(Self {
            ports: record.port_by_address.into_values().collect(),
            live_ports,
            ready_nodes_by_address,
        })
    }

    fn fault_of(&self, node: &Node) -> Option<Fault<'_>> {
        let port = node.kubelet_port()?;
        if !self.ports.contains(&port) {
            return Some(Fault::NotATunnelPort(port));
        }
        if !self.live_ports.is_empty() && !self.live_ports.contains(&port) {
            return Some(Fault::PortOfOldReplica(port));
        }

        let (address, nodes) = self
            .ready_nodes_by_address
            .get_key_value(node.internal_ip()?)?;
        (nodes.len() > 1).then_some(Fault::SharedAddress { address, nodes })
    }
}

fn finding(fleet: &Fleet, node: &Node, tunnels: &Tunnels, fault: Fault) -> Finding {
    let name = node.name();
    let message = format!("kubectl logs and exec cannot reach node {name} through the tunnel.");

    let (fact, remedy) = match fault {
        Fault::NotATunnelPort(port) => (
            format!(
                "its kubelet port is {port}, and cloudcore's tunnel ports are {}",
                some_of(&tunnels.ports, 5)
            ),
            Remedy::new(
                "Set modules.edgeStream.enable to true in edgecore.yaml, and restart edgecore.",
            )
            .restarting_edgecore(fleet, name),
        ),
        Fault::PortOfOldReplica(port) => (
            format!("its port {port} belongs to a cloudcore replica that is gone"),
            Remedy::new("Restart edgecore, so that its tunnel connects to a replica that runs.")
                .restarting_edgecore(fleet, name),
        ),
        Fault::SharedAddress { address, nodes } => (
            format!("{} all have the address {address}", some_of(nodes, 3)),
            Remedy::new("Give each node an InternalIP of its own."),
        ),
    };
    let show_port = fleet.kubectl_on(
        &["get"],
        &node.reference(),
        &["-o", "jsonpath={.status.daemonEndpoints}"],
    );

    Finding::of_node(
        CHECK.code(),
        Severity::Warning,
        name,
        message,
        remedy.look(show_port),
    )
    .fact("cloudStream is on")
    .fact(fact)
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
                json!({
                    "metadata": {
                        "namespace": "kubeedge",
                        "annotations": {annotation::TUNNEL_PORTS: record},
                    },
                }),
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
