//! What a remedy can set in cloudcore's installation.

use std::net::IpAddr;

use crate::model::Text;

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// Turns on this module of cloudcore.
    Module(&'static str),
    NodeLimit(u32),
    /// All IP addresses and names that cloudcore's certificate is to have.
    Addresses(Vec<Text>),
    /// Runs kubeedge-controller-manager.
    ControllerManager,
    /// Runs the iptables manager as a DaemonSet.
    IptablesManager,
    /// Lets the iptables manager run on every host, whatever its taints.
    IptablesManagerEverywhere,
}

/// The value of a key in `cloudcore.yaml`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum KeyValue {
    One(String),
    List(Vec<Text>),
}

impl Setting {
    /// Whether this setting includes every change that `other` makes.
    pub(super) fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Addresses(own), Self::Addresses(other)) => {
                other.iter().all(|address| own.contains(address))
            }
            _ => self == other,
        }
    }

    /// The keys of `cloudcore.yaml` that this setting changes, with their values.
    pub(super) fn keys(&self) -> Vec<(String, KeyValue)> {
        let one =
            |key: &str, value: &str| vec![(format!("modules.{key}"), KeyValue::One(value.into()))];

        match self {
            Self::Module(module) => one(&format!("{module}.enable"), "true"),
            Self::NodeLimit(limit) => one("cloudHub.nodeLimit", &limit.to_string()),
            Self::Addresses(addresses) => {
                let (ips, names): (Vec<_>, Vec<_>) = addresses
                    .iter()
                    .cloned()
                    .partition(|address| address.parse::<IpAddr>().is_ok());
                let lists = [("advertiseAddress", ips), ("dnsNames", names)].into_iter();
                lists
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(key, list)| (format!("modules.cloudHub.{key}"), KeyValue::List(list)))
                    .collect()
            }
            Self::ControllerManager | Self::IptablesManager | Self::IptablesManagerEverywhere => {
                Vec::new()
            }
        }
    }

    /// Instructions for an installation without Helm, if the setting is about a program that runs
    /// beside cloudcore.
    pub(super) fn without_helm(&self) -> Option<&'static str> {
        match self {
            Self::ControllerManager => Some(
                "The manifests of kubeedge-controller-manager are in build/controllermanager in the source of cloudcore's release.",
            ),
            Self::IptablesManager => Some(
                "The manifests of the iptables manager are in build/iptablesmanager in the source of cloudcore's release. \
                 Or set modules.iptablesManager.mode to internal, if cloudcore runs on the API \
                 server's host and with that host's network.",
            ),
            Self::IptablesManagerEverywhere => {
                Some("Give its pods the toleration `operator: Exists`.")
            }
            Self::Module(_) | Self::NodeLimit(_) | Self::Addresses(_) => None,
        }
    }
}

impl KeyValue {
    pub fn in_yaml(&self) -> String {
        match self {
            Self::One(value) => value.clone(),
            Self::List(items) => serde_json::json!(items).to_string(),
        }
    }

    /// The value in the syntax of `helm --set`.
    pub fn for_helm(&self) -> String {
        match self {
            Self::One(value) => value.clone(),
            Self::List(items) => {
                // Quote an item such as `*.example.com`. The chart writes each item without quotes,
                // and YAML reads a leading `*` as an alias.
                let items: Vec<_> = items
                    .iter()
                    .map(|item| {
                        if item.starts_with('*') {
                            format!("\"{item}\"")
                        } else {
                            item.to_string()
                        }
                    })
                    .collect();
                format!("{{{}}}", items.join(","))
            }
        }
    }
}
