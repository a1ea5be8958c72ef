use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use crate::checks::Need;
use crate::cli::global::Global;
use crate::cli::shared::named_object::NamedObject;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{self, Source, SourceFlags};
use crate::cli::shared::{list, wait};
use crate::cli::{duration, terminal};
use crate::client::Client;
use crate::collect::live::{ReadPlan, Reader};
use crate::error::{Error, Exit, Result};
use crate::fleet::Fleet;
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, ObjectRef};
use crate::remedy::Guard;
use crate::repair::resync::{self, Delivery, Resync};
use crate::snapshot::Snapshot;
use crate::words::some_of;

/// Make cloudcore resend an object, or all objects of a node
#[derive(Args)]
#[command(group(clap::ArgGroup::new("chosen_nodes").args(["nodes", "node_selector"]).multiple(true)))]
#[command(after_help = "\
Examples:
  kubectl edge resync secret/broker-login -n plant --node edge-7 --wait 1m
  kubectl edge resync --all --node edge-7 --wait 2m
  kubectl edge resync --wedged --dry-run")]
pub struct ResyncArgs {
    /// The object to resend
    #[arg(value_name = "KIND/NAME", num_args = 1..=2, required_unless_present_any = ["wedged", "all"])]
    object: Vec<String>,

    /// Resend all objects to the nodes of --node or --node-selector, for example after you replace
    /// a device. This does not deliver KubeEdge's Devices to their device twins
    #[arg(long, requires = "chosen_nodes", conflicts_with_all = ["object", "wedged"])]
    all: bool,

    /// Reset every ObjectSync whose invalid status blocks updates. No other object is changed
    #[arg(long)]
    wedged: bool,

    /// Wait until the nodes have acknowledged the object, or until this time is over
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    wait: Option<Duration>,

    #[command(flatten)]
    repair: RepairFlags,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &ResyncArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.source, global)?;
    let reading = source.start_reading();

    let named = if args.object.is_empty() {
        None
    } else {
        Some(NamedObject::new(&args.object, &reading, &source.scope)?)
    };
    let read_plan = match &named {
        Some(named) => named.read_plan(),
        None => ReadPlan {
            requires_secrets: args.all,
            ..ReadPlan::new(&source.scope, [Need::RecordTargets]).consistent()
        },
    };
    // The plan may advise a restart.
    let guard = if args.all {
        Guard::EdgecoreRestart
    } else {
        Guard::CloudcoreStart
    };
    let read_plan = read_plan.guarding([guard]);
    let scope = &read_plan.scope;

    let snapshot = reading.read(&read_plan)?;
    list::require_list(&snapshot, &OBJECT_SYNC)?;
    source::check_node_names(&snapshot, scope)?;

    let object = named
        .map(|named| locate_existing(&named, &snapshot))
        .transpose()?;
    let resync = match &object {
        None => Resync::AllWedged,
        Some(object) if args.wedged => Resync::WedgedOf(object),
        Some(object) => Resync::Object(object),
    };

    let fleet = Fleet::new(&snapshot);
    let client = source.client().map(Arc::as_ref);
    let mut plan = if args.all {
        source::require_nodes(&snapshot, scope.nodes.names())?;
        resync::plan_for_whole_nodes(&fleet, scope)
    } else {
        resync.plan(&fleet, scope)
    };
    let exit = args
        .repair
        .run_plan(&mut plan, &snapshot, client, |_| Ok(()))?;

    match (client, args.wait) {
        (Some(client), Some(limit)) if !plan.dry_run && (plan.has_work() || args.all) => {
            let deliveries = resync::deliveries(&fleet, scope, &plan);
            let advice = resync::if_it_does_not_arrive(&fleet, scope);
            let arrival = wait_for(&deliveries, client, snapshot.into_owned(), limit)?;
            if args.all && arrival != Exit::Success {
                terminal::say(advice);
            }
            Ok(exit.max(arrival))
        }
        _ => Ok(exit),
    }
}

fn locate_existing(named: &NamedObject, snapshot: &Snapshot) -> Result<ObjectRef> {
    let object = named.locate(snapshot)?;
    let lookup = snapshot.find(&object);
    if lookup.is_present() {
        return Ok(object);
    }

    let problem = if lookup.is_absent() {
        "it is deleted".to_owned()
    } else {
        snapshot
            .coverage
            .gap(&object.kind, &Namespaces::around(object.namespace()))
            .to_string()
    };
    Err(Error::new(
        format!("cannot send {object} again: {problem}"),
        "see `kubectl edge syncs --problems`",
    ))
}

/// Waits until each node has acknowledged the version that the object has now.
fn wait_for(
    deliveries: &[Delivery],
    client: &Client,
    mut snapshot: Snapshot,
    limit: Duration,
) -> Result<Exit> {
    let refresh = |snapshot: &mut Snapshot, objects: &BTreeSet<ObjectRef>| {
        Reader::new(client)
            .try_refresh(snapshot, objects)
            .map_err(|error| error.into_error(client.server()))
    };
    let objects = deliveries
        .iter()
        .map(|delivery| delivery.object.clone())
        .collect();
    let records = deliveries
        .iter()
        .map(|delivery| delivery.record.clone())
        .collect();

    refresh(&mut snapshot, &objects)?;
    let nodes_behind = |_| {
        refresh(&mut snapshot, &records)?;
        let open = deliveries
            .iter()
            .filter(|delivery| !delivery.is_acknowledged_in(&snapshot));
        Ok(open
            .map(|delivery| delivery.node.as_str())
            .collect::<BTreeSet<_>>())
    };
    let describe = |nodes: &BTreeSet<&str>| {
        if nodes.is_empty() {
            None
        } else {
            Some(some_of(nodes, 10))
        }
    };

    if !wait::until(limit, nodes_behind, describe).is_ok_and(|nodes| nodes.is_empty()) {
        return Ok(Exit::Findings);
    }

    if deliveries.is_empty() {
        terminal::say("No node has an ObjectSync to wait for.");
    } else {
        terminal::say("Every node has acknowledged it.");
    }
    if deliveries
        .iter()
        .any(|delivery| delivery.object.kind == DEVICE)
    {
        terminal::say("An acknowledgement does not show that a Device has reached its twin.");
    }
    Ok(Exit::Success)
}
