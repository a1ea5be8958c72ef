//! What an outage would do to the pods, by Kubernetes' rules and KubeEdge's defects.

mod eviction_limits;
mod simulator;

use std::collections::HashSet;

use serde::Serialize;

pub use simulator::AffectedPod;

use self::eviction_limits::EvictionLimits;
use self::simulator::Simulator;
use super::MissingData;
use crate::API_VERSION;
use crate::error::Exit;
use crate::fleet::Fleet;
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, Namespaces, Span, Text, Time};
use crate::snapshot::Snapshot;
use crate::words::count;

const EVICTION_NOTES: [&str; 2] = [
    "An evicted pod keeps running on its offline edge node. It is stopped when the node is back.",
    "A patch restarts the workload's pods, so apply it while the nodes are connected.",
];

pub struct Outage<'a> {
    pub nodes: Vec<&'a Node>,
    pub length: Span,
    /// From a node's last contact until Kubernetes taints it.
    pub detection: Span,
    /// The pods of other namespaces are left out of the forecast.
    pub namespaces: &'a Namespaces,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    api_version: &'static str,
    kind: &'static str,
    as_of: Time,
    pub nodes: Vec<Text>,
    pub offline_seconds: Span,
    /// Sorted by owner.
    pub items: Vec<AffectedPod>,
    survivors: usize,
    pub notes: Vec<String>,
    /// Why pods may be missing.
    pub gaps: Vec<MissingData>,
}

impl Forecast {
    pub fn new(fleet: &Fleet, outage: &Outage) -> Self {
        let down = nodes_down(fleet, outage);
        let limits = EvictionLimits::new(fleet, &down);
        let mut simulator = Simulator::new(fleet, outage, &down, &limits);

        let mut items = Vec::new();
        let mut survivors = 0;
        for node in &outage.nodes {
            for pod in fleet.pods_on(node.name()) {
                if !pod.is_active() || !outage.namespaces.includes(pod.namespace()) {
                    continue;
                }
                match simulator.effect_on(pod, node) {
                    Some(affected) => items.push(affected),
                    None => survivors += 1,
                }
            }
        }
        items.sort_by(|a, b| (&a.owner, &a.node, &a.name).cmp(&(&b.owner, &b.node, &b.name)));

        let mut notes = limits.notes;
        if items.iter().any(AffectedPod::is_evicted) {
            notes.extend(EVICTION_NOTES.map(String::from));
        }

        Self {
            api_version: API_VERSION,
            kind: "Forecast",
            as_of: fleet.now,
            nodes: outage.nodes.iter().map(|node| node.name().into()).collect(),
            offline_seconds: outage.length,
            items,
            survivors,
            notes,
            gaps: missing_data(fleet.snapshot),
        }
    }

    pub fn exit(&self) -> Exit {
        if !self.items.is_empty() {
            Exit::Findings
        } else if self.gaps.is_empty() {
            Exit::Success
        } else {
            Exit::Incomplete
        }
    }

    pub fn verdict(&self) -> String {
        let affected = self.items.len();
        let checked = count(affected + self.survivors, "pod");

        match self.exit() {
            Exit::Success => format!("Every pod would survive the outage ({checked} checked)."),
            Exit::Findings => format!("{affected} of {checked} may not survive the outage."),
            Exit::Incomplete | Exit::CouldNotRun => {
                "Forecast unknown: some resources could not be read.".into()
            }
        }
    }
}

/// The nodes of the outage, and those that are not Ready anyway.
fn nodes_down<'a>(fleet: &Fleet<'a>, outage: &Outage<'a>) -> HashSet<&'a str> {
    let already_down = fleet.nodes().filter(|node| !node.is_ready());
    let all_down = already_down.chain(outage.nodes.iter().copied());
    all_down.map(HasMeta::name).collect()
}

fn missing_data(snapshot: &Snapshot) -> Vec<MissingData> {
    if snapshot.failures.is_empty() {
        MissingData::of(snapshot, &[POD.kind()])
    } else {
        // The failures already say why the pods may be missing.
        MissingData::of(snapshot, &[])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::simulator::Outcome;
    use super::*;
    use crate::testing::Scene;

    fn forecast(scene: &Scene, nodes: &[&str], seconds: i64) -> Forecast {
        let snapshot = scene.snapshot();
        let outage = Outage {
            nodes: nodes
                .iter()
                .map(|name| snapshot.node(name).present().unwrap())
                .collect(),
            length: Span::seconds(seconds),
            detection: Span::seconds(40),
            namespaces: &Namespaces::All,
        };
        Forecast::new(&Fleet::new(&snapshot), &outage)
    }

    fn deployment_with(template: Value) -> Scene {
        Scene::healthy()
            .deployment("web", template)
            .owned("web", "ReplicaSet", "web-5d")
    }

    #[test]
    fn the_owner_and_its_template_decide_what_follows_an_eviction() {
        let outcome = |scene: Scene| forecast(&scene, &["edge-a"], 1000).items[0].outcome;

        let stateful = Scene::healthy().owned("web", "StatefulSet", "web");
        let pinned = deployment_with(json!({"nodeName": "edge-a"}));
        let selector = json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": "edge-a"}}});
        let with_selector = deployment_with(json!({})).patch("Pod", "web", selector);

        assert_eq!(outcome(Scene::healthy()), Outcome::Lost);
        assert_eq!(outcome(stateful), Outcome::Blocks);
        assert_eq!(outcome(deployment_with(json!({}))), Outcome::Replaced);
        assert_eq!(outcome(pinned), Outcome::PilesUp);
        assert_eq!(outcome(with_selector), Outcome::NoPlace);
    }

    #[test]
    fn an_outage_shorter_than_detection_and_toleration_affects_nothing() {
        let affected = |seconds| {
            forecast(&Scene::healthy(), &["edge-a"], seconds)
                .items
                .len()
        };

        assert_eq!(affected(339), 0);
        assert_eq!(affected(340), 1);
    }

    #[test]
    fn evictions_are_held_back_when_all_nodes_or_most_of_a_zone_are_down() {
        let scene = Scene::healthy().node("edge-c").node("edge-d");
        let is_held_back = |nodes| forecast(&scene, nodes, 1000).items[0].held_back;

        assert!(!is_held_back(&["edge-a", "edge-b"]));
        assert!(is_held_back(&["edge-a", "edge-b", "edge-c"]));
        assert!(is_held_back(&["edge-a", "edge-b", "edge-c", "edge-d"]));
    }
}
