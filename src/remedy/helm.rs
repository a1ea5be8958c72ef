//! `helm upgrade` for cloudcore's release, as a line that works on Helm 3 and on Helm 4.

use std::collections::BTreeMap;

use super::Setting;
use crate::fleet::{Fleet, Installation, Method, quoted};
use crate::kubeedge::names::CLOUDCORE;
use crate::kubeedge::{Version, chart};
use crate::model::REDACTED;

/// Turns off Helm 4's server-side apply, which finds conflicts because cloudcore writes its own
/// ConfigMap at each start. `--force-conflicts` does not help: Helm 4 refuses that flag for a
/// release that Helm 3 or keadm has written.
const AS_HELM_3: &str = "$(helm version --short | grep -q '^v3' || echo --server-side=false)";

/// Helm's values, by their paths.
pub(super) type Values = BTreeMap<String, String>;

pub(super) struct Helm<'a> {
    release_name: &'a str,
    namespace: &'a str,
    /// The release of KubeEdge whose chart is used.
    chart_release: Version,
    chart_directory: &'static str,
    /// Flags that make Helm reach the cluster that was read.
    connection: Vec<String>,
}

impl<'a> Helm<'a> {
    /// The builder of Helm commands for this installation. `None` unless Helm installed cloudcore,
    /// and a command is sure to change the right Helm release.
    pub fn of(
        fleet: &Fleet,
        installation: &Installation<'a>,
        chart_release: Option<Version>,
    ) -> Option<Self> {
        let Method::Helm { release_name } = installation.method else {
            return None;
        };
        let chart_release = chart_release?;

        Some(Self {
            release_name,
            namespace: installation.namespace,
            chart_release,
            chart_directory: chart::directory(chart_release)?,
            connection: connection_flags(&fleet.snapshot.origin.flags)?,
        })
    }

    pub fn fetch_chart(&self) -> String {
        let checkout = self.checkout();
        format!(
            "test -d {checkout} || git clone --depth 1 --branch {} {} {checkout}",
            self.chart_release,
            chart::REPOSITORY
        )
    }

    /// Changes these values, and keeps all others.
    pub fn set(&self, values: &Values) -> String {
        self.upgrade("--reuse-values", values)
    }

    /// Upgrades to another chart. The new chart has values that the old chart lacked, so the
    /// upgrade must start from the new chart's defaults.
    pub fn change_chart(&self, values: &Values) -> String {
        self.upgrade("--reset-then-reuse-values", values)
    }

    /// Opens the release's values in an editor, and then applies them.
    pub fn edit_values(&self, also_set: &Values) -> Vec<String> {
        let file = format!("{}/my-values.yaml", self.checkout());
        let get = self.helm(&["get", "values", self.release_name, "-o", "yaml"]);

        vec![
            self.fetch_chart(),
            format!("{get} > {file} && ${{EDITOR:-vi}} {file}"),
            self.upgrade(&format!("--reuse-values -f {file}"), also_set),
        ]
    }

    fn upgrade(&self, flags: &str, values: &Values) -> String {
        let chart = format!("{}/{}", self.checkout(), self.chart_directory);
        let mut line = format!(
            "{} {flags}",
            self.helm(&["upgrade", self.release_name, &chart])
        );
        for (path, value) in values {
            line += &format!(" --set {}", quoted(&format!("{path}={value}")));
        }
        line += &format!(" {AS_HELM_3}");

        if self.release_name == CLOUDCORE {
            return line;
        }
        // The release may belong to a larger chart that includes KubeEdge's chart. Helm would then
        // delete all the other parts, so check the chart's name first.
        let filter = format!("^{}$", self.release_name);
        let list = self.helm(&["list", "--filter", &filter, "-o", "yaml"]);
        format!("{list} | grep 'chart: cloudcore-[0-9]' && {line}")
    }

    /// A note that says why the command from [`Self::upgrade`] may do nothing.
    pub fn note(&self) -> Option<String> {
        (self.release_name != CLOUDCORE).then(|| {
            format!(
                "If the Helm release {} is of a chart other than cloudcore, the command changes \
                 nothing: set the same values in that chart.",
                self.release_name
            )
        })
    }

    fn checkout(&self) -> String {
        format!("kubeedge-{}", self.chart_release)
    }

    fn helm(&self, arguments: &[&str]) -> String {
        let connection = self.connection.iter().map(String::as_str);
        let words = arguments
            .iter()
            .copied()
            .chain(["-n", self.namespace])
            .chain(connection);
        format!("helm {}", Vec::from_iter(words.map(quoted)).join(" "))
    }
}

/// The Helm values for these settings. `None` if the chart has no value for one of the settings.
pub(super) fn values_of(settings: &[Setting], release: Option<Version>) -> Option<Values> {
    let mut values = Values::new();
    for setting in settings {
        for (key, value) in setting.keys() {
            values.insert(chart::value_for(&key, release)?, value.for_helm());
        }

        let of_other_parts: &[_] = match setting {
            Setting::ControllerManager => &[("controllerManager.enable", "true")],
            Setting::IptablesManager => &[
                ("iptablesManager.enable", "true"),
                ("iptablesManager.mode", "external"),
            ],
            Setting::IptablesManagerEverywhere => {
                &[("iptablesManager.tolerations[0].operator", "Exists")]
            }
            Setting::Module(_) | Setting::NodeLimit(_) | Setting::Addresses(_) => &[],
        };
        values.extend(
            of_other_parts
                .iter()
                .map(|(path, value)| (path.to_string(), value.to_string())),
        );
    }

    // The chart's own default can be the tag of an older release.
    if let Some(release) = release
        && settings.contains(&Setting::ControllerManager)
    {
        values.insert("controllerManager.image.tag".into(), release.to_string());
    }
    Some(values)
}

/// The current settings that differ from the chart's defaults, as Helm values. A setting may have
/// been changed by hand, and a Helm upgrade without these values would undo the change.
pub(super) fn values_in_force(fleet: &Fleet, installation: &Installation) -> Values {
    let mut values = Values::new();

    // Keep the current image, or Helm would start a different cloudcore.
    let image = installation
        .image()
        .filter(|image| !image.contains(REDACTED));
    if let Some((repository, tag)) = image.and_then(split_image) {
        values.insert("cloudCore.image.tag".into(), tag.into());
        if repository != chart::CLOUDCORE_IMAGE {
            values.insert("cloudCore.image.repository".into(), repository.into());
        }
    }
    if let Some(deployment) = installation
        .deployment
        .filter(|deployment| deployment.desired() != 1)
    {
        values.insert(
            "cloudCore.replicaCount".into(),
            deployment.desired().to_string(),
        );
    }

    let Some(settings) = fleet.snapshot.cloudcore_settings() else {
        return values;
    };
    let hub = settings.hub.as_ref();
    let if_on = |is_on: Option<bool>| (is_on == Some(true)).then(|| "true".to_owned());
    let node_limit = settings
        .node_limit
        .filter(|limit| *limit != chart::NODE_LIMIT);
    let websocket_port = hub
        .and_then(|hub| hub.websocket_port)
        .filter(|port| *port != chart::WEBSOCKET_PORT);
    let keys = [
        (
            "modules.cloudHub.websocket.port",
            websocket_port.map(|port| port.to_string()),
        ),
        (
            "modules.cloudHub.nodeLimit",
            node_limit.map(|limit| limit.to_string()),
        ),
        (
            "modules.cloudStream.enable",
            (settings.cloud_stream == Some(false)).then(|| "false".into()),
        ),
        (
            "modules.dynamicController.enable",
            if_on(settings.dynamic_controller),
        ),
        ("modules.router.enable", if_on(hub.map(|hub| hub.router))),
        (
            "modules.taskManager.enable",
            if_on(hub.map(|hub| hub.task_manager)),
        ),
        (
            "featureGates.requireAuthorization",
            if_on(hub.map(|hub| hub.requires_authorization)),
        ),
    ];
    for (key, value) in keys {
        values.extend(chart::value_for(key, installation.release).zip(value));
    }
    let addresses = Setting::Addresses(fleet.advertised_addresses().to_vec());
    values.extend(values_of(&[addresses], installation.release).unwrap_or_default());
    values
}

/// Splits an image into repository and tag, which the chart joins with a colon.
fn split_image(image: &str) -> Option<(&str, &str)> {
    let name_start = image.rfind('/').map_or(0, |slash| slash + 1);
    let colon = name_start + image[name_start..].find(':')?;
    Some((&image[..colon], &image[colon + 1..]))
}

/// Translates kubectl's connection flags into Helm's. `None` if Helm has no matching flag, because
/// Helm might then reach another cluster.
fn connection_flags(kubectl_flags: &[String]) -> Option<Vec<String>> {
    let mut flags = Vec::new();
    let mut words = kubectl_flags.iter();

    while let Some(flag) = words.next() {
        let helms = match flag.as_str() {
            "--kubeconfig" => "--kubeconfig",
            "--context" => "--kube-context",
            "--server" => "--kube-apiserver",
            "--tls-server-name" => "--kube-tls-server-name",
            "--certificate-authority" => "--kube-ca-file",
            "--as" => "--kube-as-user",
            "--as-group" => "--kube-as-group",
            "--insecure-skip-tls-verify" => {
                flags.push("--kube-insecure-skip-tls-verify".to_owned());
                continue;
            }
            _ => return None,
        };
        flags.extend([helms.to_owned(), words.next()?.clone()]);
    }
    Some(flags)
}
