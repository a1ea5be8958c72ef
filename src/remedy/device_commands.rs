//! The commands that change something on a device.

use super::Place;
use super::step::Spelling;
use crate::fleet::Fleet;
use crate::kubeedge::defect::RESTART_EMPTIES_VOLUMES;
use crate::model::Text;
use crate::model::kinds::pod::Pod;
use crate::snapshot::Unsaved;
use crate::words::some_of;

pub(super) const MOVE_CERTIFICATE_AWAY: &str =
    "mv /etc/kubeedge/certs/server.crt /etc/kubeedge/certs/server.crt.old";

pub(super) const REMOVE_JOIN_SANDBOX: &str =
    "crictl pods --name '^edgecore$' --namespace kubeedge -q | xargs -r crictl rmp -f";

/// The pods are found on the device, by the UID in the path of each volume. So the command fits
/// any node, and also a pod that has come since the report.
const STOP_PODS_WITH_VOLUMES: &str = "ls -d /var/lib/*/pods/*/volumes/* | grep -E '~(configmap|empty-dir)$' \
    | cut -d/ -f6 | xargs -I UID crictl pods -q --label io.kubernetes.pod.uid=UID | xargs -r crictl stopp";

pub(super) fn run(command: &str) -> Spelling {
    Spelling::at(Place::Device, [command.to_owned()])
}

/// A container that starts after edgecore gets fresh volumes. So if a plain restart could empty a
/// pod's volumes, the pod is stopped while edgecore is down, and edgecore starts the pod again.
pub(super) fn restart_edgecore(fleet: &Fleet, nodes: &[Text]) -> Spelling {
    let affected = nodes
        .iter()
        .filter(|node| fleet.has_defect(node, &RESTART_EMPTIES_VOLUMES));
    let pods: Vec<_> = affected
        .flat_map(|node| fleet.pods_on(node))
        .filter(|pod| pod.is_running() && fleet.snapshot.may_have_directory_volume(pod))
        .collect();
    if pods.is_empty() {
        return run("systemctl restart edgecore");
    }

    let restarted = if fleet.snapshot.lacks(Unsaved::EmptyDirVolumes) {
        "every pod that has such a volume".to_owned()
    } else {
        some_of(pods.into_iter().map(Pod::reference), 3)
    };
    // If crictl is missing, nothing is stopped. Once edgecore is stopped, it is started again even
    // if stopping the pods fails.
    let command = format!(
        "crictl version && systemctl stop edgecore && {{ {STOP_PODS_WITH_VOLUMES}; systemctl start edgecore; }}"
    );
    run(&command).note(format!(
        "A plain restart can leave running pods with dead ConfigMap and emptyDir volumes, so the \
         command also restarts {restarted}. What an emptyDir holds may be lost in either case. \
         If the device has no crictl, reboot it instead."
    ))
}

/// Never use `keadm reset`: if root's kubeconfig reaches the cluster, that command deletes
/// cloudcore's namespace. An older keadm does the same for `keadm reset edge`.
pub(super) fn clear_failed_join() -> Spelling {
    run("pidof edgecore cloudcore || ! test -e /etc/kubeedge || mv /etc/kubeedge /etc/kubeedge.$(date +%s)").note(
        "Before you join again, move /etc/kubeedge away, because keadm refuses a directory that is \
         not empty. The command leaves the directory alone while edgecore runs.",
    )
}
