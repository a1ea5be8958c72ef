//! What the `sync-*` checks share: the step from a record's assessment to a finding.

use super::{Cause, Finding, Severity};
use crate::fleet::policy::{self, Decision};
use crate::fleet::{Assessment, Class, Standing};
use crate::fleet::{Fleet, Subject};
use crate::model::{HasMeta, kind};
use crate::snapshot::Key;

pub(super) fn suspects<'f, 'a>(fleet: &'f Fleet<'a>, code: &'static str) -> impl Iterator<Item = &'f Assessment<'a>> {
    fleet.records.iter().filter(move |each| each.class.code() == Some(code) && each.standing != Standing::Quiet)
}

/// `severity` is that of a proven fault. A record that only waits, or that might be in flight, is `info`.
pub(super) fn finding(fleet: &Fleet, assessment: &Assessment, severity: Severity, message: String) -> Finding {
    let (record, node) = (assessment.record, assessment.record.node());
    let severity = if assessment.standing == Standing::Fault { severity } else { Severity::Info };
    let mut finding = Finding::new(severity, Subject::target_of(assessment), message).on(node).qualified(record.name());
    finding.record = Some(record.metadata.name.clone());
    finding.may_settle = assessment.standing != Standing::Waiting;
    // An offline node can have thousands of these, and a stale read cannot make one look worse than it is.
    if assessment.standing != Standing::Waiting || assessment.class != Class::Behind {
        finding.rests_on = [assessment.record_key(), Key::new(&kind::NODE, "", node)].into();
        finding.rests_on.extend(assessment.target_key().filter(|_| assessment.class != Class::NodeGone));
    }
    let created = record.metadata.created.map(|time| format!(", created {}", fleet.when(time))).unwrap_or_default();
    let status = record.status.object_resource_version.as_str();
    finding = finding.fact(format!("the record is for UID {} and has status {status:?}{created}", record.object_uid()));
    match assessment.standing {
        Standing::Waiting => finding.perhaps_because([Cause::on_node("node-offline", node)]),
        Standing::Unproven(doubt) => finding.fact(format!("not proven: {doubt}")),
        Standing::Quiet | Standing::Fault => finding,
    }
}

pub(super) fn node_fact(fleet: &Fleet, assessment: &Assessment) -> Option<String> {
    let node = assessment.node.present()?;
    let state = if node.is_ready() { "Ready" } else { "not Ready" };
    Some(format!("{} is {state} since {}", node.name(), fleet.when(node.state_since()?)))
}

pub(super) fn prune_command(fleet: &Fleet, assessment: &Assessment) -> String {
    let (node, code) = (assessment.record.node(), assessment.class.code().unwrap_or_default());
    fleet.kubectl(&["edge", "prune-objectsync", "--node", node, "--code", code])
}

pub(super) fn resync_command(fleet: &Fleet, assessment: &Assessment) -> String {
    let mut target = Subject::target_of(assessment);
    // A custom kind may share its name with another.
    if let Some(resource) =
        assessment.resource.filter(|each| fleet.snapshot.catalog.find(&each.kind.name) != Some(each))
    {
        target.kind = format!("{}.{}", resource.kind.name, resource.kind.group).into();
    }
    fleet.kubectl_on(&["edge", "resync"], &target, &["--node", assessment.record.node()])
}

pub(super) fn with_waiting_remedy(finding: Finding, fleet: &Fleet, node: &str) -> Finding {
    let summary = "Bring the node back and keep the record: it is what sends the change on reconnect.";
    finding.remedy(summary, [fleet.kubectl(&["edge", "nodes", node])])
}

/// For a record whose object is gone or replaced: names the prune only where the prune would act.
pub(super) fn with_delete_remedy(finding: Finding, fleet: &Fleet, assessment: &Assessment) -> Finding {
    let node = assessment.record.node();
    match policy::decide(fleet, assessment, policy::PendingDeletes::Keep) {
        Decision::Delete(ground) if ground.resends() => {
            finding.remedy("Delete the old record and have the live object sent again.", [prune_command(fleet, assessment)])
        }
        Decision::Delete(_) => finding.remedy("Delete the record; nothing at the edge depends on it.", [prune_command(fleet, assessment)]),
        Decision::Keep(_) if assessment.standing == Standing::Waiting => with_waiting_remedy(finding, fleet, node),
        Decision::Keep(_) => finding.remedy(
            "Restart edgecore on the node so that it confirms the delete; keep the record, which is the only order to remove the edge's copy.",
            [fleet.kubectl(&["edge", "syncs", "--node", node, "--problems"])],
        ),
    }
}
