//! Several files after one `-f`, as in `-f a b c`. A shell expands `-f *.log` to this form.
//!
//! clap cannot tell a further file from the command's own argument, as in `nodes -f dump edge-7`.
//! So this module looks at what exists on disk, and gives each further file its own `-f` before
//! clap parses the line.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::error::ErrorKind;
use clap::{ArgMatches, Command};

use crate::collect::saved;
use crate::disk;

/// The ids of `-f`, and of the file that `snapshot` writes.
const FILES: &str = "files";
const DESTINATION: &str = "destination";

/// What a word after the value of `-f` is.
#[derive(PartialEq)]
enum Meaning {
    Input,
    Argument,
    /// The word is an input only if the command has its argument elsewhere on the line.
    Either,
}

pub fn expand(root: &Command, arguments: Vec<OsString>) -> Result<Vec<OsString>, clap::Error> {
    let mut root = root.clone().ignore_errors(true);
    root.build();
    let Some((command, _)) = parse_leniently(&root, &arguments) else {
        return Ok(arguments);
    };
    let own_argument = command.get_positionals().next();
    let own_argument = own_argument.map(|argument| argument.get_id().as_str());

    let mut expanded = Vec::new();
    let mut doubtful = None;
    let mut rest = arguments.iter().peekable();
    while let Some(word) = rest.next_if(|word| *word != "--") {
        expanded.push(word.clone());
        let Some(has_value) = as_file_flag(command, word) else {
            continue;
        };
        if !has_value {
            expanded.extend(rest.next().cloned());
        }

        while let Some(word) = rest.next_if(|word| !is_flag(word)) {
            let is_last = rest.peek().is_none_or(|next| is_flag(next));
            let meaning = meaning_of(Path::new(word), own_argument, is_last);
            if meaning == Meaning::Either {
                doubtful = Some(word);
            }
            if meaning != Meaning::Argument {
                expanded.push("-f".into());
            }
            expanded.push(word.clone());
        }
    }
    expanded.extend(rest.cloned());

    if let (Some(word), Some(id)) = (doubtful, own_argument)
        && parse_leniently(&root, &expanded).is_some_and(|(_, matches)| !matches.contains_id(id))
    {
        return Err(ambiguity(word, id));
    }
    Ok(expanded)
}

/// The command that the line names, if it has `-f`.
fn parse_leniently<'a>(
    root: &'a Command,
    arguments: &[OsString],
) -> Option<(&'a Command, ArgMatches)> {
    let mut matches = root.clone().try_get_matches_from(arguments).ok()?;
    let (name, matches) = matches.remove_subcommand()?;
    let command = root.find_subcommand(name)?;
    let has_files = command.get_arguments().any(|flag| flag.get_id() == FILES);
    has_files.then_some((command, matches))
}

fn is_flag(word: &OsStr) -> bool {
    word != "-" && word.as_encoded_bytes().starts_with(b"-")
}

/// If the word is the `-f` flag, tells whether the word also holds the value, as `-fdump` does.
/// Returns `None` for any other word.
fn as_file_flag(command: &Command, word: &OsStr) -> Option<bool> {
    let word = word.to_string_lossy();
    if let Some(long) = word.strip_prefix("--") {
        let name = long.split('=').next()?;
        return matches!(name, "filename" | "file").then_some(name != long);
    }

    // Flags without a value may come before the `f`, as in `-qf`.
    let (switches, value) = word.strip_prefix('-')?.split_once('f')?;
    let is_switch = |letter| {
        let mut flags = command.get_arguments();
        flags.any(|flag| flag.get_short() == Some(letter) && !flag.get_action().takes_values())
    };
    switches.chars().all(is_switch).then_some(!value.is_empty())
}

fn meaning_of(word: &Path, own_argument: Option<&str>, is_last: bool) -> Meaning {
    let could_be_either = match own_argument {
        None => return Meaning::Input,
        Some(_) if !word.exists() => return Meaning::Argument,
        Some(DESTINATION) => is_last && disk::check_replaceable(word, saved::SORT).is_ok(),
        Some(_) => word.is_dir() && could_be_name(word),
    };
    if could_be_either {
        Meaning::Either
    } else {
        Meaning::Input
    }
}

/// Whether the path could also be the name of an object, such as `edge-7` or `deploy/web`.
fn could_be_name(path: &Path) -> bool {
    let text = path.to_string_lossy();
    !text.starts_with(['.', '/']) && !text.ends_with('/') && text.matches('/').count() <= 1
}

fn ambiguity(word: &OsStr, id: &str) -> clap::Error {
    let word = word.to_string_lossy();
    let (other_meaning, other_use) = if id == DESTINATION {
        ("the file to write", "to replace it")
    } else {
        ("a name", "to use it as a name")
    };
    clap::Error::raw(
        ErrorKind::ArgumentConflict,
        format!(
            "{word} could be another input or {other_meaning}; to read it, write `-f {word}`, and \
             {other_use}, put it before the first -f\n"
        ),
    )
}
