//! `kubectl_complete-edge`. kubectl passes the words after `edge`, and the last one is being typed.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use clap::{Arg, Command, CommandFactory, Parser};

use super::{Cli, terminal};
use crate::checks::{Area, Code};
use crate::client::{self, Client, ConnectionOptions};
use crate::collect::live::{Query, Reader};
use crate::error::{Exit, Result};
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::model::kinds::node::NODE;
use crate::model::{Catalog, Namespaces, Resource, printable};
use crate::output::explain::Topic;
use crate::progress::Silent;

/// The time limit for asking the cluster. It is short because the user is waiting at the prompt.
const TIMEOUT: Duration = Duration::from_millis(1500);

/// The last line tells the shell whether to offer files. The numbers are cobra's directives.
const OFFER_FILES: &str = ":0\n";
const OFFER_NO_FILES: &str = ":4\n";

pub struct Candidate {
    pub word: String,
    description: Option<String>,
}

impl Candidate {
    fn bare(word: impl ToString) -> Self {
        Self {
            word: word.to_string(),
            description: None,
        }
    }

    fn described(word: impl ToString, description: Option<impl ToString>) -> Self {
        Self {
            word: word.to_string(),
            description: description.map(|text| text.to_string()),
        }
    }
}

pub fn run(arguments: &[OsString]) -> Result<Exit> {
    let mut words: Vec<_> = arguments
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let last_word = words.pop().unwrap_or_default();

    let mut root = Cli::command();
    root.build();
    let command = subcommand_in(&root, &words).unwrap_or(&root);

    // In `--only a,b`, only the part after the last comma is completed.
    let (flag, value) = flag_being_filled(command, &words, &last_word);
    let (finished, prefix) = value.split_at(value.rfind(',').map_or(0, |comma| comma + 1));
    let is_flag = prefix.starts_with('-');

    let positional = if is_flag {
        None
    } else {
        command.get_positionals().next()
    };
    let candidates = match flag.or(positional) {
        Some(arg) if takes_a_path(arg) => {
            terminal::print(OFFER_FILES)?;
            return Ok(Exit::Success);
        }
        Some(arg) => values(arg, || connection_options(&root, &words)),
        None if is_flag || !command.has_subcommands() => flags(command),
        None => subcommands(command),
    };

    let mut text = String::new();
    for Candidate { word, description } in candidates
        .iter()
        .filter(|candidate| candidate.word.starts_with(prefix))
    {
        text += &match description {
            Some(description) => format!("{finished}{}\t{description}\n", printable(word)),
            None => format!("{finished}{}\n", printable(word)),
        };
    }
    terminal::print(text + OFFER_NO_FILES)?;
    Ok(Exit::Success)
}

/// Finds the subcommand among the words. Values of flags are skipped, such as `nodes` in
/// `-n nodes`.
fn subcommand_in<'a>(root: &'a Command, words: &[String]) -> Option<&'a Command> {
    let is_value = |position: usize| flag_being_filled(root, &words[..position], "").0.is_some();
    let mut others = words
        .iter()
        .enumerate()
        .filter(|(position, _)| !is_value(*position));
    others.find_map(|(_, word)| root.find_subcommand(word))
}

/// The flag whose value is being typed, if any, and what has been typed.
fn flag_being_filled<'a>(
    command: &'a Command,
    before: &[String],
    last_word: &'a str,
) -> (Option<&'a Arg>, &'a str) {
    if last_word.starts_with('-')
        && let Some((name, value)) = last_word.split_once('=')
    {
        return (find_flag(command, name), value);
    }

    let previous = before.last().and_then(|word| find_flag(command, word));
    let awaits_value = |arg: &&Arg| arg.get_action().takes_values() && !arg.is_require_equals_set();
    (previous.filter(awaits_value), last_word)
}

fn find_flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|arg| {
        arg.get_long()
            .is_some_and(|long| word == format!("--{long}"))
            || arg
                .get_short()
                .is_some_and(|short| word == format!("-{short}"))
    })
}

fn subcommands(command: &Command) -> Vec<Candidate> {
    command
        .get_subcommands()
        .map(|subcommand| Candidate::described(subcommand.get_name(), subcommand.get_about()))
        .collect()
}

fn flags(command: &Command) -> Vec<Candidate> {
    let candidate = |arg: &Arg| {
        Some(Candidate::described(
            format!("--{}", arg.get_long()?),
            arg.get_help(),
        ))
    };
    command.get_arguments().filter_map(candidate).collect()
}

/// The placeholder that the help shows for the argument's value, such as `CODE`. The placeholder
/// decides which completions are offered.
fn value_name(arg: &Arg) -> Option<&str> {
    Some(arg.get_value_names()?.first()?.as_str())
}

fn takes_a_path(arg: &Arg) -> bool {
    matches!(value_name(arg), Some("FILE" | "PATH" | "DIRECTORY"))
}

/// The values of an argument that takes codes, areas or words of the glossary.
pub fn fixed_words(arg: &Arg) -> Option<Vec<Candidate>> {
    let codes =
        Code::all().map(|code| Candidate::described(code, Some(code.check().explanation.summary)));
    let areas = Area::all()
        .into_iter()
        .map(|area| Candidate::bare(area.name()));

    match value_name(arg)? {
        "CODE" => Some(codes.collect()),
        "CODE|AREA" => Some(codes.chain(areas).collect()),
        "TOPIC" => Some(
            Topic::words()
                .into_iter()
                .map(|(word, summary)| Candidate::described(word, Some(summary)))
                .collect(),
        ),
        _ => None,
    }
}

fn values(arg: &Arg, connection: impl Fn() -> Option<ConnectionOptions>) -> Vec<Candidate> {
    if let Some(candidates) = fixed_words(arg) {
        return candidates;
    }

    let words = match value_name(arg) {
        Some("CONTEXT") => connection().and_then(|options| contexts(&options)),
        Some("NODE") => connection().and_then(|options| object_names(&options, NODE.resource())),
        Some("NAMESPACE") => {
            connection().and_then(|options| object_names(&options, NAMESPACE.resource()))
        }
        Some("KIND" | "KIND/NAME") => Some(
            Catalog::default()
                .iter()
                .map(|resource| resource.kind.name.to_lowercase())
                .collect(),
        ),
        _ => Some(
            arg.get_possible_values()
                .iter()
                .map(|value| value.get_name().to_owned())
                .collect(),
        ),
    };
    words.into_iter().flatten().map(Candidate::bare).collect()
}

/// Builds the options from the connection flags typed so far. The other words are ignored, because
/// an unfinished command line may not parse.
fn connection_options(root: &Command, before: &[String]) -> Option<ConnectionOptions> {
    let mut kept = vec!["kubectl-edge", "explain"];

    let mut words = before.iter();
    while let Some(word) = words.next() {
        // Of the global flags, only the connection flags stand under a heading.
        let name = word.split('=').next()?;
        let Some(arg) = find_flag(root, name).filter(|arg| arg.get_help_heading().is_some()) else {
            continue;
        };

        if word.contains('=') || arg.is_require_equals_set() {
            kept.push(word);
        } else if let Some(value) = words.next() {
            kept.extend([word.as_str(), value]);
        }
    }

    let options = Cli::try_parse_from(kept).ok()?.global.connection.options();
    Some(options.for_completion(TIMEOUT))
}

fn contexts(options: &ConnectionOptions) -> Option<Vec<String>> {
    let kubeconfig = client::load_kubeconfig(options.kubeconfig.as_deref()).ok()?;
    Some(client::context_names(&kubeconfig))
}

fn object_names(options: &ConnectionOptions, resource: Resource) -> Option<Vec<String>> {
    let client = Client::connect(options, Arc::new(Silent)).ok()?;
    let listing = Reader::new(&client)
        .fetch(&Query::new(resource, &Namespaces::All).names_only())
        .ok()?;
    Some(
        listing
            .objects
            .metas()
            .map(|meta| meta.name.to_string())
            .collect(),
    )
}
