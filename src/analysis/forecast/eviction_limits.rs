//! Where kube-controller-manager slows or stops evictions, because too many nodes are down.

use std::collections::{BTreeMap, HashSet};

use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::model::kinds::node::Node;

// Kubernetes takes the first label of each pair that a node has, even if its value is empty.
const REGION_LABELS: [&str; 2] = [
    "failure-domain.beta.kubernetes.io/region",
    "topology.kubernetes.io/region",
];
const ZONE_LABELS: [&str; 2] = [
    "failure-domain.beta.kubernetes.io/zone",
    "topology.kubernetes.io/zone",
];
/// The controller does not count a node that has this label.
const EXCLUDE_LABEL: &str = "node.kubernetes.io/exclude-disruption";

// kube-controller-manager's defaults.
const UNHEALTHY_ZONE_PERCENT: usize = 55;
const UNHEALTHY_ZONE_MIN_DOWN: usize = 3;
const LARGEST_SMALL_ZONE: usize = 50;

const ALL_DOWN_NOTE: &str = "All nodes of the cluster would be down, and Kubernetes then pauses \
    evictions. The pods are still listed, because evictions start as soon as one node is Ready.";

#[derive(Default)]
pub(super) struct EvictionLimits<'a> {
    held_back: HashSet<&'a str>,
    /// Notes for the user that say where evictions are held back, and why.
    pub notes: Vec<String>,
}

/// A zone, as the region and zone labels name it. Nodes without these labels also form one zone.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Zone<'a> {
    region: Option<&'a str>,
    name: Option<&'a str>,
}

impl<'a> Zone<'a> {
    pub fn of(node: &'a Node) -> Self {
        let value_of = |keys: [&str; 2]| {
            let value = keys.iter().find_map(|key| node.metadata.labels.get(key));
            value.filter(|value| !value.is_empty())
        };
        Self {
            region: value_of(REGION_LABELS),
            name: value_of(ZONE_LABELS),
        }
    }
}

impl<'a> EvictionLimits<'a> {
    pub fn new(fleet: &Fleet<'a>, down: &HashSet<&str>) -> Self {
        let nodes: Vec<_> = fleet
            .nodes()
            .filter(|node| node.metadata.labels.get(EXCLUDE_LABEL).is_none())
            .collect();
        let mut limits = Self::default();

        if nodes.iter().all(|node| down.contains(node.name())) {
            limits.hold_back(&nodes, ALL_DOWN_NOTE.into());
            return limits;
        }

        for (zone, nodes) in by_zone(nodes) {
            let down_in_zone = nodes
                .iter()
                .filter(|node| down.contains(node.name()))
                .count();
            if is_partly_down(down_in_zone, nodes.len()) {
                limits.hold_back(&nodes, zone_note(&zone, down_in_zone, nodes.len()));
            }
        }
        limits
    }

    fn hold_back(&mut self, nodes: &[&'a Node], note: String) {
        self.held_back.extend(nodes.iter().map(|node| node.name()));
        self.notes.push(note);
    }

    pub fn holds_back(&self, node: &Node) -> bool {
        self.held_back.contains(node.name())
    }
}

fn by_zone(nodes: Vec<&Node>) -> BTreeMap<Zone<'_>, Vec<&Node>> {
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    for node in nodes {
        zones.entry(Zone::of(node)).or_default().push(node);
    }
    zones
}

/// Whether enough of a zone is down to limit evictions. If the whole zone is down, its pods are
/// evicted at the normal rate, because other zones can take them.
fn is_partly_down(down: usize, total: usize) -> bool {
    down >= UNHEALTHY_ZONE_MIN_DOWN && down < total && down * 100 >= total * UNHEALTHY_ZONE_PERCENT
}

fn zone_note(zone: &Zone, down: usize, total: usize) -> String {
    let situation = match zone.name {
        Some(name) => format!("{down} of the {total} nodes in zone {name} would be down."),
        None => format!(
            "{down} of {total} nodes would be down. (They have no zone label, so Kubernetes \
             counts them as one zone.)"
        ),
    };
    let effect = if total > LARGEST_SMALL_ZONE {
        "slows evictions there to one node every 100 seconds"
    } else {
        "pauses evictions there"
    };

    format!(
        "{situation} When {UNHEALTHY_ZONE_PERCENT}% or more of a zone is down, Kubernetes \
         {effect}. The pods are still listed, because normal evictions start again when fewer \
         nodes are down."
    )
}
