//! Where a pod may run, and for how long: taints, tolerations and node affinity.

use serde::{Deserialize, Serialize};

use super::kinds::node::Node;
use super::{HasMeta, List, PodSpec, Span, Text, Time};

pub const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
pub const NOT_READY: &str = "node.kubernetes.io/not-ready";
pub const CORDONED: &str = "node.kubernetes.io/unschedulable";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Taint {
    pub key: Text,
    pub value: Text,
    pub effect: Text,
    pub time_added: Option<Time>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub key: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub operator: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub value: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub effect: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: Option<NodeAffinity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pod_anti_affinity: Option<PodAntiAffinity>,
}

/// A pod's anti-affinity. The checks ask only whether it has a required term.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct PodAntiAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    required: List<PodAffinityTerm>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct PodAffinityTerm {
    topology_key: Text,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct NodeSelector {
    #[serde(rename = "nodeSelectorTerms")]
    pub terms: List<Term>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Term {
    pub match_expressions: List<Requirement>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub match_fields: List<Requirement>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Requirement {
    pub key: Text,
    pub operator: Text,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub values: List<Text>,
}

impl Taint {
    pub fn no_execute(key: &str) -> Self {
        Self {
            key: key.into(),
            effect: "NoExecute".into(),
            ..Self::default()
        }
    }
}

impl Node {
    /// The taints that somebody has set, without the taints that come and go with a node condition.
    pub fn lasting_taints(&self) -> Vec<Taint> {
        let mut taints = self.spec.taints.to_vec();
        taints.retain(|taint| !taint.key.starts_with("node.kubernetes.io/"));

        if self.spec.unschedulable == Some(true) {
            taints.push(Taint {
                key: CORDONED.into(),
                effect: "NoSchedule".into(),
                ..Taint::default()
            });
        }
        taints
    }
}

impl Toleration {
    /// A toleration for this taint, with any value and without a time limit.
    pub fn of(taint: &Taint) -> Self {
        Self {
            key: taint.key.clone(),
            operator: "Exists".into(),
            effect: taint.effect.clone(),
            ..Self::default()
        }
    }
    pub fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && (self.operator == "Exists" || self.value == taint.value)
    }
}

impl Requirement {
    pub(super) fn matches(&self, value: Option<&str>) -> bool {
        let listed =
            value.is_some_and(|value| self.values.iter().any(|candidate| candidate == value));
        let numbers = || {
            Some((
                value?.parse::<i64>().ok()?,
                self.values.first()?.parse::<i64>().ok()?,
            ))
        };
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
            "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
            _ => false,
        }
    }
}

impl PodSpec {
    /// How long after a NoExecute taint the pod is evicted. `None` if the pod is never evicted.
    ///
    /// As in Kubernetes, only the first toleration that fits counts.
    pub fn eviction_delay(&self, taint: &Taint) -> Option<Span> {
        let Some(toleration) = self
            .tolerations
            .iter()
            .find(|toleration| toleration.tolerates(taint))
        else {
            return Some(Span::ZERO);
        };
        Some(Span::seconds(toleration.toleration_seconds?.max(0)))
    }

    /// The terms of the required node affinity, if the pod has any. A node must match one term.
    pub fn affinity_terms(&self) -> Option<&[Term]> {
        let node_affinity = self.affinity.as_ref()?.node_affinity.as_ref()?;
        Some(&node_affinity.required.as_ref()?.terms)
    }

    /// Whether the node selector and the required node affinity allow this node.
    pub fn selects(&self, node: &Node) -> bool {
        let labels = &node.metadata.labels;
        let fits_selector = self
            .node_selector
            .iter()
            .all(|(key, value)| labels.get(key) == Some(value));

        let fits_term = |term: &Term| {
            term.match_expressions
                .iter()
                .all(|rule| rule.matches(labels.get(&rule.key)))
                && term
                    .match_fields
                    .iter()
                    .all(|rule| rule.matches(Some(node.name())))
        };
        let fits_affinity = self
            .affinity_terms()
            .is_none_or(|terms| terms.iter().any(fits_term));

        fits_selector && fits_affinity
    }

    /// Whether the scheduler could choose this node. Capacity is not checked.
    pub fn may_be_scheduled_on(&self, node: &Node) -> bool {
        let is_cordoned = node.spec.unschedulable == Some(true);
        let mut hard_taints = node
            .spec
            .taints
            .iter()
            .filter(|taint| taint.effect != "PreferNoSchedule");

        !is_cordoned && self.selects(node) && hard_taints.all(|taint| self.tolerates(taint))
    }

    /// Whether the pod could get this node when the node is Ready. Capacity and ports are not
    /// checked.
    pub fn could_go_to(&self, node: &Node) -> bool {
        if let Some(name) = &self.node_name {
            return name == node.name();
        }

        let taints = node.lasting_taints();
        let mut barriers = taints
            .iter()
            .filter(|taint| taint.effect != "PreferNoSchedule");
        self.selects(node) && barriers.all(|taint| self.tolerates(taint))
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations
            .iter()
            .any(|toleration| toleration.tolerates(taint))
    }

    /// Whether the pod must not share a node with certain other pods, often pods of its own
    /// workload.
    pub fn has_required_anti_affinity(&self) -> bool {
        let anti_affinity = self
            .affinity
            .as_ref()
            .and_then(|affinity| affinity.pod_anti_affinity.as_ref());
        anti_affinity.is_some_and(|rules| !rules.required.is_empty())
    }

    /// Whether both pods use the same host port.
    pub fn shares_a_host_port_with(&self, other: &Self) -> bool {
        self.host_ports()
            .any(|port| other.host_ports().any(|theirs| theirs == port))
    }

    /// The pod's tolerations, changed so that no outage evicts the pod.
    pub fn tolerations_for_any_outage(&self) -> Vec<Toleration> {
        let unlimited = [UNREACHABLE, NOT_READY].map(|key| Toleration::of(&Taint::no_execute(key)));
        let is_replaced = |old: &Toleration| {
            unlimited
                .iter()
                .any(|new| new.key == old.key && new.effect == old.effect)
        };
        let kept = self.tolerations.iter().filter(|old| !is_replaced(old));

        // The new tolerations go first, because the first toleration that fits decides.
        unlimited.iter().chain(kept).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn the_first_fitting_toleration_decides() {
        let taint = Taint::no_execute(UNREACHABLE);
        let delay = |tolerations| {
            let spec: PodSpec = from_value(json!({"tolerations": tolerations})).unwrap();
            spec.eviction_delay(&taint)
        };
        let limited = json!({"key": UNREACHABLE, "operator": "Exists", "tolerationSeconds": 20});
        assert_eq!(delay(json!([])), Some(Span::ZERO));
        assert_eq!(
            delay(json!([limited, {"operator": "Exists"}])),
            Some(Span::seconds(20))
        );
        assert_eq!(delay(json!([{"operator": "Exists"}, limited])), None);
        assert_eq!(
            delay(json!([{"operator": "Exists", "effect": "NoSchedule"}])),
            Some(Span::ZERO)
        );
    }
}
