//! Jobs that cloudcore runs on nodes. Their status has had three shapes, and one type reads them
//! all.

use serde::{Deserialize, Serialize};

use crate::model::registry::fields::Field;
use crate::model::registry::{ApiNames, ApiObject, KindOf, register_kind};
use crate::model::{HasMeta, List, Meta, Span, Text, Time, nullable};

const fn names(kind: &'static str) -> ApiNames {
    ApiNames {
        group: "operations.kubeedge.io",
        version: "v1alpha2",
        kind,
        short_names: &[],
        namespaced: false,
    }
}

register_kind!(NODE_UPGRADE_JOB: NodeJob = names("NodeUpgradeJob"));
register_kind!(IMAGE_PRE_PULL_JOB: NodeJob = names("ImagePrePullJob"));
register_kind!(CONFIG_UPDATE_JOB: NodeJob = names("ConfigUpdateJob"));

pub static NODE_JOBS: [&KindOf<NodeJob>; 3] =
    [&NODE_UPGRADE_JOB, &IMAGE_PRE_PULL_JOB, &CONFIG_UPDATE_JOB];

/// KubeEdge 1.12 to 1.15 put this label on a node, and cordon the node, during an upgrade.
pub const UPGRADE_LABEL: &str = "nodeupgradejob.operations.kubeedge.io/status";

/// A task's reason can quote a command's output or a setting, so only these phrases are kept.
pub const REASONS: [&str; 3] = [
    "timed out",
    "not connected to the current cloudcore",
    "not ready",
];

/// The timeout of version v1alpha1 if the spec gives none. Version v1alpha2 then has no timeout.
const OLD_DEFAULT_TIMEOUT: Span = Span::minutes(5);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeJob {
    pub metadata: Meta,
    spec: Option<JobSpec>,
    #[serde(deserialize_with = "nullable")]
    status: JobStatus,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct JobSpec {
    version: Text,
    require_confirmation: Option<bool>,
    node_names: List<Text>,
    timeout_seconds: Option<i64>,
    concurrency: Option<i64>,
    /// An ImagePrePullJob has its node names, timeout and concurrency in this template.
    #[serde(skip_serializing)]
    image_pre_pull_template: Option<Template>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Template {
    node_names: List<Text>,
    timeout_seconds: Option<i64>,
    concurrency: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct JobStatus {
    /// Version v1alpha2 has a phase, and v1alpha1 a state.
    phase: Text,
    state: Text,
    node_status: List<Task>,
    /// The tasks of an upgrade before KubeEdge 1.16, and of a pre-pull before 1.21.
    #[serde(skip_serializing)]
    status: List<OldTask>,
}

/// The job's work on one node.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    pub node_name: Text,
    phase: Text,
    state: Text,
    pub reason: Text,
    time: Text,
    action_flow: List<Action>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Action {
    time: Text,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldTask {
    node_name: Text,
    state: Text,
    history: Option<History>,
    node_status: Option<Task>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct History {
    result: Text,
    reason: Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Waiting,
    Running,
    Succeeded,
    Failed,
}

impl Progress {
    fn of(phase: &Text, state: &Text) -> Self {
        match phase.non_empty().unwrap_or(state) {
            "" | "Init" | "Pending" => Self::Waiting,
            "Completed" | "completed" | "Successful" => Self::Succeeded,
            // A task that has timed out is Unknown.
            "Failure" | "Failed" | "Unknown" => Self::Failed,
            _ => Self::Running,
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

impl NodeJob {
    pub fn has_status(&self) -> bool {
        !self.status.phase.is_empty() || !self.status.state.is_empty() || !self.tasks().is_empty()
    }

    /// Whether the job's status has the shape of version v1alpha2.
    pub fn has_phases(&self) -> bool {
        !self.status.phase.is_empty()
    }

    pub fn progress(&self) -> Progress {
        // Before KubeEdge 1.16 a job is "completed" even if nodes failed, and has no failure
        // tolerance.
        let has_failed_task = self
            .tasks()
            .iter()
            .any(|task| task.progress() == Progress::Failed);
        if self.status.state == "completed" && has_failed_task {
            return Progress::Failed;
        }
        Progress::of(&self.status.phase, &self.status.state)
    }

    pub fn tasks(&self) -> &[Task] {
        &self.status.node_status
    }

    /// The nodes that the job's spec names, and the nodes that its status lists.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        let named = self.spec.iter().flat_map(|spec| spec.node_names.iter());
        named
            .chain(self.tasks().iter().map(|task| &task.node_name))
            .map(Text::as_str)
    }

    /// The release that an upgrade installs, as it is written.
    pub fn version(&self) -> Option<&str> {
        self.spec.as_ref()?.version.non_empty()
    }

    pub fn requires_confirmation(&self) -> bool {
        self.spec
            .as_ref()
            .is_some_and(|spec| spec.require_confirmation == Some(true))
    }

    /// How long one node may take.
    pub fn timeout(&self) -> Option<Span> {
        match self.spec.as_ref().and_then(|spec| spec.timeout_seconds) {
            Some(seconds @ 1..) => Some(Span::seconds(seconds)),
            _ if self.has_phases() => None,
            _ => Some(OLD_DEFAULT_TIMEOUT),
        }
    }

    /// How many batches the job needs for all its nodes.
    pub fn batches(&self) -> usize {
        let concurrency = self
            .spec
            .as_ref()
            .and_then(|spec| usize::try_from(spec.concurrency?).ok());
        self.tasks()
            .len()
            .div_ceil(concurrency.unwrap_or(1).max(1))
            .max(1)
    }

    /// The last time that the job was created, written or reported on.
    pub fn last_activity(&self) -> Option<Time> {
        let of_tasks = self.tasks().iter().flat_map(|task| {
            task.action_flow
                .iter()
                .map(|action| &action.time)
                .chain([&task.time])
        });
        let of_metadata = [self.metadata.created, self.metadata.written];
        Time::latest(of_tasks.map(|time| time.parse().ok()).chain(of_metadata))
    }
}

impl Task {
    pub fn progress(&self) -> Progress {
        Progress::of(&self.phase, &self.state)
    }

    /// Whether the task was sent to its node, and the node has not reported any step.
    pub fn is_unanswered(&self) -> bool {
        self.phase == "InProgress" && self.action_flow.is_empty()
    }
}

impl From<OldTask> for Task {
    fn from(old: OldTask) -> Self {
        let history = old.history.unwrap_or_default();
        let has_failed = history.result.starts_with("upgrade_failed");
        old.node_status.unwrap_or_else(|| Self {
            node_name: old.node_name,
            state: if has_failed {
                "Failed".into()
            } else {
                old.state
            },
            reason: history.reason,
            ..Self::default()
        })
    }
}

impl HasMeta for NodeJob {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for NodeJob {
    const FIELDS: &'static [Field] = &[
        Field::Public("spec.version"),
        Field::Public("status.phase"),
        Field::Public("status.state"),
        Field::Public("status.nodeStatus.phase"),
        Field::Public("status.nodeStatus.state"),
        Field::Public("status.nodeStatus.reason"),
    ];

    /// Converts the older shapes to the newest shape.
    fn finish_parsing(&mut self, _json: &[u8]) {
        if let Some(spec) = &mut self.spec {
            if let Some(template) = spec.image_pre_pull_template.take() {
                spec.node_names = template.node_names;
                spec.timeout_seconds = template.timeout_seconds;
                spec.concurrency = template.concurrency;
            }
            // The version of a private build is dropped, because its suffix is a name that users
            // chose.
            if !spec
                .version
                .chars()
                .all(|c| c.is_ascii_digit() || "v.".contains(c))
            {
                spec.version = Text::default();
            }
        }

        let status = &mut self.status;
        if status.node_status.is_empty() {
            let old_tasks = std::mem::take(&mut status.status);
            status.node_status = old_tasks.iter().cloned().map(Task::from).collect();
        }
        for task in status.node_status.iter_mut() {
            let known = REASONS
                .into_iter()
                .find(|phrase| task.reason.contains(phrase));
            task.reason = known.unwrap_or("").into();
            // An action without a time gets a placeholder, so that a snapshot does not drop it as
            // empty.
            for action in task
                .action_flow
                .iter_mut()
                .filter(|action| action.time.is_empty())
            {
                action.time = "unknown".into();
            }
        }
    }
}
