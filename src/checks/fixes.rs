//! Steps that the remedies of several checks share, each with its cost.

use super::Remedy;
use crate::fleet::{Fleet, Logged};
use crate::kubeedge::Fault;
use crate::kubeedge::defect::{STATEFUL_POD_DELETE, STUB_DELETE_DROPS_PODS};
use crate::kubeedge::names::CLOUDCORE_SELECTOR;
use crate::model::ObjectRef;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::STATEFUL_SET;

pub(super) const COST_OF_CLOUDCORE_RESTART: &str = "This interrupts the fleet: every edge node \
    is disconnected for about a minute, and keeps running its pods.";

impl Remedy {
    /// Adds the restart of edgecore that the summary calls for, or a warning against it.
    pub(super) fn restarting_edgecore(self, fleet: &Fleet, node: &str) -> Self {
        match fleet.warning_against_restart(node) {
            None => self.on_device("systemctl restart edgecore"),
            Some(warning) => self.and(&warning),
        }
    }

    /// Adds a restart of cloudcore. A rollout would not do: it waits for the old pod's host ports.
    pub(super) fn restarting_cloudcore(self, fleet: &Fleet) -> Self {
        let snapshot = fleet.snapshot;
        let namespace = snapshot.cloudcore.namespace();

        if snapshot.cloudcore_is_a_host_service() {
            return self
                .and("It has no pod, so run `systemctl restart cloudcore` on its host.")
                .and(COST_OF_CLOUDCORE_RESTART);
        }

        let mut remedy = self;
        if snapshot.cloudcore_pods().next().is_none()
            && snapshot
                .cloudcore_settings()
                .is_none_or(|settings| settings.file.is_some())
        {
            remedy =
                remedy.and("If it is a host service, use `systemctl restart cloudcore` there.");
        }
        remedy.and(COST_OF_CLOUDCORE_RESTART).fix(fleet.kubectl(&[
            "delete",
            "pods",
            "-n",
            namespace,
            "-l",
            CLOUDCORE_SELECTOR,
        ]))
    }

    /// Deletes a pod so that its owner creates another, unless that delete would never end.
    pub(super) fn replace_pod(fleet: &Fleet, pod: &Pod, summary: &str) -> Self {
        let node = pod.node_name().filter(|_| pod.is_owned_by(&STATEFUL_SET));

        match node.and_then(|node| fleet.exposure_of(node, &STATEFUL_POD_DELETE)) {
            None => Self::new(summary).fix(delete_pod(fleet, &pod.reference())),
            Some(exposure) => Self::new(format!(
                "Upgrade edgecore to {} or later. Do not delete the pod before that: on {} a \
                 StatefulSet's pod stays Terminating.",
                exposure.fixed_in, exposure.release
            )),
        }
    }

    /// Adds the forced delete that the summary calls for, or a warning against it.
    pub(super) fn forcing_delete(self, fleet: &Fleet, pod: &Pod) -> Self {
        let exposure = pod
            .node_name()
            .and_then(|node| fleet.exposure_of(node, &STUB_DELETE_DROPS_PODS));

        match exposure {
            None => self.fix(fleet.kubectl_on(
                &["delete"],
                &pod.reference(),
                &["--force", "--grace-period=0"],
            )),
            Some(exposure) => self.and(&format!(
                "Warning: after a forced delete, edgecore {} can stop every pod on the node. \
                 Upgrade it to {} or later first.",
                exposure.release, exposure.fixed_in
            )),
        }
    }
}

/// What a log says is wrong with a settings file, as a phrase that can follow a colon.
pub(super) fn describe_bad_file(logged: &Logged) -> String {
    let values = logged.values();
    let key = values.key.as_deref().unwrap_or("a setting");

    match (logged.fault(), values.line) {
        (Fault::WrongType, _) => {
            let expected = match values.expected.as_deref().unwrap_or("") {
                go_type if go_type.starts_with("[]") => "a list",
                go_type if go_type.starts_with("int") || go_type.starts_with("uint") => {
                    "a whole number, without quotes"
                }
                "bool" => "true or false, without quotes",
                "string" => "a single value",
                _ => "of another type",
            };
            format!("{key} must be {expected}")
        }
        (Fault::InvalidValue, _) => format!("it refuses the value of {key}"),
        (Fault::FileUnreadable, _) => "its settings file is missing, or cannot be read".into(),
        (_, Some(line)) => format!("line {line} of its settings is not valid YAML"),
        (_, None) => "its settings cannot be parsed".into(),
    }
}

/// It does not wait, because a node that is offline would never let it return.
pub(super) fn delete_pod(fleet: &Fleet, pod: &ObjectRef) -> String {
    fleet.kubectl_on(&["delete"], pod, &["--wait=false", "--ignore-not-found"])
}

pub(super) fn describe(fleet: &Fleet, object: &ObjectRef) -> String {
    fleet.kubectl_on(&["describe"], object, &[])
}

/// Our own page about a node.
pub(super) fn show_node(fleet: &Fleet, node: &str) -> String {
    fleet.kubectl(&["edge", "nodes", node])
}

pub(super) fn probe_node(fleet: &Fleet, node: &str) -> String {
    fleet.kubectl(&["edge", "nodes", node, "--probe"])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::Remedy;
    use crate::testing::{Scene, ago};

    /// Every remedy that calls for a restart of edgecore on this release.
    fn restarts_on(release: &str) -> Vec<Remedy> {
        let unready = json!([
            {"type": "Ready", "status": "False", "lastTransitionTime": ago(900)},
            {"type": "ContainersReady", "status": "True"},
        ]);
        let scene = Scene::healthy()
            .release("edge-a", release)
            .back_since("edge-a", 300)
            .patch("Pod", "web", json!({"status": {"conditions": unready}}))
            .pod("leaving", "edge-a")
            .terminating("leaving", 200)
            .record("edge-a", "ConfigMap", "old", "5");

        let remedies = scene.findings().into_iter().map(|finding| finding.remedy);
        remedies
            .filter(|remedy| remedy.summary.to_lowercase().contains("restart edgecore"))
            .collect()
    }

    #[test]
    fn no_fix_deletes_a_pod_that_would_stay_terminating() {
        let fixes_on = |release| {
            let scene = Scene::healthy()
                .release("edge-b", release)
                .pending_pod("db-0", "edge-b", 900)
                .owned("db-0", "StatefulSet", "db");
            scene.only("pod-undelivered").remedy.fix_commands.len()
        };
        assert_eq!(["v1.13.0", "v1.13.1"].map(fixes_on), [0, 1]);
    }

    #[test]
    fn a_cloudcore_without_a_pod_is_restarted_on_its_host() {
        let mut snapshot = Scene::healthy().snapshot();
        snapshot.coverage.mark_listed(
            &crate::model::kinds::pod::POD,
            crate::model::Namespaces::All,
        );

        let remedy =
            Remedy::new("Restart it.").restarting_cloudcore(&crate::fleet::Fleet::new(&snapshot));
        assert!(
            remedy.fix_commands.is_empty()
                && remedy.summary.contains("systemctl restart cloudcore")
        );
    }

    #[test]
    fn no_fix_restarts_an_edgecore_that_would_drop_its_pods() {
        for (release, drops_pods) in [
            ("v1.13.0", true),
            ("v1.13.1", false),
            ("v1.14.0", true),
            ("v1.14.1", false),
        ] {
            let remedies = restarts_on(release);
            assert_eq!(remedies.len(), 3);

            for remedy in remedies {
                assert_eq!(
                    remedy.summary.contains("stops every pod"),
                    drops_pods,
                    "{release}: {remedy:?}"
                );
                assert_eq!(remedy.device_commands.is_empty(), drops_pods);
            }
        }
    }
}
