//! `--probe`: asking each connected node what it runs, through its tunnel.
//!
//! A cancelled request can make cloudcore drop the node's tunnel. So only nodes that renew their
//! Lease are asked, and each node gets one request at a time. A request starts only if there is
//! time to finish it, and a request that hung is never repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Reader, cause_of};
use crate::client::{Request, RequestError};
use crate::collect::summary;
use crate::fleet::{Classifier, Fleet, Scope};
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, ObjectRef, Text, Time};
use crate::parallel::{self, Pace};
use crate::progress::TaskSize;
use crate::snapshot::{Answer, Cause, Probe, ReadFailure, Snapshot};

const PACE: Pace = Pace {
    at_once: 32,
    // Long enough for 32 TLS handshakes at 1 Mbit/s.
    longest_silence: Duration::from_secs(2),
    // Each open request is a socket, and macOS allows a process 256 open files.
    most_open: 128,
};
/// A healthy node answers in a tenth of a second.
const TIME_TO_ANSWER: Duration = Duration::from_secs(15);
/// The time that is kept for the reads that confirm the answers.
const TIME_TO_CONFIRM: Duration = Duration::from_secs(5);
/// A node renews its Lease every ten seconds.
const TIME_TO_RENEW: Duration = Duration::from_secs(11);

/// For each node that looks wrong, the UIDs of the pods on which the node and the API disagree.
type Suspects = BTreeMap<Text, BTreeSet<Text>>;

impl Reader<'_> {
    /// Asks the edge nodes in scope. A node that looks wrong is asked again after the time
    /// `settle`.
    pub fn probe(&mut self, snapshot: &mut Snapshot, scope: &Scope, settle: Duration) {
        let chosen = snapshot
            .edge_nodes()
            .map(HasMeta::name)
            .filter(|node| scope.nodes.contains(node));
        let chosen = chosen.map(Text::from).collect();
        snapshot.probes.get_or_insert_default();

        let asked = self.ask_connected(snapshot, &chosen, settle);
        let mut suspects = self.find_suspects(snapshot, scope, &asked);

        for pause in [settle / 3, settle - settle / 3] {
            suspects = self.wait_and_look_again(snapshot, scope, suspects, pause, settle);
        }

        // After lost answers, a node may have listed a suspect only once so far.
        let is_unconfirmed =
            |probe: &Probe| probe.summary().is_some() && probe.disputed_uids.is_empty();
        suspects.retain(|node, _| snapshot.probe_of(node).is_some_and(is_unconfirmed));
        self.wait_and_look_again(snapshot, scope, suspects, settle / 3, settle);
    }

    /// Returns the remaining suspects. Does not wait if there are no suspects.
    fn wait_and_look_again(
        &mut self,
        snapshot: &mut Snapshot,
        scope: &Scope,
        suspects: Suspects,
        pause: Duration,
        settle: Duration,
    ) -> Suspects {
        if suspects.is_empty() {
            return suspects;
        }

        let label = format!(
            "Waiting to ask again, for up to {}s (--settle)",
            settle.as_secs()
        );
        let task = self.client.progress().start(&label, TaskSize::Unknown);
        self.pause(pause);
        drop(task);

        self.look_again(snapshot, scope, suspects, settle)
    }

    /// Asks these nodes once more, if they are still connected. Returns the nodes that were asked.
    pub fn probe_again(
        &mut self,
        snapshot: &mut Snapshot,
        nodes: &BTreeSet<Text>,
        settle: Duration,
    ) -> BTreeSet<Text> {
        self.refresh(snapshot, &signs_of_life(snapshot, nodes));
        self.ask_connected(snapshot, nodes, settle)
    }

    /// Returns the remaining suspects.
    fn look_again(
        &mut self,
        snapshot: &mut Snapshot,
        scope: &Scope,
        earlier: Suspects,
        settle: Duration,
    ) -> Suspects {
        let asked = self.probe_again(snapshot, &earlier.keys().cloned().collect(), settle);
        let mut suspects = self.find_suspects(snapshot, scope, &asked);

        // Drop the first answer of a node that has disconnected since, because it cannot be
        // confirmed.
        let probes = snapshot.probes.get_or_insert_default();
        probes.retain(|node, _| asked.contains(node) || !earlier.contains_key(node));

        suspects.retain(|node, uids| match probes.get_mut(node) {
            // A lost answer does not confirm a suspect, and does not clear it.
            Some(probe) if probe.summary().is_none() => {
                uids.clone_from(&earlier[node]);
                true
            }
            Some(probe) if !earlier[node].is_empty() => {
                uids.retain(|uid| earlier[node].contains(uid));
                probe.disputed_uids = uids.iter().cloned().collect();
                !uids.is_empty()
            }
            _ => true,
        });
        suspects
    }

    /// Reads again, consistently, the pods that the answers contradict.
    fn find_suspects(
        &self,
        snapshot: &mut Snapshot,
        scope: &Scope,
        nodes: &BTreeSet<Text>,
    ) -> Suspects {
        let doubtful = doubtful_objects(&Fleet::new(snapshot), scope, nodes);
        self.refresh(snapshot, &doubtful);

        let fleet = Fleet::new(snapshot);
        let mut suspects = Suspects::new();
        for probe in nodes.iter().filter_map(|node| snapshot.probe_of(node)) {
            let unknown = fleet.pods_unknown_to_api(probe).map(|pod| pod.uid.clone());
            let missing = fleet
                .pods_not_on_device(probe)
                .map(|pod| pod.metadata.uid.clone());
            let uids: BTreeSet<_> = unknown.chain(missing).collect();

            let may_recover = probe.summary().is_none() && !probe.has_hung();
            if may_recover || !uids.is_empty() {
                suspects.insert(probe.node.clone(), uids);
            }
        }
        suspects
    }

    /// Returns the nodes that have a new answer.
    fn ask_connected(
        &mut self,
        snapshot: &mut Snapshot,
        nodes: &BTreeSet<Text>,
        settle: Duration,
    ) -> BTreeSet<Text> {
        let classifier = Classifier::new(snapshot);
        let candidates = nodes
            .iter()
            .filter_map(|name| snapshot.node(name).present())
            .filter(|node| {
                node.is_connected() && !snapshot.probe_of(node.name()).is_some_and(Probe::has_hung)
            });
        let (fresh, doubtful): (Vec<&Node>, Vec<_>) =
            candidates.partition(|node| classifier.has_fresh_lease(node));
        let names = |nodes: Vec<&Node>| -> BTreeSet<Text> {
            nodes
                .iter()
                .map(|node| node.metadata.name.clone())
                .collect()
        };
        let fresh = names(fresh);
        let doubtful = names(doubtful);

        let mut asked = self.ask_all(snapshot, &fresh);
        let renewing = self.find_renewing(snapshot, doubtful, settle);
        asked.extend(self.ask_all(snapshot, &renewing));
        asked
    }

    /// Finds the nodes that still renew their Lease. If a node's clock is behind, its Lease looks
    /// expired but keeps changing.
    fn find_renewing(
        &mut self,
        snapshot: &mut Snapshot,
        mut nodes: BTreeSet<Text>,
        settle: Duration,
    ) -> BTreeSet<Text> {
        nodes.retain(|node| renewal_of(snapshot, node).is_some());
        if nodes.is_empty() {
            return nodes;
        }
        let before: BTreeMap<_, _> = nodes
            .iter()
            .map(|node| (node.clone(), renewal_of(snapshot, node)))
            .collect();

        let _task = self
            .client
            .progress()
            .start("Watching Leases that look stale", TaskSize::Unknown);
        self.pause(TIME_TO_RENEW.min(settle));
        self.refresh(snapshot, &signs_of_life(snapshot, &nodes));

        nodes.retain(|node| {
            renewal_of(snapshot, node).is_some_and(|renewal| Some(renewal) != before[node])
        });
        nodes
    }

    fn ask_all(&self, snapshot: &mut Snapshot, nodes: &BTreeSet<Text>) -> BTreeSet<Text> {
        let nodes = Vec::from_iter(nodes);
        if nodes.is_empty() {
            return BTreeSet::new();
        }

        let task = self
            .client
            .progress()
            .start("Asking the nodes", TaskSize::Steps(nodes.len()));
        let results = parallel::map_past_silence(&nodes, PACE, |node, on_data| {
            let result = self.ask_if_there_is_time(node, on_data);
            task.advance();
            result
        });

        let mut asked = BTreeSet::new();
        for (node, result) in nodes.into_iter().zip(results) {
            match result {
                Ok(probe) => {
                    keep(snapshot, probe);
                    asked.insert(node.clone());
                }
                Err(cause) => snapshot.add_failure(ReadFailure::Probe { cause }),
            }
        }
        asked
    }

    fn ask_if_there_is_time(&self, node: &Text, on_data: &dyn Fn()) -> Result<Probe, Cause> {
        if self.deadline.time_left(self.client.clock()) < TIME_TO_ANSWER + TIME_TO_CONFIRM {
            return Err(Cause::Other(
                "not every node was asked, because less than 20s of --timeout was left".into(),
            ));
        }

        let path = NODE.resource().object_path(None, node) + "/proxy/stats/summary";
        let request = Request::proxied(path, self.client.deadline_in(TIME_TO_ANSWER));

        let answer = match self.client.response(&request, on_data) {
            Ok((status, body)) => summary::answer_of(node, status, &body)
                .ok_or_else(|| Cause::Other(format!("HTTP {status}").into()))?,
            Err(RequestError::TimedOut) => Answer::TimedOut,
            Err(RequestError::Truncated) => Answer::NotUnderstood,
            Err(error) => return Err(cause_of(&error)),
        };
        Ok(Probe {
            node: node.clone(),
            time: Some(self.client.server_time().unwrap_or_else(Time::local_now)),
            answer,
            disputed_uids: Vec::new(),
        })
    }
}

/// Stores the probe. An edgecore without its Node restarts all the time and is silent in between,
/// so a closed session does not replace the answer that the Node is missing.
fn keep(snapshot: &mut Snapshot, mut probe: Probe) {
    let had_no_node_object = snapshot
        .probe_of(&probe.node)
        .is_some_and(|earlier| earlier.answer == Answer::NoNodeObject);
    if had_no_node_object && probe.answer == Answer::SessionClosed {
        probe.answer = Answer::NoNodeObject;
    }
    snapshot.add_probe(probe);
}

fn renewal_of(snapshot: &Snapshot, node: &str) -> Option<Time> {
    snapshot.lease(node).present()?.spec.renew_time
}

fn signs_of_life(snapshot: &Snapshot, nodes: &BTreeSet<Text>) -> BTreeSet<ObjectRef> {
    let of_node = |node: &Text| {
        snapshot
            .known_lease(node)
            .into_iter()
            .chain([ObjectRef::node(node)])
    };
    nodes.iter().flat_map(of_node).collect()
}

/// The pods that only the node or only the API has, and their ObjectSyncs.
fn doubtful_objects(fleet: &Fleet, scope: &Scope, nodes: &BTreeSet<Text>) -> BTreeSet<ObjectRef> {
    let snapshot = fleet.snapshot;
    let mut objects = BTreeSet::new();

    for probe in nodes.iter().filter_map(|node| snapshot.probe_of(node)) {
        objects.extend(fleet.pods_not_on_device(probe).map(|pod| pod.reference()));

        for running in probe
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.pods)
        {
            let pod = running.reference();
            let is_known = snapshot
                .pod(&pod)
                .present()
                .is_some_and(|known| known.metadata.uid == running.uid);
            if !is_known && !running.is_static && scope.namespaces.includes(pod.namespace()) {
                objects.insert(Record::reference_for(
                    &probe.node,
                    pod.namespace(),
                    &running.uid,
                ));
                objects.insert(pod);
            }
        }
    }
    objects
}
