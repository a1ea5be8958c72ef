//! How to stop a ghost pod. That depends on the node's release, and on the pod's namespace.

use serde_json::json;

use crate::checks::Remedy;
use crate::fleet::{Fleet, quoted};
use crate::kubeedge::defect::{IGNORED_POD_DELETE, STUB_DELETE_DROPS_PODS};
use crate::model::ObjectRef;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::snapshot::Lookup;

/// `record` is the one that the pod had.
pub(super) fn remedy(fleet: &Fleet, node: &str, pod: &ObjectRef, record: &ObjectRef) -> Remedy {
    if let Some(exposure) = fleet.exposure_of(node, &STUB_DELETE_DROPS_PODS) {
        return Remedy::new(format!(
            "Upgrade edgecore to {} or later, and then run doctor again. On {}, the delete that \
             would stop this pod stops every pod on the node.",
            exposure.fixed_in, exposure.release
        ));
    }

    let mut remedy =
        Remedy::new("Create its ObjectSync again, so that cloudcore sends the delete.");
    if let Some(namespace) = pod.namespace() {
        remedy = with_namespace(remedy, fleet, namespace);
    }
    remedy = remedy.fix(create_record(fleet, record, pod));

    match fleet.edgecore_of(node) {
        Some(release) if IGNORED_POD_DELETE.affects(release) => remedy
            .and(&format!(
                "edgecore {release} then only forgets the pod. To stop it, restart \
                edgecore once the ObjectSync is gone."
            ))
            .restarting_edgecore(fleet, node),
        Some(_) => remedy,
        None => remedy.and(&format!(
            "First check the node's release: this stops every pod on edgecore {}.",
            STUB_DELETE_DROPS_PODS.first_release()
        )),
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

fn create_record(fleet: &Fleet, record: &ObjectRef, pod: &ObjectRef) -> String {
    let manifest = json!({
        "apiVersion": OBJECT_SYNC.resource().api_version,
        "kind": OBJECT_SYNC.name,
        "metadata": {"namespace": record.namespace, "name": record.name},
        "spec": {"objectAPIVersion": "v1", "objectKind": POD.name, "objectName": pod.name},
    });
    format!(
        "echo {} | {}",
        quoted(&manifest.to_string()),
        fleet.kubectl(&["create", "-f", "-"])
    )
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
