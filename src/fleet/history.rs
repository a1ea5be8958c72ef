//! What Events, logs and watches told, in one order and indexed by whom it concerns.

use std::collections::HashMap;

use crate::model::Text;
use crate::snapshot::{Sighting, Signal, Snapshot};

pub struct History {
    all: Vec<Sighting>,
    by_node: HashMap<Text, Vec<usize>>,
    /// By name alone, because older logs leave out the namespace.
    by_pod: HashMap<Text, Vec<usize>>,
}

impl History {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut all: Vec<_> = snapshot.objects.events.iter().filter_map(Sighting::from_event).collect();
        all.extend(snapshot.history.iter().cloned());
        all.sort_by_key(|sighting| sighting.first);
        let (mut by_node, mut by_pod) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, sighting) in all.iter().enumerate() {
            by_node.entry(sighting.node.clone()).or_default().push(index);
            if sighting.kind == "Pod" {
                by_pod.entry(sighting.name.clone()).or_default().push(index);
            }
        }
        Self { all, by_node, by_pod }
    }

    pub fn all(&self, signal: Signal) -> impl Iterator<Item = &Sighting> {
        self.all.iter().filter(move |sighting| sighting.signal == signal)
    }

    pub fn of_node<'a>(&'a self, node: &str) -> impl Iterator<Item = &'a Sighting> + use<'a> {
        self.by_node.get(node).into_iter().flatten().map(|index| &self.all[*index])
    }

    pub fn of_pod(&self, namespace: &str, name: &str) -> impl Iterator<Item = &Sighting> {
        let named = self.by_pod.get(name).into_iter().flatten().map(|index| &self.all[*index]);
        named.filter(move |sighting| {
            sighting.namespace.is_empty() || namespace.is_empty() || sighting.namespace == namespace
        })
    }
}
