//! What must hold before edgecore restarts, or is sent the delete of a pod.

use super::Outcome;
use crate::fleet::Fleet;
use crate::kubeedge::defect::{
    POD_ROW_BLANKED, RELOAD_WITH_HELD_POD, RESTART_DROPS_PODS, RESTART_EMPTIES_VOLUMES,
    STATEFUL_POD_DELETE, STUB_DELETE_DROPS_PODS,
};
use crate::kubeedge::release::HELD_PODS_SINCE;
use crate::model::kinds::pod::Pod;
use crate::model::kinds::workload::STATEFUL_SET;
use crate::model::{ObjectRef, Text, annotation};
use crate::remedy::{Action, Place};
use crate::snapshot::Unsaved;

const LIST_BLANK_PODS: &str = r#"sqlite3 -readonly /var/lib/kubeedge/edgecore.db "select key from meta where type = 'pod' and value not like '%uid%'""#;

pub(super) fn restart(fleet: &Fleet, nodes: &[Text]) -> Outcome {
    let mut outcome = Outcome::default();

    // Without a name, the step is for the node of a log or a settings file that names no node.
    let unnamed = nodes.is_empty().then_some(None);
    for node in nodes.iter().map(|node| Some(node.as_str())).chain(unnamed) {
        if let Some(exposure) = fleet.exposure_of(node, &RESTART_DROPS_PODS) {
            outcome.hazard(
                format!(
                    "edgecore {} stops every pod on the node when it restarts",
                    exposure.release
                ),
                format!(
                    "Upgrade edgecore to {} or later in place of the restart.",
                    exposure.fixed_in
                ),
                None,
            );
        }
        if let Some(node) = node {
            test_held_pods(&mut outcome, fleet, node);
            test_blank_pods(&mut outcome, fleet, node);
        }

        if fleet.edgecore_of(node).is_none() {
            outcome.doubt(
                format!(
                    "edgecore's release is not known, so look at it first: do not restart it if it is {}.",
                    RESTART_DROPS_PODS.first_releases()
                ),
                Some((Place::Device, "edgecore --version".into())),
            );
        }
        let may_empty_volumes = fleet
            .edgecore_of(node)
            .is_none_or(|release| RESTART_EMPTIES_VOLUMES.affects(release));
        if may_empty_volumes && !node.is_some_and(|node| fleet.knows_pods_on(node)) {
            outcome.doubt(
                "The node's pods were not all read. If it runs any, reboot the device instead: a \
                 restart can empty their ConfigMap and emptyDir volumes. If a pod is held, do not \
                 restart edgecore and do not reboot.",
                None,
            );
        }
    }
    outcome
}

pub(super) fn forced_delete(fleet: &Fleet, pod: &ObjectRef) -> Outcome {
    let pod = fleet.snapshot.pod(pod).present();

    // cloudcore sends nothing to a node that is not its own, or is gone.
    let node = pod.and_then(Pod::node_name).filter(|node| {
        let node = fleet.snapshot.node(node);
        node.is_unknown() || node.present().is_some_and(|node| node.is_edge())
    });
    node.map_or_else(Outcome::default, |node| late_delete(fleet, node))
}

/// The delete of a pod that is gone has only its name and UID. edgecore then reloads all its pods.
pub(super) fn late_delete(fleet: &Fleet, node: &str) -> Outcome {
    let mut outcome = Outcome::default();

    if let Some(exposure) = fleet.exposure_of(node, &STUB_DELETE_DROPS_PODS) {
        outcome.hazard(
            format!(
                "on edgecore {}, its delete stops every pod on the node",
                exposure.release
            ),
            format!("Upgrade edgecore to {} or later first.", exposure.fixed_in),
            None,
        );
    }
    test_held_pods(&mut outcome, fleet, node);

    match fleet.edgecore_of(node) {
        None => outcome.doubt(
            format!(
                "edgecore's release is not known, so look at it first: on {} this stops every pod on the node.",
                STUB_DELETE_DROPS_PODS.first_releases()
            ),
            Some((Place::Device, "edgecore --version".into())),
        ),
        Some(release) if RELOAD_WITH_HELD_POD.affects(release) && !fleet.knows_pods_on(node) => {
            let on_node = format!("spec.nodeName={node},status.phase=Pending");
            outcome.doubt(
                "The node's pods were not all read, so first make sure that none of them is held.",
                Some((Place::Cluster, fleet.kubectl(&["get", "pods", "-A", "--field-selector", &on_node]))),
            );
        }
        Some(_) => {}
    }
    outcome
}

pub(super) fn replacement(fleet: &Fleet, object: &ObjectRef) -> Outcome {
    let mut outcome = Outcome::default();
    let Some(pod) = fleet.snapshot.pod(object).present() else {
        return outcome;
    };

    if pod.metadata.owner().is_none() {
        outcome.hazard(
            "it has no owner, so nothing would create it again",
            "Save its manifest first.",
            None,
        );
    }
    let Some(node) = pod.node_name() else {
        return outcome;
    };

    if pod.is_owned_by(&STATEFUL_SET)
        && let Some(exposure) = fleet.exposure_of(node, &STATEFUL_POD_DELETE)
    {
        outcome.hazard(
            format!(
                "on edgecore {} a StatefulSet's pod stays Terminating",
                exposure.release
            ),
            format!("Upgrade edgecore to {} or later first.", exposure.fixed_in),
            None,
        );
    }
    if pod.is_owned_by(&STATEFUL_SET) && fleet.edgecore_of(node).is_none() {
        outcome.doubt(
            format!(
                "edgecore's release is not known, so look at it first: on {} the pod would stay Terminating.",
                STATEFUL_POD_DELETE.first_releases()
            ),
            Some((Place::Device, "edgecore --version".into())),
        );
    }

    let holds_pods = fleet
        .edgecore_of(node)
        .is_some_and(|release| release >= HELD_PODS_SINCE);
    if holds_pods && pod.is_running() && pod.asks_to_be_held() {
        outcome.hazard(
            "edgecore would hold its replacement, and nothing would run in its place",
            "Wait until you can release the new pod at once.",
            None,
        );
    }
    if holds_pods && pod.is_running() {
        doubt_unsaved_hold(&mut outcome, fleet, pod);
    }
    outcome
}

/// Only the user knows when a held upgrade may start, so releasing the pod is never offered as a
/// step.
fn test_held_pods(outcome: &mut Outcome, fleet: &Fleet, node: &str) {
    for pod in fleet.pods_on(node).filter(|pod| fleet.is_held(pod)) {
        let object = pod.reference();
        let release = fleet.kubectl_on(
            &["annotate"],
            &object,
            &[&format!("{}-", annotation::HOLD_UPGRADE)],
        );

        outcome.hazard(
            format!(
                "{object} is held on node {node}. After this step, releasing that pod with keadm \
                 would stop every other pod on the node"
            ),
            format!("When the held pod may start, release it first, with `{release}`."),
            None,
        );
    }

    let may_hold_pods = fleet
        .edgecore_of(node)
        .is_none_or(|release| release >= HELD_PODS_SINCE);
    let may_be_held = |pod: &&Pod| may_hold_pods && pod.has_not_begun() && !pod.is_held();
    if let Some(pod) = fleet.pods_on(node).find(may_be_held) {
        doubt_unsaved_hold(outcome, fleet, pod);
    }
}

fn doubt_unsaved_hold(outcome: &mut Outcome, fleet: &Fleet, pod: &Pod) {
    if !fleet.snapshot.lacks(Unsaved::HoldAnnotation) {
        return;
    }
    let object = pod.reference();
    outcome.doubt(
        format!(
            "The snapshot does not say whether {object} has the annotation {}, so look at the \
             pod first. With that annotation, this step can stop running pods.",
            annotation::HOLD_UPGRADE
        ),
        Some((
            Place::Cluster,
            fleet.kubectl_on(&["describe"], &object, &[]),
        )),
    );
}

fn test_blank_pods(outcome: &mut Outcome, fleet: &Fleet, node: &str) {
    let mut running = fleet
        .pods_on(node)
        .filter(|pod| pod.is_running() && pod.is_active() && !pod.is_mirror());
    let Some(store) = fleet
        .snapshot
        .edge_stores
        .iter()
        .find(|store| store.node == node)
    else {
        if fleet.has_defect(node, &POD_ROW_BLANKED) && running.next().is_some() {
            outcome.doubt(
                "If cloudcore has lost the API server since edgecore last started, look at the \
                 node's database first. If the query prints a pod, run `kubectl edge resync` for \
                 that pod before you restart edgecore. Otherwise the restart stops that pod.",
                Some((Place::Device, LIST_BLANK_PODS.into())),
            );
        }
        return;
    };

    for pod in running.map(Pod::reference) {
        if store.stored(&pod).is_some_and(|row| row.uid.is_empty()) {
            outcome.hazard(
                format!("the node's database has lost {pod}, which would stop"),
                "Have that pod sent again first.",
                Some(Action::Resync {
                    object: pod,
                    node: Some(node.into()),
                }),
            );
        }
    }
}
