use super::object::Wanted;
use super::reader::Reader;
use super::{list, wait};
use crate::analysis::{Trace, Traced};
use crate::cli::terminal;
use crate::cli::{Format, GlobalFlags, TraceArgs};
use crate::collect::live::{Needs, Pods};
use crate::error::{Exit, Result};
use crate::fleet::Fleet;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::metadata_only::SECRET;
use crate::model::kinds::workload::REPLICA_SET;
use crate::output;
use crate::words::some_of;

pub fn run(args: &TraceArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.source, global)?;
    if args.wait.is_some() {
        reader.live_for("--wait")?;
    }
    let wanted = Wanted::new(&mut reader, &args.object)?;
    let mounted = [CONFIG_MAP.kind(), SECRET.kind()];
    let needs = wanted.needs(match wanted.kind() {
        Some(kind) if kind.is_workload() => Needs {
            pods: Pods::All,
            lists: [REPLICA_SET.clone()].into(),
            used_by_pods: true,
            ..Needs::default()
        },
        Some(kind) if mounted.contains(&kind) => Needs {
            pods: Pods::Placed,
            ..Needs::default()
        },
        _ => Needs::default(),
    });
    // A gate that runs right after `kubectl apply` must not be answered from a cache that is older than that.
    let needs = Needs {
        consistent: true,
        ..needs
    };
    let mut look = || {
        let snapshot = reader.read(&needs);
        reader.api.iter().for_each(|api| api.restart_clock());
        let snapshot = snapshot?;
        reader.check_nodes(&snapshot)?;
        let key = wanted.locate(&snapshot, &reader.scope.namespaces)?;
        Ok(Trace::new(
            &Fleet::new(&snapshot),
            &Traced {
                key: &key,
                scope: &reader.scope,
                skip_offline: args.skip_offline,
            },
        ))
    };
    // A wrong name is refused at once, not waited for.
    let mut trace = look()?;
    if let Some(limit) = args.wait {
        let mut first = Some(trace);
        let awaited = |trace: &Trace| {
            (trace.exit() != Exit::Success).then(|| {
                some_of(
                    trace
                        .missing_on()
                        .into_iter()
                        .chain(trace.gaps.iter().map(String::as_str)),
                    10,
                )
            })
        };
        trace = wait::until(limit, |_| first.take().map_or_else(&mut look, Ok), awaited)?;
    }
    list::warn_of(&trace.gaps);
    if trace.items.is_empty() {
        terminal::say(
            if trace.exit() == Exit::Success && trace.skipped_offline.is_empty() {
                format!("No edge node has or needs {}.", trace.object)
            } else {
                trace.verdict()
            },
        );
    }
    terminal::print(match args.output {
        Format::Json => output::json(&trace),
        Format::Yaml => output::yaml(&trace),
        _ if trace.items.is_empty() => String::new(),
        format => output::trace::table(&trace, format == Format::Wide),
    })?;
    Ok(trace.exit())
}
