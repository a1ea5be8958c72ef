use crate::checks::Explanation;
use crate::checks::{Area, Check, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::Version;
use crate::kubeedge::names::METASERVER_CLIENTS;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::workload::DEPLOYMENT;
use crate::model::{HasMeta, ObjectRef};

pub static CHECK: Check = Check {
    name: "cloudcore-misconfigured",
    area: Area::Cloudcore,
    explanation: Explanation {
        severity: "warning",
        summary: "A setting in cloudcore.yaml does not fit this fleet.",
        meaning: "The sync controller is off, the edge nodes number 90% or more of \
            cloudHub.nodeLimit times the replicas, or a known metaserver client runs at the \
            edge while the dynamic controller is off.",
        mechanism: "Without the sync controller, changes made during an outage are never sent. \
            A replica at its node limit refuses further connections. Without the dynamic \
            controller, lists and watches through the metaserver time out.",
        releases: "All. nodeLimit defaults to 1000 up to v1.12, and to 500 from v1.13.0. The \
            Helm chart sets 1000.",
        defects: &[],
        look_alikes: "A file that does not mention syncController leaves it on. The dynamic \
            controller is off by default, which is fine while nothing uses the metaserver.",
        fix: "Change the setting in the ConfigMap cloudcore, or in the Helm values, and \
            restart cloudcore.",
    },
    needs: &[Need::CloudcoreSettings],
    also_reads: &[
        Need::PODS,
        Need::EVENTS,
        Need::Workloads,
        Need::NodeLeases,
        Need::RecordTargets,
        Need::CloudcorePods,
        Need::CloudcoreSettings,
        Need::TunnelPorts,
    ],
    pod_rank: None,
    run,
};
inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let Some(settings) = fleet.snapshot.cloudcore_settings() else {
        return Vec::new();
    };
    let config_map = fleet.snapshot.cloudcore.object(&CONFIG_MAP);
    let finding = |setting: &str, message: String, fact: String, change: &str| {
        let deployment = fleet.snapshot.cloudcore.object(&DEPLOYMENT);
        let commands = [
            fleet.kubectl_on(&["edit"], &config_map, &[]),
            fleet.kubectl_on(&["rollout", "restart"], &deployment, &[]),
        ];
        Finding::new(Severity::Warning, config_map.clone(), message)
            .qualified(setting)
            .fact(fact)
            .remedy(
                format!("{change} modules.{setting} in cloudcore.yaml, and restart cloudcore."),
                commands,
            )
    };
    let mut findings = Vec::new();
    if settings.sync_controller == Some(false) {
        let message =
            "The sync controller is off, so changes made while a node is offline never reach it.";
        findings.push(finding(
            "syncController.enable",
            message.into(),
            "modules.syncController.enable is false".into(),
            "Turn on",
        ));
    }
    let default_limit = fleet.snapshot.cloudcore_version().map(|version| {
        if version < Version::new(1, 13, 0) {
            1000
        } else {
            500
        }
    });
    let deployment = fleet.workload(&ObjectRef::new(
        &DEPLOYMENT,
        config_map.namespace(),
        "cloudcore",
    ));
    let replicas = fleet
        .snapshot
        .cloudcore_pods()
        .filter(|pod| pod.is_active())
        .count()
        .max(deployment.map_or(1, |each| each.desired().max(1)) as usize);
    let nodes = fleet.snapshot.edge_nodes().count();
    if let Some(limit) = settings
        .node_limit
        .or(default_limit)
        .filter(|limit| nodes > 0 && nodes * 10 >= *limit as usize * replicas * 9)
    {
        let message = format!(
            "{nodes} edge nodes are at or near cloudcore's node limit of {}.",
            limit as usize * replicas
        );
        findings.push(finding(
            "cloudHub.nodeLimit",
            message,
            format!("modules.cloudHub.nodeLimit is {limit}, and there are {replicas} replicas"),
            "Raise",
        ));
    }
    let is_client = |name: &str| {
        METASERVER_CLIENTS
            .iter()
            .any(|client| name.starts_with(client))
    };
    let client = fleet
        .pods_on_edge_nodes()
        .find(|(pod, _)| pod.is_active() && is_client(pod.name()));
    if let Some((pod, node)) = client.filter(|_| settings.dynamic_controller != Some(true)) {
        let message = "Metaserver clients run at the edge, but the dynamic controller that \
            answers them is off.";
        findings.push(finding(
            "dynamicController.enable",
            message.into(),
            format!("{} runs on {}", pod.reference(), node.name()),
            "Turn on",
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Scene;

    #[test]
    fn each_setting_is_judged_against_the_fleet() {
        let with = |modules: &str| Scene::healthy().cloudcore_config(modules);
        assert!(
            with("syncController: {enable: false}")
                .only(CHECK.name)
                .message
                .contains("sync controller")
        );
        assert!(
            with("cloudHub: {nodeLimit: 2}")
                .only(CHECK.name)
                .message
                .contains("node limit of 2")
        );
        assert!(
            with("cloudHub: {}")
                .pod("edgemesh-agent-x", "edge-a")
                .only(CHECK.name)
                .message
                .contains("dynamic controller")
        );
    }

    #[test]
    fn defaults_and_spare_replicas_are_quiet() {
        Scene::healthy()
            .cloudcore_config("dynamicController: {enable: false}")
            .assert_quiet();
        Scene::healthy()
            .cloudcore_config("dynamicController: {enable: true}")
            .pod("edgemesh-agent-x", "edge-a")
            .assert_quiet();
        let two_replicas = Scene::healthy()
            .cloudcore_pod("cloudcore-1", "v1.23.1")
            .cloudcore_pod("cloudcore-2", "v1.23.1");
        two_replicas
            .cloudcore_config("cloudHub: {nodeLimit: 2}")
            .assert_quiet();
    }
}
