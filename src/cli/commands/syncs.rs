use super::reader::Reader;
use super::{list, object};
use crate::analysis::{Row, SummaryRow, SyncRow};
use crate::cli::{GlobalFlags, SyncsArgs};
use crate::collect::live::{Needs, Targets};
use crate::error::{Exit, Result};
use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::model::kinds::record::OBJECT_SYNC;

pub fn run(args: &SyncsArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.list.source, global)?;
    let resources = object::discover(&reader, &args.kinds)?;
    let targets = if resources.is_empty() {
        Targets::All
    } else {
        Targets::Of(
            resources
                .iter()
                .map(|resource| resource.kind.clone())
                .collect(),
        )
    };
    let snapshot = reader.read_confirmed(&Needs {
        resources,
        targets,
        leases: false,
        ..Needs::records()
    })?;
    let (fleet, scope, kinds) = (
        Fleet::new(&snapshot),
        &reader.scope,
        object::kinds(&snapshot, &args.kinds)?,
    );
    let chosen = fleet.records.iter().filter(|each| {
        scope.nodes.contains(each.record.node())
            && scope.namespaces.includes(each.record.namespace())
            && (kinds.is_empty()
                || kinds
                    .iter()
                    .any(|kind| each.is_of(kind) || kind.name == each.object().kind.name))
            && (args.states.is_empty() || args.states.iter().any(|state| state.matches(each)))
            && list::selects(&args.list, each.target.present().map(|live| &live.labels))
    });
    let mut rows: Vec<_> = chosen.map(|each| SyncRow::new(&fleet, each)).collect();
    rows.sort_by_cached_key(SyncRow::order);
    if args.summary {
        rows.retain(|row| !args.list.problems || row.has_problem());
        return list::show(SummaryRow::of(&rows), &args.list, &snapshot, &OBJECT_SYNC);
    }
    list::show(rows, &args.list, &snapshot, &OBJECT_SYNC)
}
