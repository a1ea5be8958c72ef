//! What an outage would do to the pods, by Kubernetes' rules and KubeEdge's defects.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use crate::checks::Remedy;
use crate::error::Exit;
use crate::fleet::Fleet;
use crate::kubeedge::{Version, defect};
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::workload::STATEFUL_SET;
use crate::model::placement::{Taint, UNREACHABLE};
use crate::model::{HasMeta, Namespaces, ObjectRef, Span, Text, Time};
use crate::words::count;

const ZONE_LABELS: [&str; 2] = [
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
];
const OUTSIDE_ZONES: &str = "node.kubernetes.io/exclude-disruption";
/// kube-controller-manager's defaults.
const UNHEALTHY_ZONE_PERCENT: usize = 55;
const LARGE_ZONE: usize = 50;

pub struct Outage<'a> {
    pub nodes: Vec<&'a Node>,
    pub length: Span,
    /// From the last contact to the taint.
    pub detection: Span,
    pub namespaces: &'a Namespaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Fate {
    Replaced,
    NoPlace,
    Lost,
    PilesUp,
    Blocks,
    FailsOnRestart,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Harm {
    pub name: Text,
    namespace: Text,
    pub node: Text,
    pub owner: ObjectRef,
    outcome: Fate,
    /// Counted from the start of the outage, or from now for a node that is already offline.
    evicted_after_seconds: Option<Span>,
    /// Kubernetes delays or stops this eviction for as long as all these nodes are down together.
    held_back: bool,
    fails_on_restart: bool,
    pub message: String,
    pub remedy: Remedy,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    api_version: &'static str,
    kind: &'static str,
    as_of: Time,
    pub nodes: Vec<Text>,
    pub offline_seconds: Span,
    pub items: Vec<Harm>,
    survivors: usize,
    pub notes: Vec<String>,
    /// Why pods may be missing.
    pub gaps: Vec<String>,
}

impl Forecast {
    pub fn new(fleet: &Fleet, outage: &Outage) -> Self {
        let (snapshot, down) = (
            fleet.snapshot,
            outage
                .nodes
                .iter()
                .map(|node| node.name())
                .collect::<HashSet<_>>(),
        );
        let is_down = |node: &Node| down.contains(node.name()) || !node.is_ready();
        let (held_back, mut notes) = held_back(fleet, &is_down);
        let mut oracle = Oracle {
            fleet,
            outage,
            spare: snapshot
                .objects
                .nodes()
                .iter()
                .filter(|node| !is_down(node))
                .collect(),
            placeable: HashMap::new(),
        };
        let pods = outage
            .nodes
            .iter()
            .flat_map(|node| fleet.pods_on(node.name()).map(move |pod| (pod, *node)));
        let pods: Vec<_> = pods
            .filter(|(pod, _)| pod.is_active() && outage.namespaces.includes(pod.namespace()))
            .collect();
        let mut items: Vec<_> = pods
            .iter()
            .filter_map(|(pod, node)| oracle.harm(pod, node, held_back.contains(node.name())))
            .collect();
        items.sort_by(|a, b| (&a.owner, &a.node, &a.name).cmp(&(&b.owner, &b.node, &b.name)));
        if items
            .iter()
            .any(|harm| harm.evicted_after_seconds.is_some())
        {
            notes.push(
                "An evicted pod keeps running on its offline edge node, and is stopped when the node is back.".into(),
            );
            notes.push(
                "A patch restarts the workload's pods, so apply it while the nodes are online."
                    .into(),
            );
        }
        let mut gaps = snapshot.failure_messages();
        if !snapshot.coverage.has_list(&POD) && gaps.is_empty() {
            gaps.push(snapshot.coverage.gap(&POD, &Namespaces::All).to_string());
        }
        Self {
            api_version: crate::API_VERSION,
            kind: "Forecast",
            as_of: fleet.now,
            nodes: outage
                .nodes
                .iter()
                .map(|node| node.metadata.name.clone())
                .collect(),
            offline_seconds: outage.length,
            survivors: pods.len() - items.len(),
            items,
            notes,
            gaps,
        }
    }

    pub fn exit(&self) -> Exit {
        match self.items.is_empty() {
            false => Exit::Findings,
            true if self.gaps.is_empty() => Exit::Success,
            true => Exit::Incomplete,
        }
    }

    pub fn verdict(&self) -> String {
        match self.exit() {
            Exit::Success => format!("No pod would be harmed ({} checked).", self.survivors),
            Exit::Findings => {
                format!(
                    "{} of {} would be harmed.",
                    self.items.len(),
                    count(self.items.len() + self.survivors, "pod")
                )
            }
            _ => "It is unknown what would be harmed, because not everything could be read.".into(),
        }
    }
}

struct Oracle<'a> {
    fleet: &'a Fleet<'a>,
    outage: &'a Outage<'a>,
    spare: Vec<&'a Node>,
    /// Pods of one owner share their rules, and a fleet has many.
    placeable: HashMap<ObjectRef, bool>,
}

impl Oracle<'_> {
    fn harm(&mut self, pod: &Pod, node: &Node, is_held_back: bool) -> Option<Harm> {
        let fleet = self.fleet;
        let endurance = pod
            .spec
            .eviction_delay(&Taint::no_execute(UNREACHABLE))
            .filter(|_| !pod.is_mirror());
        let eviction = fleet
            .eviction_of(pod, node)
            .map(|due| (due - fleet.now).max(Span::ZERO))
            .or(endurance.map(|span| self.outage.detection + span));
        let eviction = eviction.filter(|after| *after <= self.outage.length);
        let fixed_in = Version::of_edgecore(node)
            .and_then(|version| defect::HOST_PORT_REJECTION.fix_for(version))
            .filter(|_| pod.spec.host_ports().next().is_some());
        let (mut outcome, mut messages, mut remedy) =
            (Fate::FailsOnRestart, Vec::new(), Remedy::default());
        if let Some(after) = eviction {
            let (fate, consequence) =
                self.after_eviction(pod, after, endurance.unwrap_or_default());
            outcome = fate;
            messages.push(format!(
                "evicted after {after}{}; {consequence}",
                if is_held_back {
                    " unless held back"
                } else {
                    ""
                }
            ));
            remedy = Remedy {
                summary: "Tolerate the outage without a time limit.".into(),
                commands: vec![fleet.survival_patch(pod)],
            };
        }
        if let Some(fixed) = fixed_in {
            messages.push(format!(
                "fails with NodePorts if edgecore {} restarts",
                node.edgecore_version().unwrap_or_default()
            ));
            remedy.summary = format!(
                "{} Upgrade edgecore to {fixed} or later, or drop the host port.",
                remedy.summary
            )
            .trim()
            .into();
        }
        (!messages.is_empty()).then(|| Harm {
            name: pod.metadata.name.clone(),
            namespace: pod.metadata.namespace.clone().unwrap_or_default(),
            node: node.metadata.name.clone(),
            owner: fleet.top_owner(pod),
            outcome,
            evicted_after_seconds: eviction,
            held_back: is_held_back && eviction.is_some(),
            fails_on_restart: fixed_in.is_some(),
            message: messages.join("; "),
            remedy,
        })
    }

    fn after_eviction(&mut self, pod: &Pod, after: Span, endurance: Span) -> (Fate, String) {
        let Some(owner) = pod.metadata.owner() else {
            return (
                Fate::Lost,
                "nothing replaces a bare pod, so it is gone".into(),
            );
        };
        if owner.kind == STATEFUL_SET {
            return (
                Fate::Blocks,
                "it stays Terminating and blocks its StatefulSet until the node is back".into(),
            );
        }
        if self.fleet.pinned_node(pod).is_some() {
            let pile = 1
                + (self.outage.length.as_seconds() - after.as_seconds())
                    / endurance.as_seconds().max(1);
            return (
                Fate::PilesUp,
                format!(
                    "nodeName sends each replacement to the same node, so about {pile} will pile up"
                ),
            );
        }
        let (fleet, spare) = (self.fleet, &self.spare);
        let has_room = |node: &&Node| {
            pod.spec.may_be_scheduled_on(node)
                && !fleet.pods_on(node.name()).any(|other| {
                    !other.has_finished() && pod.spec.shares_a_host_port_with(&other.spec)
                })
        };
        match *self
            .placeable
            .entry(owner)
            .or_insert_with(|| spare.iter().any(has_room))
        {
            true if pod.spec.has_volume_claim() => (
                Fate::Replaced,
                "a replacement can be placed elsewhere, if its volume can follow".into(),
            ),
            true => (
                Fate::Replaced,
                "a replacement can be placed elsewhere".into(),
            ),
            false => (
                Fate::NoPlace,
                "no other node can take a replacement, so it is gone until the node is back".into(),
            ),
        }
    }
}

/// The nodes whose evictions the controller would delay or stop, and why.
fn held_back<'a>(
    fleet: &Fleet<'a>,
    is_down: &dyn Fn(&Node) -> bool,
) -> (HashSet<&'a str>, Vec<String>) {
    let nodes: Vec<_> = fleet
        .snapshot
        .objects
        .nodes()
        .iter()
        .filter(|node| node.metadata.labels.get(OUTSIDE_ZONES).is_none())
        .collect();
    if nodes.iter().all(|node| is_down(node)) {
        let note = "Kubernetes holds back evictions while all nodes are down, as they would be here. The pods are listed because that ends as soon as one node is Ready.";
        return (
            nodes.iter().map(|node| node.name()).collect(),
            vec![note.into()],
        );
    }
    let mut zones = BTreeMap::<_, Vec<&Node>>::new();
    for node in nodes {
        zones
            .entry(ZONE_LABELS.map(|label| node.metadata.labels.get(label)))
            .or_default()
            .push(node);
    }
    let (mut held, mut notes) = (HashSet::new(), Vec::new());
    for ([_, zone], nodes) in zones {
        let down = nodes.iter().filter(|node| is_down(node)).count();
        // A zone that is wholly down is evicted at the normal rate, since the others can take its pods.
        if down > 2 && down < nodes.len() && down * 100 >= nodes.len() * UNHEALTHY_ZONE_PERCENT {
            let effect = if nodes.len() > LARGE_ZONE {
                "to one node every 100 seconds"
            } else {
                "altogether"
            };
            let zone = zone.map_or("the nodes without a zone".into(), |zone| {
                format!("zone {zone}")
            });
            notes.push(format!("With {down} of {} down in {zone}, Kubernetes holds back evictions there {effect}. The pods are listed because that ends once fewer are down.", nodes.len()));
            held.extend(nodes.iter().map(|node| node.name()));
        }
    }
    (held, notes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Scene;

    fn forecast(scene: &Scene, nodes: &[&str], seconds: i64) -> Forecast {
        let snapshot = scene.snapshot();
        let nodes = nodes
            .iter()
            .map(|name| snapshot.node(name).present().unwrap())
            .collect();
        Forecast::new(
            &Fleet::new(&snapshot),
            &Outage {
                nodes,
                length: Span::seconds(seconds),
                detection: Span::seconds(40),
                namespaces: &Namespaces::All,
            },
        )
    }

    #[test]
    fn the_owner_and_its_template_decide_what_follows_an_eviction() {
        let fate = |scene: Scene| forecast(&scene, &["edge-a"], 1000).items[0].outcome;
        let of = |template| {
            Scene::healthy()
                .deployment("web", template)
                .owned("web", "ReplicaSet", "web-5d")
        };
        assert_eq!(fate(Scene::healthy()), Fate::Lost);
        assert_eq!(
            fate(Scene::healthy().owned("web", "StatefulSet", "web")),
            Fate::Blocks
        );
        assert_eq!(fate(of(json!({}))), Fate::Replaced);
        assert_eq!(fate(of(json!({"nodeName": "edge-a"}))), Fate::PilesUp);
        assert_eq!(
            fate(of(json!({})).patch(
                "Pod",
                "web",
                json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": "edge-a"}}})
            )),
            Fate::NoPlace
        );
    }

    #[test]
    fn an_outage_shorter_than_detection_and_toleration_harms_nothing() {
        assert_eq!(
            [339, 340].map(|seconds| forecast(&Scene::healthy(), &["edge-a"], seconds)
                .items
                .len()),
            [0, 1]
        );
    }

    #[test]
    fn evictions_are_held_back_when_all_nodes_or_most_of_a_zone_are_down() {
        let scene = Scene::healthy().node("edge-c").node("edge-d");
        let is_held = |nodes| forecast(&scene, nodes, 1000).items[0].held_back;
        assert!(!is_held(&["edge-a", "edge-b"]));
        assert!(is_held(&["edge-a", "edge-b", "edge-c"]));
        assert!(is_held(&["edge-a", "edge-b", "edge-c", "edge-d"]));
    }
}
