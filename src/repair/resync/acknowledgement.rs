//! Waiting until the nodes have acknowledged what a resync has sent.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{if_it_does_not_arrive, is_reset};
use crate::collect::live::Reader;
use crate::error::{Exit, Result};
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::record::{Acknowledged, Record};
use crate::model::{Meta, ObjectRef, Text};
use crate::repair::verification::{Context, Verification};
use crate::repair::{Outcome, Plan};
use crate::snapshot::Snapshot;
use crate::words::some_of;

pub(super) struct AwaitAcknowledgement {
    pub scope: Scope,
    pub limit: Duration,
    /// `--all` also waits for the resets of an earlier run.
    pub is_of_whole_nodes: bool,
}

impl Verification for AwaitAcknowledgement {
    fn await_effect(&self, plan: &Plan, context: &Context) -> Result<Exit> {
        if !plan.has_work() && !self.is_of_whole_nodes {
            return Ok(Exit::Success);
        }

        let fleet = Fleet::new(context.planned_on);
        let arrival = wait_for(&deliveries(&fleet, &self.scope, plan), self.limit, context)?;
        if self.is_of_whole_nodes && arrival != Exit::Success {
            context
                .terminal
                .say(&if_it_does_not_arrive(&fleet, &self.scope));
        }
        Ok(arrival)
    }
}

/// An object that a resync has sent on its way to a node.
struct Delivery {
    node: Text,
    record: ObjectRef,
    object: ObjectRef,
}

/// The deliveries that the finished plan has started, and that a node will acknowledge.
fn deliveries(fleet: &Fleet, scope: &Scope, plan: &Plan) -> Vec<Delivery> {
    let done = plan
        .steps
        .iter()
        .filter(|step| matches!(step.result, Outcome::Reset | Outcome::Annotated));
    let written: BTreeSet<_> = done.map(|step| &step.target).collect();
    let planned: BTreeSet<_> = plan.steps.iter().map(|step| &step.target).collect();

    let mut deliveries = Vec::new();
    for assessment in &fleet.records {
        let (Some(node), Some(object)) =
            (assessment.record.node_name(), assessment.resolved_object())
        else {
            continue;
        };
        let record = assessment.record.reference();

        let was_reset_before = planned.contains(&record)
            && is_reset(assessment.record)
            && !assessment
                .target
                .present()
                .is_some_and(Meta::is_terminating);
        let was_started =
            written.contains(&record) || written.contains(&object) || was_reset_before;
        let will_be_acknowledged = assessment.is_current()
            && !assessment.node.is_absent()
            && fleet.classifier.is_acknowledged(assessment);
        if was_started && will_be_acknowledged && scope.nodes.contains(node) {
            deliveries.push(Delivery {
                node: node.into(),
                record,
                object,
            });
        }
    }
    deliveries
}

impl Delivery {
    fn is_acknowledged_in(&self, snapshot: &Snapshot) -> bool {
        let Some(Acknowledged::Version(acknowledged)) = snapshot
            .objects
            .record(&self.record)
            .filter(|record| !record.awaits_repeat())
            .map(Record::acknowledged)
        else {
            return false;
        };
        let wanted = snapshot
            .find(&self.object)
            .present()
            .and_then(Meta::version);
        wanted.is_none_or(|wanted| acknowledged >= wanted)
    }
}

/// Waits until each node has acknowledged the version that the object has now.
fn wait_for(deliveries: &[Delivery], limit: Duration, context: &Context) -> Result<Exit> {
    let Context {
        client, terminal, ..
    } = context;
    let mut snapshot = context.planned_on.clone();
    let refresh = |snapshot: &mut Snapshot, objects: &BTreeSet<ObjectRef>| {
        Reader::new(client)
            .try_refresh(snapshot, objects)
            .map_err(|error| error.into_error(client.server()))
    };
    let objects = deliveries
        .iter()
        .map(|delivery| delivery.object.clone())
        .collect();
    let records = deliveries
        .iter()
        .map(|delivery| delivery.record.clone())
        .collect();

    refresh(&mut snapshot, &objects)?;
    let nodes_behind = |_| {
        refresh(&mut snapshot, &records)?;
        let open = deliveries
            .iter()
            .filter(|delivery| !delivery.is_acknowledged_in(&snapshot));
        Ok(open
            .map(|delivery| delivery.node.as_str())
            .collect::<BTreeSet<_>>())
    };
    let describe = |nodes: &BTreeSet<&str>| {
        if nodes.is_empty() {
            None
        } else {
            Some(some_of(nodes, 10))
        }
    };

    if !context
        .wait_until(limit, nodes_behind, describe)
        .is_ok_and(|nodes| nodes.is_empty())
    {
        return Ok(Exit::Findings);
    }

    if deliveries.is_empty() {
        terminal.say("No node has an ObjectSync to wait for.");
    } else {
        terminal.say("Every node has acknowledged it.");
    }
    if deliveries
        .iter()
        .any(|delivery| delivery.object.kind == DEVICE)
    {
        terminal.say("An acknowledgement does not show that a Device has reached its twin.");
    }
    Ok(Exit::Success)
}
