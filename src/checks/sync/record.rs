//! Shared code of the record checks, which turns an assessment into a finding.

use crate::checks::{Code, Finding, Need, Severity, looks};
use crate::fleet::delete_policy::{self, Decision, PendingDeletes};
use crate::fleet::{Assessment, Class, Confidence, Fleet};
use crate::model::{HasMeta, ObjectRef, Time};
use crate::remedy::Action;
use crate::remedy::Remedy;

/// The data that the delete policy reads. That policy decides whether a prune is suggested.
pub(super) const READS_OF_DELETE_POLICY: &[Need] =
    &[Need::NodeLeases, Need::PODS, Need::CloudcorePods];

/// A record that looks wrong.
pub(super) struct Suspect<'f, 'a> {
    pub fleet: &'f Fleet<'a>,
    code: Code,
    pub assessment: &'f Assessment<'a>,
    pub node: &'a str,
    pub object: ObjectRef,
}

/// The records that give findings with this code.
pub(super) fn suspects<'f, 'a>(
    fleet: &'f Fleet<'a>,
    code: Code,
) -> impl Iterator<Item = Suspect<'f, 'a>> {
    let is_suspect = move |assessment: &&Assessment| {
        assessment.confidence != Confidence::NoFault
            && super::code_of(assessment.class) == Some(code)
    };

    fleet
        .records
        .iter()
        .filter(is_suspect)
        .filter_map(move |assessment| {
            Some(Suspect {
                fleet,
                code,
                assessment,
                node: assessment.record.node_name()?,
                object: assessment.object(),
            })
        })
}

impl Suspect<'_, '_> {
    pub fn is_waiting(&self) -> bool {
        self.assessment.confidence == Confidence::WaitingForNode
    }

    /// The finding for this record. `severity` applies only to a proven fault. A record that waits
    /// for its node, or may be in flight, gets `info`.
    pub fn finding(&self, severity: Severity, message: String, remedy: Remedy) -> Finding {
        let Assessment {
            record, confidence, ..
        } = *self.assessment;
        let severity = if confidence == Confidence::Confirmed {
            severity
        } else {
            Severity::Info
        };

        let mut finding = Finding::new(self.code, severity, self.object.clone(), message, remedy)
            .on_node(self.node)
            .qualified(record.name())
            .fact(self.describe_record())
            .resting_on(self.evidence());
        finding.record = Some(record.metadata.name.clone());
        finding.may_settle = !self.is_waiting();

        match confidence {
            Confidence::WaitingForNode => finding.suspecting(Code::NodeOffline),
            Confidence::Unproven(doubt) => finding.fact(format!("not proven: {doubt}")),
            Confidence::NoFault | Confidence::Confirmed => finding,
        }
    }

    fn evidence(&self) -> Vec<ObjectRef> {
        let assessment = self.assessment;

        // A waiting record that is behind needs no second read. An offline node can have thousands
        // of such records, and a stale read cannot make them look worse.
        if self.is_waiting() && assessment.class == Class::Behind {
            return Vec::new();
        }

        let mut objects = vec![assessment.record.reference(), ObjectRef::node(self.node)];
        if assessment.class != Class::NodeGone {
            objects.extend(assessment.resolved_object());
        }
        objects
    }

    fn describe_record(&self) -> String {
        let record = self.assessment.record;
        let uid = record.object_uid().unwrap_or("?");
        let status = record.status.object_resource_version.as_str();

        format!(
            "the ObjectSync is for UID {uid} and has status {status:?}{}",
            self.clause("created", record.metadata.created)
        )
    }

    pub fn describe_node(&self) -> Option<String> {
        let node = self.assessment.node.present()?;
        let state = if node.is_ready() {
            "Ready"
        } else {
            "not Ready"
        };
        Some(format!(
            "node {} is {state} since {}",
            self.node,
            self.fleet.when(node.state_since()?)
        ))
    }

    /// A phrase such as `, created 09:05:53Z (5m ago)`. Empty if the time is unknown.
    pub fn clause(&self, verb: &str, time: Option<Time>) -> String {
        time.map(|time| format!(", {verb} {}", self.fleet.when(time)))
            .unwrap_or_default()
    }

    pub fn prune(&self) -> Action {
        prune(self.node, self.code)
    }

    pub fn resync(&self) -> Action {
        resync(self.assessment, self.node)
    }

    pub fn remedy_for_waiting(&self) -> Remedy {
        Remedy::new(
            "Bring the node back. Keep the ObjectSync: cloudcore needs it to send the change.",
        )
        .look(looks::show_node(self.fleet, self.node))
    }

    /// The remedy for a record whose object is gone or re-created. A prune is suggested only if the
    /// prune would delete the record.
    pub fn remedy_for_delete(&self) -> Remedy {
        let Self { fleet, node, .. } = *self;

        match delete_policy::decide(fleet, self.assessment, PendingDeletes::Keep) {
            Decision::Delete(reason) if reason.resends() => {
                Remedy::new("Delete the old ObjectSync, and have the new object sent again.")
                    .fix(self.fleet, [self.prune()])
            }
            Decision::Delete(_) => {
                Remedy::new("Delete the ObjectSync. Nothing on the node depends on it.")
                    .fix(self.fleet, [self.prune()])
            }
            Decision::Keep(_) if self.is_waiting() => self.remedy_for_waiting(),
            Decision::Keep(_) => {
                Remedy::new("Restart edgecore, so that it acknowledges the delete.")
                    .and("Keep the ObjectSync: without it, the node would keep its copy.")
                    .fix(fleet, [Action::restart_edgecore([node])])
                    .look(fleet.kubectl(&["edge", "syncs", "--node", node, "--problems"]))
            }
        }
    }
}

pub(super) fn prune(node: &str, code: Code) -> Action {
    Action::Prune {
        code: code.name(),
        node: Some(node.into()),
    }
}

pub(super) fn resync(assessment: &Assessment, node: &str) -> Action {
    Action::Resync {
        object: assessment.object(),
        node: Some(node.into()),
    }
}
