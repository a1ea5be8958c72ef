use super::list;
use super::reader::Reader;
use crate::analysis::PodRow;
use crate::cli::{GlobalFlags, PodsArgs};
use crate::collect::live::{Needs, Pods, Targets};
use crate::error::{Exit, Result};
use crate::fleet::{Fleet, Nodes};
use crate::model::HasMeta;
use crate::model::kinds::pod::{POD, Pod};

pub fn run(args: &PodsArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.list.source, global)?;
    let snapshot = reader.read_confirmed(&Needs {
        pods: Pods::All,
        records: true,
        targets: Targets::Of(vec![POD.clone()]),
        ..Needs::default()
    })?;
    let (fleet, scope) = (Fleet::new(&snapshot), &reader.scope);
    // A node that cannot be looked up may well be an edge node.
    let may_be_at_the_edge = |pod: &Pod| {
        !pod.node().is_empty()
            && fleet
                .node_of(pod)
                .map_or(!snapshot.node(pod.node()).is_absent(), |node| {
                    node.is_edge()
                })
    };
    let pods = fleet.pods().filter(|pod| {
        (args.all || !(scope.nodes == Nodes::All) || may_be_at_the_edge(pod))
            && scope.nodes.contains(pod.node())
            && scope.namespaces.includes(pod.namespace())
            && list::selects(&args.list, Some(&pod.metadata.labels))
    });
    list::show(
        pods.map(|pod| PodRow::new(&fleet, pod)).collect(),
        &args.list,
        &snapshot,
        &POD,
    )
}
