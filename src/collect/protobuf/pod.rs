//! The fields of a pod that the model has, by their numbers in Kubernetes' `generated.proto`.

use super::message::Field;
use super::message::Type::{
    Bool, Inline, ListOf, ListOfTexts, MapOfTexts, NonZero, Number, Object, Text, Timestamp,
};

pub const POD: &[Field] = &[
    Field(1, "metadata", Object(META)),
    Field(2, "spec", Object(SPEC)),
    Field(3, "status", Object(STATUS)),
];

/// Only what names a pod.
pub const NAMES: &[Field] = &[Field(1, "metadata", Object(NAME_AND_NAMESPACE))];
const NAME_AND_NAMESPACE: &[Field] = &[Field(1, "name", Text), Field(3, "namespace", Text)];

const META: &[Field] = &[
    Field(1, "name", Text),
    Field(3, "namespace", Text),
    Field(5, "uid", Text),
    Field(6, "resourceVersion", Text),
    Field(7, "generation", NonZero),
    Field(8, "creationTimestamp", Timestamp),
    Field(9, "deletionTimestamp", Timestamp),
    Field(10, "deletionGracePeriodSeconds", Number),
    Field(11, "labels", MapOfTexts),
    Field(12, "annotations", MapOfTexts),
    Field(13, "ownerReferences", ListOf(OWNER)),
    Field(14, "finalizers", ListOfTexts),
    Field(17, "managedFields", ListOf(&[Field(4, "time", Timestamp)])),
];

const OWNER: &[Field] = &[
    Field(1, "kind", Text),
    Field(3, "name", Text),
    Field(6, "controller", Bool),
];

const SPEC: &[Field] = &[
    Field(1, "volumes", ListOf(&[Field(2, "", Inline(VOLUME))])),
    Field(2, "containers", ListOf(CONTAINER)),
    Field(7, "nodeSelector", MapOfTexts),
    Field(8, "serviceAccountName", Text),
    Field(10, "nodeName", Text),
    Field(15, "imagePullSecrets", ListOf(NAME)),
    Field(18, "affinity", Object(AFFINITY)),
    Field(20, "initContainers", ListOf(CONTAINER)),
    Field(22, "tolerations", ListOf(TOLERATION)),
    Field(28, "readinessGates", ListOf(READINESS_GATE)),
];

const NAME: &[Field] = &[Field(1, "name", Text)];
const READINESS_GATE: &[Field] = &[Field(1, "conditionType", Text)];

const VOLUME: &[Field] = &[
    Field(2, "emptyDir", Object(&[Field(1, "medium", Text)])),
    Field(6, "secret", Object(SECRET_VOLUME)),
    Field(10, "persistentVolumeClaim", Object(CLAIM)),
    Field(19, "configMap", Object(FILES)),
    Field(26, "projected", Object(PROJECTED)),
];

const SECRET_VOLUME: &[Field] = &[Field(1, "secretName", Text), Field(4, "optional", Bool)];
const CLAIM: &[Field] = &[Field(1, "claimName", Text)];
const FILES: &[Field] = &[Field(1, "", Inline(NAME)), Field(4, "optional", Bool)];
const PROJECTED: &[Field] = &[Field(1, "sources", ListOf(PROJECTION))];

const PROJECTION: &[Field] = &[
    Field(1, "secret", Object(FILES)),
    Field(3, "configMap", Object(FILES)),
];

const CONTAINER: &[Field] = &[
    Field(1, "name", Text),
    Field(2, "image", Text),
    Field(6, "ports", ListOf(&[Field(2, "hostPort", NonZero)])),
    Field(7, "env", ListOf(VARIABLE)),
    Field(10, "livenessProbe", Object(PROBE)),
    Field(11, "readinessProbe", Object(PROBE)),
    Field(19, "envFrom", ListOf(VARIABLES_FROM)),
    Field(22, "startupProbe", Object(PROBE)),
];

const PROBE: &[Field] = &[
    Field(2, "initialDelaySeconds", NonZero),
    Field(4, "periodSeconds", NonZero),
    Field(6, "failureThreshold", NonZero),
];

const VARIABLE: &[Field] = &[Field(3, "valueFrom", Object(VALUE_FROM))];

const VALUE_FROM: &[Field] = &[
    Field(3, "configMapKeyRef", Object(KEY)),
    Field(4, "secretKeyRef", Object(KEY)),
];

const VARIABLES_FROM: &[Field] = &[
    Field(2, "configMapRef", Object(ALL_KEYS)),
    Field(3, "secretRef", Object(ALL_KEYS)),
];

const KEY: &[Field] = &[Field(1, "", Inline(NAME)), Field(3, "optional", Bool)];
const ALL_KEYS: &[Field] = &[Field(1, "", Inline(NAME)), Field(2, "optional", Bool)];

const TOLERATION: &[Field] = &[
    Field(1, "key", Text),
    Field(2, "operator", Text),
    Field(3, "value", Text),
    Field(4, "effect", Text),
    Field(5, "tolerationSeconds", Number),
];

const AFFINITY: &[Field] = &[
    Field(1, "nodeAffinity", Object(NODE_AFFINITY)),
    Field(3, "podAntiAffinity", Object(POD_ANTI_AFFINITY)),
];

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const NODE_AFFINITY: &[Field] = &[Field(1, REQUIRED, Object(NODE_SELECTOR))];
const POD_ANTI_AFFINITY: &[Field] = &[Field(1, REQUIRED, ListOf(POD_TERM))];
const POD_TERM: &[Field] = &[Field(3, "topologyKey", Text)];
const NODE_SELECTOR: &[Field] = &[Field(1, "nodeSelectorTerms", ListOf(NODE_TERM))];

const NODE_TERM: &[Field] = &[
    Field(1, "matchExpressions", ListOf(REQUIREMENT)),
    Field(2, "matchFields", ListOf(REQUIREMENT)),
];

const REQUIREMENT: &[Field] = &[
    Field(1, "key", Text),
    Field(2, "operator", Text),
    Field(3, "values", ListOfTexts),
];

const STATUS: &[Field] = &[
    Field(1, "phase", Text),
    Field(2, "conditions", ListOf(CONDITION)),
    Field(3, "message", Text),
    Field(4, "reason", Text),
    Field(5, "hostIP", Text),
    Field(6, "podIP", Text),
    Field(7, "startTime", Timestamp),
    Field(8, "containerStatuses", ListOf(CONTAINER_STATUS)),
    Field(10, "initContainerStatuses", ListOf(CONTAINER_STATUS)),
];

const CONDITION: &[Field] = &[
    Field(1, "type", Text),
    Field(2, "status", Text),
    Field(4, "lastTransitionTime", Timestamp),
    Field(5, "reason", Text),
    Field(6, "message", Text),
];

const CONTAINER_STATUS: &[Field] = &[
    Field(1, "name", Text),
    Field(2, "state", Object(STATE)),
    Field(3, "lastState", Object(STATE)),
    Field(4, "ready", Bool),
    Field(5, "restartCount", Number),
    Field(9, "started", Bool),
];

const STATE: &[Field] = &[
    Field(1, "waiting", Object(WAITING)),
    Field(2, "running", Object(&[Field(1, "startedAt", Timestamp)])),
    Field(3, "terminated", Object(TERMINATED)),
];

const WAITING: &[Field] = &[Field(1, "reason", Text), Field(2, "message", Text)];

const TERMINATED: &[Field] = &[
    Field(1, "exitCode", Number),
    Field(3, "reason", Text),
    Field(4, "message", Text),
    Field(5, "startedAt", Timestamp),
    Field(6, "finishedAt", Timestamp),
];

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use crate::model::kinds::pod::Pod;
    use crate::model::registry::canary;

    fn field_names(value: &Value, names: &mut Vec<String>) {
        for (name, member) in value.as_object().into_iter().flatten() {
            names.push(name.clone());
            if !["labels", "annotations", "nodeSelector"].contains(&name.as_str()) {
                field_names(member.get(0).unwrap_or(member), names);
            }
        }
    }

    /// Catches a field that was added to the model but not to this file. A live test compares the
    /// values.
    #[test]
    fn every_field_of_the_model_is_declared() {
        let (source, _tests) = include_str!("pod.rs").split_once("#[cfg(test)]").unwrap();
        let mut names = Vec::new();
        field_names(&canary::filled::<Pod>(), &mut names);

        // Only the conditions of Nodes have a heartbeat.
        names.retain(|name| !source.contains(&format!("{name:?}")) && name != "lastHeartbeatTime");
        assert_eq!(names, [""; 0]);
    }
}
