//! The one classifier behind `doctor`, the views and the repairs.

use std::collections::{HashMap, HashSet};

use crate::kubeedge::{Version, release};
use crate::model::{Acknowledged, HasMeta, Kind, Meta, Node, Record, Resource, Span, Time, kind};
use crate::snapshot::{Key, Lookup, Snapshot};

/// How long a healthy fleet may take to act on a change: three passes of the sync controller.
pub const IN_FLIGHT: Span = Span::seconds(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    NodeGone,
    Unknown,
    DisconnectLoop,
    ObjectGone,
    Replaced,
    Wedged(Wedge),
    Behind,
    Healthy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wedge {
    Empty,
    NotANumber,
    Ahead,
}

impl Class {
    /// The code of the finding that a record of this class gives.
    pub fn code(self) -> Option<&'static str> {
        Some(match self {
            Self::NodeGone => "sync-node-gone",
            Self::DisconnectLoop => "sync-disconnect-loop",
            Self::ObjectGone => "sync-object-gone",
            Self::Replaced => "sync-uid-mismatch",
            Self::Wedged(_) => "sync-wedged",
            Self::Behind => "sync-behind",
            Self::Unknown | Self::Healthy => return None,
        })
    }
}

/// How much a class means in this record's circumstances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Healthy, unknown, or on its way.
    Quiet,
    /// It needs only its node to come back.
    Waiting,
    /// It looks wrong, but might not be, for the reason given.
    Unproven(&'static str),
    Fault,
}

#[derive(Clone, Copy, Debug)]
pub struct Assessment<'a> {
    pub record: &'a Record,
    pub node: Lookup<&'a Node>,
    pub resource: Option<&'a Resource>,
    /// The object that now has the name in the record, whatever its UID.
    pub target: Lookup<&'a Meta>,
    pub class: Class,
    pub standing: Standing,
}

pub struct Classifier<'a> {
    snapshot: &'a Snapshot,
    cloudcore: Option<Version>,
    reliable_write_times: bool,
    allowed_lag: Span,
    /// The nodes of which the last news is that the controller saw them deleted.
    removed_nodes: HashSet<&'a str>,
}

impl<'a> Classifier<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            cloudcore: snapshot.cloudcore_version(),
            reliable_write_times: snapshot.write_times_are_reliable(),
            allowed_lag: Span::MINUTE,
            removed_nodes: removed_nodes(snapshot),
        }
    }

    pub fn allowing_lag(self, allowed_lag: Span) -> Self {
        Self { allowed_lag, ..self }
    }

    /// The release of the cloudcore that serves this node. Where it cannot be read, the node's own stands in.
    pub fn cloudcore_for(&self, node: Lookup<&Node>) -> Option<Version> {
        self.cloudcore.or_else(|| Version::of_edgecore(node.present()?))
    }

    pub fn assess(&self, record: &'a Record) -> Assessment<'a> {
        let resource = self.snapshot.catalog.resolve(&record.spec.object_api_version, &record.spec.object_kind);
        let mut assessment = Assessment {
            record,
            node: self.snapshot.node(record.node()),
            resource,
            target: Lookup::Unknown,
            class: Class::Unknown,
            standing: Standing::Quiet,
        };
        if let Some(resource) = resource.filter(|_| assessment.names_a_place()) {
            assessment.target = self.snapshot.find(&resource.kind, assessment.namespace(), &record.spec.object_name);
        }
        assessment.class = self.class(&assessment);
        assessment.standing = self.standing(&assessment);
        assessment
    }

    /// Ready, with a sign of life that has not run out. Ready alone outlasts the link by most of a minute.
    pub fn is_connected(&self, node: &Node) -> bool {
        const DEFAULT_VALIDITY: i64 = 40;
        let is_valid = |time: Time, seconds| self.snapshot.now - time <= Span::seconds(seconds);
        let has_lease = self.snapshot.lease(node.name()).present().is_some_and(|lease| {
            let seconds = lease.spec.lease_duration_seconds.unwrap_or(DEFAULT_VALIDITY);
            // An edge clock that runs ahead would keep a dead Lease valid, so the server's stamp must agree.
            let written = lease.metadata.written.filter(|_| self.reliable_write_times);
            lease.spec.renew_time.is_some_and(|renewed| is_valid(renewed, seconds))
                && written.is_none_or(|written| is_valid(written, seconds))
        });
        let has_heartbeat = Version::of_edgecore(node).is_some_and(|release| release < release::EDGE_LEASES_SINCE)
            && node
                .ready_condition()
                .and_then(|ready| ready.heartbeat)
                .is_some_and(|at| is_valid(at, DEFAULT_VALIDITY));
        node.is_ready() && (has_lease || has_heartbeat)
    }

    fn class(&self, assessment: &Assessment) -> Class {
        let record = assessment.record;
        let live = match assessment.target {
            _ if assessment.node.is_absent() => return Class::NodeGone,
            Lookup::Unknown => return Class::Unknown,
            // A manifest has neither UID nor version, and says nothing of what the cluster holds.
            Lookup::Present(live) if live.uid.is_empty() => return Class::Unknown,
            Lookup::Present(live) if live.uid == record.object_uid() => live,
            _ if self.would_disconnect(assessment) => return Class::DisconnectLoop,
            Lookup::Present(_) => return Class::Replaced,
            Lookup::Absent => return Class::ObjectGone,
        };
        match (record.acknowledged(), live.version()) {
            (Acknowledged::Empty, _) => Class::Wedged(Wedge::Empty),
            (Acknowledged::NotANumber, _) => Class::Wedged(Wedge::NotANumber),
            (Acknowledged::Version(_), None) => Class::Unknown,
            (Acknowledged::Version(held), Some(live)) if held > live => Class::Wedged(Wedge::Ahead),
            (Acknowledged::Version(held), Some(live)) if held < live && self.is_acknowledged(assessment) => {
                Class::Behind
            }
            (Acknowledged::Version(_), Some(_)) => Class::Healthy,
        }
    }

    fn would_disconnect(&self, assessment: &Assessment) -> bool {
        // Only releases with the defect write ClusterObjectSyncs.
        let is_cluster_scoped = assessment.record.namespace().is_empty();
        assessment.is_of(&kind::NODE)
            && self.cloudcore_for(assessment.node).map_or(is_cluster_scoped, |v| release::DISCONNECT_LOOP.affects(v))
    }

    /// Whether the edge acknowledges updates of this kind. If not, the record lags for ever and means nothing.
    pub fn is_acknowledged(&self, assessment: &Assessment) -> bool {
        if assessment.is_of(&kind::NODE) {
            return self.cloudcore_for(assessment.node).is_some_and(|v| v >= release::NODE_UPDATES_ACKNOWLEDGED_SINCE);
        }
        !assessment.is_of(&kind::LEASE) && !assessment.is_of(&kind::SIGNING_REQUEST)
    }

    fn standing(&self, assessment: &Assessment) -> Standing {
        let (class, record) = (assessment.class, assessment.record);
        let needs_node = matches!(class, Class::ObjectGone | Class::Replaced | Class::Behind);
        if matches!(class, Class::Healthy | Class::Unknown) {
            Standing::Quiet
        } else if needs_node && assessment.node.present().is_some_and(|node| !node.is_ready()) {
            Standing::Waiting
        } else if record.in_flight || (class == Class::Behind && self.lag_is_young(assessment)) {
            Standing::Quiet
        } else if assessment.node.is_unknown() && !matches!(class, Class::Wedged(_)) {
            Standing::Unproven("the state of the node is unknown")
        } else {
            let in_a_dump = || if self.snapshot.confirmed { None } else { self.doubt_in_a_dump(assessment) };
            let of_the_lag = || if class == Class::Behind { self.doubt_about_lag(assessment) } else { None };
            in_a_dump().or_else(of_the_lag).map_or(Standing::Fault, Standing::Unproven)
        }
    }

    fn is_within(&self, time: Option<Time>, span: Span) -> bool {
        time.is_some_and(|time| self.snapshot.now - time <= span)
    }

    fn lag_is_young(&self, assessment: &Assessment) -> bool {
        let changed = assessment.target.present().and_then(|live| live.changed().or(live.created));
        self.is_within(changed, self.allowed_lag) || self.is_within(assessment.node_since(), self.allowed_lag)
    }

    fn doubt_about_lag(&self, assessment: &Assessment) -> Option<&'static str> {
        // A first delivery has been due since the record was made, and that time is always there.
        if assessment.record.acknowledged() == Acknowledged::Version(0) {
            None
        } else if assessment.target.present().is_some_and(|live| live.written.is_none()) {
            Some("the object has no managedFields, so the age of the change is unknown")
        } else if !self.reliable_write_times {
            Some("before Kubernetes 1.25 the time of the last change is unreliable")
        } else {
            None
        }
    }

    /// A dump is not atomic, and cannot be read a second time.
    fn doubt_in_a_dump(&self, assessment: &Assessment) -> Option<&'static str> {
        let meta = assessment.record.meta();
        let just_written = self.is_within(meta.written, Span::MINUTE);
        let just_created = self.is_within(assessment.target.present().and_then(|live| live.created), IN_FLIGHT);
        match assessment.class {
            // The doubt would be that the node joined after the nodes were listed.
            Class::NodeGone if self.removed_nodes.contains(assessment.record.node()) => None,
            _ if self.is_within(meta.created, Span::MINUTE) => Some("the record is under a minute old"),
            Class::Wedged(Wedge::Ahead) if just_written || meta.written.is_none() || !self.reliable_write_times => {
                Some("the object may have changed while the dump was being written")
            }
            Class::Behind if just_written && assessment.record.acknowledged() == Acknowledged::Version(0) => {
                Some("the record was reset under a minute ago")
            }
            Class::Replaced if just_created => Some("the object was replaced seconds ago"),
            Class::ObjectGone | Class::Replaced if self.is_within(assessment.node_since(), IN_FLIGHT) => {
                Some("the node reconnected seconds ago")
            }
            _ => None,
        }
    }
}

fn removed_nodes(snapshot: &Snapshot) -> HashSet<&str> {
    let mut events: Vec<_> = snapshot.objects.events.iter().filter(|event| event.about.kind == "Node").collect();
    events.sort_by_key(|event| event.last_seen());
    let latest: HashMap<_, _> = events.into_iter().map(|event| (event.about.name.as_str(), &event.reason)).collect();
    latest.into_iter().filter(|(_, reason)| **reason == "RemovingNode").map(|(node, _)| node).collect()
}

impl<'a> Assessment<'a> {
    pub fn is_of(&self, kind: &Kind) -> bool {
        self.resource.is_some_and(|resource| resource.kind == *kind)
    }

    pub fn kind_name(&self) -> &'a str {
        self.resource.map_or(&self.record.spec.object_kind, |resource| &resource.kind.name)
    }

    /// The target's namespace. Scope comes from the kind: some releases keep namespaced records of cluster objects.
    pub fn namespace(&self) -> &'a str {
        if self.resource.is_some_and(|resource| !resource.namespaced) { "" } else { self.record.namespace() }
    }

    pub fn object_name(&self) -> &'a str {
        &self.record.spec.object_name
    }

    pub fn record_key(&self) -> Key {
        Key::new(self.record.kind(), self.record.namespace(), self.record.name())
    }

    pub fn target_key(&self) -> Option<Key> {
        let resource = self.resource.filter(|_| self.names_a_place())?;
        Some(Key::new(&resource.kind, self.namespace(), self.object_name()))
    }

    /// Whether the record is of the object that exists now, not of an earlier one with its name.
    pub fn is_current(&self) -> bool {
        self.target.present().is_some_and(|live| live.uid == self.record.object_uid())
    }

    /// Why the class is [`Class::Unknown`].
    pub fn gap(&self, snapshot: &Snapshot) -> String {
        match self.resource {
            None if self.record.spec.object_kind.is_empty() => "some records name no kind".into(),
            None => format!("{}: unknown kind", self.record.spec.object_kind),
            Some(_) if !self.names_a_place() => "some records have a malformed name or spec".into(),
            Some(resource) if self.target.is_unknown() => snapshot.coverage.gap(&resource.kind),
            Some(resource) => format!("{}: some lack a UID or version", resource.plural),
        }
    }

    fn names_a_place(&self) -> bool {
        let lacks_namespace = self.resource.is_some_and(|resource| resource.namespaced) && self.namespace().is_empty();
        !lacks_namespace && !self.record.object_uid().is_empty() && !self.object_name().is_empty()
    }

    fn node_since(&self) -> Option<Time> {
        self.node.present()?.state_since()
    }
}
