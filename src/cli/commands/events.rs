use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use super::list;
use super::reader::Reader;
use crate::analysis::{self, Entry, Row, Uptime};
use crate::cli::terminal;
use crate::cli::{EventsArgs, Format, GlobalFlags};
use crate::client::{Api, Failure};
use crate::collect::live::{self, Needs, Pods, Query};
use crate::error::{Exit, Result};
use crate::fleet::{Fleet, Scope};
use crate::model::kinds::event::EVENT;
use crate::model::kinds::lease::LEASE;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::{Span, Time};
use crate::output;
use crate::output::list::{Layout, table};
use crate::snapshot::{Objects, Snapshot};

const CAVEAT: &str =
    "Events expire, by default after an hour, and by default edge nodes send none.";

pub fn run(args: &EventsArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.list.source, global)?;
    if args.watch {
        reader.live_for("--watch")?;
    }
    let snapshot = reader.read(&Needs {
        events: true,
        leases: true,
        pods: Pods::All,
        ..Needs::default()
    })?;
    reader.check_nodes(&snapshot)?;
    let start = args.since.map(|since| snapshot.now - Span::from(since));
    let everything = chosen(&snapshot, &reader.scope, args);
    let entries: Vec<_> = everything
        .iter()
        .filter(|entry| is_shown(entry, args, start))
        .cloned()
        .collect();
    let is_for_people =
        matches!(args.list.format(), Some(Format::Table | Format::Wide)) && !args.list.no_headers;
    if let Some(api) = reader.api.take().filter(|_| args.watch) {
        list::require(&snapshot, &EVENT, true)?;
        terminal::say(CAVEAT);
        return watch(api, snapshot, &reader.scope, args, start);
    }
    let exit = if args.list.format() == Some(Format::Table)
        && is_for_people
        && args.list.sort_by.is_none()
        && !entries.is_empty()
    {
        if terminal::stdout_is_terminal() {
            terminal::print(strips(&everything, start, snapshot.now))?;
        }
        terminal::print(output::timeline::timelines(&entries))?;
        list::finish(&snapshot)
    } else {
        list::show(entries, &args.list, &snapshot, &EVENT)?
    };
    if is_for_people {
        terminal::say(CAVEAT);
    }
    Ok(exit)
}

fn chosen(snapshot: &Snapshot, scope: &Scope, args: &EventsArgs) -> Vec<Entry> {
    let mut entries = analysis::timeline(&Fleet::new(snapshot), scope);
    entries.retain(|entry| {
        list::selects(
            &args.list,
            snapshot
                .node(&entry.node)
                .present()
                .map(|node| &node.metadata.labels),
        )
    });
    entries
}

fn is_shown(entry: &Entry, args: &EventsArgs, start: Option<Time>) -> bool {
    (entry.time.is_none() || entry.time >= start) && (!args.list.problems || entry.has_problem())
}

/// Without `--since`, from the first trouble, or the last hour: a node's creation can be years back.
fn strips(entries: &[Entry], start: Option<Time>, now: Time) -> String {
    let uptimes: Vec<_> = entries
        .chunk_by(|a, b| a.node == b.node)
        .filter_map(Uptime::of)
        .collect();
    let earliest = |is_wanted: fn(&Entry) -> bool| {
        entries
            .iter()
            .filter(|entry| is_wanted(entry))
            .filter_map(|entry| entry.first_time)
            .min()
    };
    let start = start.or(earliest(|_| true)
        .max(Some(now - Span::minutes(60)).min(earliest(Entry::is_warning).or(Some(now)))));
    start
        .filter(|start| *start < now && !uptimes.is_empty())
        .map(|start| output::timeline::strips(&uptimes, start, now))
        .unwrap_or_default()
}

fn watch(
    api: Api,
    mut snapshot: Snapshot,
    scope: &Scope,
    args: &EventsArgs,
    start: Option<Time>,
) -> Result<Exit> {
    list::warn_of(&snapshot.failure_messages());
    let (api, (sender, changes)) = (Arc::new(api), mpsc::channel::<Result<Objects, Failure>>());
    let namespace = scope.namespaces.single();
    let mut queries = vec![
        Query::new(EVENT.resource(), namespace),
        Query::new(NODE.resource(), None),
    ];
    match scope.nodes.names().collect::<Vec<_>>().as_slice() {
        [node] => queries.push(Query::new(POD.resource(), namespace).on_node(node)),
        _ => queries.push(Query::new(POD.resource(), namespace)),
    }
    for query in queries {
        let (api, sender) = (Arc::clone(&api), sender.clone());
        // The threads end with the process.
        std::thread::spawn(move || {
            let is_of_events = query.resource.kind == EVENT;
            let forward = |objects| {
                if sender.send(Ok(objects)).is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            };
            let report = |failure: &Failure| {
                if is_of_events {
                    terminal::say(format!(
                        "warning: the watch was dropped ({failure}); resuming"
                    ));
                }
            };
            match live::watch(&api, &query, forward, report) {
                Err(failure) if is_of_events => drop(sender.send(Err(failure))),
                Err(failure) => terminal::say(format!(
                    "warning: cannot watch {}: {failure}",
                    query.resource.plural
                )),
                Ok(()) => {}
            }
        });
    }
    let mut seen = HashSet::new();
    while !terminal::reader_has_left() {
        let mut news = chosen(&snapshot, scope, args);
        news.retain(|entry| is_shown(entry, args, start) && seen.insert(entry.identity()));
        news.sort_by_key(|entry| entry.time);
        terminal::print(
            news.into_iter()
                .map(|entry| line_of(entry, args))
                .collect::<String>(),
        )?;
        // Changes come in bursts, and each burst is worth one look.
        let first = changes.recv();
        std::thread::sleep(std::time::Duration::from_millis(200));
        for change in first.into_iter().chain(changes.try_iter()) {
            snapshot
                .objects
                .merge(change.map_err(|failure| failure.fatal(&api.target.server()))?);
        }
        snapshot.objects.sort();
        // Leases are not watched, so what they said at the start must not date a later outage.
        snapshot.objects.retain(|kind, _| *kind != LEASE);
        snapshot.now = api.now().unwrap_or(snapshot.now);
    }
    Ok(Exit::Success)
}

fn line_of(entry: Entry, args: &EventsArgs) -> String {
    match args.list.format() {
        None => entry.reference() + "\n",
        Some(Format::Json) => output::json_line(&entry),
        Some(Format::Yaml) => format!("---\n{}", output::yaml(&entry)),
        Some(Format::Wide) => table(
            &[entry],
            Layout {
                is_wide: true,
                has_headers: false,
            },
        ),
        Some(Format::Table) => output::timeline::watched(&entry),
    }
}
