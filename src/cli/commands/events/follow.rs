//! `events --watch`.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::Filter;
use crate::analysis::TimelineEntry;
use crate::cli::shared::format::Format;
use crate::cli::terminal;
use crate::client::{Client, RequestError};
use crate::collect::live::{self, Change, Mirror, Query};
use crate::error::{Exit, Result};
use crate::fleet::Scope;
use crate::model::Span;
use crate::model::kinds::event::EVENT;
use crate::model::kinds::lease::LEASE;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::output::table::Row;
use crate::output::{self, table};
use crate::snapshot::Snapshot;

/// Changes come in bursts. Waiting this long lets one pass over the timeline handle a whole burst.
const BURST: Duration = Duration::from_millis(200);

/// When an Event expires, the timeline shows the same fact from the object's status instead. Such
/// an entry is not news, so it is not printed if it is older than this.
const OLDEST_NEWS: Span = Span::minutes(30);

/// A change with the position of its query, or the failure that ended the watch of Events.
type Message = Result<(usize, Change), RequestError>;

/// Prints each entry once, until stdout is closed.
pub(super) fn run(client: &Arc<Client>, snapshot: Snapshot, filter: &Filter) -> Result<Exit> {
    let queries = queries(filter.scope);
    let (sender, messages) = mpsc::channel();
    for (position, query) in queries.clone().into_iter().enumerate() {
        let client = Arc::clone(client);
        let sender = sender.clone();
        // The threads end with the process.
        std::thread::spawn(move || forward_changes(&client, position, &query, &sender));
    }

    let mut mirror = Mirror::new(snapshot);
    let mut known = HashSet::new();
    let mut horizon = None;
    while !terminal::stdout_is_closed() {
        let mut entries = filter.timeline(&mirror.snapshot);
        // Remember only the entries that are still on the timeline.
        let earlier = std::mem::replace(
            &mut known,
            entries.iter().map(TimelineEntry::identity).collect(),
        );
        let mut printed = HashSet::new();
        entries.retain(|entry| {
            let is_old = !entry.is_of_an_event()
                && entry
                    .time
                    .zip(horizon)
                    .is_some_and(|(time, horizon)| time < horizon);
            filter.shows(entry)
                && !is_old
                && !earlier.contains(&entry.identity())
                && printed.insert(entry.identity())
        });
        entries.sort_by_key(|entry| entry.time);
        let lines = entries
            .into_iter()
            .map(|entry| line(entry, filter.flags.format()));
        terminal::print(lines.collect::<String>())?;
        horizon = Some(mirror.snapshot.now - OLDEST_NEWS);

        let first = messages.recv();
        std::thread::sleep(BURST);
        let now = client.server_time().unwrap_or(mirror.snapshot.now);
        mirror.snapshot.now = now;
        for message in first.into_iter().chain(messages.try_iter()) {
            let (position, change) = message.map_err(|error| error.into_error(client.server()))?;
            mirror.apply(&queries[position], change);
        }

        // Leases are not watched. Drop them, so that an old renewal time is not taken as the start
        // of a later outage.
        mirror.snapshot.objects.retain(|kind, _| *kind != LEASE);
        mirror.settle(now);
    }
    Ok(Exit::Success)
}

fn queries(scope: &Scope) -> [Query; 3] {
    let mut pods = Query::new(POD.resource(), &scope.namespaces);
    if let [node] = scope.nodes.names().collect::<Vec<_>>().as_slice() {
        pods = pods.on_node(node);
    }

    [
        Query::new(EVENT.resource(), &scope.namespaces),
        Query::new(NODE.resource(), &scope.namespaces),
        pods,
    ]
}

/// Sends the changes of one watch to `sender`. A failed watch of Events ends the command. A failed
/// watch of Nodes or pods only prints a warning.
fn forward_changes(client: &Client, position: usize, query: &Query, sender: &Sender<Message>) {
    let is_of_events = query.resource.kind == EVENT;
    let on_change = |change| match sender.send(Ok((position, change))) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    };
    let on_outage = |error: &RequestError| {
        if is_of_events {
            terminal::say(format!(
                "warning: the watch was dropped ({error}); resuming"
            ));
        }
    };

    let Err(error) = live::watch(client, query, on_change, on_outage) else {
        return;
    };
    if is_of_events {
        // Sending fails only if the receiver is gone, and then nobody needs the error.
        let _ = sender.send(Err(error));
    } else {
        terminal::say(format!(
            "warning: cannot watch {}: {error}",
            query.resource.plural
        ));
    }
}

fn line(entry: TimelineEntry, format: Option<Format>) -> String {
    match format {
        None => entry.reference() + "\n",
        Some(Format::Json) => output::json_line(&entry),
        Some(Format::Yaml) => format!("---\n{}", output::yaml(&entry)),
        Some(format @ Format::Wide) => table::table(&[entry], format.screen(), false),
        Some(format @ Format::Table) => output::timeline::watched(&entry, format.screen()),
    }
}
