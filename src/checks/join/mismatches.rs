//! edgecore settings that conflict with other edgecore settings, or with cloudcore's settings.

use crate::checks::evidence::{self, edgecore_on};
use crate::checks::{Code, Finding, Severity};
use crate::fleet::{Fleet, Installation, Port};
use crate::kubeedge::names::NODE_PORT_OFFSET;
use crate::model::settings::{CloudHub, CloudcoreSettings, EdgecoreSettings};
use crate::remedy::Action;
use crate::remedy::Remedy;
use crate::remedy::Setting;

/// edgeStream forwards every request of the tunnel to this port.
const READ_ONLY_PORT: u32 = 10350;

struct Mismatch {
    /// The setting's path under `modules`. The path becomes part of the finding's id.
    key: &'static str,
    severity: Severity,
    /// The rest of the message, after the words `edgecore on node NAME`.
    problem: String,
    change: String,
    /// The cloudcore module to turn on, if the fix is in cloudcore and not on the node.
    module: Option<&'static str>,
}

impl Mismatch {
    fn warning(key: &'static str, problem: impl Into<String>, change: impl Into<String>) -> Self {
        Self {
            key,
            severity: Severity::Warning,
            problem: problem.into(),
            change: change.into(),
            module: None,
        }
    }
}

pub(super) fn with_cloudcore(fleet: &Fleet, edge: &EdgecoreSettings) -> Vec<Finding> {
    let installation = fleet.installation();
    let mut mismatches = within_the_file(edge, &installation);
    if let Some(cloud) = fleet.snapshot.cloudcore_settings()
        && let Some(hub) = &cloud.hub
    {
        mismatches.extend(of_modules(edge, cloud, hub));
        if !evidence::is_connected(fleet, edge) {
            mismatches.extend(of_the_link(edge, hub, &installation));
        }
    }

    let findings = mismatches.into_iter().map(|mismatch| {
        let message = format!(
            "{} {}.",
            edgecore_on(edge.node.as_deref()),
            mismatch.problem
        );
        let remedy = Remedy::new(mismatch.change);
        let remedy = match mismatch.module {
            Some(module) => {
                let turn_on = Action::SetCloudcore(vec![Setting::Module(module)]);
                remedy.fix(fleet, [turn_on, Action::RestartCloudcore])
            }
            None => remedy
                .and("After a change of edgecore.yaml, restart edgecore.")
                .fix(
                    fleet,
                    [
                        Action::EditEdgecore,
                        Action::restart_edgecore(edge.node.as_deref()),
                    ],
                ),
        };
        Finding::of_settings(
            Code::EdgecoreMisconfigured,
            mismatch.severity,
            edge,
            mismatch.key,
            message,
            remedy,
        )
    });
    findings.collect()
}

fn within_the_file(edge: &EdgecoreSettings, installation: &Installation) -> Vec<Mismatch> {
    let mut mismatches = Vec::new();
    let Some(stream) = &edge.stream else {
        return mismatches;
    };

    if stream.is_loopback
        && let Some(websocket) = edge.websocket.as_ref().filter(|server| !server.is_loopback)
    {
        mismatches.push(Mismatch::warning(
            "edgeStream.server",
            format!(
                "opens its tunnel to {stream}, which is the device itself, so kubectl \
                logs and exec fail"
            ),
            format!(
                "Set modules.edgeStream.server to {}:{}.",
                websocket.host,
                installation.port_to_dial(Port::Tunnel, websocket.port)
            ),
        ));
    }
    if let Some(port) = edge
        .read_only_port
        .filter(|port| *port != READ_ONLY_PORT && *port != 0)
    {
        mismatches.push(Mismatch::warning(
            "edged.readOnlyPort",
            format!("serves logs on port {port}, where its tunnel does not look for them"),
            format!("Set modules.edged.tailoredKubeletConfig.readOnlyPort to {READ_ONLY_PORT}."),
        ));
    }
    mismatches
}

fn of_modules(edge: &EdgecoreSettings, cloud: &CloudcoreSettings, hub: &CloudHub) -> Vec<Mismatch> {
    let needs = |key, problem, module| Mismatch {
        module: Some(module),
        ..Mismatch::warning(
            key,
            problem,
            format!(
                "Turn modules.{key} off on the node. Or turn {module} on, and restart cloudcore."
            ),
        )
    };
    let mut mismatches = Vec::new();

    if edge.stream.is_some() && cloud.cloud_stream != Some(true) {
        mismatches.push(needs(
            "edgeStream",
            "has edgeStream on while cloudcore has cloudStream off, so kubectl logs and exec fail",
            "cloudStream",
        ));
    }
    if edge.metaserver == Some(true) && cloud.dynamic_controller != Some(true) {
        mismatches.push(needs(
            "metaManager.metaServer",
            "has its metaserver on while cloudcore \
            has dynamicController off, so its clients get no lists or watches",
            "dynamicController",
        ));
    }
    if edge.task_manager == Some(false) && hub.task_manager {
        mismatches.push(Mismatch::warning(
            "taskManager",
            "has taskManager off while cloudcore has it on, so node jobs never finish there",
            "Set modules.taskManager.enable to true in edgecore.yaml.",
        ));
    }
    if edge.metaserver == Some(true)
        && edge
            .requires_authorization
            .is_some_and(|on| on != hub.requires_authorization)
    {
        mismatches.push(Mismatch::warning(
            "requireAuthorization",
            "and cloudcore disagree on the feature gate requireAuthorization, so clients of the \
             metaserver are refused",
            "Give featureGates.requireAuthorization the same value in both files.",
        ));
    }
    if let Some(heartbeat) = edge
        .heartbeat_seconds
        .filter(|seconds| *seconds >= hub.keepalive_seconds)
    {
        mismatches.push(Mismatch::warning(
            "edgeHub.heartbeat",
            format!(
                "sends a heartbeat every {heartbeat}s, and cloudcore drops it after {}s \
                without one",
                hub.keepalive_seconds
            ),
            format!(
                "Set modules.edgeHub.heartbeat to {} or less.",
                (hub.keepalive_seconds / 2).max(1)
            ),
        ));
    }
    mismatches
}

fn of_the_link(
    edge: &EdgecoreSettings,
    hub: &CloudHub,
    installation: &Installation,
) -> Vec<Mismatch> {
    let servers = [
        (
            "edgeHub.websocket.server",
            &edge.websocket,
            hub.websocket_port,
        ),
        ("edgeHub.quic.server", &edge.quic, hub.quic_port),
        (
            "edgeHub.httpServer",
            &edge.http_server,
            Some(hub.https_port),
        ),
        ("edgeStream.server", &edge.stream, Some(hub.tunnel_port)),
    ];

    let mut mismatches = Vec::new();
    for (key, server, port) in servers {
        match (server, port) {
            (Some(_), None) => mismatches.push(Mismatch {
                severity: Severity::Error,
                ..Mismatch::warning(
                    key,
                    format!("connects through modules.{key}, a protocol that cloudcore has off"),
                    "Turn on the same one of websocket and quic in both files.",
                )
            }),
            // This is only a warning, because a load balancer may map one port to another.
            (Some(server), Some(port))
                if server.port != port && server.port != port.saturating_add(NODE_PORT_OFFSET) =>
            {
                mismatches.push(Mismatch::warning(
                    key,
                    format!(
                        "dials {server} for modules.{key}, where cloudcore listens on port {port}"
                    ),
                    format!(
                        "Use port {}, unless a load balancer forwards that port.",
                        installation.outer_port(port, server.port)
                    ),
                ))
            }
            _ => {}
        }
    }
    mismatches
}
