use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::{Fleet, StartObstacle};
use crate::model::ObjectRef;
use crate::model::kinds::secret::{AUTHORITY_SECRET, SECRET, STREAM_SECRET};
use crate::remedy::{Action, Remedy};

pub static CHECK: Check = Check {
    code: Code::CloudcoreSecretMissing,
    explanation: Explanation {
        severity: "error",
        summary: "A Secret that cloudcore needs at its next start does not exist.",
        meaning: "The Secret casecret is missing, or a Secret that cloudcore's pod mounts is \
            missing. The fleet works until cloudcore restarts, and then every node goes offline.",
        mechanism: "cloudcore reads its Secrets only when it starts. Without casecret, cloudcore \
            makes a new certificate authority, which no node knows. If a mounted Secret is \
            missing, cloudcore's new pod does not start.",
        releases: "All. casecret is always in the namespace kubeedge, wherever cloudcore runs.",
        defects: &[],
        look_alikes: "cloudcore makes cloudcoresecret and tokensecret again by itself. cloudcore \
            also writes casecret again if its certificate authority is in local files. An input \
            file may hold only some of the Secrets.",
        fix: "Restore the Secret from a backup, and keep cloudcore running until then. Without a \
            backup of casecret, every node must join again. The Secret cloudcore needs no backup: \
            create it with a new stream certificate.",
        guards: &[],
    },
    needs: &[Need::CloudcoreSecrets],
    also_reads: &[Need::CloudcorePods, Need::CloudcoreDeployment],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let obstacles = fleet.start_obstacles().iter();
    obstacles
        .filter_map(|obstacle| match obstacle {
            StartObstacle::AuthorityMissing => Some(of_authority(fleet)),
            StartObstacle::MountMissing(secret) if secret.kind == SECRET => {
                Some(of_mount(fleet, secret))
            }
            _ => None,
        })
        .collect()
}

fn finding(secret: ObjectRef, message: String, remedy: Remedy) -> Finding {
    Finding::new(CHECK.code, Severity::Error, secret.clone(), message, remedy).resting_on([secret])
}

fn of_authority(fleet: &Fleet) -> Finding {
    let secret = fleet.snapshot.cloudcore.secret(AUTHORITY_SECRET);
    let message = format!(
        "{secret} does not exist. At its next start, cloudcore makes a new certificate authority, \
         which locks every node out."
    );
    let remedy = Remedy::new(
        "Keep cloudcore running, and put casecret back from a backup of the cluster. Without a \
         backup, the old authority's key is lost: choose a time at which you can reach every \
         device, because each must join again after cloudcore's next start.",
    );
    finding(secret, message, remedy)
}

fn of_mount(fleet: &Fleet, secret: &ObjectRef) -> Finding {
    let message = format!("{secret} does not exist, so cloudcore's next pod cannot start.");
    let remedy = if secret.name == STREAM_SECRET {
        Remedy::new("Create it with a new stream certificate. No node has to join again.")
            .fix(fleet, [Action::ReplaceStreamCertificate])
    } else {
        Remedy::new("Keep cloudcore running, and put the Secret back from a backup.")
    };
    finding(secret.clone(), message, remedy)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Scene;

    const CODE: &str = "cloudcore-secret-missing";

    #[test]
    fn a_lost_authority_is_an_error_while_the_fleet_still_works() {
        Scene::installed().assert_quiet();

        let finding = Scene::installed().without("Secret", "casecret").only(CODE);
        assert_eq!(
            finding.id,
            "cloudcore-secret-missing:Secret/kubeedge/casecret"
        );
        assert_eq!(finding.remedy.steps, []);
    }

    #[test]
    fn a_lost_stream_secret_is_made_again() {
        let namespace = json!({"metadata": {"namespace": "kubeedge"}});
        let without = Scene::installed().without("Secret", "cloudcore");
        // The user may have saved the other three Secrets by name, so the missing Secret proves
        // nothing.
        without.assert_quiet();

        let finding = without
            .object("Secret", "sh.helm.release.v1.cloudcore.v1", namespace)
            .only(CODE);
        assert!(finding.remedy.fix_commands()[0].contains("| kubectl create -f -"));
        assert_eq!(
            finding.remedy.steps[0].action.name(),
            "replace-stream-certificate"
        );
    }

    #[test]
    fn a_file_with_other_secrets_of_that_namespace_proves_nothing() {
        let namespace = json!({"metadata": {"namespace": "kubeedge"}});
        Scene::installed()
            .without_kind("Secret")
            .object("Secret", "registry-login", namespace)
            .assert_quiet();
    }

    #[test]
    fn a_whole_dump_without_any_of_cloudcores_own_secrets_has_lost_them() {
        let scene = ["casecret", "cloudcoresecret", "tokensecret"]
            .iter()
            .fold(Scene::installed(), |scene, name| {
                scene.without("Secret", name)
            });
        scene.assert_quiet();

        let whole = scene.object("Secret", "broker-login", json!({}));
        assert_eq!(whole.only(CODE).object.name, "casecret");
    }

    #[test]
    fn secrets_that_cloudcore_makes_again_are_not_missed() {
        Scene::installed()
            .without("Secret", "cloudcoresecret")
            .assert_quiet();
    }
}
