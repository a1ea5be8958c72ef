//! Making sure of a live cluster's findings: lists come from caches and from different moments, and records trail.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::checks::{self};
use crate::checks::{Finding, Selection};
use crate::cli::terminal;
use crate::client::Api;
use crate::collect::live::Refresh;
use crate::fleet::{Class, Classifier, Confidence, Fleet, Scope, Thresholds};
use crate::model::ObjectRef;
use crate::model::kinds::record::{Acknowledged, CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::snapshot::Snapshot;

/// Fresh reads can bring new findings to light, which are then confirmed in their turn.
const CONFIRMATIONS: usize = 3;

/// How each suspect record stood when it was first seen.
pub struct Suspects(HashMap<ObjectRef, (Class, Acknowledged)>);

impl Suspects {
    pub fn of(snapshot: &Snapshot, thresholds: Thresholds) -> Self {
        let classifier = Classifier::new(snapshot).allowing_lag(thresholds.sync_behind);
        let suspects = snapshot
            .objects
            .records()
            .map(|record| classifier.assess(record))
            .filter(|each| each.confidence != Confidence::NoFault);
        Self(
            suspects
                .map(|each| {
                    (
                        each.record.reference(),
                        (each.class, each.record.acknowledged()),
                    )
                })
                .collect(),
        )
    }

    /// A record that has moved since, or has only now come to look wrong, is in flight.
    pub fn mark_moving(&self, snapshot: &mut Snapshot, thresholds: Thresholds) {
        let moving: HashSet<ObjectRef> = Self::of(snapshot, thresholds)
            .0
            .into_iter()
            .filter(|(key, state)| self.0.get(key) != Some(state))
            .map(|(key, _)| key)
            .collect();
        for kind in [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC] {
            for record in snapshot.objects.of_mut(kind).iter_mut() {
                record.in_flight |= moving.contains(&record.reference());
            }
        }
    }
}

pub fn confirm(
    api: &Api,
    snapshot: &mut Snapshot,
    scope: &Scope,
    thresholds: Thresholds,
    settle: Duration,
) {
    let findings_in = |snapshot: &Snapshot| {
        let fleet = Fleet::with_thresholds(snapshot, thresholds);
        crate::checks::in_scope(&fleet, &scope, checks::run(&fleet, &Selection::all()))
    };
    let mut findings = findings_in(snapshot);
    let suspects = Suspects::of(snapshot, thresholds);
    let (end, mut pause) = (Instant::now() + settle, Duration::from_secs(1));
    let (mut confirmed, mut confirmations) = (HashSet::<String>::new(), 0);
    loop {
        let unconfirmed = keys_of(
            findings
                .iter()
                .filter(|finding| !confirmed.contains(&finding.id)),
        );
        let unsettled = keys_of(findings.iter().filter(|finding| finding.may_settle));
        let time_left = end.saturating_duration_since(Instant::now());
        let keys = if !unconfirmed.is_empty() && confirmations < CONFIRMATIONS {
            confirmations += 1;
            confirmed.extend(findings.iter().map(|finding| finding.id.clone()));
            unconfirmed
        } else if !unsettled.is_empty() && !time_left.is_zero() {
            let status = || {
                format!(
                    "Giving suspect records {}s to clear (--settle)",
                    end.saturating_duration_since(Instant::now()).as_secs() + 1
                )
            };
            terminal::with_progress(status, || api.pause(pause.min(time_left)));
            (pause, confirmations) = (pause * 2, 0);
            unsettled
        } else {
            return;
        };
        terminal::with_progress(
            || format!("Reading {} suspects again", keys.len()),
            || Refresh::new(api).run(snapshot, &keys),
        );
        suspects.mark_moving(snapshot, thresholds);
        findings = findings_in(snapshot);
    }
}

fn keys_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeSet<ObjectRef> {
    findings
        .flat_map(|finding| finding.rests_on.iter().cloned())
        .collect()
}
