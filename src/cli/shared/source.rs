//! One way to get a snapshot: from the cluster, from files, or from both.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use jiff::tz::TimeZone;

use crate::checks::{self, Need, Selection};
use crate::cli::duration;
use crate::cli::global::Global;
use crate::cli::terminal::{self, Stderr};
use crate::client::Client;
use crate::collect::files::{self, Gathered};
use crate::collect::live::{Confirmation, ReadPlan, Reader, Suspect};
use crate::collect::parse_zone;
use crate::error::{Error, Result};
use crate::fleet::{Nodes, Scope, Thresholds};
use crate::kubeedge::Version;
use crate::kubeedge::names::{CLOUDCORE, DEFAULT_NAMESPACE};
use crate::model::Window;
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, Meta, Namespaces, ObjectRef, Selector, Text, Time};
use crate::progress::{Progress, TaskSize};
use crate::repair::Journal;
use crate::snapshot::{CloudcoreHints, Probe, Snapshot, UnfinishedResend};
use crate::words::some_of;

/// For the commands that give a verdict. The lists do not wait unless they are asked to.
pub const DEFAULT_SETTLE: Duration = Duration::from_secs(15);

/// What to read, for every command that reads a fleet.
#[derive(Args, Clone, Default)]
#[command(next_display_order = 50)]
pub struct SourceFlags {
    /// Read a file, a directory or - instead of the cluster: dumps, logs, settings, edgecore.db
    #[arg(short, long = "filename", visible_alias = "file", value_name = "PATH")]
    pub files: Vec<PathBuf>,

    /// Read the cluster as well as the files
    #[arg(long)]
    pub live: bool,

    /// Read a built-in recording that has several faults
    #[arg(long, conflicts_with_all = ["files", "live"])]
    pub demo: bool,

    /// Look only at these nodes; repeat the flag, or use commas
    #[arg(
        long = "node",
        value_name = "NODE",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub nodes: Vec<String>,

    /// Look only at the edge nodes that match this label selector
    #[arg(long, value_name = "SELECTOR")]
    pub node_selector: Option<Selector>,

    /// The time at which the files were saved, in RFC 3339 [default: taken from the files]
    #[arg(long, value_name = "TIME")]
    pub now: Option<Time>,

    /// The time zone of log lines that give none, such as Asia/Shanghai or +08:00 [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    pub log_timezone: Option<TimeZone>,

    /// How long to wait for ObjectSyncs that may still be in flight [default: 15s; 0 for lists]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub settle: Option<Duration>,

    /// The namespace of cloudcore's pods and ConfigMap [default: kubeedge]
    #[arg(long, value_name = "NAMESPACE")]
    pub cloudcore_namespace: Option<String>,

    /// cloudcore's version, if it does not run as a pod
    #[arg(long, value_name = "VERSION")]
    pub cloudcore_version: Option<Version>,
}

#[derive(Args, Clone, Copy, Default)]
pub struct ProbeFlag {
    /// Also ask each connected node what it really runs, through its tunnel; needs get on
    /// nodes/proxy
    #[arg(long)]
    probe: bool,
}

impl SourceFlags {
    /// For commands on which `-l` selects nodes. With both flags, a node must match both.
    pub fn with_selector(&self, selector: Option<&Selector>) -> Self {
        let selectors = self.node_selector.iter().chain(selector).cloned();
        Self {
            node_selector: selectors.reduce(Selector::and),
            ..self.clone()
        }
    }

    /// For commands that also take nodes as arguments.
    pub fn with_nodes(&self, nodes: &[String]) -> Self {
        Self {
            nodes: [&self.nodes, nodes].concat(),
            ..self.clone()
        }
    }
}

/// The source flags, resolved once.
pub struct Source {
    pub scope: Scope,
    input: Input,
    /// The nodes that were chosen by name, and the selector that narrows them to those of `scope`.
    selection: Option<(Nodes, Selector)>,
}

enum Input {
    Files(Box<Snapshot>),
    Cluster(Box<Cluster>),
}

struct Cluster {
    client: Arc<Client>,
    /// With `--live`, they add history and edge databases.
    files: Option<Gathered>,
    cloudcore: CloudcoreHints,
    /// A node that hung is not asked again, however often `--wait` looks.
    hung_probes: RefCell<Vec<Probe>>,
    planned_downtime: Vec<Window>,
}

impl Source {
    /// Reads the files or prepares the connection, and finds the nodes of `--node-selector`.
    pub fn open(flags: &SourceFlags, global: &Global) -> Result<Self> {
        let mut source = Self::open_unselected(flags, global)?;
        source.select_nodes()?;
        Ok(source)
    }

    /// Sends no request. Call [`Self::select_nodes`] before each reading, because labels change.
    pub fn open_unselected(flags: &SourceFlags, global: &Global) -> Result<Self> {
        let mut source = Self::open_input(flags, global)?;
        source.selection = flags
            .node_selector
            .clone()
            .map(|selector| (source.scope.nodes.clone(), selector));
        Ok(source)
    }

    pub fn select_nodes(&mut self) -> Result<()> {
        let Some((named, selector)) = &self.selection else {
            return Ok(());
        };

        let snapshot = match &self.input {
            Input::Files(snapshot) => Cow::Borrowed(snapshot.as_ref()),
            Input::Cluster(cluster) => {
                let nodes_alone = ReadPlan::default().consistent();
                Cow::Owned(
                    Reader::new(&cluster.client).read(&nodes_alone, CloudcoreHints::default())?,
                )
            }
        };
        self.scope.nodes = selected_nodes(snapshot.edge_nodes(), named, Some(selector))?;
        Ok(())
    }

    pub fn with_planned_downtime(mut self, windows: &[Window]) -> Self {
        match &mut self.input {
            Input::Files(snapshot) => snapshot.planned_downtime = windows.to_vec(),
            Input::Cluster(cluster) => cluster.planned_downtime = windows.to_vec(),
        }
        self
    }

    fn open_input(flags: &SourceFlags, global: &Global) -> Result<Self> {
        let asked = Scope {
            namespaces: global.namespaces.clone(),
            nodes: Nodes::from_names(&flags.nodes),
        };
        let cloudcore = CloudcoreHints {
            namespace: flags.cloudcore_namespace.as_deref().map(Text::from),
            version: flags.cloudcore_version,
            ..CloudcoreHints::default()
        };

        let files = match read_files(flags)? {
            Some(mut files) if !flags.live => {
                let connection = &global.connection;
                files.paste_with(connection.repeatable_flags(connection.context.as_deref(), None));
                return Self::of_files(files.into_snapshot(flags.now)?, asked, cloudcore);
            }
            files => files,
        };

        if flags.now.is_some() {
            return Err(Error::new(
                "--now is for files; a live cluster has its own clock",
                "leave it out",
            ));
        }
        let client = Arc::new(Client::connect(&global.connection, Arc::new(Stderr))?);
        Ok(Self {
            scope: asked,
            selection: None,
            input: Input::Cluster(Box::new(Cluster {
                client,
                files,
                cloudcore,
                hung_probes: RefCell::default(),
                planned_downtime: Vec::new(),
            })),
        })
    }

    fn of_files(mut snapshot: Snapshot, asked: Scope, from_flags: CloudcoreHints) -> Result<Self> {
        let cloudcore = &mut snapshot.cloudcore;
        cloudcore.namespace = from_flags.namespace.or(cloudcore.namespace.take());
        cloudcore.version = from_flags.version.or(cloudcore.version);

        let scope = Scope {
            nodes: nodes_to_judge(&snapshot, asked.nodes)?,
            ..asked
        };
        Ok(Self {
            scope,
            input: Input::Files(Box::new(snapshot)),
            selection: None,
        })
    }

    pub fn client(&self) -> Option<&Arc<Client>> {
        match &self.input {
            Input::Files(_) => None,
            Input::Cluster(cluster) => Some(&cluster.client),
        }
    }

    /// The cluster, for a flag that makes no sense without one.
    pub fn client_for(&self, flag: &str) -> Result<&Arc<Client>> {
        self.client().ok_or_else(|| {
            Error::new(
                format!("{flag} needs a live cluster"),
                "leave out -f and --demo, or add --live to -f",
            )
        })
    }

    /// Adds what `--probe` takes to the plan, if it was given.
    pub fn add_probe(&self, flag: &ProbeFlag, plan: &mut ReadPlan) -> Result<()> {
        if flag.probe {
            self.client_for("--probe")?;
            plan.add_probe();
        }
        Ok(())
    }

    /// Starts the time limit of `--timeout`. A cluster can be read again and again.
    pub fn start_reading(&self) -> Reading<'_> {
        match &self.input {
            Input::Files(snapshot) => Reading(ReadingOf::Files(snapshot)),
            Input::Cluster(cluster) => {
                Reading(ReadingOf::Cluster(cluster, Reader::new(&cluster.client)))
            }
        }
    }

    /// As [`Reading::read_confirmed`], but gives the files' own snapshot and not a borrowed one.
    pub fn into_confirmed(self, plan: &ReadPlan, settings: &CheckSettings) -> Result<Snapshot> {
        if let Input::Files(snapshot) = self.input {
            check_node_names(&snapshot, &plan.scope)?;
            return Ok(*snapshot);
        }
        Ok(self
            .start_reading()
            .read_confirmed(plan, settings)?
            .into_owned())
    }
}

/// One reading of a source.
pub struct Reading<'a>(ReadingOf<'a>);

enum ReadingOf<'a> {
    Files(&'a Snapshot),
    Cluster(&'a Cluster, Reader<'a>),
}

/// The checks whose findings a live reading confirms, and how.
pub struct CheckSettings {
    pub checks: Selection,
    pub settle: Duration,
    /// A list waits for no record, but one answer of a node is never enough.
    pub settle_of_probe: Duration,
    pub thresholds: Thresholds,
}

impl CheckSettings {
    /// Every check, with the default thresholds.
    pub fn of_all_checks(settle: Duration) -> Self {
        Self {
            checks: Selection::all(),
            settle,
            settle_of_probe: settle,
            thresholds: Thresholds::default(),
        }
    }
}

impl<'a> Reading<'a> {
    /// `None` for files.
    pub fn reader(&self) -> Option<Reader<'a>> {
        match self.0 {
            ReadingOf::Files(_) => None,
            ReadingOf::Cluster(_, reader) => Some(reader),
        }
    }

    pub fn keeping_whole_records(self) -> Self {
        match self.0 {
            ReadingOf::Files(_) => self,
            ReadingOf::Cluster(cluster, reader) => {
                Self(ReadingOf::Cluster(cluster, reader.keeping_whole_records()))
            }
        }
    }

    /// Files give all that they hold, whatever the plan.
    pub fn read(&self, plan: &ReadPlan) -> Result<Cow<'a, Snapshot>> {
        let (cluster, reader) = match self.0 {
            ReadingOf::Files(snapshot) => return Ok(Cow::Borrowed(snapshot)),
            ReadingOf::Cluster(cluster, reader) => (cluster, reader),
        };

        let mut snapshot = reader.read(plan, cluster.cloudcore.clone())?;
        snapshot.planned_downtime = cluster.planned_downtime.clone();
        if let Some(files) = &cluster.files {
            files::merge_into_live(&mut snapshot, files.clone());
            let unread = unread_pods_of_edge_databases(&snapshot, &plan.scope);
            reader.refresh(&mut snapshot, &unread);
        }
        if plan.needs.contains(&Need::Journal) {
            add_unfinished_resends(&reader, &mut snapshot)?;
        }
        Ok(Cow::Owned(snapshot))
    }

    /// Also checks `--node`, and confirms the findings, so that nothing stale looks like a fault.
    pub fn read_confirmed(
        &self,
        plan: &ReadPlan,
        settings: &CheckSettings,
    ) -> Result<Cow<'a, Snapshot>> {
        let mut snapshot = self.read(plan)?;
        check_node_names(&snapshot, &plan.scope)?;

        if let ReadingOf::Cluster(cluster, mut reader) = self.0 {
            if plan.probe {
                let snapshot = snapshot.to_mut();
                for probe in cluster.hung_probes.take() {
                    snapshot.add_probe(probe);
                }
                reader.probe(snapshot, &plan.scope, settings.settle_of_probe);
                cluster.hung_probes.replace(
                    snapshot
                        .all_probes()
                        .filter(|probe| probe.has_hung())
                        .cloned()
                        .collect(),
                );
            }
            let confirmation = Confirmation {
                freshness: plan.freshness,
                settle: settings.settle,
                thresholds: settings.thresholds,
            };
            reader.confirm(snapshot.to_mut(), confirmation, |fleet| {
                let findings =
                    checks::in_scope(fleet, &plan.scope, checks::run(fleet, &settings.checks));
                findings.into_iter().map(Suspect::from).collect()
            });
        }
        Ok(snapshot)
    }
}

fn add_unfinished_resends(reader: &Reader, snapshot: &mut Snapshot) -> Result<()> {
    for resend in Journal::left_behind(reader)? {
        snapshot.unfinished_resends.push(resend.as_unfinished());
        snapshot.catalog.learn(resend.resource);
    }

    let evidence = snapshot
        .unfinished_resends
        .iter()
        .flat_map(UnfinishedResend::evidence)
        .collect();
    reader.refresh(snapshot, &evidence);
    Ok(())
}

fn read_files(flags: &SourceFlags) -> Result<Option<Gathered>> {
    if flags.demo {
        return files::demo().map(Some);
    }
    if flags.files.is_empty() {
        return Ok(None);
    }

    let _task = Stderr.start("Reading the files", TaskSize::Unknown);
    Ok(Some(
        files::read(&flags.files)?.with_logs_in(flags.log_timezone.clone()),
    ))
}

/// A snapshot that was saved for some nodes can speak only of those.
fn nodes_to_judge(snapshot: &Snapshot, asked: Nodes) -> Result<Nodes> {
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

/// The pods in an edge database that a list filtered by node has left unknown.
fn unread_pods_of_edge_databases(snapshot: &Snapshot, scope: &Scope) -> BTreeSet<ObjectRef> {
    if !snapshot.coverage.is_filtered(&POD) {
        return BTreeSet::new();
    }

    let rows = snapshot.edge_stores.iter().flat_map(|store| store.rows());
    let pods = rows.filter(|row| row.kind == POD && scope.namespaces.includes(row.namespace()));
    pods.map(|row| row.reference())
        .filter(|pod| snapshot.pod(pod).is_unknown())
        .collect()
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

/// Refuses a `-n` of which the snapshot can say nothing, because a verdict on it would be empty.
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

/// Refuses a `--cloudcore-namespace` in which cloudcore cannot be, because it would look absent.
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

/// Narrows `nodes` by `-l`. Fails if none is left, because a gate must not pass on a typing error.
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
