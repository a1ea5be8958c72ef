//! The probe of a monitor. Each check asks the nodes whose turn it is, and uses the last answers of
//! the other nodes.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use super::answers::is_current;
use super::probe::{connected_nodes, keep_proof_of_loss, may_be_asked};
use super::{ReadPlan, Reader, Recent};
use crate::fleet::{Fleet, Nodes, Scope, Thresholds};
use crate::model::kinds::node::Node;
use crate::model::{HasMeta, Span, Text};
use crate::snapshot::{
    Answer, Cause, ContainerSign, OptionalSource, Probe, ReadFailure, Snapshot, WhyUnread,
};

/// The shortest time between two turns of a node.
const PERIOD: Duration = Duration::from_secs(300);
/// A request that hangs is cancelled, and that can cost the node its tunnel. But a link can heal
/// with no sign in the API, so such a node must be asked again at some time.
const PERIOD_AFTER_A_HANG: Duration = Duration::from_secs(900);
/// A node whose runtime stays down turns NotReady within this time.
const TIME_TO_TURN_NOT_READY: Span = Span::MINUTE;
/// A node whose last answer is older counts as not asked.
const OLDEST_ANSWER: Span = Span::minutes(15);

pub struct Rotation {
    /// Has no entry for a node that is gone, so it does not grow with time.
    turns: BTreeMap<Text, Turn>,
    container_signs: Vec<ContainerSign>,
    last_round: Instant,
}

/// The last turn of a node.
struct Turn {
    at: Instant,
    /// From an earlier turn, if this turn gave no answer.
    answer: Option<Probe>,
    /// Whether `answer` is the second in a row that says that the runtime is down.
    is_runtime_down_again: bool,
    /// Why this turn gave no answer.
    setbacks: Setbacks,
}

impl Turn {
    /// The answer, unless it met a runtime that was only being restarted, as the node has stayed
    /// Ready since. Kept for a whole period, that answer would raise an alert.
    fn answer_that_counts(&self, node: &Node, snapshot: &Snapshot) -> Option<&Probe> {
        let answer = self.answer.as_ref()?;
        let met_a_restart = answer.answer == Answer::RuntimeDown
            && !self.is_runtime_down_again
            && node.is_ready()
            && (answer.time).is_some_and(|time| snapshot.now - time >= TIME_TO_TURN_NOT_READY);
        (!met_a_restart && is_current(answer, snapshot, OLDEST_ANSWER)).then_some(answer)
    }
}

#[derive(Clone, Default)]
struct Setbacks {
    unread: Vec<WhyUnread>,
    failures: Vec<ReadFailure>,
}

impl Rotation {
    /// `first` has the result of a probe of all nodes.
    pub fn after(first: &Snapshot, plan: &ReadPlan, now: Instant) -> Self {
        let mut rotation = Self {
            turns: BTreeMap::new(),
            container_signs: Vec::new(),
            last_round: now,
        };
        let all = connected_nodes(first, &plan.scope).map(|node| node.metadata.name.clone());
        rotation.note_round(first, plan, &all.collect(), now);
        rotation
    }

    /// Asks the nodes whose turn it is, and adds the last answer of each node to the snapshot.
    pub fn go_on(
        &mut self,
        reader: &mut Reader,
        snapshot: &mut Snapshot,
        plan: &ReadPlan,
        settle: Duration,
        thresholds: Thresholds,
    ) {
        if !plan.probe.is_on() {
            return plan.probe.note_if_off(snapshot, OptionalSource::Nodes);
        }
        let now = reader.client.clock().now();
        self.forget_what_is_gone(snapshot);
        let (mut chosen, postponed) = self.choose(snapshot, &plan.scope, now);
        self.last_round = now;

        let scope = Scope {
            nodes: Nodes::Only(chosen.clone()),
            ..plan.scope.clone()
        };
        let mut recent = Recent::default();
        reader.ask_first(snapshot, &scope, plan.probe, &mut recent.answers);
        reader.finish_probe(snapshot, &scope, plan.probe, settle, &mut recent);

        if snapshot.all_probes().next().is_some() {
            let with_logs = plan.cloudcore_logs.is_on();
            reader.ask_why_containers_fail(snapshot, &scope, thresholds, with_logs);
        } else if Setbacks::of(snapshot).has_a_refusal() {
            // Without the permission, one round in each period is enough.
            chosen.extend(postponed);
        }
        self.note_round(snapshot, plan, &chosen, now);
        self.add_to(snapshot, &plan.scope);
    }

    /// A request that failed while the API server was being lost says nothing about its node.
    pub fn forget_failures_since(&mut self, since: Instant) {
        self.turns.retain(|_, turn| {
            let has_summary = turn.answer.as_ref().and_then(Probe::summary).is_some();
            turn.at < since || has_summary
        });
    }

    /// Forgets the deleted nodes, and each failure of a tunnel that has been replaced since.
    fn forget_what_is_gone(&mut self, snapshot: &Snapshot) {
        self.turns
            .retain(|node, _| !snapshot.node(node).is_absent());

        let fleet = LazyCell::new(|| Fleet::new(snapshot));
        for (name, turn) in &mut self.turns {
            let node = snapshot.node(name).present();
            turn.answer.take_if(|answer| {
                answer.has_failed()
                    && node.and_then(|node| fleet.last_start_of_tunnel(node)) > answer.time
            });
        }
    }

    /// The nodes to ask now, and the nodes that are due too but must wait.
    ///
    /// A node that has had no turn is asked at once. Of the other nodes, a round asks only its share,
    /// so that the requests spread over the period.
    fn choose(
        &self,
        snapshot: &Snapshot,
        scope: &Scope,
        now: Instant,
    ) -> (BTreeSet<Text>, Vec<Text>) {
        let (mut chosen, mut due) = (BTreeSet::new(), Vec::new());
        for node in connected_nodes(snapshot, scope) {
            let name = node.metadata.name.clone();
            let Some(turn) = self.turns.get(node.name()) else {
                chosen.insert(name);
                continue;
            };
            let period = match turn.answer.as_ref().is_some_and(Probe::has_hung) {
                true => PERIOD_AFTER_A_HANG,
                false => PERIOD,
            };
            if now - turn.at >= period {
                due.push((turn.at, name));
            }
        }

        due.sort();
        let share = (now - self.last_round).div_duration_f64(PERIOD) * self.turns.len() as f64;
        let mut due = due.into_iter().map(|(_, name)| name);
        chosen.extend(due.by_ref().take(share.ceil() as usize));
        (chosen, due.collect())
    }

    /// `probed` has only the answers of this round.
    fn note_round(
        &mut self,
        probed: &Snapshot,
        plan: &ReadPlan,
        chosen: &BTreeSet<Text>,
        now: Instant,
    ) {
        let setbacks = Setbacks::of(probed);
        for name in chosen {
            let earlier = self.turns.remove(name);
            let node = probed.node(name).present();
            let can_be_asked = node.is_some_and(|node| may_be_asked(node, plan.probe));

            let turn = match probed.probe_of(name) {
                Some(answer) => {
                    let mut answer = answer.clone();
                    let earlier = earlier.and_then(|turn| turn.answer);
                    let earlier = earlier.filter(|it| is_current(it, probed, OLDEST_ANSWER));
                    keep_proof_of_loss(&mut answer, earlier.as_ref());

                    let is_down = |probe: &Probe| probe.answer == Answer::RuntimeDown;
                    Turn {
                        at: now,
                        is_runtime_down_again: is_down(&answer)
                            && earlier.is_some_and(|it| is_down(&it)),
                        answer: Some(answer),
                        setbacks: Setbacks::default(),
                    }
                }
                // No request was sent, so the node has not had its turn.
                None if !can_be_asked || (earlier.is_none() && setbacks.is_empty()) => continue,
                None => Turn {
                    at: now,
                    is_runtime_down_again: earlier
                        .as_ref()
                        .is_some_and(|it| it.is_runtime_down_again),
                    answer: earlier.and_then(|turn| turn.answer),
                    setbacks: setbacks.clone(),
                },
            };
            self.turns.insert(name.clone(), turn);
        }

        if !self.container_signs.is_empty() {
            let pods = probed.objects.pods();
            let not_asked: HashSet<_> = (pods.iter())
                .filter(|pod| {
                    pod.node_name()
                        .is_some_and(|it| probed.probe_of(it).is_none())
                })
                .map(|pod| &pod.metadata.uid)
                .collect();
            self.container_signs
                .retain(|sign| not_asked.contains(&sign.uid));
        }
        self.container_signs
            .extend(probed.container_signs.iter().cloned());
    }

    fn add_to(&self, snapshot: &mut Snapshot, scope: &Scope) {
        snapshot.container_signs.clone_from(&self.container_signs);

        let turns = connected_nodes(snapshot, scope).filter_map(|node| {
            let turn = self.turns.get(node.name())?;
            Some((turn, turn.answer_that_counts(node, snapshot)))
        });
        for (turn, answer) in Vec::from_iter(turns) {
            if let Some(answer) = answer {
                snapshot.add_probe(answer.clone());
            }
            for why in &turn.setbacks.unread {
                snapshot.add_unread(OptionalSource::Nodes, why.clone());
            }
            for failure in &turn.setbacks.failures {
                snapshot.add_failure(failure.clone());
            }
        }
    }
}

impl Setbacks {
    fn of(probed: &Snapshot) -> Self {
        // Each round finds the nodes without a tunnel again.
        let unread = probed.unread_of(OptionalSource::Nodes).map(|it| &it.why);
        let unread = unread.filter(|why| **why != WhyUnread::NoTunnel);
        let failures = probed.failures.iter();
        let failures = failures.filter(|failure| matches!(failure, ReadFailure::Probe { .. }));
        Self {
            unread: unread.cloned().collect(),
            failures: failures.cloned().collect(),
        }
    }

    fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.failures.is_empty()
    }

    fn has_a_refusal(&self) -> bool {
        let cause = Cause::Forbidden;
        self.unread.contains(&WhyUnread::Forbidden)
            || self.failures.contains(&ReadFailure::Probe { cause })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use serde_json::json;

    use super::*;
    use crate::client::fake::{FakeRequest, FakeResponse, FakeTransport};
    use crate::client::{Client, Request};
    use crate::clock::{Clock, FakeClock};
    use crate::collect::live::{Want, fake};
    use crate::testing::{NOW, Scene};

    const NODES: usize = 10;

    /// Makes one check a minute. Returns the snapshot of each check, and the minute and the node of
    /// each request.
    fn rotate(
        minutes: u64,
        respond: fn(u64, &str) -> FakeResponse,
    ) -> (Vec<Snapshot>, Vec<(u64, String)>) {
        let port = json!({"status": {"daemonEndpoints": {"kubeletEndpoint": {"Port": 10351}}}});
        let lease = json!({"spec": {"leaseDurationSeconds": 86_400}});
        let names = (0..NODES).map(|number| format!("edge-{number}"));
        let scene = names.fold(Scene::empty(), |scene, name| {
            let scene = scene.node(&name).patch("Node", &name, port.clone());
            scene.patch("Lease", &name, lease.clone())
        });

        let clock = Arc::new(FakeClock::new());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let transport = FakeTransport::new({
            let (clock, requests) = (Arc::clone(&clock), Arc::clone(&requests));
            let scene = scene.clone();
            move |request: &FakeRequest| {
                if !request.url.contains("/proxy/") {
                    let now = NOW + Span::from(clock.elapsed());
                    return fake::list(&scene, &request.url).dated(now);
                }
                let node = request.url.split('/').nth(4).unwrap();
                let minute = clock.elapsed().as_secs() / 60;
                requests.lock().unwrap().push((minute, node.to_owned()));
                respond(minute, node)
            }
        });
        let client = Client::fake(transport, Arc::clone(&clock));
        // An answer gets its time from the server's clock, which the client learns from a list.
        let nodes = Request::get("/api/v1/nodes", client.deadline());
        client.json::<serde_json::Value>(&nodes).unwrap();

        let mut plan = ReadPlan::default();
        plan.add_probe(Want::IfAllowed);
        let mut rotation = Rotation::after(&scene.snapshot(), &plan, clock.now());
        let check = |_| {
            let mut snapshot = scene.snapshot();
            snapshot.now = NOW + Span::from(clock.elapsed());
            let (reader, thresholds) = (&mut Reader::new(&client), Thresholds::default());
            rotation.go_on(reader, &mut snapshot, &plan, Duration::ZERO, thresholds);
            clock.sleep(Duration::from_secs(60));
            snapshot
        };
        let snapshots = (0..minutes).map(check).collect();
        (snapshots, requests.lock().unwrap().clone())
    }

    fn healthy(node: &str) -> FakeResponse {
        FakeResponse::json(json!({"node": {"nodeName": node}, "pods": []}))
    }

    #[test]
    fn the_turns_spread_and_come_every_five_minutes_and_the_answers_stay() {
        let (snapshots, requests) = rotate(30, |_, node| healthy(node));

        let has_all =
            |snapshot: &Snapshot| snapshot.all_probes().filter_map(Probe::summary).count() == NODES;
        assert!(snapshots.iter().all(has_all));
        for minute in 5..30 {
            let asked = requests.iter().filter(|(at, _)| *at == minute);
            assert_eq!(asked.count(), NODES / 5, "{requests:?}");
        }
        let turns_of = |name| {
            let turns = requests.iter().filter(|(_, node)| node == name);
            Vec::from_iter(turns.map(|(minute, _)| *minute))
        };
        assert_eq!(turns_of("edge-0"), [0, 5, 10, 15, 20, 25]);
        assert_eq!(turns_of("edge-9"), [0, 9, 14, 19, 24, 29]);
    }

    #[test]
    fn a_replaced_device_shows_at_its_next_turn_and_until_it_sends_a_summary() {
        let (snapshots, _) = rotate(17, |minute, node| match (minute, node) {
            (1..=6, "edge-0") => FakeResponse::text(
                "Internal Error: failed to get node info: node length from meta db is 0",
            ),
            (7..=11, "edge-0") => FakeResponse::text(""),
            _ => healthy(node),
        });

        let is_lost = |minute: &usize| {
            snapshots[*minute].probe_of("edge-0").unwrap().answer == Answer::NoNodeObject
        };
        assert_eq!(
            Vec::from_iter((0..17).filter(is_lost)),
            Vec::from_iter(5..15)
        );
    }

    fn runtime_down() -> FakeResponse {
        FakeResponse::text(
            "Internal Error: failed to get imageFs stats: rpc error: code = Unavailable",
        )
    }

    fn minutes_with_runtime_down(snapshots: &[Snapshot]) -> Vec<usize> {
        let is_down = |minute: &usize| {
            let probe = snapshots[*minute].probe_of("edge-0");
            probe.is_some_and(|probe| probe.answer == Answer::RuntimeDown)
        };
        (0..snapshots.len()).filter(is_down).collect()
    }

    #[test]
    fn a_runtime_that_was_only_restarted_is_down_for_one_check() {
        let (snapshots, requests) = rotate(12, |minute, node| match (minute, node) {
            (5, "edge-0") => runtime_down(),
            _ => healthy(node),
        });

        assert_eq!(minutes_with_runtime_down(&snapshots), [5]);
        assert!(snapshots[9].probe_of("edge-0").is_none());
        let turns = requests.iter().filter(|(_, node)| node == "edge-0");
        let minutes = BTreeSet::from_iter(turns.map(|(minute, _)| *minute));
        assert_eq!(Vec::from_iter(minutes), [0, 5, 10]);
    }

    #[test]
    fn a_turn_without_an_answer_does_not_confirm_that_the_runtime_is_down() {
        let (snapshots, _) = rotate(14, |minute, node| match (minute, node) {
            (5, "edge-0") => runtime_down(),
            (10, "edge-0") => FakeResponse::status(403),
            _ => healthy(node),
        });

        assert_eq!(minutes_with_runtime_down(&snapshots), [5]);
    }

    #[test]
    fn a_runtime_that_is_down_at_two_turns_stays_down_though_the_node_is_ready() {
        let (snapshots, _) = rotate(17, |minute, node| match (minute, node) {
            (5..=14, "edge-0") => runtime_down(),
            _ => healthy(node),
        });

        assert_eq!(
            minutes_with_runtime_down(&snapshots),
            [5, 10, 11, 12, 13, 14]
        );
    }

    #[test]
    fn a_refusal_is_named_at_each_check_and_repeated_once_in_a_period() {
        let (snapshots, requests) = rotate(12, |_, _| FakeResponse::status(403));

        for snapshot in &snapshots {
            let unread = snapshot.unread_of(OptionalSource::Nodes);
            assert_eq!(
                Vec::from_iter(unread.map(|it| &it.why)),
                [&WhyUnread::Forbidden]
            );
        }
        let minutes = BTreeSet::from_iter(requests.iter().map(|(minute, _)| *minute));
        assert_eq!(Vec::from_iter(minutes), [0, 5, 10]);
    }
}
