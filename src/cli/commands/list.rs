//! What the four lists share: filtering, sorting, printing, and saying what could not be read.

use crate::analysis::{self, Row};
use crate::cli::terminal;
use crate::cli::{Format, ListFlags};
use crate::error::{Error, Exit, Result};
use crate::model::{Kind, Labels, Namespaces};
use crate::output::list::{Layout, table};
use crate::output::{self, Items};
use crate::snapshot::Snapshot;

/// A list of something that could not be read is an error, not an empty list.
pub fn require(snapshot: &Snapshot, kind: &Kind, is_empty: bool) -> Result<()> {
    match snapshot.failure_to_list(kind) {
        Some(failure) if is_empty => Err(Error::new(
            format!("cannot list {failure}"),
            "check your rights and the API server",
        )),
        _ => Ok(()),
    }
}

pub fn selects(flags: &ListFlags, labels: Option<&Labels>) -> bool {
    flags
        .selector
        .as_ref()
        .is_none_or(|selector| labels.is_some_and(|labels| selector.matches(labels)))
}

pub fn show<R: Row>(
    mut rows: Vec<R>,
    flags: &ListFlags,
    snapshot: &Snapshot,
    kind: &Kind,
) -> Result<Exit> {
    require(snapshot, kind, rows.is_empty())?;
    rows.retain(|row| !flags.problems || row.has_problem());
    if let Some(column) = &flags.sort_by {
        analysis::sort_by_column(&mut rows, column)?;
    }
    if rows.is_empty() {
        let why = if snapshot.coverage.has_list(kind) {
            String::new()
        } else {
            format!(
                " ({})",
                snapshot.coverage.gap(kind, &Namespaces::All).to_string()
            )
        };
        terminal::say(format!(
            "No {} {}found{why}.",
            R::NOUN,
            if flags.problems { "with problems " } else { "" }
        ));
    }
    terminal::print(text_of(rows, flags))?;
    Ok(finish(snapshot))
}

fn text_of<R: Row>(rows: Vec<R>, flags: &ListFlags) -> String {
    match flags.format() {
        None => rows.iter().map(|row| row.reference() + "\n").collect(),
        Some(Format::Json) => output::json(&Items::new(R::KIND, rows)),
        Some(Format::Yaml) => output::yaml(&Items::new(R::KIND, rows)),
        Some(_) if rows.is_empty() => String::new(),
        Some(format) => table(
            &rows,
            Layout {
                is_wide: format == Format::Wide,
                has_headers: !flags.no_headers,
            },
        ),
    }
}

/// What a list shows never fails it. A read that failed does, since the list may then be wrong.
pub fn finish(snapshot: &Snapshot) -> Exit {
    warn_of(&snapshot.failure_messages());
    if snapshot.failures.is_empty() {
        Exit::Success
    } else {
        Exit::Incomplete
    }
}

pub fn warn_of(failures: &[String]) {
    failures
        .iter()
        .for_each(|failure| terminal::say(format!("warning: could not read {failure}")));
}
