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
use crate::collect::live::{self, Query};
use crate::error::{Exit, Result};
use crate::fleet::Scope;
use crate::model::kinds::event::EVENT;
use crate::model::kinds::lease::LEASE;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::output::table::Row;
use crate::output::{self, table};
use crate::snapshot::{Objects, Snapshot};

/// Changes come in bursts, and each burst is worth one look.
const BURST: Duration = Duration::from_millis(200);

/// Changed objects, or the failure that ended the watch of Events.
type Change = Result<Objects, RequestError>;

/// Prints each entry once, until stdout is closed.
pub(super) fn run(client: &Arc<Client>, mut snapshot: Snapshot, filter: &Filter) -> Result<Exit> {
    let (sender, changes) = mpsc::channel();
    for query in queries(filter.scope) {
        let client = Arc::clone(client);
        let sender = sender.clone();
        // The threads end with the process.
        std::thread::spawn(move || forward_changes(&client, &query, &sender));
    }

    let mut printed = HashSet::new();
    while !terminal::stdout_is_closed() {
        let mut entries = filter.timeline(&snapshot);
        entries.retain(|entry| filter.shows(entry) && printed.insert(entry.identity()));
        entries.sort_by_key(|entry| entry.time);
        let lines = entries
            .into_iter()
            .map(|entry| line(entry, filter.flags.format()));
        terminal::print(lines.collect::<String>())?;

        let first = changes.recv();
        std::thread::sleep(BURST);
        for change in first.into_iter().chain(changes.try_iter()) {
            snapshot
                .objects
                .merge(change.map_err(|error| error.into_error(client.server()))?);
        }

        // Leases are not watched, so what they said at the start must not date a later outage.
        snapshot.objects.retain(|kind, _| *kind != LEASE);
        snapshot.objects.sort();
        snapshot.now = client.server_time().unwrap_or(snapshot.now);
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

/// The command can go on without the Nodes or the pods, but not without the Events.
fn forward_changes(client: &Client, query: &Query, sender: &Sender<Change>) {
    let is_of_events = query.resource.kind == EVENT;
    let on_change = |objects| match sender.send(Ok(objects)) {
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
        // If nobody listens any more, there is nobody to tell.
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
