//! Where one object has arrived, and where it has not.

mod advice;
mod delivery;
mod destinations;
mod node_copy;
mod progress;
mod rollout;

use std::collections::BTreeSet;

use serde::Serialize;

pub use delivery::{Delivery, DeliveryState};

use super::MissingData;
use crate::API_VERSION;
use crate::checks::Remedy;
use crate::error::Exit;
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::metadata_only::SECRET;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, ObjectRef, Text};
use crate::words::{count, some_of};

const NODES_NAMED_IN_VERDICT: usize = 5;

pub struct TraceRequest<'a> {
    pub object: &'a ObjectRef,
    pub scope: &'a Scope,
    pub skip_offline: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    api_version: &'static str,
    kind: &'static str,
    pub object: ObjectRef,
    arrived: bool,
    pub items: Vec<Delivery>,
    pub skipped_offline: BTreeSet<Text>,
    pub advice: Vec<Remedy>,
    /// Why rows may be missing.
    pub gaps: Vec<MissingData>,
    #[serde(skip)]
    has_failed_reads: bool,
}

impl Trace {
    pub fn new(fleet: &Fleet, request: &TraceRequest) -> Self {
        let object = request.object;
        let mut items = Vec::new();
        let mut skipped_offline = BTreeSet::new();

        for (destination, needed_by) in destinations::of(fleet, object) {
            if !request.scope.nodes.includes(destination.node) {
                continue;
            }
            let Some(delivery) = Delivery::to(fleet, &destination, needed_by) else {
                continue;
            };

            match destination.node {
                Some(node) if request.skip_offline && is_offline(fleet, node) => {
                    skipped_offline.insert(node.into());
                }
                _ => items.push(delivery),
            }
        }
        if let Some(rollout) = rollout::unfinished(fleet, request) {
            items.push(rollout);
        }

        // Only the pods show which nodes should have these.
        let namespace = Namespaces::around(object.namespace());
        let mut needed_kinds = vec![
            (NODE.kind(), &Namespaces::All),
            (OBJECT_SYNC.kind(), &Namespaces::All),
        ];
        if object.kind.is_workload() || object.kind == CONFIG_MAP || object.kind == SECRET {
            needed_kinds.push((POD.kind(), &namespace));
        }
        let gaps = MissingData::of(fleet.snapshot, &needed_kinds);

        Self {
            api_version: API_VERSION,
            kind: "Trace",
            object: object.clone(),
            arrived: gaps.is_empty() && items.iter().all(Delivery::is_delivered),
            advice: advice::of(fleet, object, &items),
            items,
            skipped_offline,
            gaps,
            has_failed_reads: !fleet.snapshot.failures.is_empty(),
        }
    }

    pub fn exit(&self) -> Exit {
        if self.arrived {
            Exit::Success
        } else if self.has_failed_reads && !self.is_known_to_be_missing() {
            Exit::Incomplete
        } else {
            Exit::Findings
        }
    }

    fn is_known_to_be_missing(&self) -> bool {
        self.items
            .iter()
            .any(|item| !item.is_delivered() && item.state != DeliveryState::Unknown)
    }

    /// The nodes that are not known to have the object, and "the rollout" for rows without a node.
    pub fn missing_on(&self) -> BTreeSet<&str> {
        self.items
            .iter()
            .filter(|item| !item.is_delivered())
            .map(|item| item.node.as_deref().unwrap_or("the rollout"))
            .collect()
    }

    pub fn verdict(&self) -> String {
        let object = &self.object;
        let missing = self.missing_on();
        let nodes: BTreeSet<_> = self
            .items
            .iter()
            .filter_map(|item| item.node.as_deref())
            .collect();
        let reached = nodes.difference(&missing).count();
        let progress = format!("{reached} of {}", count(nodes.len(), "node"));

        let mut verdict =
            if self.arrived && self.items.is_empty() && self.skipped_offline.is_empty() {
                format!("No edge node has or needs {object}.")
            } else if self.arrived {
                format!("{object} has arrived on {progress}.")
            } else if self.is_known_to_be_missing() {
                let awaited = some_of(missing, NODES_NAMED_IN_VERDICT);
                format!("{object} has arrived on {progress}; not yet on {awaited}.")
            } else {
                format!("It is unknown whether {object} has arrived everywhere.")
            };

        if !self.skipped_offline.is_empty() {
            let skipped = some_of(&self.skipped_offline, NODES_NAMED_IN_VERDICT);
            verdict += &format!(" Offline nodes were left out: {skipped}.");
        }
        verdict
    }
}

fn is_offline(fleet: &Fleet, node: &str) -> bool {
    let node = fleet.snapshot.node(node).present();
    node.is_some_and(|node| !node.is_online())
}
