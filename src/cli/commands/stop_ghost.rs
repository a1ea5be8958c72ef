use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use crate::checks::pod::ghost::{self, Ghost};
use crate::checks::{Code, Need, Selection};
use crate::cli::duration;
use crate::cli::global::Global;
use crate::cli::shared::repair::{self, RepairFlags};
use crate::cli::shared::source::{self, CheckSettings, DEFAULT_SETTLE, Source, SourceFlags};
use crate::cli::shared::{list, wait};
use crate::client::Client;
use crate::collect::live::{ReadPlan, Reader};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, ObjectRef};
use crate::repair::{self as repairs, Outcome, Plan};
use crate::snapshot::{Probe, Snapshot};
use crate::words::some_of;

/// Stop deleted pods that a node still runs
#[derive(Args)]
#[command(after_help = "\
This command probes the nodes as `doctor --probe` does, before and after the repair.

Examples:
  kubectl edge stop-ghost-pod --dry-run
  kubectl edge stop-ghost-pod logger-1 -n plant --node edge-7
  kubectl edge stop-ghost-pod --live -f edgecore.db")]
pub struct StopGhostArgs {
    /// Stop only these pods [default: every ghost pod]
    #[arg(value_name = "POD")]
    pods: Vec<String>,

    /// The UID of the pod to stop, if its node cannot be probed. Needs -n and --node
    #[arg(long, value_name = "UID", requires_all = ["pods", "nodes"])]
    uid: Option<String>,

    /// How long to wait for the pods to stop. With 0, the result is not checked
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, default_value = "1m")]
    wait: Duration,

    #[command(flatten)]
    repair: RepairFlags,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &StopGhostArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.source, global)?;
    let scope = &source.scope;
    let client = source.client().map(Arc::as_ref);
    let names: Vec<_> = args
        .pods
        .iter()
        .map(|name| name.strip_prefix("pod/").unwrap_or(name))
        .collect();
    let named = args
        .uid
        .as_deref()
        .map(|uid| named_ghost(&names, uid, scope))
        .transpose()?;

    let checks = Selection::from_iter([Code::EdgeGhostPod]);
    let mut read_plan = ReadPlan::new(
        scope,
        checks.needs().into_iter().chain([Need::CloudcoreVersion]),
    );
    // A held pod of any namespace makes the repair unsafe.
    read_plan.pods_of_all_namespaces = true;
    if client.is_some() && named.is_none() {
        read_plan.add_probe();
    }
    let settings = CheckSettings {
        checks,
        ..CheckSettings::of_all_checks(args.source.settle.unwrap_or(DEFAULT_SETTLE))
    };

    let reading = source.start_reading();
    let mut snapshot = reading.read_confirmed(&read_plan, &settings)?.into_owned();
    list::require_list(&snapshot, &POD)?;
    source::require_nodes(&snapshot, scope.nodes.names())?;
    if let (Some(client), Some(ghost)) = (client, &named) {
        let mut reader = Reader::new(client);
        reader.refresh(&mut snapshot, &BTreeSet::from([ghost.pod.clone()]));

        // The UID was given because the node may not answer, so it is no failure if it does not.
        let mut asked = snapshot.clone();
        reader.probe_again(
            &mut asked,
            &BTreeSet::from([ghost.node.clone()]),
            Duration::ZERO,
        );
        snapshot.probes = asked.probes;
    }

    let fleet = Fleet::new(&snapshot);
    let is_asked = named.is_none();
    let ghosts = named.map_or_else(|| find(&fleet, scope, &names), |ghost| vec![ghost]);
    let mut plan = repairs::ghost::plan(&fleet, &ghosts);
    if is_asked {
        note_what_was_not_found(&mut plan, &fleet, scope, &names, &ghosts);
    }

    args.repair.run_and_verify(
        &mut plan,
        &snapshot,
        client,
        |_| Ok(()),
        |plan| {
            if let Some(client) = client
                && !args.wait.is_zero()
            {
                watch_them_stop(plan, &ghosts, client, snapshot.clone(), args.wait);
            }
        },
    )
}

fn named_ghost(names: &[&str], uid: &str, scope: &Scope) -> Result<Ghost> {
    let nodes: Vec<_> = scope.nodes.names().collect();
    let ([name], [node], Some(namespace)) = (names, nodes.as_slice(), scope.namespaces.single())
    else {
        return Err(Error::new(
            "--uid is that of one pod",
            "name one pod, its namespace with -n, and one --node",
        ));
    };

    let groups: Vec<_> = uid.split('-').map(str::len).collect();
    if groups != [8, 4, 4, 4, 12]
        || !uid
            .chars()
            .all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'))
    {
        return Err(Error::new(
            format!("{uid:?} is not the UID of a pod"),
            "copy it from the finding",
        ));
    }
    Ok(Ghost::named(
        node,
        ObjectRef::new(&POD, Some(namespace), name),
        uid,
    ))
}

fn find(fleet: &Fleet, scope: &Scope, names: &[&str]) -> Vec<Ghost> {
    let mut ghosts = ghost::find(fleet);
    let mut records = BTreeSet::new();
    ghosts.retain(|ghost| {
        ghost.is_in(scope)
            && (names.is_empty() || names.contains(&ghost.pod.name.as_str()))
            && records.insert(ghost.record())
    });
    ghosts
}

/// "Nothing to do" must not stand for nodes that gave no list.
fn note_what_was_not_found(
    plan: &mut Plan,
    fleet: &Fleet,
    scope: &Scope,
    names: &[&str],
    ghosts: &[Ghost],
) {
    let snapshot = fleet.snapshot;
    let is_known = |node: &str| {
        fleet
            .current_probe(node)
            .is_some_and(|probe| probe.summary().is_some())
            || snapshot.edge_stores.iter().any(|store| store.node == node)
    };

    let nodes = snapshot.edge_nodes().map(HasMeta::name);
    let unknown: Vec<_> = nodes
        .filter(|node| scope.nodes.contains(node) && !is_known(node))
        .collect();
    if !unknown.is_empty() {
        plan.failed_reads.push(format!(
            "what runs on {}; `kubectl edge doctor --probe` says why",
            some_of(unknown, 5)
        ));
    }

    for name in names
        .iter()
        .filter(|name| !ghosts.iter().any(|ghost| ghost.pod.name == **name))
    {
        plan.notes
            .push(format!("No ghost pod named {name} was found."));
    }
}

/// Asks the nodes until they no longer list the pods, and puts what it saw into the plan.
fn watch_them_stop(
    plan: &mut Plan,
    ghosts: &[Ghost],
    client: &Client,
    mut snapshot: Snapshot,
    limit: Duration,
) {
    let sent = plan
        .steps
        .iter()
        .zip(ghosts)
        .filter(|(step, _)| step.result == Outcome::Created);
    let mut running: Vec<&Ghost> = sent.map(|(_, ghost)| ghost).collect();
    // An answer can get lost, but a node that gave none before is not waited for.
    let has_answered: BTreeSet<_> = ghosts
        .iter()
        .map(|ghost| ghost.node.clone())
        .filter(|node| snapshot.probe_of(node).and_then(Probe::summary).is_some())
        .collect();
    // What the nodes listed before the writes says nothing now.
    snapshot
        .probes
        .get_or_insert_default()
        .retain(|_, probe| probe.has_hung());

    let look = |_| {
        let nodes = running.iter().map(|ghost| ghost.node.clone()).collect();
        let asked = Reader::new(client).probe_again(&mut snapshot, &nodes, Duration::ZERO);

        running.retain(|ghost| {
            asked.contains(&ghost.node)
                && repairs::ghost::still_runs(&snapshot, ghost)
                    .unwrap_or(has_answered.contains(&ghost.node))
        });
        Ok(running
            .iter()
            .map(|ghost| ghost.pod.path())
            .collect::<Vec<_>>())
    };
    let describe = |pods: &Vec<String>| {
        (!pods.is_empty() && !repair::was_interrupted())
            .then(|| format!("{} to stop", some_of(pods, 5)))
    };
    // No look fails, and each pod is judged by the last answer of its node.
    let _ = wait::until(limit, look, describe);

    for (step, ghost) in plan
        .steps
        .iter_mut()
        .zip(ghosts)
        .filter(|(step, _)| step.result == Outcome::Created)
    {
        let (result, detail) = match repairs::ghost::still_runs(&snapshot, ghost) {
            Some(false) => (Outcome::Stopped, "the node no longer lists it"),
            Some(true) => (
                Outcome::Failed,
                "its delete is on its way, but it still runs",
            ),
            None => {
                if has_answered.contains(&ghost.node) {
                    plan.failed_reads
                        .push(format!("whether {} has stopped", ghost.pod));
                }
                (
                    Outcome::Created,
                    "its ObjectSync; the node could not be asked whether the pod has stopped",
                )
            }
        };
        step.result = result;
        step.detail = Some(detail.to_owned());
    }
}
