//! A snapshot with its records classified and its objects indexed: what checks, views and repair plans are given.

mod classify;
mod history;
mod node_state;
mod paste;
pub mod policy;
mod subject;
mod survival;

use std::collections::HashMap;

pub use classify::{Assessment, Class, Classifier, IN_FLIGHT, Standing, Wedge};
pub use history::History;
pub use node_state::{NodeState, RUNTIME_PHRASES, SHUTDOWN_PHRASE};
pub use paste::{kubectl, quoted};
pub use subject::Subject;

use crate::model::{HasMeta, Node, Pod, Span, Time, Workload, kind};
use crate::snapshot::Snapshot;

/// How long each condition must have lasted before it is a finding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    pub node_offline: Span,
    pub sync_behind: Span,
    pub pod_terminating: Span,
    pub pod_undelivered: Span,
    pub pod_unready: Span,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            node_offline: Span::ZERO,
            sync_behind: Span::MINUTE,
            pod_terminating: Span::MINUTE,
            pod_undelivered: Span::minutes(2),
            pod_unready: Span::minutes(2),
        }
    }
}

pub struct Fleet<'a> {
    pub snapshot: &'a Snapshot,
    pub now: Time,
    pub thresholds: Thresholds,
    pub classifier: Classifier<'a>,
    pub records: Vec<Assessment<'a>>,
    pub history: History,
    pods_by_node: HashMap<&'a str, Vec<&'a Pod>>,
    records_by_node: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Fleet<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self::with_thresholds(snapshot, Thresholds::default())
    }

    pub fn with_thresholds(snapshot: &'a Snapshot, thresholds: Thresholds) -> Self {
        let classifier = Classifier::new(snapshot).allowing_lag(thresholds.sync_behind);
        let records: Vec<_> = snapshot.objects.records.iter().map(|record| classifier.assess(record)).collect();
        let (mut pods_by_node, mut records_by_node) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for pod in snapshot.objects.pods.iter() {
            pods_by_node.entry(pod.node()).or_default().push(pod);
        }
        for (index, assessment) in records.iter().enumerate() {
            records_by_node.entry(assessment.record.node()).or_default().push(index);
        }
        let history = History::of(snapshot);
        Self { snapshot, now: snapshot.now, thresholds, classifier, records, history, pods_by_node, records_by_node }
    }

    pub fn pods(&self) -> impl Iterator<Item = &'a Pod> + use<'a> {
        self.snapshot.objects.pods.iter()
    }

    pub fn pods_on(&self, node: &str) -> impl Iterator<Item = &'a Pod> + use<'a, '_> {
        self.pods_by_node.get(node).into_iter().flatten().copied()
    }

    pub fn records_of(&self, node: &str) -> impl Iterator<Item = &Assessment<'a>> + use<'a, '_> {
        self.records_by_node.get(node).into_iter().flatten().map(|index| &self.records[*index])
    }

    pub fn node_of(&self, pod: &Pod) -> Option<&'a Node> {
        self.snapshot.node(pod.node()).present()
    }

    pub fn pods_on_edge_nodes(&self) -> impl Iterator<Item = (&'a Pod, &'a Node)> {
        self.snapshot.edge_nodes().flat_map(|node| self.pods_on(node.name()).map(move |pod| (pod, node)))
    }

    /// False for a time that is not known.
    pub fn is_older(&self, time: Option<Time>, span: Span) -> bool {
        time.is_some_and(|time| self.now - time > span)
    }

    /// A time as evidence gives it: `09:05:53Z (5m ago)`, with the date unless it is today's.
    pub fn when(&self, time: Time) -> String {
        let is_today = time.format("%F") == self.now.format("%F");
        let shown = if is_today { time.format("%TZ") } else { time.to_string() };
        if time > self.now {
            format!("{shown} (in {})", time - self.now)
        } else {
            format!("{shown} ({} ago)", self.now - time)
        }
    }

    pub fn workload(&self, subject: &Subject) -> Option<&'a Workload> {
        let kind = kind::WORKLOADS.into_iter().find(|kind| kind.name == subject.kind)?;
        self.snapshot.objects.workloads(kind)?.get(&subject.namespace, &subject.name)
    }

    /// The object that an operator would edit: the Deployment rather than its ReplicaSet. A bare pod is its own.
    pub fn top_owner(&self, pod: &Pod) -> Subject {
        let Some(owner) = Subject::owner_of(&pod.metadata).filter(|owner| owner.kind != "Node") else {
            return Subject::pod(pod);
        };
        if let Some(workload) = self.workload(&owner) {
            return Subject::owner_of(&workload.metadata).filter(|_| owner.kind == "ReplicaSet").unwrap_or(owner);
        }
        // A Deployment names its ReplicaSets after itself and this label.
        let hash = pod.metadata.labels.get("pod-template-hash").filter(|_| owner.kind == "ReplicaSet");
        let deployment = hash.and_then(|hash| owner.name.strip_suffix(hash)?.strip_suffix('-'));
        deployment.map(|name| Subject::new("Deployment", pod.namespace(), name)).unwrap_or(owner)
    }

    /// A command that can be pasted, and reaches the cluster that was read.
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        kubectl(arguments, &self.snapshot.origin)
    }

    /// `kubectl VERB kind/name -n namespace REST`.
    pub fn kubectl_on(&self, verb: &[&str], subject: &Subject, rest: &[&str]) -> String {
        let (reference, namespace) = (subject.reference(), ["-n", &subject.namespace]);
        let namespace = if subject.namespace.is_empty() { &[] } else { namespace.as_slice() };
        self.kubectl(&[verb, &[&reference], namespace, rest].concat())
    }
}
