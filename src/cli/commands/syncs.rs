use clap::Args;

use crate::analysis::{HasProblem, SummaryRow, SyncRow, SyncState};
use crate::checks::Need;
use crate::cli::global::Global;
use crate::cli::shared::list::ListFlags;
use crate::cli::shared::named_object;
use crate::cli::shared::source::Source;
use crate::collect::live::{ReadPlan, TargetKinds};
use crate::error::{Exit, Result};
use crate::fleet::{Assessment, Fleet};
use crate::model::Kind;
use crate::model::kinds::record::OBJECT_SYNC;

/// List the ObjectSyncs and their states
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge syncs --node edge-7 --problems
  kubectl edge syncs --kind secret --state waiting
  kubectl edge syncs --summary")]
pub struct SyncsArgs {
    /// Show only the ObjectSyncs of objects of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,

    /// Show only the ObjectSyncs in these states. `kubectl edge explain STATE` explains a state
    #[arg(long = "state", value_name = "STATE", value_delimiter = ',')]
    states: Vec<SyncState>,

    /// Count the ObjectSyncs by node and kind
    #[arg(long)]
    summary: bool,

    #[command(flatten)]
    list: ListFlags,
}

pub fn run(args: &SyncsArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.list.source, global)?;
    let reading = source.start_reading();

    let discovered = named_object::discover(&reading, &args.kinds)?;
    let target_kinds = if discovered.is_empty() {
        TargetKinds::All
    } else {
        TargetKinds::Only(
            discovered
                .iter()
                .map(|resource| resource.kind.clone())
                .collect(),
        )
    };
    let plan = ReadPlan {
        discovered,
        target_kinds,
        ..ReadPlan::new(&source.scope, [Need::RecordTargets])
    };
    let snapshot = reading.read_confirmed(&plan, &args.list.check_settings())?;

    let kinds = named_object::chosen_kinds(&snapshot, &args.kinds)?;
    let fleet = Fleet::new(&snapshot);
    let mut rows = Vec::new();
    for assessment in &fleet.records {
        if source.scope.includes_record(assessment.record)
            && is_listed(args, kinds.as_deref(), assessment)
        {
            rows.push(SyncRow::new(&fleet, assessment));
        }
    }
    rows.sort_by_cached_key(SyncRow::order);

    if !args.summary {
        return args.list.show(rows, &snapshot, &OBJECT_SYNC);
    }
    if args.list.problems {
        rows.retain(SyncRow::has_problem);
    }
    args.list
        .show(SummaryRow::of(&rows), &snapshot, &OBJECT_SYNC)
}

fn is_listed(args: &SyncsArgs, kinds: Option<&[Kind]>, assessment: &Assessment) -> bool {
    let has_kind = kinds.is_none_or(|kinds| {
        let kind_name = assessment.object().kind.name;
        kinds.iter().any(|kind| kind.name == kind_name)
    });
    let has_state =
        args.states.is_empty() || args.states.iter().any(|state| state.matches(assessment));
    let labels = assessment.target.present().map(|live| &live.labels);

    has_kind && has_state && args.list.selects(labels)
}
