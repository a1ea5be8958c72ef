use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use crate::checks::Need;
use crate::cli::duration;
use crate::cli::global::Global;
use crate::cli::shared::list;
use crate::cli::shared::named_object::NamedObject;
use crate::cli::shared::repair::RepairFlags;
use crate::cli::shared::source::{self, Source, SourceFlags};
use crate::collect::live::ReadPlan;
use crate::error::{Error, Exit, Result};
use crate::model::kinds::record::OBJECT_SYNC;
use crate::model::{Namespaces, ObjectRef};
use crate::remedy::Guard;
use crate::repair::resync::Resync;
use crate::snapshot::Snapshot;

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
        None if args.all => Resync::WholeNodes,
        None => Resync::AllWedged,
        Some(object) if args.wedged => Resync::WedgedOf(object),
        Some(object) => Resync::Object(object),
    };

    if args.all {
        source::require_nodes(&snapshot, scope.nodes.names())?;
    }

    let client = source.client().map(Arc::as_ref);
    args.repair
        .run(resync.prepare(snapshot, client, scope, args.wait))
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
