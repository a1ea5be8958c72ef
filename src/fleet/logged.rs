//! The faults in logs that the cluster's state does not show to be over.

use super::Fleet;
use crate::kubeedge::requirements::is_sync_crd;
use crate::kubeedge::{Fault, Program, Version};
use crate::model::kinds::node::Node;
use crate::model::kinds::pod::Pod;
use crate::model::{HasMeta, Span, Time};
use crate::snapshot::{Log, LoggedFault, Values};

/// What a finding calls a node that its log or its settings do not name.
pub const UNNAMED_NODE: &str = "edgecore";

/// A node stays Ready for a while after its edgecore has died, and through a restart loop.
const STAYS_READY: Span = Span::minutes(3);

const TOKEN_RETRIES: Span = Span::minutes(60);

#[derive(Clone, Copy)]
pub struct Logged<'a> {
    pub log: &'a Log,
    pub entry: &'a LoggedFault,
}

impl<'a> Logged<'a> {
    pub fn fault(&self) -> Fault {
        self.entry.fault
    }

    pub fn values(&self) -> &'a Values {
        &self.entry.values
    }

    /// Whether cloudcore wrote the line, whatever it is about.
    pub fn is_from_cloudcore(&self) -> bool {
        self.entry.program == Program::Cloudcore
    }

    /// The node that it is about, if the log tells.
    pub fn node(&self) -> Option<&'a str> {
        let own = self
            .log
            .node
            .as_deref()
            .filter(|_| !self.is_from_cloudcore());
        self.entry.values.node.as_deref().or(own)
    }
}

impl<'a> Fleet<'a> {
    pub fn logged(&self, is_wanted: impl Fn(Fault) -> bool) -> Vec<Logged<'a>> {
        let logs = self.snapshot.logs.iter();
        logs.flat_map(|log| log.faults.iter().map(move |entry| Logged { log, entry }))
            .filter(|logged| is_wanted(logged.fault()) && !self.is_over(logged))
            .collect()
    }

    /// What edgecore last logged of why this pod does not start.
    pub fn logged_of_pod(
        &self,
        pod: &Pod,
        is_wanted: impl Fn(Fault) -> bool,
    ) -> Option<Logged<'a>> {
        let path = pod.reference().path();
        let is_of_pod = |logged: &Logged| {
            let names_it = logged
                .values()
                .pod
                .as_ref()
                .is_some_and(|name| *name == *pod.name() || *name == *path);
            names_it
                && logged
                    .node()
                    .is_none_or(|node| Some(node) == pod.node_name())
        };
        self.logged(is_wanted)
            .into_iter()
            .filter(is_of_pod)
            .max_by_key(|logged| logged.entry.last)
    }

    /// The release that the node's edgecore logged at its last start.
    pub(super) fn logged_edgecore_of(&self, node: &str) -> Option<Version> {
        let mut logs = self
            .snapshot
            .logs
            .iter()
            .filter(|log| log.program == Some(Program::Edgecore));
        let log = logs.rfind(|log| log.node.as_deref().unwrap_or(UNNAMED_NODE) == node)?;
        Version::of_build(log.release.as_ref()?)
    }

    fn is_over(&self, logged: &Logged) -> bool {
        let runs_ahead = self.runs_ahead(&logged.log.name);
        let last = logged.entry.last.filter(|_| !runs_ahead);
        let has_served = || {
            self.has_served_since(last)
                || (runs_ahead
                    && self
                        .snapshot
                        .edge_nodes()
                        .any(|node| self.classifier.has_fresh_lease(node)))
        };

        let node = self.snapshot.node_if_named(logged.node()).present();
        match logged.fault() {
            // A node that is refused tries again all the time.
            fault
                if fault.is_of_the_token()
                    && logged.is_from_cloudcore()
                    && self.is_older(last, TOKEN_RETRIES) =>
            {
                true
            }
            fault if fault.is_of_the_link() => node.is_some_and(|node| {
                self.classifier.has_fresh_lease(node) || self.was_heard_after(node, last)
            }),
            Fault::NoCni => node.is_some_and(Node::is_ready),
            // The Lease is renewed in spite of it, and the status is not.
            Fault::NoNodeObject => node
                .and_then(|node| node.ready_condition()?.heartbeat)
                .is_some_and(|heartbeat| match last {
                    Some(last) => heartbeat > last,
                    None => !self.is_older(Some(heartbeat), Span::MINUTE),
                }),
            Fault::CrdMissing => {
                logged.values().group.as_deref().is_some_and(is_sync_crd) && has_served()
            }

            // A node is Ready in spite of these.
            Fault::CgroupDriver
            | Fault::SandboxImage
            | Fault::NoMetaserver
            | Fault::NoMapper
            | Fault::SessionTaken => false,
            Fault::MountFailed | Fault::PullFailed | Fault::SandboxFailed => false,
            Fault::Forbidden
            | Fault::TokenNotRefreshed
            | Fault::NullNamespace
            | Fault::DeleteNeverSent => false,

            // The others keep a program from running.
            _ if logged.is_from_cloudcore() && node.is_none() => has_served(),
            _ => node.is_some_and(|node| {
                node.is_ready() && (last.is_none() || self.is_older(last, STAYS_READY))
            }),
        }
    }

    fn was_heard_after(&self, node: &Node, time: Option<Time>) -> bool {
        self.last_contact(node)
            .zip(time)
            .is_some_and(|(contact, time)| contact - time > Span::MINUTE)
    }

    /// Whether cloudcore has been seen at work since then.
    fn has_served_since(&self, time: Option<Time>) -> bool {
        self.snapshot
            .edge_nodes()
            .any(|node| self.was_heard_after(node, time))
    }
}
