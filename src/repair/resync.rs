//! The plan of `resync`.

use std::collections::BTreeSet;

use super::{Plan, Step, Work};
use crate::fleet::{Assessment, Class, Confidence, Fleet, Scope, Wedge};
use crate::model::{HasMeta, ObjectRef};
use crate::words::some_of;

/// With no `object`, or with `only_wedged`, no object is changed.
pub fn plan(fleet: &Fleet, scope: &Scope, object: Option<&ObjectRef>, only_wedged: bool) -> Plan {
    let is_of_object =
        |each: &&Assessment| object.is_none() || each.resolved_object().as_ref() == object;
    let holders = || {
        fleet
            .records
            .iter()
            .filter(is_of_object)
            .filter(|each| each.is_current() && each.class != Class::NodeGone)
    };
    let chosen = || {
        holders().filter(|each| {
            scope.nodes.contains(each.record.node())
                && (object.is_some() || scope.namespaces.includes(each.object_namespace()))
        })
    };
    let is_wedged = |each: &&Assessment| matches!(each.class, Class::Wedged(_));
    let mut steps: Vec<_> = chosen()
        .filter(is_wedged)
        .filter(|each| each.confidence != Confidence::NoFault)
        .map(reset)
        .collect();
    let needs_new_version = steps.is_empty() || chosen().any(|each| !is_wedged(&each));
    if let Some(key) = object.filter(|_| needs_new_version && !only_wedged) {
        steps.extend(annotation(
            fleet,
            key,
            holders().map(|each| each.record.node()).collect(),
        ));
    }
    let mut plan = Plan::new("ResyncResult", fleet.snapshot, steps);
    let left_wedged = holders()
        .filter(is_wedged)
        .filter(|each| object.is_some() && !scope.nodes.contains(each.record.node()));
    plan.notes.extend(left_wedged.map(|each| {
        format!(
            "Its record on {} is wedged too, and is left so because of --node.",
            each.record.node()
        )
    }));
    plan
}

fn reset(assessment: &Assessment) -> Step {
    let work = Work::Reset {
        resource_version: assessment.record.metadata.resource_version.clone(),
    };
    let warning = (assessment.class == Class::Wedged(Wedge::Ahead)).then(|| {
        "the status was ahead, and cloudcore may remember that version: restart it if nothing arrives.".into()
    });
    Step {
        warning,
        ..Step::of_record(
            assessment,
            work,
            "it is wedged, and status \"0\" has the object sent again",
        )
    }
}

fn annotation(fleet: &Fleet, key: &ObjectRef, holders: BTreeSet<&str>) -> Option<Step> {
    let live = fleet.snapshot.find(&key).present()?;
    let work = Work::Annotate {
        resource: fleet.snapshot.catalog.get(&key.kind)?.clone().into(),
        uid: live.uid.clone(),
    };
    let reason = format!(
        "cloudcore never sends one version twice, so the annotation kubectl-edge/resync is changed to make a new one"
    );
    let warning = match holders.is_empty() {
        true => "no node has a record of it; every node that uses it will get it.".into(),
        false => format!(
            "every node that holds the object will get it: {}.",
            some_of(holders, 10)
        ),
    };
    Some(Step {
        warning: Some(warning),
        ..Step::new(&key.name, key.namespace(), key.clone(), work, reason)
    })
}
