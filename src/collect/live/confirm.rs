//! The read-and-confirm loop, which keeps a live cluster from raising false alarms.
//!
//! Lists come from caches and from different moments, and a healthy record is seconds behind its
//! object. So each suspect is first read again consistently. A suspect that could still be in
//! flight is then read again, with growing pauses, until it clears or the `--settle` time is over.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::{Freshness, Reader};
use crate::checks::Finding;
use crate::fleet::{Class, Confidence, Fleet, Thresholds};
use crate::model::ObjectRef;
use crate::model::kinds::record::{Acknowledged, CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::progress::TaskSize;
use crate::snapshot::Snapshot;

/// A new read can reveal new suspects, which need another read. This limits such reads in a row.
const MOST_READS_WITHOUT_PAUSE: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(1);

/// Something that looks wrong: a finding, or a record that a repair would delete.
pub struct Suspect {
    /// Identifies the suspect across rounds of reading.
    pub id: String,
    /// The objects that are the evidence for the suspect.
    pub rests_on: Vec<ObjectRef>,
    /// Whether a healthy fleet also passes through this state, so that waiting may clear the
    /// suspect.
    pub may_settle: bool,
}

impl From<Finding> for Suspect {
    fn from(finding: Finding) -> Self {
        Self {
            id: finding.id,
            rests_on: finding.rests_on,
            may_settle: finding.may_settle,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Confirmation {
    /// How the snapshot was read. After a consistent read, no immediate second read is needed.
    pub freshness: Freshness,
    /// How long a suspect gets to clear by itself.
    pub settle: Duration,
    pub thresholds: Thresholds,
}

impl Reader<'_> {
    /// Reads the suspects' objects again, until each suspect from `find_suspects` has cleared or is
    /// confirmed.
    pub fn confirm(
        &mut self,
        snapshot: &mut Snapshot,
        confirmation: Confirmation,
        find_suspects: impl Fn(&Fleet) -> Vec<Suspect>,
    ) {
        let Confirmation {
            freshness,
            settle,
            thresholds,
        } = confirmation;

        let (mut suspects, first_states) = {
            let fleet = Fleet::with_thresholds(snapshot, thresholds);
            (find_suspects(&fleet), RecordStates::of(&fleet))
        };
        if suspects.is_empty() {
            return;
        }

        let label = format!(
            "Confirming what looks wrong, for up to {}s (--settle)",
            settle.as_secs()
        );
        let _task = self.client.progress().start(&label, TaskSize::Unknown);
        let clock = self.client.clock();
        let settle_until = clock.now() + settle;

        let mut confirmed = match freshness {
            Freshness::Cached => HashSet::new(),
            Freshness::Consistent => suspects.iter().map(|suspect| suspect.id.clone()).collect(),
        };
        let mut reads_without_pause = 0;
        let mut pause = FIRST_PAUSE;

        loop {
            let unconfirmed = objects_behind(
                suspects
                    .iter()
                    .filter(|suspect| !confirmed.contains(&suspect.id)),
            );
            let unsettled = objects_behind(suspects.iter().filter(|suspect| suspect.may_settle));
            let time_left = settle_until.saturating_duration_since(clock.now());

            if !unconfirmed.is_empty() && reads_without_pause < MOST_READS_WITHOUT_PAUSE {
                confirmed.extend(suspects.into_iter().map(|suspect| suspect.id));
                reads_without_pause += 1;
                self.refresh(snapshot, &unconfirmed);
            } else if !unsettled.is_empty() && !time_left.is_zero() {
                self.pause(pause.min(time_left));
                pause *= 2;
                reads_without_pause = 0;
                self.refresh(snapshot, &unsettled);
            } else {
                return;
            }

            let mut fleet = Fleet::with_thresholds(snapshot, thresholds);
            let changed = first_states.changed_in(&fleet);
            if !changed.is_empty() {
                drop(fleet);
                mark_as_in_flight(snapshot, &changed);
                fleet = Fleet::with_thresholds(snapshot, thresholds);
            }
            suspects = find_suspects(&fleet);
        }
    }

    /// Sleeps, and extends the deadline so that the pause does not count against `--timeout`.
    pub(super) fn pause(&mut self, duration: Duration) {
        self.client.clock().sleep(duration);
        self.deadline = self.deadline.extended_by(duration);
    }
}

fn objects_behind<'a>(suspects: impl Iterator<Item = &'a Suspect>) -> BTreeSet<ObjectRef> {
    suspects
        .flat_map(|suspect| suspect.rests_on.iter().cloned())
        .collect()
}

/// The state of each record that looks wrong.
struct RecordStates(HashMap<ObjectRef, (Class, Acknowledged)>);

impl RecordStates {
    fn of(fleet: &Fleet) -> Self {
        let mut states = HashMap::new();
        for assessment in &fleet.records {
            if assessment.confidence != Confidence::NoFault {
                let record = assessment.record;
                states.insert(
                    record.reference(),
                    (assessment.class, record.acknowledged()),
                );
            }
        }
        Self(states)
    }

    /// The records that have changed since these states, or have only now come to look wrong.
    fn changed_in(&self, fleet: &Fleet) -> HashSet<ObjectRef> {
        Self::of(fleet)
            .0
            .into_iter()
            .filter(|(record, state)| self.0.get(record) != Some(state))
            .map(|(record, _)| record)
            .collect()
    }
}

fn mark_as_in_flight(snapshot: &mut Snapshot, records: &HashSet<ObjectRef>) {
    for kind in [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC] {
        for record in snapshot.objects.of_mut(kind).iter_mut() {
            record.in_flight |= records.contains(&record.reference());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::{self, Selection};
    use crate::collect::live::ReadPlan;
    use crate::collect::live::fake::FakeCluster;
    use crate::fleet::Scope;
    use crate::snapshot::CloudcoreHints;
    use crate::testing::Scene;

    const SETTLE: Duration = Duration::from_secs(15);

    /// The node has not confirmed the delete of the ConfigMap `old`.
    fn pending_delete(acknowledged: &str) -> Scene {
        Scene::healthy().record("edge-a", "ConfigMap", "old", acknowledged)
    }

    /// The codes that `doctor` would report.
    fn confirmed_codes(cluster: &FakeCluster) -> Vec<&'static str> {
        let checks = Selection::all();
        let plan = ReadPlan::for_checks(&Scope::default(), &checks);
        let confirmation = Confirmation {
            freshness: plan.freshness,
            settle: SETTLE,
            thresholds: Thresholds::default(),
        };

        let mut reader = Reader::new(&cluster.client);
        let mut snapshot = reader.read(&plan, CloudcoreHints::default()).unwrap();
        reader.confirm(&mut snapshot, confirmation, |fleet| {
            checks::run(fleet, &checks)
                .into_iter()
                .map(Suspect::from)
                .collect()
        });

        assert_eq!(snapshot.failures, []);
        let findings = checks::run(&Fleet::new(&snapshot), &checks);
        findings.iter().map(|finding| finding.code.name()).collect()
    }

    #[test]
    fn a_healthy_fleet_is_read_once_and_not_waited_for() {
        let cluster = FakeCluster::new(|_| Scene::healthy());

        assert!(confirmed_codes(&cluster).is_empty());
        assert_eq!(cluster.clock.elapsed(), Duration::ZERO);
        assert!(
            cluster
                .lists()
                .iter()
                .all(|url| url.contains("resourceVersion=0"))
        );
    }

    #[test]
    fn what_only_the_cache_shows_is_no_finding() {
        let cluster = FakeCluster::new(|moment| {
            if moment.is_cached {
                pending_delete("5")
            } else {
                Scene::healthy()
            }
        });

        assert!(confirmed_codes(&cluster).is_empty());
        assert_eq!(cluster.clock.elapsed(), Duration::ZERO);
    }

    #[test]
    fn waiting_ends_as_soon_as_the_suspect_clears() {
        let cluster = FakeCluster::new(|moment| {
            if moment.seconds < 2 {
                pending_delete("5")
            } else {
                Scene::healthy()
            }
        });

        assert!(confirmed_codes(&cluster).is_empty());
        assert_eq!(cluster.clock.elapsed(), Duration::from_secs(1 + 2));
    }

    #[test]
    fn a_suspect_that_lasts_is_reported_when_the_time_is_up() {
        let cluster = FakeCluster::new(|_| pending_delete("5"));

        assert_eq!(confirmed_codes(&cluster), ["sync-object-gone"]);
        assert_eq!(cluster.clock.elapsed(), SETTLE);
    }

    #[test]
    fn a_record_that_changes_is_in_flight() {
        let cluster =
            FakeCluster::new(|moment| pending_delete(if moment.seconds < 1 { "5" } else { "6" }));

        assert!(confirmed_codes(&cluster).is_empty());
        assert_eq!(cluster.clock.elapsed(), Duration::from_secs(1));
    }

    #[test]
    fn an_offline_node_is_confirmed_but_not_waited_for() {
        let cluster = FakeCluster::new(|_| pending_delete("5").offline("edge-a", 600));

        assert_eq!(
            confirmed_codes(&cluster),
            ["node-offline", "sync-object-gone"]
        );
        assert_eq!(cluster.clock.elapsed(), Duration::ZERO);
    }
}
