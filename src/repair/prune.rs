//! The plan of `prune-objectsync`.

use std::collections::BTreeSet;

use super::{Plan, Resend, Step, Work};
use crate::checks::Code;
use crate::fleet::delete_policy::{Decision, DeleteReason, PendingDeletes};
use crate::fleet::{Assessment, Class, Confidence, Fleet, Scope, delete_policy};
use crate::model::kinds::record::Acknowledged;
use crate::model::{HasMeta, Kind};
use crate::snapshot::Lookup;

pub struct Filter {
    pub scope: Scope,
    pub kinds: Vec<Kind>,
    pub codes: Vec<Code>,
    pub pending_deletes: PendingDeletes,
}

impl Filter {
    fn allows(
        &self,
        node: &str,
        namespace: Option<&str>,
        kind: Option<&Kind>,
        code: Option<Code>,
    ) -> bool {
        self.scope.nodes.contains(node)
            && self.scope.namespaces.includes(namespace)
            && (self.kinds.is_empty() || kind.is_some_and(|kind| self.kinds.contains(kind)))
            && (self.codes.is_empty() || code.is_some_and(|code| self.codes.contains(&code)))
    }

    fn allows_record(&self, assessment: &Assessment) -> bool {
        let kind = assessment.resource.map(|resource| &resource.kind);
        self.allows(
            assessment.record.node(),
            assessment.record.namespace(),
            kind,
            crate::checks::sync::code_of(assessment.class),
        )
    }

    pub fn allows_resend(&self, resend: &Resend) -> bool {
        self.allows(
            &resend.node,
            resend.record_namespace.non_empty(),
            Some(&resend.resource.kind),
            crate::checks::sync::code_of(Class::UidMismatch),
        )
    }
}

/// `owed` are the records that an interrupted run meant to create.
pub fn plan(fleet: &Fleet, filter: &Filter, owed: &[Resend]) -> Plan {
    let (mut steps, mut untouched, mut resends) = (Vec::new(), 0, Vec::new());
    for assessment in fleet
        .records
        .iter()
        .filter(|each| filter.allows_record(each))
    {
        match delete_policy::decide(fleet, assessment, filter.pending_deletes) {
            Decision::Keep(_)
                if assessment.confidence == Confidence::NoFault
                    && assessment.class != Class::Unknown =>
            {
                untouched += 1
            }
            Decision::Keep(reason) => steps.push(Step::of_record(
                assessment,
                Work::Nothing,
                reason.to_string(),
            )),
            Decision::Delete(ground) => {
                let mut step = Step::of_record(
                    assessment,
                    Work::Delete {
                        record: assessment.record.clone().into(),
                        ground,
                    },
                    ground.to_string(),
                );
                step.warning = (ground == DeleteReason::PendingDelete).then(|| {
                    "these may be left running or stored at the edge, with no trace in the API:"
                        .into()
                });
                steps.push(step);
                resends.extend(Resend::after(assessment).filter(|_| ground.resends()));
            }
        }
    }
    steps.sort_by(|a, b| (&a.node, &a.object).cmp(&(&b.node, &b.object)));
    let fresh = resends.into_iter().map(|resend| {
        (
            resend,
            "at \"0\", unless it exists by then, so that the live object is sent again",
        )
    });
    let unfinished = owed
        .iter()
        .filter(|resend| is_still_owed(fleet, resend))
        .map(|resend| {
            (
                resend.clone(),
                "at \"0\", which an interrupted run did not get to",
            )
        });
    let mut names = BTreeSet::new();
    for (resend, reason) in fresh
        .chain(unfinished)
        .filter(|(resend, _)| names.insert(resend.record_key()))
    {
        let (record, object) = (resend.record_key(), resend.object_key());
        let object = object.clone();
        steps.push(Step::new(
            &record.name,
            record.namespace(),
            object,
            Work::Create(resend.into()),
            reason,
        ));
    }
    let mut plan = Plan::new("PruneResult", fleet.snapshot, steps);
    plan.untouched = untouched;
    plan
}

/// Unless it is known to be done or pointless. The step reads everything again before it writes.
pub fn is_still_owed(fleet: &Fleet, resend: &Resend) -> bool {
    let (snapshot, object) = (fleet.snapshot, resend.object_key());
    let is_done = snapshot
        .record(
            &resend.node,
            resend.record_namespace.non_empty(),
            &resend.uid,
        )
        .present()
        .is_some_and(|record| record.acknowledged() != Acknowledged::Empty);
    let is_other_object = match snapshot.find(&object) {
        Lookup::Present(live) => live.uid != resend.uid,
        lookup => lookup.is_absent(),
    };
    !is_done && !is_other_object && !snapshot.node(&resend.node).is_absent()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::repair::Action;
    use crate::testing::{Scene, seeded};

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Truth {
        Healthy,
        Lagging,
        FirstDelivery,
        Wedged,
        Gone,
        Replaced,
        ReplacedAndRecorded,
    }

    const KINDS: [&str; 5] = ["Pod", "ConfigMap", "Secret", "Service", ""];
    /// Connected, offline, connected to the release with the endless delete, and deleted.
    const NODES: [&str; 4] = ["edge-a", "edge-b", "legacy", "gone"];

    fn records() -> impl Strategy<Value = Vec<(&'static str, &'static str, Truth)>> {
        use Truth::*;
        let truths = prop::sample::select(vec![
            Healthy,
            Lagging,
            FirstDelivery,
            Wedged,
            Gone,
            Replaced,
            ReplacedAndRecorded,
        ]);
        prop::collection::vec(
            (
                prop::sample::select(&NODES[..]),
                prop::sample::select(&KINDS[..]),
                truths,
            ),
            1..12,
        )
    }

    #[test]
    fn pods_of_another_namespace_do_not_show_that_a_secret_is_unused() {
        let scene =
            Scene::healthy()
                .release("edge-a", "v1.12.0")
                .object("Secret", "login", json!({}));
        let scene = scene.record_of_uid("edge-a", "Secret", "login", "old", "10");
        let deletes = |scene: &Scene| {
            let filter = Filter {
                scope: Scope::default(),
                kinds: Vec::new(),
                codes: Vec::new(),
                pending_deletes: PendingDeletes::Keep,
            };
            plan(&Fleet::new(&scene.snapshot()), &filter, &[])
                .items
                .iter()
                .filter(|step| step.action == Action::Delete)
                .count()
        };
        assert_eq!(deletes(&scene), 1);
        assert_eq!(
            deletes(
                &scene
                    .without_kind("Pod")
                    .cloudcore_pod("cloudcore-1", "v1.12.0")
            ),
            0
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_default_plan_deletes_exactly_what_is_known_to_be_safe(
            records in records(),
            unread in prop::sample::subsequence(vec!["Node", "Lease", "Pod", "ConfigMap", "Secret", "Service"], 0..4),
        ) {
            let mut scene = Scene::healthy().offline("edge-b", 600).node("legacy").release("legacy", "v1.12.0");
            scene = scene.object("Secret", "other", json!({})).object("Service", "other", json!({}));
            let mut safe = BTreeSet::new();
            for (index, (node, kind, truth)) in records.into_iter().enumerate() {
                let name = format!("object-{index}");
                let is_replaced = matches!(truth, Truth::Replaced | Truth::ReplacedAndRecorded);
                if truth != Truth::Gone && !kind.is_empty() {
                    scene = scene.object(kind, &name, json!({}));
                }
                let status = match truth { Truth::Lagging => "4", Truth::FirstDelivery => "0", Truth::Wedged => "", _ => "10" };
                let uid = format!("{}-{name}", if is_replaced { "old" } else { "uid" });
                scene = scene.record_of_uid(node, kind, &name, &uid, status);
                if truth == Truth::ReplacedAndRecorded {
                    scene = scene.record(node, kind, &name, "10");
                }
                let is_read = |kind| !unread.contains(&kind);
                let is_endless = node == "legacy" && is_read("Lease");
                let is_curable = is_replaced && !["Pod", ""].contains(&kind) && is_read(kind)
                    && if is_endless { kind == "Service" || is_read("Pod") } else { truth == Truth::ReplacedAndRecorded };
                if is_read("Node") && (node == "gone" || is_curable) {
                    safe.insert(format!("{node}.{uid}"));
                    safe.extend((node == "gone" && truth == Truth::ReplacedAndRecorded).then(|| format!("gone.uid-{name}")));
                }
            }
            let snapshot = unread.iter().fold(scene, |scene, kind| scene.without_kind(kind)).snapshot();
            let filter = Filter { scope: Scope::default(), kinds: Vec::new(), codes: Vec::new(), pending_deletes: PendingDeletes::Keep };
            let plan = plan(&Fleet::new(&snapshot), &filter, &[]);
            let deleted: BTreeSet<_> = plan.items.iter().filter(|step| step.action == Action::Delete).map(|step| step.name.to_string()).collect();
            prop_assert_eq!(deleted, safe);
        }
    }
}
