//! `snapshot --anonymize`: every string is replaced, unless its field is known to hold only Kubernetes' own words.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};

use serde_json::{Map, Value, json};

use crate::checks::Code;
use crate::kubeedge::names::{
    CLOUD_ONLY_DAEMON_SETS, METASERVER_CLIENTS, RUNTIME_PHRASES, SHUTDOWN_PHRASE,
};
use crate::model::{ObjectRef, Time, annotation};
use crate::snapshot::{Observation, Signal};

const VOCABULARY: &[&str] = &[
    "apiVersion",
    "cloudcoreVersion",
    "effect",
    "group",
    "kind",
    "kubeletVersion",
    "kubernetesVersion",
    "objectAPIVersion",
    "objectKind",
    "objectResourceVersion",
    "operator",
    "phase",
    "plural",
    "reason",
    "resourceVersion",
    "shortNames",
    "signal",
    "status",
    "type",
];
/// Names that are the same in every cluster, and that checks look for.
const COMMON_NAMES: &[&str] = &[
    "",
    "cloudcore",
    "default",
    "false",
    "kube-node-lease",
    "kube-root-ca.crt",
    "kube-system",
    "kubeedge",
    "metadata.name",
    "true",
    "tunnelport",
];
const COMMON_DOMAINS: &[&str] = &[
    "kubernetes.io",
    "node.kubernetes.io",
    "node-role.kubernetes.io",
    "topology.kubernetes.io",
];

/// Aliases are numbered in order of appearance. A hash could be reversed by guessing names.
#[derive(Default)]
pub struct Aliases {
    names: HashMap<String, String>,
    addresses: HashMap<IpAddr, Ipv4Addr>,
}

impl Aliases {
    /// Takes the head of a snapshot, or one of its items.
    pub fn apply(&mut self, object: &mut Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
        let message = (kind == "Event")
            .then(|| self.event_message(&text(&object["reason"]), &text(&object["message"])));
        self.walk("", object);
        if let Some(message) = message {
            object["message"] = message.into();
        }
        if let Some((node, uid)) = name
            .rsplit_once('.')
            .filter(|_| kind.ends_with("ObjectSync"))
        {
            object["metadata"]["name"] = self.record_name(node, uid).into();
        }
    }

    fn record_name(&mut self, node: &str, uid: &str) -> String {
        format!("{}.{}", self.name(node), self.uid(uid))
    }

    /// A real UID is random and tells nothing, but a kubelet's Events give the node's name as its UID.
    fn uid(&mut self, uid: &str) -> String {
        if is_uuid(uid) {
            uid.into()
        } else {
            self.name(uid)
        }
    }

    fn walk(&mut self, field: &str, value: &mut Value) {
        match value {
            Value::Object(map) if matches!(field, "labels" | "nodeSelector" | "annotations") => {
                let entry = |(key, value): (&String, &Value)| {
                    self.entry(key, value.as_str().unwrap_or_default())
                };
                *map = map.iter().map(entry).collect();
            }
            Value::Object(members) => members
                .iter_mut()
                .for_each(|(key, value)| self.walk(key, value)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(field, item)),
            Value::String(text) if VOCABULARY.contains(&field) || text.parse::<Time>().is_ok() => {}
            Value::String(text) => {
                *text = match field {
                    "failures" => "a read failed".into(),
                    "gap" if text == "forbidden" => return,
                    "gap" => "not read".into(),
                    "uid" | "nodeUid" => self.uid(text),
                    "notes" => "A note was removed from this anonymized snapshot.".into(),
                    "message" => known_phrases(text),
                    "image" if text.contains("cloudcore") => {
                        format!("cloudcore:{}", release_tag(text).unwrap_or("unknown"))
                    }
                    "objects" | "unreadable" if let Some((node, uid)) = as_record_name(text) => {
                        self.record_name(node, uid)
                    }
                    _ => self.name(text),
                }
            }
            _ => {}
        }
    }

    fn entry(&mut self, key: &str, value: &str) -> (String, Value) {
        let value = match key {
            annotation::TUNNEL_PORTS => self.tunnel_record(value),
            annotation::IGNORE => {
                let codes: Vec<_> = value
                    .split(',')
                    .map(str::trim)
                    .filter(|code| Code::find(code).is_some())
                    .collect();
                if value == "false" || !codes.is_empty() {
                    codes.first().map_or(value.into(), |_| codes.join(","))
                } else {
                    "true".into()
                }
            }
            _ => self.name(value),
        };
        let is_ours = [annotation::TUNNEL_PORTS, annotation::IGNORE].contains(&key);
        (
            if is_ours { key.into() } else { self.name(key) },
            value.into(),
        )
    }

    fn tunnel_record(&mut self, record: &str) -> String {
        let record: Value = serde_json::from_str(record).unwrap_or_default();
        let ports = record["ipTunnelPort"].as_object().into_iter().flatten();
        let ports: Map<_, _> = ports
            .map(|(address, port)| (self.name(address), port.as_u64().into()))
            .collect();
        json!({"ipTunnelPort": ports}).to_string()
    }

    /// Only the messages that checks read are kept, rebuilt from the names in them.
    fn event_message(&mut self, reason: &str, message: &str) -> String {
        let Some(seen) = Observation::from_event_parts(reason, "Pod", "/", message) else {
            return if reason == "Shutdown" && message.contains("cancel") {
                "cancelled".into()
            } else {
                String::new()
            };
        };
        let [namespace, pod, node] = [
            seen.object.as_ref().and_then(ObjectRef::namespace),
            seen.object.as_ref().map(|pod| pod.name.as_str()),
            seen.node_name(),
        ]
        .map(|name| self.name(name.unwrap_or_default()));
        match (seen.signal, reason) {
            (Signal::DaemonPodFailed, _) => {
                format!(
                    "Found failed daemon pod {namespace}/{pod} on node {node}, will try to kill it"
                )
            }
            (_, "Scheduled") => format!("Assigned to {node}"),
            (_, "SuccessfulCreate") => format!("Created pod: {pod}"),
            (_, "TaintManagerEviction") => format!("Marking for deletion Pod {namespace}/{pod}"),
            _ => String::new(),
        }
    }

    fn name(&mut self, name: &str) -> String {
        let is_common_key = name
            .split_once('/')
            .is_some_and(|(domain, _)| COMMON_DOMAINS.contains(&domain));
        let is_small_number = name.len() < 4 && name.parse::<u8>().is_ok();
        if COMMON_NAMES.contains(&name) || is_common_key || is_small_number {
            return name.into();
        }
        if let Ok(address) = name.parse::<IpAddr>() {
            // 198.18.0.0/15 is set aside for tests.
            let next = Ipv4Addr::from(0xc612_0001 + self.addresses.len() as u32);
            return self.addresses.entry(address).or_insert(next).to_string();
        }
        let mut products = CLOUD_ONLY_DAEMON_SETS
            .iter()
            .chain(&METASERVER_CLIENTS)
            .chain(&["apiserver"]);
        let product = products
            .find(|product| name.starts_with(**product))
            .unwrap_or(&"name");
        let variant = if *product != "name" && name.contains("edge") {
            "-edge"
        } else {
            ""
        };
        let alias = format!("{product}{variant}-{}", self.names.len() + 1);
        self.names.entry(name.into()).or_insert(alias).clone()
    }
}

fn as_record_name(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once('.').filter(|(_, uid)| is_uuid(uid))
}

fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

fn release_tag(image: &str) -> Option<&str> {
    Some(image.split('@').next()?.rsplit_once(':')?.1)
        .filter(|tag| tag.parse::<crate::kubeedge::Version>().is_ok())
}

fn known_phrases(message: &str) -> String {
    let phrases = RUNTIME_PHRASES.iter().chain(&[SHUTDOWN_PHRASE]);
    phrases
        .filter(|phrase| message.contains(**phrase))
        .copied()
        .collect::<Vec<_>>()
        .join(", ")
}
