//! Where one object has arrived, and where not.

mod arrival;
mod delivery;

use std::collections::BTreeSet;

use serde::Serialize;

use self::arrival::{delivery, holders, rollout};
use self::delivery::{Arrival, Delivery};
use crate::checks::Remedy;
use crate::error::Exit;
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::metadata_only::{PERSISTENT_VOLUME_CLAIM, SECRET};
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, ObjectRef, Text};
use crate::words::{count, some_of};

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
    pub gaps: Vec<String>,
    #[serde(skip)]
    has_failed_reads: bool,
}

pub struct Traced<'a> {
    pub key: &'a ObjectRef,
    pub scope: &'a Scope,
    pub skip_offline: bool,
}

impl Trace {
    pub fn new(fleet: &Fleet, traced: &Traced) -> Self {
        let (key, snapshot) = (traced.key, fleet.snapshot);
        let object = key.clone();
        let mut items: Vec<_> = holders(fleet, key, &object)
            .iter()
            .filter_map(|((node, key), user)| delivery(fleet, node, key, *user))
            .collect();
        let is_offline = |node: &str| {
            snapshot
                .node(node)
                .present()
                .is_some_and(|node| !node.is_ready())
        };
        items.retain(|item| traced.scope.nodes.contains(&item.node));
        let skipped_offline: BTreeSet<_> = items
            .extract_if(.., |item| traced.skip_offline && is_offline(&item.node))
            .map(|item| item.node)
            .collect();
        items.extend(rollout(fleet, &object, traced));
        let needed = [NODE.kind(), OBJECT_SYNC.kind()]
            .into_iter()
            .chain(key.kind.is_workload().then_some(POD.kind()));
        let mut gaps: Vec<_> = needed
            .filter(|kind| !snapshot.coverage.has_list(kind))
            .map(|kind| snapshot.coverage.gap(kind, &Namespaces::All).to_string())
            .collect();
        gaps.extend(
            snapshot
                .failure_messages()
                .into_iter()
                .filter(|failure| !gaps.contains(failure))
                .collect::<Vec<_>>(),
        );
        let arrived = gaps.is_empty() && items.iter().all(|item| item.state == Arrival::Delivered);
        Self {
            api_version: crate::API_VERSION,
            kind: "Trace",
            advice: advice(fleet, &items, key),
            object,
            arrived,
            items,
            skipped_offline,
            gaps,
            has_failed_reads: !snapshot.failures.is_empty(),
        }
    }

    fn is_known_to_be_missing(&self) -> bool {
        self.items
            .iter()
            .any(|item| !matches!(item.state, Arrival::Delivered | Arrival::Unknown))
    }

    pub fn exit(&self) -> Exit {
        match self.is_known_to_be_missing() {
            true => Exit::Findings,
            false if self.arrived => Exit::Success,
            false if self.has_failed_reads => Exit::Incomplete,
            false => Exit::Findings,
        }
    }

    pub fn missing_on(&self) -> BTreeSet<&str> {
        self.items
            .iter()
            .filter(|item| item.state != Arrival::Delivered)
            .map(|item| item.node.non_empty().unwrap_or("the rollout"))
            .collect()
    }

    pub fn verdict(&self) -> String {
        let nodes: BTreeSet<_> = self
            .items
            .iter()
            .filter_map(|item| item.node.non_empty())
            .collect();
        let missing = self.missing_on();
        let reached = format!(
            "{} has arrived on {} of {}",
            self.object,
            nodes.difference(&missing).count(),
            count(nodes.len(), "node")
        );
        let skipped = if self.skipped_offline.is_empty() {
            String::new()
        } else {
            format!(
                " Left out as offline: {}.",
                some_of(&self.skipped_offline, 5)
            )
        };
        match self.exit() {
            Exit::Success => format!("{reached}.{skipped}"),
            _ if self.is_known_to_be_missing() => {
                format!("{reached}; waiting for {}.{skipped}", some_of(missing, 5))
            }
            _ => format!(
                "It is unknown whether {} has arrived everywhere.{skipped}",
                self.object
            ),
        }
    }
}

fn advice(fleet: &Fleet, items: &[Delivery], key: &ObjectRef) -> Vec<Remedy> {
    let first = |state| items.iter().find(|item| item.state == state);
    let resync = |item: &Delivery, rest: &[&str]| {
        vec![fleet.kubectl_on(&["edge", "resync"], &item.object, rest)]
    };
    let stuck = first(Arrival::Wedged)
        .or(first(Arrival::Overdue))
        .map(|item| Remedy {
            summary: format!("To send it to {} again:", item.node),
            commands: resync(item, &["--node", &item.node]),
        });
    let shadowed = first(Arrival::Shadowed).map(|item| Remedy {
        summary: "To see whether the older UID's record is safe to delete:".into(),
        commands: vec![fleet.kubectl(&[
            "edge",
            "prune-objectsync",
            "--node",
            &item.node,
            "--dry-run",
        ])],
    });
    // Only what the kubelet asks for by name can be missing from the metaserver's table.
    let is_fetched = [
        CONFIG_MAP.kind(),
        SECRET.kind(),
        PERSISTENT_VOLUME_CLAIM.kind(),
    ]
    .contains(&&key.kind);
    let has_watches = fleet
        .snapshot
        .cloudcore_settings()
        .is_none_or(|settings| settings.dynamic_controller == Some(true));
    let may_be_silent = |item: &&Delivery| {
        item.state == Arrival::Delivered
            && item
                .edge
                .as_ref()
                .is_none_or(|edge| edge.contains("meta_v2"))
    };
    let silent = items.iter().find(may_be_silent).filter(|_| is_fetched && has_watches).map(|item| Remedy {
        summary: "What a pod fetched first can be delivered and yet invisible to metaserver watches. If a watch stays silent:".into(),
        commands: resync(item, &[]),
    });
    [stuck, shadowed, silent].into_iter().flatten().collect()
}
