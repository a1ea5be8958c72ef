//! Which node a pod is or was on. An ObjectSync or an Event can remember a pod that is gone.

use std::collections::HashMap;

use crate::fleet::Fleet;
use crate::model::ObjectRef;
use crate::model::kinds::pod::POD;
use crate::snapshot::Observation;

pub(super) struct PodLocations<'a> {
    fleet: &'a Fleet<'a>,
    /// Each pod's node, by the pod's UID. The value is `None` if the pod is known to have no node.
    node_by_uid: HashMap<&'a str, Option<&'a str>>,
}

impl<'a> PodLocations<'a> {
    pub fn new(fleet: &'a Fleet<'a>) -> Self {
        let mut node_by_uid = HashMap::new();
        for assessment in &fleet.records {
            if assessment.is_of(&POD)
                && let Some(uid) = assessment.record.object_uid()
            {
                node_by_uid.insert(uid, assessment.record.node_name());
            }
        }
        for pod in fleet.pods() {
            if let Some(uid) = pod.metadata.uid.non_empty() {
                node_by_uid.insert(uid, pod.node_name());
            }
        }

        Self { fleet, node_by_uid }
    }

    pub fn node_of(
        &self,
        namespace: Option<&str>,
        name: &str,
        uid: Option<&str>,
    ) -> Option<&'a str> {
        // If the UID is known, do not match by name: another pod can have the same name.
        if let Some(uid) = uid {
            if let Some(node) = self.node_by_uid.get(uid) {
                return *node;
            }
        } else if let Some(pod) = self.fleet.snapshot.objects.pods().get(namespace, name) {
            return pod.node_name();
        }

        let pod = ObjectRef::new(&POD, namespace, name);
        let mut observations = self.fleet.history.of_pod(&pod);
        observations.find_map(Observation::node_name)
    }
}
