//! Which finding can follow from which. The whole graph of causes is in this file.

use super::Code;

/// One possible cause of a finding.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub code: Code,
    pub link: Link,
    /// The cause fits only some findings of the symptom's code. Their check says which, with
    /// `Finding::suspecting`.
    pub is_only_if_suspected: bool,
}

/// What a finding of the cause's code must be about, to count as the cause.
#[derive(Clone, Copy)]
pub(super) enum Link {
    /// The symptom's node, or the node that its check suspects.
    Node,
    /// The symptom's node, as an error. The code's warnings are about something else.
    ErrorOnNode,
    /// The symptom's object, or the object that its check suspects.
    Object,
    /// The Secret of cloudcore's certificate authority.
    Authority,
    /// Anything, as an error.
    AnyError,
    /// This resource, as an error. It is for `cloudcore-forbidden`.
    Resource(&'static str),
}

const fn always(code: Code, link: Link) -> Cause {
    Cause {
        code,
        link,
        is_only_if_suspected: false,
    }
}

const fn if_suspected(code: Code, link: Link) -> Cause {
    Cause {
        code,
        link,
        is_only_if_suspected: true,
    }
}

/// Each symptom, with its causes. Of the causes that are reported, the first one wins.
#[rustfmt::skip]
const GRAPH: &[(&[Code], &[Cause])] = {
    use Code::*;
    use Link::*;

    &[
        // cloudcore
        (&[CloudcoreUnavailable], &[
            // Not if it is scaled to zero.
            if_suspected(DeviceInvalid, AnyError),
            always(CloudcoreCrdMissing, AnyError),
            always(CloudcoreMisconfigured, AnyError),
            always(CertAuthorityChanged, Authority),
            always(LogFatal, Object),
        ]),
        // If cloudcore is the program that died.
        (&[LogFatal], &[if_suspected(DeviceInvalid, AnyError)]),

        // Joining
        (&[JoinUnreachable], &[always(CloudcoreUnavailable, AnyError)]),
        // If the token is the one in cloudcore's Secret.
        (&[JoinTokenInvalid], &[if_suspected(CloudcoreUnavailable, AnyError)]),
        // One node's log follows from the finding about the whole fleet.
        (&[CertAuthorityChanged], &[if_suspected(CertAuthorityChanged, Authority)]),
        // If kube-proxy keeps edgecore from starting.
        (&[EdgecoreMisconfigured], &[if_suspected(DaemonsetNotForEdge, Object)]),

        // Nodes
        (&[SiteOffline], &[always(CloudcoreUnavailable, AnyError)]),
        (&[NodeOffline], &[
            always(CertExpired, ErrorOnNode),
            always(CertAddressMissing, ErrorOnNode),
            always(JoinTokenInvalid, ErrorOnNode),
            always(EdgecoreMisconfigured, ErrorOnNode),
            always(EdgecoreRuntime, ErrorOnNode),
            always(SyncDisconnectLoop, Node),
            always(CloudcoreUnavailable, Node),
            always(CertAuthorityChanged, Node),
            always(JoinUnreachable, Node),
            always(LogFatal, Node),
            // If the node has been connected before.
            if_suspected(NodeClockSkew, Node),
            if_suspected(SiteOffline, Node),
        ]),
        (&[NodeNotReady], &[
            always(EdgecoreRuntime, ErrorOnNode),
            always(NodeStateLost, ErrorOnNode),
            always(EdgecoreMisconfigured, ErrorOnNode),
            always(LogFatal, Node),
        ]),
        (&[TunnelBroken], &[
            // If edgecore overwrites the tunnel port.
            if_suspected(VersionDefect, Node),
            // If a request through the tunnel failed.
            if_suspected(NodeStateLost, Node),
            always(CertExpired, Object),
        ]),

        // Pods
        (&[PodCrashLoop, PodImagePull, PodNotStarting], &[
            always(DaemonsetNotForEdge, Object),
            always(NodeNotReady, Node),
            // Without a sandbox or a token, a pod stays in ContainerCreating and gives no reason.
            if_suspected(EdgecoreRuntime, Node),
            if_suspected(CloudcoreForbidden, Resource("serviceaccounts/token")),
        ]),
        // Not if a finalizer keeps the pod.
        (&[PodStuckTerminating], &[
            if_suspected(PodEvictionLoop, Object),
            if_suspected(NodeOffline, Node),
            if_suspected(NodeNotReady, Node),
        ]),
        (&[PodStaleAfterShutdown, PodEvictionLoop], &[always(NodeOffline, Node)]),
        // If it waits for a node that is offline.
        (&[RolloutStalled], &[if_suspected(NodeOffline, Node)]),
        // If the pod waits for a node that is down.
        (&[PodUnschedulable], &[if_suspected(NodeOffline, Node), if_suspected(NodeNotReady, Node)]),
        (&[PodUndelivered], &[always(NodeLabelInvalid, Node), always(SyncWedged, Object), always(SyncBehind, Object)]),
        // If the node's release has the defect that rejects pods.
        (&[DaemonsetPodFailedOnReconnect], &[if_suspected(VersionDefect, Node)]),
        (&[EdgePodMissing, EdgeObjectStale], &[always(NodeStateLost, Node)]),

        // ObjectSyncs, if they wait for a node that is offline.
        (
            &[SyncBehind, SyncDisconnectLoop, SyncNodeGone, SyncObjectGone, SyncUidMismatch, SyncWedged],
            &[if_suspected(NodeOffline, Node)],
        ),

        // Devices and jobs
        (&[DeviceUndelivered], &[
            always(DeviceInvalid, AnyError),
            always(CloudcoreForbidden, Resource("devicestatuses.devices.kubeedge.io")),
            always(CloudcoreForbidden, Resource("devices.devices.kubeedge.io")),
            always(CloudcoreForbidden, Resource("devicemodels.devices.kubeedge.io")),
            always(CloudcoreCrdMissing, AnyError),
        ]),
        (&[DeviceSilent], &[always(DeviceInvalid, Object)]),
        (&[AccessUndelivered], &[always(CloudcoreForbidden, Resource("serviceaccountaccesses.policy.kubeedge.io"))]),
        // If the object is a node job.
        (&[ControllerOff], &[if_suspected(CloudcoreUnavailable, AnyError)]),
        // If the job waits for a node that it did not take offline itself.
        (&[NodeJobStalled], &[if_suspected(NodeOffline, Node)]),
    ]
};

pub(super) fn causes_of(symptom: Code) -> &'static [Cause] {
    let mut rows = GRAPH.iter();
    rows.find(|(symptoms, _)| symptoms.contains(&symptom))
        .map_or(&[], |(_, causes)| causes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_symptom_has_two_rows() {
        for code in Code::all() {
            let rows = GRAPH
                .iter()
                .filter(|(symptoms, _)| symptoms.contains(&code));
            assert!(rows.count() <= 1, "{code}");
        }
    }
}
