//! What the `sync-*` checks share: the step from a record's assessment to a finding.

use crate::checks::{Code, Finding, PossibleCause, Severity};
use crate::fleet::delete_policy::Decision;
use crate::fleet::{Assessment, Class, Confidence, Fleet, delete_policy};
use crate::model::{HasMeta, ObjectRef};

pub(in crate::checks) fn suspects<'f, 'a>(
    fleet: &'f Fleet<'a>,
    code: Code,
) -> impl Iterator<Item = &'f Assessment<'a>> {
    fleet.records.iter().filter(move |each| {
        crate::checks::sync::code_of(each.class) == Some(code)
            && each.confidence != Confidence::NoFault
    })
}

/// `severity` is that of a proven fault. A record that only waits, or that might be in flight, is
/// `info`.
pub(in crate::checks) fn finding(
    fleet: &Fleet,
    assessment: &Assessment,
    severity: Severity,
    message: String,
) -> Finding {
    let (record, node) = (assessment.record, assessment.record.node());
    let severity = if assessment.confidence == Confidence::Confirmed {
        severity
    } else {
        Severity::Info
    };
    let mut finding = Finding::new(severity, assessment.object(), message)
        .on(node)
        .qualified(record.name());
    finding.record = Some(record.metadata.name.clone());
    finding.may_settle = assessment.confidence != Confidence::WaitingForNode;
    // An offline node can have thousands of these, and a stale read cannot make one look worse than
    // it is.
    if assessment.confidence != Confidence::WaitingForNode || assessment.class != Class::Behind {
        finding.rests_on = [assessment.record.reference(), ObjectRef::node(node)].into();
        finding.rests_on.extend(
            assessment
                .resolved_object()
                .filter(|_| assessment.class != Class::NodeGone),
        );
    }
    let created = record
        .metadata
        .created
        .map(|time| format!(", created {}", fleet.when(time)))
        .unwrap_or_default();
    let status = record.status.object_resource_version.as_str();
    finding = finding.fact(format!(
        "the record is for UID {} and has status {status:?}{created}",
        record.uid_or_empty()
    ));
    match assessment.confidence {
        Confidence::WaitingForNode => finding.perhaps_because([PossibleCause::on_node(
            crate::checks::node::offline::CHECK.code(),
            node,
        )]),
        Confidence::Unproven(doubt) => finding.fact(format!("not proven: {doubt}")),
        Confidence::NoFault | Confidence::Confirmed => finding,
    }
}

pub(in crate::checks) fn node_fact(fleet: &Fleet, assessment: &Assessment) -> Option<String> {
    let node = assessment.node.present()?;
    let state = if node.is_ready() {
        "Ready"
    } else {
        "not Ready"
    };
    Some(format!(
        "{} is {state} since {}",
        node.name(),
        fleet.when(node.state_since()?)
    ))
}

pub(in crate::checks) fn prune_command(fleet: &Fleet, assessment: &Assessment) -> String {
    let (node, code) = (
        assessment.record.node(),
        crate::checks::sync::code_of(assessment.class).map_or("", Code::name),
    );
    fleet.kubectl(&["edge", "prune-objectsync", "--node", node, "--code", code])
}

pub(in crate::checks) fn resync_command(fleet: &Fleet, assessment: &Assessment) -> String {
    let mut target = assessment.object();
    // A custom kind may share its name with another.
    if let Some(resource) = assessment
        .resource
        .filter(|each| fleet.snapshot.catalog.find(&each.kind.name) != Some(each))
    {
        target.kind.name = format!("{}.{}", resource.kind.name, resource.kind.group).into();
    }
    fleet.kubectl_on(
        &["edge", "resync"],
        &target,
        &["--node", assessment.record.node()],
    )
}

pub(in crate::checks) fn with_waiting_remedy(
    finding: Finding,
    fleet: &Fleet,
    node: &str,
) -> Finding {
    let summary =
        "Bring the node back and keep the record: it is what sends the change on reconnect.";
    finding.remedy(summary, [fleet.kubectl(&["edge", "nodes", node])])
}

/// For a record whose object is gone or replaced: names the prune only where the prune would act.
pub(in crate::checks) fn with_delete_remedy(
    finding: Finding,
    fleet: &Fleet,
    assessment: &Assessment,
) -> Finding {
    let node = assessment.record.node();
    match delete_policy::decide(fleet, assessment, delete_policy::PendingDeletes::Keep) {
        Decision::Delete(ground) if ground.resends() => finding.remedy(
            "Delete the old record and have the live object sent again.",
            [prune_command(fleet, assessment)],
        ),
        Decision::Delete(_) => finding.remedy(
            "Delete the record; nothing at the edge depends on it.",
            [prune_command(fleet, assessment)],
        ),
        Decision::Keep(_) if assessment.confidence == Confidence::WaitingForNode => {
            with_waiting_remedy(finding, fleet, node)
        }
        Decision::Keep(_) => finding.remedy(
            "Restart edgecore on the node so that it confirms the delete; keep the record, which \
             is the only order to remove the edge's copy.",
            [fleet.kubectl(&["edge", "syncs", "--node", node, "--problems"])],
        ),
    }
}
