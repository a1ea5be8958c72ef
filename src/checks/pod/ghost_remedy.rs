//! How to stop a ghost pod. That depends on the node's release, and on the pod's namespace.

use serde_json::{Value, json};

use super::ghost::Ghost;
use crate::checks::Remedy;
use crate::fleet::{Fleet, quoted};
use crate::kubeedge::Version;
use crate::kubeedge::defect::{ENDLESS_DELETE, IGNORED_POD_DELETE, STUB_DELETE_DROPS_PODS};
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::snapshot::Lookup;

/// Why a new ObjectSync would not stop a ghost pod, or would do harm.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("the node's release is unknown, and on edgecore {} this stops every pod", STUB_DELETE_DROPS_PODS.first_release())]
    UnknownRelease,
    #[error(
        "on edgecore {release}, the delete that would stop it stops every pod on the node; \
         upgrade edgecore to {fixed_in} or later first"
    )]
    StopsEveryPod { release: Version, fixed_in: Version },
    #[error(
        "edgecore {0} only forgets the pod, and runs it until edgecore restarts; `doctor` gives \
         the steps"
    )]
    OnlyForgets(Version),
    #[error(
        "a new pod has its name, and this cloudcore would delete that on the node every 5 \
         seconds; upgrade cloudcore first"
    )]
    DeletesSuccessor,
}

pub fn obstacle(fleet: &Fleet, ghost: &Ghost) -> Option<Obstacle> {
    let Some(release) = fleet.edgecore_of(&ghost.node) else {
        return Some(Obstacle::UnknownRelease);
    };
    let snapshot = fleet.snapshot;

    if let Some(fixed_in) = STUB_DELETE_DROPS_PODS.fix_for(release) {
        Some(Obstacle::StopsEveryPod { release, fixed_in })
    } else if snapshot.pod(&ghost.pod).is_present()
        && fleet
            .classifier
            .cloudcore_has(&ENDLESS_DELETE, snapshot.node(&ghost.node))
    {
        Some(Obstacle::DeletesSuccessor)
    } else if IGNORED_POD_DELETE.affects(release) {
        Some(Obstacle::OnlyForgets(release))
    } else {
        None
    }
}

/// The ObjectSync that makes cloudcore notice that the pod is gone.
pub fn record_of(ghost: &Ghost) -> Value {
    let record = ghost.record();
    json!({
        "apiVersion": OBJECT_SYNC.resource().api_version,
        "kind": OBJECT_SYNC.name,
        "metadata": {"namespace": record.namespace, "name": record.name},
        "spec": {"objectAPIVersion": "v1", "objectKind": POD.name, "objectName": ghost.pod.name},
    })
}

pub(super) fn remedy(fleet: &Fleet, ghost: &Ghost) -> Remedy {
    let create_record = || {
        let remedy =
            Remedy::new("Create its ObjectSync again, so that cloudcore sends the delete.");
        with_namespace(remedy, fleet, ghost.pod.namespace().unwrap_or("default"))
    };

    match obstacle(fleet, ghost) {
        Some(Obstacle::StopsEveryPod { release, fixed_in }) => Remedy::new(format!(
            "Upgrade edgecore to {fixed_in} or later, and then run doctor again. On {release}, \
             the delete that would stop this pod stops every pod on the node."
        )),
        Some(Obstacle::DeletesSuccessor) => Remedy::new(
            "Upgrade cloudcore, and then run doctor again. This release would delete the new pod \
             of the same name on the node, again and again.",
        ),
        Some(Obstacle::OnlyForgets(release)) => create_record()
            .fix(format!(
                "echo {} | {}",
                quoted(&record_of(ghost).to_string()),
                fleet.kubectl(&["create", "-f", "-"])
            ))
            .and(&format!(
                "edgecore {release} then only forgets the pod. To stop it, restart \
                edgecore once the ObjectSync is gone."
            ))
            .restarting_edgecore(fleet, &ghost.node),
        // The repair looks the release up for itself.
        Some(Obstacle::UnknownRelease) | None => {
            let mut flags = vec!["--node", &ghost.node];
            if !ghost.is_from_live_probe {
                flags.extend(["--uid", &ghost.uid]);
            }
            create_record().fix(fleet.kubectl_on(&["edge", "stop-ghost-pod"], &ghost.pod, &flags))
        }
    }
}

/// Nothing can be created in a namespace that is gone or is being deleted.
fn with_namespace(remedy: Remedy, fleet: &Fleet, name: &str) -> Remedy {
    const AFTERWARDS: &str = "Delete the namespace again once the ObjectSync is gone.";

    let namespace = format!("namespace/{name}");
    let create = fleet.kubectl(&["create", "namespace", name]);
    let has_pods = fleet
        .snapshot
        .objects
        .pods()
        .in_namespace(name)
        .iter()
        .any(|pod| pod.is_active());

    match fleet.snapshot.namespace(name) {
        Lookup::Present(meta) if meta.is_terminating() => remedy
            .and(&format!(
                "Namespace {name} is being deleted, so wait until it is gone, and \
                create it again. {AFTERWARDS}"
            ))
            .fix(fleet.kubectl(&["wait", "--for=delete", &namespace, "--timeout=10m"]))
            .fix(create),
        Lookup::Present(_) => remedy,
        Lookup::Absent => remedy
            .and(&format!(
                "Namespace {name} is gone, so create it first. {AFTERWARDS}"
            ))
            .fix(create),
        Lookup::Unknown if has_pods => remedy,
        Lookup::Unknown => remedy
            .and(&format!(
                "If namespace {name} is gone, it must be created first."
            ))
            .fix(format!(
                "{} || {create}",
                fleet.kubectl(&["get", &namespace])
            )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Scene, ago};

    fn remedy_in(scene: Scene) -> Remedy {
        scene
            .edge_holds("Pod", "logger", 5)
            .only("edge-ghost-pod")
            .remedy
    }

    #[test]
    fn the_fix_follows_the_release() {
        let on = |release| remedy_in(Scene::healthy().release("edge-a", release));
        let steps = |remedy: Remedy| (remedy.fix_commands.len(), remedy.device_commands.len());

        assert_eq!(steps(on("v1.23.1")), (1, 0));
        assert_eq!(steps(on("v1.13.5")), (1, 1));
        assert_eq!(steps(on("v1.13.0")), (1, 0));
        assert!(on("v1.13.0").summary.contains("stops every pod"));
        assert_eq!(steps(on("v1.14.0")), (0, 0));
        assert!(on("v1.14.0").summary.contains("v1.14.1"));
    }

    #[test]
    fn a_deleted_namespace_is_created_first() {
        let gone = Scene::healthy().object("Namespace", "other", json!({}));
        let going = Scene::healthy().object(
            "Namespace",
            "plant",
            json!({"metadata": {"deletionTimestamp": ago(60)}}),
        );

        assert_eq!(
            remedy_in(gone).fix_commands[0],
            "kubectl create namespace plant"
        );
        assert_eq!(
            remedy_in(going).fix_commands[..2],
            [
                "kubectl wait --for=delete namespace/plant --timeout=10m",
                "kubectl create namespace plant"
            ]
        );
    }
}
