//! What an outage would do to the pods, by Kubernetes' rules and KubeEdge's defects.

mod eviction_limits;
mod outage;
mod simulator;
mod taint_queue;

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

pub use outage::Outage;
pub use simulator::AffectedPod;

use self::eviction_limits::{EvictionLimits, Zone};
use self::simulator::Simulator;
use self::taint_queue::TaintQueue;
use super::MissingData;
use crate::API_VERSION;
use crate::error::Exit;
use crate::fleet::Fleet;
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, Namespaces, Span, Text, Time};
use crate::snapshot::Snapshot;
use crate::words::count;

const EVICTION_NOTE: &str =
    "An evicted pod keeps running on its offline edge node. It is stopped when the node is back.";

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
    /// Lower than the number of nodes in `items` if the outage ends before all nodes are tainted.
    most_nodes_with_evictions: usize,
    pub notes: Vec<String>,
    /// Why `items` may lack some pods.
    pub gaps: Vec<MissingData>,
    #[serde(skip)]
    only_namespace: Option<Text>,
}

impl Forecast {
    pub fn new(fleet: &Fleet, outage: &Outage) -> Self {
        let down = nodes_down(fleet, outage);
        let limits = EvictionLimits::new(fleet, &down);
        let queue = TaintQueue::new(outage);
        let mut simulator = Simulator::new(fleet, outage, &down, &limits, &queue);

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
            notes.push(EVICTION_NOTE.to_owned());
        }

        let most_nodes_with_evictions = most_nodes_with_evictions(fleet, outage, &queue, &items);
        if most_nodes_with_evictions < nodes_at_risk(&items) {
            notes.push(format!(
                "Kubernetes taints one node of a zone every {}, in no known order. So it does \
                 not reach all these nodes in {}.",
                queue.interval(),
                outage.length
            ));
        }

        Self {
            api_version: API_VERSION,
            kind: "Forecast",
            as_of: fleet.now,
            nodes: outage.nodes.iter().map(|node| node.name().into()).collect(),
            offline_seconds: outage.length,
            items,
            survivors,
            most_nodes_with_evictions,
            notes,
            gaps: missing_data(fleet.snapshot, outage.namespaces),
            only_namespace: fleet
                .snapshot
                .only_namespace(outage.namespaces)
                .map(Text::from),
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
            Exit::Success => match &self.only_namespace {
                None => format!("Every pod would survive the outage ({checked} checked)."),
                Some(namespace) => format!(
                    "Every pod would survive the outage ({checked} checked, only in namespace \
                     {namespace})."
                ),
            },
            Exit::Findings if self.most_nodes_with_evictions < nodes_at_risk(&self.items) => {
                format!(
                    "{affected} of {checked} are at risk, but pods are evicted on at most {} of \
                     their {}.",
                    self.most_nodes_with_evictions,
                    count(nodes_at_risk(&self.items), "node")
                )
            }
            Exit::Findings => format!("{affected} of {checked} may not survive the outage."),
            Exit::Incomplete | Exit::CouldNotRun => {
                "Forecast unknown: some resources could not be read.".into()
            }
        }
    }
}

/// The nodes of the outage, and the nodes that are already not Ready.
fn nodes_down<'a>(fleet: &Fleet<'a>, outage: &Outage<'a>) -> HashSet<&'a str> {
    let already_down = fleet.nodes().filter(|node| !node.is_ready());
    let all_down = already_down.chain(outage.nodes.iter().copied());
    all_down.map(HasMeta::name).collect()
}

/// How many nodes have a pod that can be evicted.
fn nodes_at_risk(items: &[AffectedPod]) -> usize {
    let evicted = items.iter().filter(|pod| pod.is_evicted());
    HashSet::<_>::from_iter(evicted.map(|pod| &pod.node)).len()
}

fn most_nodes_with_evictions(
    fleet: &Fleet,
    outage: &Outage,
    queue: &TaintQueue,
    items: &[AffectedPod],
) -> usize {
    // For each node at risk, how much later it can be tainted and still lose a pod.
    let mut slack_by_node = BTreeMap::new();
    for pod in items {
        if let Some(after) = pod.evicted_after_seconds {
            let slack = Span::seconds(outage.length.as_seconds() - after.as_seconds());
            let most = slack_by_node.entry(&pod.node).or_insert(slack);
            *most = slack.max(*most);
        }
    }

    let mut already_tainted = 0;
    let mut slacks_by_zone = BTreeMap::<_, Vec<_>>::new();
    for (name, slack) in slack_by_node {
        match fleet.snapshot.node(name).present() {
            Some(node) if !taint_queue::is_tainted(node) => slacks_by_zone
                .entry(Zone::of(node))
                .or_default()
                .push(slack),
            _ => already_tainted += 1,
        }
    }

    let reached = |slacks: Vec<Span>| {
        slacks
            .len()
            .min(queue.reached_within(slacks.into_iter().max().unwrap_or_default()))
    };
    already_tainted + slacks_by_zone.into_values().map(reached).sum::<usize>()
}

fn missing_data(snapshot: &Snapshot, namespaces: &Namespaces) -> Vec<MissingData> {
    // If a read failed, that failure already says why pods may be missing.
    let kinds = if snapshot.failures.is_empty() {
        vec![(POD.kind(), namespaces)]
    } else {
        Vec::new()
    };
    MissingData::of(snapshot, &kinds)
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
            eviction_rate: 0.1,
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
    fn a_job_with_node_name_cannot_move() {
        let job = |pod_spec| {
            let scene = Scene::healthy().object(
                "Job",
                "backup",
                json!({"spec": {"template": {"spec": pod_spec}}}),
            );
            forecast(&scene.owned("web", "Job", "backup"), &["edge-a"], 1000)
                .items
                .remove(0)
        };

        assert_eq!(job(json!({"nodeName": "edge-a"})).outcome, Outcome::PilesUp);
        assert!(
            job(json!({"containers": [{}]}))
                .message
                .ends_with("on another node.")
        );

        let without_template = Scene::healthy()
            .object("Job", "backup", json!({}))
            .owned("web", "Job", "backup")
            .with_only_metadata_of(crate::model::kinds::workload::JOB.kind());
        assert!(
            forecast(&without_template, &["edge-a"], 1000).items[0]
                .message
                .contains("unless its template has nodeName")
        );
    }

    #[test]
    fn two_releases_drop_every_pod_on_a_restart() {
        let affected = |release| {
            forecast(
                &Scene::healthy().release("edge-a", release),
                &["edge-a"],
                60,
            )
            .items
            .len()
        };
        assert_eq!(
            ["v1.12.7", "v1.13.0", "v1.13.1", "v1.14.0", "v1.14.1"].map(affected),
            [0, 1, 0, 1, 0]
        );
    }

    #[test]
    fn the_controller_taints_one_node_every_ten_seconds() {
        let names: Vec<_> = (0..20).map(|number| format!("shop-{number}")).collect();
        let scene = names.iter().fold(Scene::healthy(), |scene, name| {
            scene.node(name).pod(&format!("pos-{name}"), name)
        });
        let nodes: Vec<_> = names.iter().map(String::as_str).collect();

        let short = forecast(&scene, &nodes, 340 + 35);
        assert_eq!(
            (short.items.len(), short.most_nodes_with_evictions),
            (20, 4)
        );
        assert!(short.verdict().contains("at most 4 of their 20 nodes"));
        assert!(
            short.items[0]
                .message
                .contains("if its node is tainted in time")
        );

        assert_eq!(
            forecast(&scene, &nodes, 340 + 190).most_nodes_with_evictions,
            20
        );
    }

    #[test]
    fn the_patch_of_a_deployment_with_a_host_port_can_roll_out() {
        let commands = |spec: Value| {
            let port = json!({"spec": {"containers": [{"ports": [{"hostPort": 80}]}]}});
            let scene = deployment_with(json!({})).patch("Pod", "web", port).patch(
                "Deployment",
                "web",
                json!({"spec": spec}),
            );
            forecast(&scene, &["edge-a"], 1000)
                .items
                .remove(0)
                .remedy
                .steps
                .into_iter()
                .flat_map(|step| step.commands)
                .collect::<Vec<_>>()
        };

        assert!(commands(json!({}))[0].starts_with("kubectl patch pod/web"));
        assert!(commands(json!({}))[1].contains(r#""type":"Recreate""#));
        assert!(commands(json!({"replicas": 3}))[1].contains(r#""maxSurge":0"#));
        assert!(
            !commands(json!({"replicas": 3, "strategy": {"type": "Recreate"}}))[1]
                .contains("strategy")
        );
    }

    #[test]
    fn evictions_are_held_back_when_all_nodes_or_most_of_a_zone_are_down() {
        let scene = Scene::healthy().node("edge-c").node("edge-d");
        let is_held_back = |nodes| forecast(&scene, nodes, 1000).items[0].held_back;

        assert!(!is_held_back(&["edge-a", "edge-b"]));
        assert!(is_held_back(&["edge-a", "edge-b", "edge-c"]));
        assert!(is_held_back(&["edge-a", "edge-b", "edge-c", "edge-d"]));
    }

    #[test]
    fn the_beta_label_of_a_zone_wins() {
        let is_held_back = |labels: serde_json::Value| {
            let scene = Scene::healthy().node("edge-c").node("edge-d").patch(
                "Node",
                "edge-c",
                json!({"metadata": {"labels": labels}}),
            );
            forecast(&scene, &["edge-a", "edge-b", "edge-c"], 1000).items[0].held_back
        };
        let beta = "failure-domain.beta.kubernetes.io/zone";
        let current = "topology.kubernetes.io/zone";

        // With edge-c in a zone of its own, only two nodes of the other zone are down.
        assert!(!is_held_back(json!({beta: "north"})));
        assert!(!is_held_back(json!({current: "north"})));
        assert!(is_held_back(json!({beta: "", current: "north"})));
    }
}
