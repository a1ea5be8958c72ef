//! What one record means: its class, and how certain it is that the record is a fault.

use crate::model::kinds::device::DEVICE;
use crate::model::kinds::node::Node;
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, Kind, Meta, Namespaces, ObjectRef, Resource, Text, Time};
use crate::snapshot::{Gap, Lookup, Snapshot};

#[derive(Clone, Copy, Debug)]
pub struct Assessment<'a> {
    pub record: &'a Record,
    pub node: Lookup<&'a Node>,
    /// The resource of the kind that the record names, if that kind is known.
    pub resource: Option<&'a Resource>,
    /// The object that now has the name in the record, whatever its UID.
    pub target: Lookup<&'a Meta>,
    pub class: Class,
    pub confidence: Confidence,
}

/// How a record compares with its node and its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The node has acknowledged the object's version, or never acknowledges this kind.
    Delivered,
    /// The object is newer than what the node has acknowledged.
    Behind,
    /// The status is invalid, so cloudcore sends no update.
    Wedged(Wedge),
    /// The object was re-created, and the record is for the old object.
    UidMismatch,
    ObjectGone,
    NodeGone,
    /// The node does not exist, but a live object asks for that node. The object is sent when the
    /// node joins.
    AwaitsNode,
    /// The record is of a Node that is gone, which makes cloudcore disconnect the record's node.
    DisconnectLoop,
    /// The object could not be looked up.
    Unknown,
}

/// What is wrong with the status of a wedged record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wedge {
    Empty,
    NotANumber,
    Ahead,
}

/// Whether a record's class is a fault in its circumstances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The record is delivered, unknown, or in flight.
    NoFault,
    /// The record only waits for its node to come back.
    WaitingForNode,
    /// The record looks wrong, but the fault is not proven.
    Unproven(Doubt),
    Confirmed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("the state of the node is unknown")]
    NodeUnknown,
    #[error("the object has no managedFields, so the age of the change is unknown")]
    NoManagedFields,
    #[error("before Kubernetes 1.25 the time of the last change is unreliable")]
    UnreliableWriteTimes,
    #[error("the ObjectSync is less than a minute old")]
    JustCreated,
    #[error("the ObjectSync was reset less than a minute ago")]
    JustReset,
    #[error("the object may have changed while the dump was being written")]
    ChangedDuringDump,
    #[error("the object was re-created seconds ago")]
    ObjectJustRecreated,
    #[error("the node reconnected seconds ago")]
    NodeJustReconnected,
}

/// Why a record's class is [`Class::Unknown`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum UnknownTarget {
    #[error("some ObjectSyncs name no kind")]
    NoKind,
    #[error("{0}: unknown kind")]
    UnknownKind(Text),
    #[error("some ObjectSyncs have a malformed name or spec")]
    Malformed,
    #[error("{0}")]
    NotRead(Gap),
    #[error("{}: some lack a UID or version", .0.plural())]
    Manifest(Kind),
}

impl Class {
    /// Whether a record is a fault if it stays in this class.
    pub fn is_suspect(self) -> bool {
        !matches!(self, Self::Delivered | Self::Unknown)
    }
}

impl<'a> Assessment<'a> {
    /// Whether the record's object is of this kind.
    pub fn is_of(&self, kind: &Kind) -> bool {
        self.resource.is_some_and(|resource| resource.kind == *kind)
    }

    pub fn object_name(&self) -> &'a str {
        &self.record.spec.object_name
    }

    /// The object's namespace. A cluster-scoped kind gives `None` even if the record has a
    /// namespace, because some releases keep namespaced records of cluster-scoped objects.
    pub fn object_namespace(&self) -> Option<&'a str> {
        match self.resource {
            Some(resource) if !resource.namespaced => None,
            _ => self.record.namespace(),
        }
    }

    /// The object's kind as the record names it, even if that is unknown or empty.
    pub fn kind(&self) -> Kind {
        let spec = &self.record.spec;
        match self.resource {
            Some(resource) => resource.kind.clone(),
            None => Kind::new(
                spec.object_api_version.as_deref().unwrap_or("v1"),
                &spec.object_kind,
            ),
        }
    }

    pub fn object(&self) -> ObjectRef {
        ObjectRef {
            kind: self.kind(),
            namespace: self.object_namespace().map(Text::from),
            name: self.record.spec.object_name.clone(),
        }
    }

    /// The object, if the record says enough to look it up.
    pub fn resolved_object(&self) -> Option<ObjectRef> {
        let resource = self.resource?;
        let lacks_namespace = resource.namespaced && self.record.namespace().is_none();
        if lacks_namespace || self.record.object_uid().is_none() || self.object_name().is_empty() {
            return None;
        }
        Some(self.object())
    }

    /// Whether the record is for the current object, and not for an earlier object of that name.
    pub fn is_current(&self) -> bool {
        self.target
            .present()
            .is_some_and(|live| self.record.object_uid() == Some(&live.uid))
    }

    /// Why this record has the class [`Class::Unknown`].
    pub fn why_unknown(&self, snapshot: &Snapshot) -> UnknownTarget {
        if self.node.is_absent() && self.kind().group == DEVICE.group {
            let namespaces = Namespaces::around(self.record.namespace());
            return UnknownTarget::NotRead(snapshot.coverage.gap(&DEVICE, &namespaces));
        }

        let spelled_kind = &self.record.spec.object_kind;
        if spelled_kind.is_empty() {
            return UnknownTarget::NoKind;
        }
        if self.resource.is_none() {
            return UnknownTarget::UnknownKind(spelled_kind.clone());
        }
        let Some(object) = self.resolved_object() else {
            return UnknownTarget::Malformed;
        };

        if self.target.is_unknown() {
            let namespaces = Namespaces::around(object.namespace());
            UnknownTarget::NotRead(snapshot.coverage.gap(&object.kind, &namespaces))
        } else {
            UnknownTarget::Manifest(object.kind)
        }
    }

    /// When the record's node entered its present state.
    pub(super) fn node_since(&self) -> Option<Time> {
        self.node.present()?.state_since()
    }
}
