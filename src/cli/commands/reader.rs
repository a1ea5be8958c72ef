//! One way to get a snapshot, whether from the cluster, from files, or from both.

use std::collections::BTreeSet;
use std::time::Duration;

use super::settle;
use crate::cli::terminal;
use crate::cli::{ConnectionFlags, GlobalFlags, SourceFlags};
use crate::client::Api;
use crate::collect::files::{self, Gathered};
use crate::collect::live::{self, Needs, Refresh};
use crate::error::{Error, Result};
use crate::fleet::{Nodes, Scope, Thresholds};
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, Namespaces, ObjectRef, Text};
use crate::snapshot::{CloudcoreHints, Snapshot};
use crate::words::some_of;

pub const DEFAULT_SETTLE: Duration = Duration::from_secs(15);

pub struct Reader<'a> {
    flags: &'a SourceFlags,
    pub api: Option<Api>,
    files: Option<Gathered>,
    pub scope: Scope,
    pub thresholds: Thresholds,
    pub settle: Duration,
}

impl<'a> Reader<'a> {
    pub fn open(flags: &'a SourceFlags, global: &GlobalFlags) -> Result<Self> {
        Self::open_with(flags, global.namespace(), &global.connection)
    }

    pub fn open_with(
        flags: &'a SourceFlags,
        namespace: &str,
        connection: &ConnectionFlags,
    ) -> Result<Self> {
        let read_files =
            || terminal::with_progress(|| "Reading the files".into(), || files::read(&flags.files));
        let mut files = if flags.demo {
            Some(files::demo()?)
        } else {
            (!flags.files.is_empty()).then(read_files).transpose()?
        };
        let is_live = files.is_none() || flags.live;
        if is_live && flags.now.is_some() {
            return Err(Error::new(
                "--now is for files; a live cluster has its own clock",
                "leave it out",
            ));
        }
        if let Some(files) = &mut files {
            files.paste_with(connection.to_repeat(connection.context.as_deref(), ""));
        }
        Ok(Self {
            flags,
            api: is_live.then(|| Api::connect(connection)).transpose()?,
            files,
            scope: Scope {
                namespaces: Text::optional(namespace)
                    .map(Namespaces::Only)
                    .unwrap_or_default(),
                nodes: Nodes::from_names(&flags.nodes),
            },
            thresholds: Thresholds::default(),
            settle: flags.settle.unwrap_or_default(),
        })
    }

    /// The cluster, for a flag that makes no sense without one.
    pub fn live_for(&self, flag: &str) -> Result<&Api> {
        self.api.as_ref().ok_or_else(|| {
            Error::new(
                format!("{flag} needs a live cluster"),
                "leave out -f and --demo, or add --live to -f",
            )
        })
    }

    /// Files can be read once, and a cluster again and again.
    pub fn read(&mut self, needs: &Needs) -> Result<Snapshot> {
        let (namespace, version) = (
            self.flags.cloudcore_namespace.as_deref().map(Text::from),
            self.flags.cloudcore_version,
        );
        let Some(api) = &self.api else {
            let mut snapshot = self
                .files
                .take()
                .unwrap_or_default()
                .into_snapshot(self.flags.now)?;
            snapshot.cloudcore.namespace = namespace.or(snapshot.cloudcore.namespace);
            snapshot.cloudcore.version = version.or(snapshot.cloudcore.version);
            self.scope.nodes = Nodes::from_names(nodes_to_judge(
                &snapshot,
                &self
                    .scope
                    .nodes
                    .names()
                    .map(String::from)
                    .collect::<Vec<_>>(),
            )?);
            return Ok(snapshot);
        };
        let needs = Needs {
            namespace: self.scope.namespaces.single().unwrap_or_default().into(),
            nodes: self.scope.nodes.names().map(String::from).collect(),
            ..needs.clone()
        };
        let mut snapshot = live::read(
            api,
            &needs,
            CloudcoreHints {
                namespace,
                version,
                settings: None,
            },
        )?;
        if let Some(files) = &self.files {
            files::merge_into_live(&mut snapshot, files.clone());
            let unread = held_at_the_edge(&snapshot, &self.scope);
            Refresh::new(api).run(&mut snapshot, &unread);
        }
        Ok(snapshot)
    }

    /// Also checks `--node`, and reads the suspects again, so that nothing stale or in flight looks like a fault.
    pub fn read_confirmed(&mut self, needs: &Needs) -> Result<Snapshot> {
        let mut snapshot = self.read(needs)?;
        self.check_nodes(&snapshot)?;
        if let Some(api) = &self.api {
            settle::confirm(
                api,
                &mut snapshot,
                &self.scope,
                self.thresholds,
                self.settle,
            );
        }
        Ok(snapshot)
    }

    /// A deleted node is still a fair thing to ask about while anything names it.
    pub fn check_nodes(&self, snapshot: &Snapshot) -> Result<()> {
        let is_named = |node: &str| {
            snapshot
                .objects
                .records()
                .any(|record| record.node() == node)
                || snapshot.objects.pods().iter().any(|pod| pod.node() == node)
                || snapshot
                    .objects
                    .events()
                    .iter()
                    .any(|event| event.object().name == node)
                || snapshot
                    .history
                    .iter()
                    .any(|sighting| sighting.node_name() == Some(node))
        };
        self.scope
            .nodes
            .names()
            .find(|node| snapshot.node(node).is_absent() && !is_named(node))
            .map_or(Ok(()), |node| Err(unknown_node(snapshot, node)))
    }
}

/// The nodes that were asked for, or none for all. A snapshot that was saved for some nodes can speak only of those.
fn nodes_to_judge(snapshot: &Snapshot, asked: &[String]) -> Result<Vec<String>> {
    let saved = &snapshot.only_nodes;
    if saved.is_empty() {
        return Ok(asked.to_vec());
    }
    let limit = format!("snapshot was saved for {}", some_of(saved, 5));
    if let Some(other) = asked
        .iter()
        .find(|node| !saved.iter().any(|each| each == node.as_str()))
    {
        return Err(Error::new(
            format!("the {limit}, not for {other}"),
            "save one without --node",
        ));
    }
    if !asked.is_empty() {
        return Ok(asked.to_vec());
    }
    terminal::say(format!("The {limit}, so other nodes are left out."));
    Ok(saved.iter().map(Text::to_string).collect())
}

pub fn unknown_node(snapshot: &Snapshot, name: &str) -> Error {
    match snapshot.coverage.has_list(&NODE) {
        true => Error::unknown(
            "node",
            name,
            snapshot.objects.nodes().iter().map(HasMeta::name),
            "`kubectl edge nodes --all` lists them",
        ),
        false => Error::new(
            format!(
                "node {name:?} cannot be looked up ({})",
                snapshot.coverage.gap(&NODE, &Namespaces::All).to_string()
            ),
            "include the nodes, or get the right to list them",
        ),
    }
}

/// The pods in an edge database that a selection by node has left unknown.
fn held_at_the_edge(snapshot: &Snapshot, scope: &Scope) -> BTreeSet<ObjectRef> {
    let held = snapshot
        .edge_stores
        .iter()
        .flat_map(|store| store.stored.iter().chain(&store.watched));
    let pods = held.filter(|object| {
        object.kind == POD
            && snapshot.coverage.is_filtered(&POD)
            && scope.namespaces.includes(object.namespace())
    });
    pods.filter(|pod| snapshot.pod(&pod.reference()).is_unknown())
        .map(|pod| ObjectRef::new(&POD, pod.namespace(), &pod.name))
        .collect()
}
