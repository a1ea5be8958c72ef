//! What a repair will do, and afterwards the result of each step.

use serde::{Serialize, Serializer};

use super::executor::Work;
use super::{Action, Outcome};
use crate::checks::{self, Code};
use crate::error::Exit;
use crate::fleet::Assessment;
use crate::model::{ObjectRef, Text};
use crate::snapshot::Snapshot;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    api_version: &'static str,
    kind: &'static str,
    /// The name of the context, or of the files, that the plan was made from.
    pub source: Text,
    pub server: Option<String>,
    pub dry_run: bool,
    #[serde(rename = "items")]
    pub steps: Vec<Step>,
    /// How many records are healthy or in flight, and so have no step.
    pub untouched: usize,
    pub backup: Option<String>,
    /// The command that undoes the repair.
    pub undo: Option<String>,
    pub failed_reads: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Step {
    /// What is written or kept: a record, or for an annotation the object itself.
    #[serde(flatten, serialize_with = "name_and_namespace")]
    pub target: ObjectRef,
    pub node: Option<Text>,
    /// The object that the step is about.
    pub object: ObjectRef,
    pub code: Option<Code>,
    pub action: Action,
    pub reason: String,
    pub warning: Option<String>,
    pub result: Outcome,
    pub detail: Option<String>,
    /// Whether the step failed for lack of an RBAC permission, so that trying again would not help.
    #[serde(skip)]
    pub was_forbidden: bool,
    /// The write to perform. `None` if the step keeps its target as it is.
    #[serde(skip)]
    pub(super) work: Option<Box<dyn Work>>,
}

impl Step {
    /// A step that keeps `target`, until it is given work.
    pub(super) fn new(target: ObjectRef, object: ObjectRef, reason: impl ToString) -> Self {
        Self {
            target,
            node: None,
            object,
            code: None,
            action: Action::Keep,
            reason: reason.to_string(),
            warning: None,
            result: Outcome::Kept,
            detail: None,
            was_forbidden: false,
            work: None,
        }
    }

    pub(super) fn of_record(assessment: &Assessment, reason: impl ToString) -> Self {
        Self {
            node: assessment.record.node_name().map(Text::from),
            code: checks::sync::code_of(assessment.class),
            ..Self::new(assessment.record.reference(), assessment.object(), reason)
        }
    }

    pub(super) fn with_work(self, work: impl Work + 'static) -> Self {
        Self {
            action: work.action(),
            result: Outcome::Planned,
            work: Some(Box::new(work)),
            ..self
        }
    }

    /// The step's object and node, such as `Pod plant/db-0 on edge-b`.
    pub fn place(&self) -> String {
        self.object.on_node(self.node.as_deref())
    }
}

impl Plan {
    /// Creates a plan. `kind` is the `kind` of the plan's JSON document.
    pub(super) fn new(kind: &'static str, snapshot: &Snapshot, steps: Vec<Step>) -> Self {
        Self {
            api_version: crate::API_VERSION,
            kind,
            source: snapshot.origin.label.as_str().into(),
            server: None,
            dry_run: false,
            steps,
            untouched: 0,
            backup: None,
            undo: None,
            failed_reads: snapshot.failure_messages(),
            notes: Vec::from_iter(snapshot.note_on_secrets()),
        }
    }

    pub fn has_work(&self) -> bool {
        self.steps.iter().any(|step| step.work.is_some())
    }

    pub fn exit(&self) -> Exit {
        let is_refused = |step: &Step| step.result == Outcome::Refused && !self.dry_run;
        if self
            .steps
            .iter()
            .any(|step| step.result.is_unfinished() || is_refused(step))
        {
            Exit::Findings
        } else if self.failed_reads.is_empty() {
            Exit::Success
        } else {
            Exit::Incomplete
        }
    }
}

fn name_and_namespace<S: Serializer>(target: &ObjectRef, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([
        ("name", Some(target.name.as_str())),
        ("namespace", target.namespace()),
    ])
}
