use crate::checks::{Check, Code, Explanation, Finding, Need, Severity, looks};
use crate::fleet::{Fleet, PortConflict};
use crate::model::HasMeta;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::DEPLOYMENT;
use crate::remedy::Action;
use crate::remedy::Guard;
use crate::remedy::Remedy;

pub static CHECK: Check = Check {
    code: Code::CloudcoreRolloutStuck,
    explanation: Explanation {
        severity: "warning",
        summary: "cloudcore's new pod cannot start while the old pod runs.",
        meaning: "A restart or an upgrade of cloudcore has not taken effect. The old pod still \
            runs, with the settings that the ConfigMap had when that pod started.",
        mechanism: "cloudcore uses host ports. A rolling update starts the new pod before it stops \
            the old pod. If no other node can take the new pod, the new pod waits for the host \
            ports forever. `kubectl rollout restart` and `helm upgrade` both lead to this.",
        releases: "All, with the Helm chart's defaults, unless another cloud node is free.",
        defects: &[],
        look_alikes: "A rollout whose old pod is already Terminating.",
        fix: "Set the Deployment's maxSurge to 0 and maxUnavailable to 1, so that the old pod \
            stops first. This change disconnects the edge nodes for about a minute, and lets later \
            rollouts finish too. If the scheduler names another obstacle than the host ports, \
            correct that obstacle and keep the old pod running.",
        guards: &[Guard::CloudcoreStart],
    },
    needs: &[Need::CloudcorePods],
    also_reads: &[Need::CloudcoreDeployment],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let conflict = fleet.cloudcore_port_conflict();
    Vec::from_iter(conflict.map(|conflict| finding(fleet, &conflict)))
}

fn finding(fleet: &Fleet, conflict: &PortConflict) -> Finding {
    let deployment = fleet.snapshot.cloudcore.object(&DEPLOYMENT);
    let PortConflict { old, new, .. } = *conflict;

    // Stopping the old pod must not leave the fleet without any cloudcore.
    let (cause, remedy) = if conflict.is_only_obstacle {
        ("the old pod holds its host ports", stop_the_old_pod(fleet))
    } else {
        let remedy = Remedy::new(
            "Correct what the scheduler names. Do not stop the old pod: no other could start.",
        );
        (
            "no node can take it",
            remedy.look(looks::describe(
                fleet,
                &new.map_or(deployment.clone(), Pod::reference),
            )),
        )
    };
    let message = format!(
        "cloudcore's new pod cannot start, because {cause}. The old release and settings are \
         still in force."
    );
    let schedulers_reason = new
        .and_then(|new| new.condition("PodScheduled"))
        .and_then(|condition| condition.message.non_empty());

    Finding::new(CHECK.code, Severity::Warning, deployment, message, remedy)
        .facts(new.and_then(|new| {
            let since = fleet.when(new.metadata.created?);
            Some(format!("pod {} is unschedulable since {since}", new.name()))
        }))
        .facts(
            old.node_name()
                .map(|node| format!("pod {} has the same host ports on node {node}", old.name())),
        )
        .facts(schedulers_reason.map(|reason| format!("the scheduler says: {reason}")))
        .resting_on_pods(new.into_iter().chain([old]))
}

pub fn stop_the_old_pod(fleet: &Fleet) -> Remedy {
    Remedy::new("Let the rollout stop the old pod first.")
        .fix(fleet, [Action::StopOldCloudcoreFirst])
        .and("If the new pod then fails, `kubectl rollout undo` brings the old one back.")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::{Scene, ago};

    fn rollout(age_of_new_pod: i64) -> Scene {
        let ports = json!({"spec": {"containers": [{"ports": [{"hostPort": 10000}]}]}});
        let unschedulable = json!({
            "metadata": {"creationTimestamp": ago(age_of_new_pod)},
            "status": {"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False"}]},
        });

        let mut scene = Scene::healthy();
        for pod in ["old", "new"] {
            scene = scene
                .cloudcore_pod(pod, "v1.23.1")
                .owned(pod, "ReplicaSet", pod)
                .patch("Pod", pod, ports.clone());
        }
        scene
            .patch("Pod", "old", json!({"spec": {"nodeName": "edge-b"}}))
            .patch("Pod", "new", unschedulable)
    }

    #[test]
    fn a_new_pod_that_waits_for_the_old_ones_ports_is_stuck() {
        let finding = rollout(60).only(CHECK.code.name());
        assert!(finding.remedy.fix_commands()[0].contains(r#""maxSurge":0,"maxUnavailable":1"#));
    }

    #[test]
    fn the_old_pod_is_not_stopped_for_one_that_fits_nowhere() {
        let refused = json!({
            "type": "PodScheduled",
            "status": "False",
            "message": "1 node(s) had untolerated taint",
        });
        for patch in [
            json!({"spec": {"nodeSelector": {"role": "typo"}}}),
            json!({"status": {"conditions": [refused]}}),
        ] {
            assert!(
                rollout(60)
                    .patch("Pod", "new", patch)
                    .only(CHECK.code.name())
                    .remedy
                    .fix_commands()
                    .is_empty()
            );
        }
    }

    #[test]
    fn a_strategy_that_stops_the_old_pod_first_is_no_stall() {
        let with_limits = |surge: u32, unavailable: u32| {
            let limits = json!({"maxSurge": surge, "maxUnavailable": unavailable});
            let deployment = json!({
                "metadata": {"namespace": "kubeedge"},
                "spec": {"strategy": {"rollingUpdate": limits}},
            });
            rollout(60).object("Deployment", "cloudcore", deployment)
        };

        with_limits(1, 0).only(CHECK.code.name());
        with_limits(1, 0).assert_none("rollout-stalled");
        with_limits(0, 1).assert_none(CHECK.code.name());
    }

    #[test]
    fn a_rollout_that_moves_and_a_spare_replica_are_quiet() {
        rollout(5).assert_none(CHECK.code.name());
        rollout(60)
            .terminating("old", 0)
            .assert_none(CHECK.code.name());
        rollout(60)
            .owned("new", "ReplicaSet", "old")
            .assert_none(CHECK.code.name());
    }
}
