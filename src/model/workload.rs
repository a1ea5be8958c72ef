//! Deployments, ReplicaSets, StatefulSets and DaemonSets, which share all that is read of them.

use serde::{Deserialize, Serialize};

use super::{Object, PodSpec, Text, nullable};

pub type Workload = Object<WorkloadSpec, WorkloadStatus>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadSpec {
    pub replicas: Option<u32>,
    #[serde(deserialize_with = "nullable")]
    pub template: Template,
    pub update_strategy: Option<Strategy>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Template {
    #[serde(deserialize_with = "nullable")]
    pub spec: PodSpec,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Strategy {
    pub r#type: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub observed_generation: Option<i64>,
    #[serde(alias = "updatedNumberScheduled")]
    pub updated_replicas: Option<u32>,
    pub desired_number_scheduled: Option<u32>,
}

impl Workload {
    pub fn template(&self) -> &PodSpec {
        &self.spec.template.spec
    }

    /// How many pods it should have.
    pub fn desired(&self) -> u32 {
        self.status.desired_number_scheduled.or(self.spec.replicas).unwrap_or(1)
    }
}
