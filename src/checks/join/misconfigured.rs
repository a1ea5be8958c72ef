use super::certificates::join_again;
use super::mismatches;
use crate::checks::evidence::{self, edgecore_on};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, Logged, UNNAMED_NODE};
use crate::kubeedge::names::EDGECORE_YAML;
use crate::kubeedge::{Fault, defect};
use crate::model::ObjectRef;
use crate::model::kinds::workload::DAEMON_SET;
use crate::model::settings::EdgecoreSettings;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::EdgecoreMisconfigured,
    explanation: Explanation {
        severity: "error; warning if edgecore still runs",
        summary: "A setting of edgecore is wrong, or something on its node is in the way.",
        meaning: "edgecore.yaml does not parse, or has a value that edgecore refuses, a key \
            that this release ignores, or a setting that cloudcore's contradict. Or a kubelet \
            or kube-proxy runs on the node, or an application finds no metaserver.",
        mechanism: "edgecore ignores any key that it does not know, and many keys moved with \
            v1.12.0 and v1.16.0. Several modules work only if their counterpart in cloudcore \
            is on.",
        releases: "All.",
        defects: &[&defect::KUBE_PROXY_BLOCKS_START],
        look_alikes: "A key that kubectl-edge does not know is no finding. Neither is an old \
            key whose value is in force anyway.",
        fix: "Change what the finding names. edgecore reads its file only when it starts.",
        guards: &[Guard::CloudcoreStart, Guard::EdgecoreRestart],
    },
    needs: &[Need::Logs],
    also_reads: &[Need::CloudcoreSettings],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let logged = evidence::logged(fleet, CHECK.code);
    let of_nodes = logged
        .iter()
        .filter(|logged| !logged.is_from_cloudcore() || logged.node().is_some());

    let mut findings: Vec<_> = of_nodes.map(|logged| from_log(fleet, logged)).collect();
    for settings in &fleet.snapshot.edge_settings {
        findings.extend(bad_keys(fleet, settings));
        findings.extend(ignored_keys(fleet, settings));
        findings.extend(mismatches::with_cloudcore(fleet, settings));
    }
    findings
}

fn from_log(fleet: &Fleet, logged: &Logged) -> Finding {
    let subject = edgecore_on(logged.node());

    let (message, remedy) = match logged.fault() {
        Fault::KubeletRuns => (
            format!("{subject} does not start while a kubelet runs there."),
            Remedy::new(
                "Stop the kubelet. If the device is a node of a cluster, that takes it out.",
            )
            .fix(fleet, [Action::DisableKubelet]),
        ),
        Fault::KubeProxyRuns => (
            format!("{subject} does not start while kube-proxy runs there."),
            Remedy::new(
                "Keep the DaemonSet kube-proxy off edge nodes; doctor prints that patch \
                when it reads the cluster. Then stop its container on the device.",
            )
            .look(fleet.kubectl(&[
                "edge",
                "doctor",
                "--only",
                Code::DaemonsetNotForEdge.name(),
            ])),
        ),
        Fault::NameNotInCertificate => (
            format!("The certificate of {subject} is for another node name."),
            join_again(fleet, "", logged.node()),
        ),
        // Only the line about the directory has a path.
        Fault::EarlierInstall if logged.values().path.is_some() => (
            format!("keadm cannot install {subject}: an earlier try has left its files."),
            Remedy::new("Join again.").fix(fleet, [Action::ClearFailedJoin]),
        ),
        Fault::EarlierInstall => (
            format!("keadm cannot install {subject}: an edgecore runs on that device already."),
            Remedy::new(
                "See whether that node is connected. If it is, the device has joined, and there \
                 is nothing to do. If it is not, give edgecore's log to doctor. To join again all \
                 the same, stop edgecore and move /etc/kubeedge away first.",
            )
            .look_on_device("journalctl -u edgecore --no-pager -n 100")
            .look(fleet.kubectl(&["edge", "nodes"])),
        ),
        Fault::NodeExists => (
            format!(
                "keadm cannot install {subject}: a Node of that name exists, or cloudcore \
                could not tell."
            ),
            Remedy::new(
                "Join under another name with --edgenode-name. Delete the old Node only \
                if its device is gone for good.",
            )
            .look(fleet.kubectl(&["edge", "nodes"])),
        ),
        Fault::NoMetaserver => (
            format!("An application finds no metaserver of {subject} on port 10550."),
            Remedy::new(format!(
                "Set modules.metaManager.metaServer.enable to true in \
                {EDGECORE_YAML}, and restart edgecore. cloudcore needs \
                modules.dynamicController.enable too."
            ))
            .fix(
                fleet,
                [
                    Action::EditEdgecore,
                    Action::restart_edgecore(logged.node()),
                ],
            ),
        ),
        _ => {
            let file = logged.values().path.as_deref().unwrap_or(EDGECORE_YAML);
            (
                format!(
                    "{subject} does not start: {}.",
                    evidence::describe_bad_file(logged)
                ),
                Remedy::new(format!("Correct that in {file}.")),
            )
        }
    };

    let severity = if logged.fault() == Fault::NoMetaserver {
        Severity::Warning
    } else {
        Severity::Error
    };
    let mut finding = Finding::of_logged_node(fleet, CHECK.code, severity, logged, message, remedy);
    if logged.fault() == Fault::KubeProxyRuns {
        let daemon_set = ObjectRef::new(&DAEMON_SET, Some("kube-system"), "kube-proxy");
        finding = finding.suspecting_of(Code::DaemonsetNotForEdge, daemon_set);
    }
    finding
}

fn bad_keys(fleet: &Fleet, settings: &EdgecoreSettings) -> Vec<Finding> {
    let (severity, effect) = if evidence::is_connected(fleet, settings) {
        (Severity::Warning, "will not work after its next start")
    } else {
        (Severity::Error, "cannot work")
    };

    let findings = settings.bad_keys.iter().map(|bad| {
        let message = format!(
            "{} {effect} with these settings: {}.",
            edgecore_on(settings.node.as_deref()),
            bad.describe()
        );
        Finding::of_settings(
            CHECK.code,
            severity,
            settings,
            &bad.key,
            message,
            Remedy::new(format!("Correct that in {EDGECORE_YAML}.")),
        )
    });
    findings.collect()
}

fn ignored_keys(fleet: &Fleet, settings: &EdgecoreSettings) -> Vec<Finding> {
    let node = settings.node.as_deref();
    let minor = fleet
        .edgecore_of(node.unwrap_or(UNNAMED_NODE))
        .map_or(settings.least_minor, |release| release.minor);

    let ignored = settings
        .moved_keys
        .iter()
        .filter(|key| minor >= key.ignored_from_minor);
    let findings = ignored.map(|key| {
        let message = format!(
            "{} ignores {}, which moved with v1.{}.",
            edgecore_on(node),
            key.from,
            key.ignored_from_minor
        );
        let shape = if key.to.ends_with("clusterDNS") {
            ", as a list"
        } else {
            ""
        };
        let remedy = Remedy::new(format!(
            "Move its value to {}{shape}, and restart edgecore.",
            key.to
        ))
        .fix(
            fleet,
            [Action::EditEdgecore, Action::restart_edgecore(node)],
        );
        Finding::of_settings(
            CHECK.code,
            Severity::Warning,
            settings,
            &key.from,
            message,
            remedy,
        )
    });
    findings.collect()
}
