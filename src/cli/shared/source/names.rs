//! Checks the nodes and namespaces that the user named against a snapshot, so that a typing error
//! is never answered with "All is well".

use std::collections::BTreeSet;

use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::fleet::{Nodes, Scope};
use crate::kubeedge::names::{CLOUDCORE, DEFAULT_NAMESPACE};
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::model::kinds::node::{NODE, Node};
use crate::model::{HasMeta, Meta, Namespaces, Selector};
use crate::snapshot::Snapshot;
use crate::words::some_of;

/// The nodes to judge. If the snapshot was saved for only some nodes, no other node can be judged.
pub(super) fn nodes_to_judge(snapshot: &Snapshot, asked: Nodes) -> Result<Nodes> {
    let saved = &snapshot.only_nodes;
    if saved.is_empty() {
        return Ok(asked);
    }

    let saved_names = some_of(saved, 5);
    if let Some(other) = asked.names().find(|node| !saved.contains(*node)) {
        let cause = format!("the snapshot was saved for {saved_names}, not for {other}");
        return Err(Error::new(cause, "save one without --node"));
    }
    if asked != Nodes::All {
        return Ok(asked);
    }

    terminal::say(format!(
        "The snapshot was saved for {saved_names}, so other nodes are left out."
    ));
    Ok(Nodes::Only(saved.clone()))
}

/// Refuses a `--node` that does not exist. A deleted node is accepted while anything names it.
pub fn check_node_names(snapshot: &Snapshot, scope: &Scope) -> Result<()> {
    let objects = &snapshot.objects;
    let is_mentioned = |node: &str| {
        objects
            .records()
            .any(|record| record.node_name() == Some(node))
            || objects
                .pods()
                .iter()
                .any(|pod| pod.node_name() == Some(node))
            || objects
                .events()
                .iter()
                .any(|event| event.node_name() == Some(node))
            || snapshot
                .history
                .iter()
                .any(|observation| observation.node_name() == Some(node))
    };

    match scope
        .nodes
        .names()
        .find(|node| snapshot.node(node).is_absent() && !is_mentioned(node))
    {
        Some(node) => Err(unknown_node(snapshot, node)),
        None => Ok(()),
    }
}

/// Refuses a `-n` namespace that the snapshot has no data for, because the verdict would mean
/// nothing.
pub fn check_namespace(snapshot: &Snapshot, scope: &Scope) -> Result<()> {
    let Some(name) = scope.namespaces.single() else {
        return Ok(());
    };
    let has_objects = snapshot
        .objects
        .metas()
        .any(|meta| meta.namespace() == Some(name));

    let namespace = snapshot.namespace(name);
    let is_file = snapshot.origin.context.is_none();
    let is_log_only = snapshot.objects.is_empty();
    if !has_objects
        && (namespace.is_absent() || (is_file && namespace.is_unknown() && !is_log_only))
    {
        let listed = snapshot
            .objects
            .metas_of(&NAMESPACE)
            .map(|meta| meta.name.as_str());
        let known: BTreeSet<_> = snapshot
            .objects
            .metas()
            .filter_map(Meta::namespace)
            .chain(listed)
            .collect();
        let next_step = if is_file {
            "the files have nothing of it"
        } else {
            "`kubectl get namespaces` lists them"
        };
        return Err(Error::unknown("namespace", name, known, next_step));
    }

    let covered = snapshot.covered_namespaces();
    let is_covered = covered.is_empty()
        || covered
            .iter()
            .any(|namespaces| namespaces.includes(Some(name)));
    if is_file && !is_covered {
        let cause = format!("the files do not cover namespace {name}");
        return Err(Error::new(
            cause,
            "save that namespace too, or leave out -n",
        ));
    }
    Ok(())
}

/// Refuses a `--cloudcore-namespace` that is clearly wrong, because cloudcore would look absent.
pub fn check_cloudcore_namespace(snapshot: &Snapshot) -> Result<()> {
    let name = snapshot.cloudcore.namespace();
    let objects = &snapshot.objects;
    if name == DEFAULT_NAMESPACE || objects.metas().any(|meta| meta.namespace() == Some(name)) {
        return Ok(());
    }

    let elsewhere: BTreeSet<_> = objects
        .metas()
        .filter(|meta| meta.name == CLOUDCORE)
        .filter_map(Meta::namespace)
        .collect();
    if snapshot.namespace(name).is_absent()
        || (snapshot.origin.context.is_none() && !elsewhere.is_empty())
    {
        return Err(Error::unknown(
            "namespace",
            name,
            elsewhere,
            "check --cloudcore-namespace",
        ));
    }
    Ok(())
}

/// Narrows `nodes` by `-l`. Fails if no node is left, so that a CI gate cannot pass because of a
/// typing error.
pub fn selected_nodes<'a>(
    all: impl Iterator<Item = &'a Node>,
    nodes: &Nodes,
    selector: Option<&Selector>,
) -> Result<Nodes> {
    let Some(selector) = selector else {
        return Ok(nodes.clone());
    };

    let selected =
        all.filter(|node| nodes.contains(node.name()) && selector.matches(&node.metadata.labels));
    match Nodes::from_names(selected.map(HasMeta::name)) {
        Nodes::All => Err(Error::new(
            "no node matches the selector",
            "`kubectl get nodes --show-labels` lists their labels",
        )),
        selected => Ok(selected),
    }
}

/// Refuses a name unless the snapshot has that Node.
pub fn require_nodes<'a>(
    snapshot: &Snapshot,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    match names.find(|name| !snapshot.node(name).is_present()) {
        Some(name) => Err(unknown_node(snapshot, name)),
        None => Ok(()),
    }
}

fn unknown_node(snapshot: &Snapshot, name: &str) -> Error {
    if snapshot.coverage.has_list(&NODE) {
        let known = snapshot.objects.nodes().iter().map(HasMeta::name);
        return Error::unknown("node", name, known, "`kubectl edge nodes --all` lists them");
    }

    Error::new(
        format!(
            "node {name:?} cannot be looked up ({})",
            snapshot.coverage.gap(&NODE, &Namespaces::All)
        ),
        "include the nodes in the files, or get the RBAC permission to list them",
    )
}
