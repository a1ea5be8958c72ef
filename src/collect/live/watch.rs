//! Following one kind for as long as somebody listens, across dropped connections and expired versions.

use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::Value;

use super::Query;
use crate::client::{Api, Failure};
use crate::collect::input::Input;
use crate::collect::json;
use crate::snapshot::Objects;

/// The server ends each watch after this long, well before a silent connection counts as stalled.
const SECONDS_PER_WATCH: &str = "30";

/// Gives `on_change` all objects, and then each one that is added or changed. After a gap that the server cannot
/// replay it gets all of them again. `on_outage` hears of the first failure in a row. Only one that will last ends it.
pub fn watch(
    api: &Api,
    query: &Query,
    mut on_change: impl FnMut(Objects) -> ControlFlow<()>,
    on_outage: impl Fn(&Failure),
) -> Result<(), Failure> {
    let (mut version, mut is_down) = (String::new(), false);
    loop {
        api.restart_clock();
        let outcome = match version.is_empty() {
            true => query.fetch(api).map(|listing| {
                version = listing.resource_version;
                on_change(listing.objects)
            }),
            false => follow(api, query, &mut version, &mut on_change),
        };
        match outcome {
            Ok(ControlFlow::Break(())) => return Ok(()),
            Ok(ControlFlow::Continue(())) => is_down = false,
            Err(failure) if failure.is(410) => version.clear(),
            Err(failure)
                if failure.is_passing()
                    || matches!(failure, Failure::Foreign { .. } | Failure::Garbled) =>
            {
                if !std::mem::replace(&mut is_down, true) {
                    on_outage(&failure);
                }
            }
            Err(failure) => return Err(failure),
        }
        std::thread::sleep(Duration::from_millis(if is_down { 1000 } else { 100 }));
    }
}

fn follow(
    api: &Api,
    query: &Query,
    version: &mut String,
    on_change: &mut impl FnMut(Objects) -> ControlFlow<()>,
) -> Result<ControlFlow<()>, Failure> {
    let call = query
        .call()
        .with("watch", "true")
        .with("resourceVersion", version)
        .with("allowWatchBookmarks", "true");
    api.stream(&call.with("timeoutSeconds", SECONDS_PER_WATCH), |body| {
        let mut input = Input::new(body);
        while input.next_visible().is_some() {
            let event: Value =
                serde_json::from_slice(&json::document(&mut input, &mut |_, _| Ok(()))?.head)
                    .unwrap_or_default();
            // An error event has no version, and the empty one leads to a new list.
            *version = event["object"]["metadata"]["resourceVersion"]
                .as_str()
                .unwrap_or_default()
                .into();
            let mut objects = Objects::default();
            if (event["type"] == "ADDED" || event["type"] == "MODIFIED")
                && objects
                    .add(&query.resource.kind, event["object"].to_string().as_bytes())
                    .is_ok()
                && on_change(objects).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        // However the stream ended, the next one starts from the last version seen.
        Ok(ControlFlow::Continue(()))
    })
}
