use std::collections::BTreeSet;
use std::time::Duration;

use super::object::Wanted;
use super::reader::Reader;
use super::{list, repair, wait};
use crate::cli::terminal;
use crate::cli::{GlobalFlags, ResyncArgs};
use crate::client::Api;
use crate::collect::live::{Needs, Refresh};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Classifier, Fleet, Scope};
use crate::model::kinds::record::{Acknowledged, OBJECT_SYNC};
use crate::model::{HasMeta, Namespaces, ObjectRef};
use crate::repair::apply::Writer;
use crate::repair::{Action, Outcome, Plan, resync};
use crate::snapshot::Snapshot;
use crate::words::some_of;

pub fn run(args: &ResyncArgs, global: &GlobalFlags) -> Result<Exit> {
    let mut reader = Reader::open(&args.source, global)?;
    let wanted = (!args.object.is_empty())
        .then(|| Wanted::new(&mut reader, &args.object))
        .transpose()?;
    let needs = wanted.as_ref().map_or(
        Needs {
            leases: false,
            ..Needs::records()
        },
        |wanted| wanted.needs(Needs::default()),
    );
    let snapshot = reader.read(&Needs {
        consistent: true,
        ..needs
    })?;
    list::require(&snapshot, &OBJECT_SYNC, true)?;
    reader.check_nodes(&snapshot)?;
    let key = wanted
        .map(|wanted| wanted.locate(&snapshot, &reader.scope.namespaces))
        .transpose()?;
    if let Some(key) = key
        .as_ref()
        .filter(|key| snapshot.find(&key).present().is_none())
    {
        let problem = if snapshot.coverage.covers(&key.kind, key.namespace()) {
            "it is deleted".into()
        } else {
            snapshot
                .coverage
                .gap(&key.kind, &Namespaces::All)
                .to_string()
        };
        return Err(Error::new(
            format!(
                "cannot send {} {:?} again: {problem}",
                key.kind.name,
                key.name.as_str()
            ),
            "see `kubectl edge syncs --problems`",
        ));
    }
    let mut plan = resync::plan(
        &Fleet::new(&snapshot),
        &reader.scope,
        key.as_ref(),
        args.wedged,
    );
    let exit = repair::conduct(
        &mut plan,
        &args.repair,
        reader.api.as_ref().map(|api| Writer::new(api, &snapshot)),
        |_| Ok(()),
    )?;
    match reader
        .api
        .as_ref()
        .zip(args.wait)
        .filter(|_| !plan.dry_run && plan.has_work())
    {
        Some((api, limit)) => Ok(exit.max(follow(api, snapshot, &plan, &reader.scope, limit)?)),
        None => Ok(exit),
    }
}

/// Waits until each record that should move has acknowledged the version that its object has now.
fn follow(
    api: &Api,
    mut snapshot: Snapshot,
    plan: &Plan,
    scope: &Scope,
    limit: Duration,
) -> Result<Exit> {
    let classifier = Classifier::new(&snapshot);
    let assessments = snapshot
        .objects
        .records()
        .map(|record| classifier.assess(record));
    let moved = assessments
        .filter(|each| {
            each.is_current()
                && !each.node.is_absent()
                && scope.nodes.contains(each.record.node())
                && classifier.is_acknowledged(each)
        })
        .filter(|each| {
            let mut done = plan
                .items
                .iter()
                .filter(|step| matches!(step.result, Outcome::Reset | Outcome::Annotated));
            done.any(|step| {
                if step.action == Action::Reset {
                    step.name == each.record.name()
                } else {
                    step.object == each.object()
                }
            })
        });
    let moved: Vec<(ObjectRef, ObjectRef, String)> = moved
        .filter_map(|each| {
            Some((
                each.record.reference(),
                each.resolved_object()?,
                each.record.node().into(),
            ))
        })
        .collect();
    api.restart_clock();
    let unreadable = |failure: crate::client::Failure| Err(failure.fatal(&api.target.server()));
    Refresh::new(api)
        .run(
            &mut snapshot,
            &moved.iter().map(|(_, object, _)| object.clone()).collect(),
        )
        .map_or(Ok(()), unreadable)?;
    let look = |_| {
        api.restart_clock();
        Refresh::new(api)
            .run(
                &mut snapshot,
                &moved.iter().map(|(record, ..)| record.clone()).collect(),
            )
            .map_or(Ok(()), unreadable)?;
        let lags = |(record, object, _): &&(ObjectRef, ObjectRef, String)| {
            let wanted = snapshot
                .find(&object)
                .present()
                .and_then(|live| live.version());
            let held = snapshot
                .objects
                .record(record)
                .map(|record| record.acknowledged());
            !matches!(held, Some(Acknowledged::Version(held)) if Some(held) >= wanted)
        };
        Ok(moved
            .iter()
            .filter(lags)
            .map(|(.., node)| node.as_str())
            .collect::<BTreeSet<_>>())
    };
    let lagging = wait::until(limit, look, |nodes| {
        (!nodes.is_empty()).then(|| some_of(nodes, 10))
    });
    if !lagging.is_ok_and(|nodes| nodes.is_empty()) {
        return Ok(Exit::Findings);
    }
    terminal::say(if moved.is_empty() {
        "No node has a record to follow."
    } else {
        "Every node has acknowledged it."
    });
    Ok(Exit::Success)
}
