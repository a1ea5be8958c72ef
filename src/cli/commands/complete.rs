//! `kubectl_complete-edge`: kubectl passes the words after `edge`, of which the last is being typed.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Arg, Command, CommandFactory, Parser};

use crate::checks::Code;
use crate::cli::terminal;
use crate::cli::{Cli, ConnectionFlags};
use crate::client::{self, Api};
use crate::collect::live::Query;
use crate::error::{Exit, Result};
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::model::kinds::node::NODE;
use crate::model::printable;
use crate::model::{Catalog, HasMeta, Kind};

/// Somebody is waiting at the prompt.
const PATIENCE: Duration = Duration::from_millis(1500);
/// cobra's directives.
const FILES: u8 = 0;
const NO_FILES: u8 = 4;

/// A word, and its description.
type Candidate = (String, String);

pub fn run(arguments: &[OsString]) -> Result<Exit> {
    let words: Vec<_> = arguments
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let (typing, before) = words
        .split_last()
        .map_or(("", &[][..]), |(last, before)| (last.as_str(), before));
    let mut root = Cli::command();
    root.build();
    let command = before
        .iter()
        .find_map(|word| root.find_subcommand(word))
        .unwrap_or(&root);
    let joined = typing.split_once('=').filter(|_| typing.starts_with('-'));
    let awaiting = before
        .last()
        .and_then(|word| flag(command, word))
        .filter(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set());
    let (arg, typing) = joined.map_or((awaiting, typing), |(name, value)| {
        (flag(command, name), value)
    });
    let (listed, typing) = typing.split_at(typing.rfind(',').map_or(0, |comma| comma + 1));
    let candidates = match arg.or(command
        .get_positionals()
        .next()
        .filter(|_| !typing.starts_with('-')))
    {
        Some(arg) => values(arg, || connection(&root, before)),
        None if typing.starts_with('-') || !command.has_subcommands() => Some(flags(command)),
        None => Some(
            command
                .get_subcommands()
                .map(|each| {
                    (
                        each.get_name().into(),
                        each.get_about()
                            .map(ToString::to_string)
                            .unwrap_or_default(),
                    )
                })
                .collect(),
        ),
    };
    let line = |(word, about): &Candidate| {
        format!(
            "{listed}{}{}{about}\n",
            printable(word),
            if about.is_empty() { "" } else { "\t" }
        )
    };
    let lines: String = candidates
        .iter()
        .flatten()
        .filter(|(word, _)| word.starts_with(typing))
        .map(line)
        .collect();
    terminal::print(format!(
        "{lines}:{}\n",
        if candidates.is_some() {
            NO_FILES
        } else {
            FILES
        }
    ))?;
    Ok(Exit::Success)
}

fn flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    let is_named = |arg: &&Arg| {
        arg.get_long()
            .is_some_and(|long| word == format!("--{long}"))
            || arg
                .get_short()
                .is_some_and(|short| word == format!("-{short}"))
    };
    command.get_arguments().find(is_named)
}

fn flags(command: &Command) -> Vec<Candidate> {
    let describe = |arg: &Arg| {
        Some((
            format!("--{}", arg.get_long()?),
            arg.get_help().map(ToString::to_string).unwrap_or_default(),
        ))
    };
    command.get_arguments().filter_map(describe).collect()
}

/// `None` leaves it to the shell, which offers files.
fn values(arg: &Arg, connection: impl Fn() -> Option<ConnectionFlags>) -> Option<Vec<Candidate>> {
    let bare = |words: Option<Vec<String>>| {
        words
            .into_iter()
            .flatten()
            .map(|word| (word, String::new()))
            .collect()
    };
    Some(
        match arg
            .get_value_names()
            .and_then(<[_]>::first)
            .map_or("", |name| name.as_str())
        {
            "FILE" | "PATH" | "FOLDER" => return None,
            "CODE" => Code::all()
                .map(|code| (code.name().into(), code.check().explanation.summary.into()))
                .collect(),
            "CONTEXT" => bare(
                connection()
                    .and_then(|flags| client::load_kubeconfig(flags.kubeconfig.as_deref()).ok())
                    .map(|file| client::context_names(&file)),
            ),
            "NODE" => bare(connection().and_then(|flags| names(&flags, &NODE))),
            "NAMESPACE" => bare(connection().and_then(|flags| names(&flags, &NAMESPACE))),
            "KIND" | "KIND/NAME" => bare(Some(
                Catalog::default()
                    .iter()
                    .map(|resource| resource.kind.name.to_lowercase())
                    .collect(),
            )),
            _ => bare(Some(
                arg.get_possible_values()
                    .iter()
                    .map(|value| value.get_name().into())
                    .collect(),
            )),
        },
    )
}

/// The connection flags among the words so far, which as a whole need not parse yet.
fn connection(root: &Command, before: &[String]) -> Option<ConnectionFlags> {
    let (mut kept, mut words) = (vec!["kubectl-edge", "explain"], before.iter());
    while let Some(word) = words.next() {
        let Some(arg) =
            flag(root, word.split('=').next()?).filter(|arg| arg.get_help_heading().is_some())
        else {
            continue;
        };
        if word.contains('=') || arg.is_require_equals_set() {
            kept.push(word);
        } else if let Some(value) = words.next() {
            kept.extend([word.as_str(), value]);
        }
    }
    let flags = Cli::try_parse_from(kept).ok()?.global.connection;
    Some(flags.for_completion(PATIENCE))
}

fn names(flags: &ConnectionFlags, kind: &Kind) -> Option<Vec<String>> {
    let (listing, mut names) = (
        Query::new(Catalog::default().get(kind)?.clone(), None)
            .only_names()
            .fetch(&Api::connect(flags).ok()?)
            .ok()?,
        Vec::new(),
    );
    listing
        .objects
        .metas()
        .for_each(|meta| names.push(meta.name.to_string()));
    Some(names)
}
