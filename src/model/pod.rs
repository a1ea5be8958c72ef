//! Pods. Commands, arguments and environment values are never read.

use serde::{Deserialize, Serialize};

use super::meta::MIRROR_ANNOTATION;
use super::placement::Affinity;
use super::{Condition, Kind, Labels, List, Object, Text, Time, Toleration, kind};

pub type Pod = Object<PodSpec, PodStatus>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Text,
    pub node_selector: Labels,
    pub affinity: Option<Affinity>,
    pub tolerations: List<Toleration>,
    pub containers: List<Container>,
    pub init_containers: List<Container>,
    pub volumes: List<Volume>,
    pub image_pull_secrets: List<Named>,
    pub readiness_gates: List<ReadinessGate>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub image: Text,
    pub ports: List<Port>,
    pub env: List<Variable>,
    pub env_from: List<Reference>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Port {
    pub host_port: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Variable {
    pub value_from: Option<Reference>,
}

/// The three spellings of "this ConfigMap or this Secret".
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    #[serde(alias = "configMapRef", alias = "configMapKeyRef")]
    pub config_map: Option<Named>,
    #[serde(alias = "secretRef", alias = "secretKeyRef")]
    pub secret: Option<Named>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub config_map: Option<Named>,
    pub secret: Option<Named>,
    pub persistent_volume_claim: Option<Named>,
    pub projected: Option<Projection>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Projection {
    pub sources: List<Reference>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Named {
    #[serde(alias = "secretName", alias = "claimName")]
    pub name: Text,
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadinessGate {
    pub condition_type: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Text,
    pub reason: Text,
    pub message: Text,
    pub start_time: Option<Time>,
    #[serde(rename = "hostIP")]
    pub host_ip: Text,
    #[serde(rename = "podIP")]
    pub pod_ip: Text,
    pub conditions: List<Condition>,
    pub container_statuses: List<ContainerStatus>,
    pub init_container_statuses: List<ContainerStatus>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub ready: Option<bool>,
    pub restart_count: Option<u32>,
    pub state: Option<ContainerState>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<StateDetail>,
    pub terminated: Option<StateDetail>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StateDetail {
    pub reason: Text,
    pub finished_at: Option<Time>,
}

/// A ConfigMap or Secret that a pod needs.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    pub kind: &'static Kind,
    pub name: &'a str,
    /// The pod can start without the edge ever asking for it.
    pub optional: bool,
}

impl PodSpec {
    pub fn host_ports(&self) -> impl Iterator<Item = u32> {
        self.containers.iter().flat_map(|container| container.ports.iter()).filter_map(|port| port.host_port)
    }

    pub fn has_volume_claim(&self) -> bool {
        self.volumes.iter().any(|volume| volume.persistent_volume_claim.is_some())
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        let containers = self.containers.iter().chain(self.init_containers.iter());
        let environment = containers
            .flat_map(|each| each.env.iter().filter_map(|env| env.value_from.as_ref()).chain(each.env_from.iter()));
        let projected = self.volumes.iter().flat_map(|volume| &volume.projected).flat_map(|all| all.sources.iter());
        let pairs = (environment.chain(projected).map(|source| (&source.config_map, &source.secret)))
            .chain(self.volumes.iter().map(|volume| (&volume.config_map, &volume.secret)));
        let pull_secrets =
            self.image_pull_secrets.iter().map(|named| Use { kind: &kind::SECRET, name: &named.name, optional: true });
        pairs
            .flat_map(|(config_map, secret)| [(&kind::CONFIG_MAP, config_map), (&kind::SECRET, secret)])
            .filter_map(|(kind, named)| {
                named.as_ref().map(|named| Use { kind, name: &named.name, optional: named.optional == Some(true) })
            })
            .chain(pull_secrets)
    }

    pub(crate) fn trim(&mut self) {
        let names_one = |source: &Reference| source.config_map.is_some() || source.secret.is_some();
        for containers in [&mut self.containers, &mut self.init_containers] {
            containers.retain(|container| {
                container.ports.retain(|port| port.host_port.is_some_and(|port| port > 0));
                container.env.retain(|variable| variable.value_from.as_ref().is_some_and(names_one));
                true
            });
        }
        self.volumes.retain(|volume| {
            if let Some(projection) = &mut volume.projected {
                projection.sources.retain(|source| names_one(source));
            }
            let claims = volume.persistent_volume_claim.is_some();
            claims || volume.config_map.is_some() || volume.secret.is_some() || volume.projected.is_some()
        });
    }
}

impl Pod {
    pub fn node(&self) -> &str {
        &self.spec.node_name
    }

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.name == name)
    }

    pub fn is_ready(&self) -> bool {
        self.condition("Ready").is_some_and(Condition::is_true)
    }

    pub fn is_running(&self) -> bool {
        self.status.phase == "Running"
    }

    pub fn has_finished(&self) -> bool {
        self.status.phase == "Failed" || self.status.phase == "Succeeded"
    }

    /// Neither finished nor on its way out.
    pub fn is_active(&self) -> bool {
        !self.has_finished() && !self.metadata.is_terminating()
    }

    pub fn is_mirror(&self) -> bool {
        self.metadata.annotations.get(MIRROR_ANNOTATION).is_some() || self.is_owned_by("Node")
    }

    pub fn is_owned_by(&self, kind: &str) -> bool {
        self.metadata.controller().is_some_and(|owner| owner.kind == kind)
    }

    /// Whether a kubelet has ever reported on this pod.
    pub fn was_seen_by_node(&self) -> bool {
        let status = &self.status;
        status.start_time.is_some()
            || !status.host_ip.is_empty()
            || self.container_states().next().is_some()
            || !matches!(status.phase.as_str(), "Pending" | "")
    }

    /// Whether the kubelet refused to run it. Every reason counts but those that mean something else.
    pub fn failed_admission(&self) -> bool {
        const OTHER_ENDS: [&str; 8] =
            ["", "Evicted", "Terminated", "Shutdown", "NodeShutdown", "NodeLost", "DeadlineExceeded", "Preempting"];
        self.status.phase == "Failed" && !OTHER_ENDS.contains(&self.status.reason.as_str())
    }

    /// The best estimate of when a finished pod ended.
    pub fn ended(&self) -> Option<Time> {
        let finishes = self.container_states().filter_map(|state| state.terminated.as_ref()?.finished_at);
        let transitions = self.status.conditions.iter().filter_map(|condition| condition.since);
        finishes.chain(transitions).chain(self.metadata.written).max()
    }

    /// Why a container is not running, such as `CrashLoopBackOff`.
    pub fn waiting_reason(&self) -> Option<&str> {
        self.container_states().find_map(|state| state.waiting.as_ref()?.reason.non_empty())
    }

    pub fn restarts(&self) -> u32 {
        self.status.container_statuses.iter().filter_map(|status| status.restart_count).fold(0, u32::saturating_add)
    }

    fn container_states(&self) -> impl Iterator<Item = &ContainerState> {
        let statuses = self.status.init_container_statuses.iter().chain(self.status.container_statuses.iter());
        statuses.filter_map(|status| status.state.as_ref())
    }

    pub(crate) fn trim(&mut self) {
        const USED: [&str; 5] = ["Ready", "ContainersReady", "PodScheduled", "DisruptionTarget", "HeldUpgrade"];
        self.spec.trim();
        self.status.conditions.retain(|condition| {
            condition.message = Text::default();
            USED.contains(&condition.name.as_str())
        });
    }
}
