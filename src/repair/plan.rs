//! What a repair will do, and afterwards what came of each step.

use serde::Serialize;
use serde_json::Value;

use super::Resend;
use crate::checks::Code;
use crate::error::Exit;
use crate::fleet::Assessment;
use crate::fleet::delete_policy::DeleteReason;
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, ObjectRef, Resource, Text};
use crate::snapshot::Snapshot;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    api_version: &'static str,
    kind: &'static str,
    /// The context or the files.
    pub source: Text,
    pub server: Option<String>,
    pub dry_run: bool,
    pub items: Vec<Step>,
    /// Records that are no business of this repair.
    pub untouched: usize,
    pub backup: Option<String>,
    pub undo: Option<String>,
    pub failed_reads: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Step {
    /// The record's, or for an annotation the object's.
    pub name: Text,
    #[serde(serialize_with = "Text::or_null")]
    pub namespace: Text,
    #[serde(serialize_with = "Text::or_null")]
    pub node: Text,
    pub object: ObjectRef,
    pub code: Option<Code>,
    pub action: Action,
    pub reason: String,
    pub warning: Option<String>,
    pub result: Outcome,
    pub detail: Option<String>,
    #[serde(skip)]
    pub work: Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Create,
    Restore,
    Reset,
    Annotate,
    Keep,
}

pub enum Work {
    Nothing,
    Delete {
        record: Box<Record>,
        ground: DeleteReason,
    },
    Create(Box<Resend>),
    /// The record as the backup has it.
    Restore(Value),
    Reset {
        resource_version: Text,
    },
    Annotate {
        resource: Box<Resource>,
        uid: Text,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Planned,
    Kept,
    Deleted,
    Created,
    Restored,
    Reset,
    Annotated,
    /// The server would take it.
    Accepted,
    /// No longer called for.
    Skipped,
    Failed,
    NotTried,
}

impl Outcome {
    pub fn is_left(self) -> bool {
        matches!(self, Self::Failed | Self::NotTried)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Kept => "kept",
            Self::Deleted => "deleted",
            Self::Created => "created",
            Self::Restored => "restored",
            Self::Reset => "reset",
            Self::Annotated => "annotated",
            Self::Accepted => "accepted by the server's dry run",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::NotTried => "not tried",
        }
    }
}

impl Step {
    pub fn new(
        name: &str,
        namespace: Option<&str>,
        object: ObjectRef,
        work: Work,
        reason: impl Into<String>,
    ) -> Self {
        let action = match work {
            Work::Nothing => Action::Keep,
            Work::Delete { .. } => Action::Delete,
            Work::Create(_) => Action::Create,
            Work::Restore(_) => Action::Restore,
            Work::Reset { .. } => Action::Reset,
            Work::Annotate { .. } => Action::Annotate,
        };
        let node = name
            .rsplit_once('.')
            .filter(|_| action != Action::Annotate)
            .map_or("", |(node, _)| node);
        let result = if action == Action::Keep {
            Outcome::Kept
        } else {
            Outcome::Planned
        };
        let (name, namespace, node, reason) = (
            name.into(),
            namespace.unwrap_or_default().into(),
            node.into(),
            reason.into(),
        );
        Self {
            name,
            namespace,
            node,
            object,
            code: None,
            action,
            reason,
            warning: None,
            result,
            detail: None,
            work,
        }
    }

    pub fn of_record(assessment: &Assessment, work: Work, reason: impl Into<String>) -> Self {
        let meta = &assessment.record.metadata;
        Self {
            code: crate::checks::sync::code_of(assessment.class),
            ..Self::new(
                &meta.name,
                meta.namespace(),
                assessment.object(),
                work,
                reason,
            )
        }
    }

    pub fn place(&self) -> String {
        if self.node.is_empty() || self.object == ObjectRef::node(&self.node) {
            self.object.to_string()
        } else {
            format!("{} on {}", self.object, self.node)
        }
    }
}

impl Plan {
    pub fn new(kind: &'static str, snapshot: &Snapshot, items: Vec<Step>) -> Self {
        Self {
            api_version: crate::API_VERSION,
            kind,
            source: snapshot.origin.label.as_str().into(),
            server: None,
            dry_run: false,
            items,
            untouched: 0,
            backup: None,
            undo: None,
            failed_reads: snapshot.failure_messages(),
            notes: Vec::new(),
        }
    }

    pub fn has_work(&self) -> bool {
        self.items.iter().any(|step| step.action != Action::Keep)
    }

    pub fn exit(&self) -> Exit {
        match self.items.iter().any(|step| step.result.is_left()) {
            true => Exit::Findings,
            false if self.failed_reads.is_empty() => Exit::Success,
            false => Exit::Incomplete,
        }
    }
}
