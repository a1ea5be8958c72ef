//! Telling gzip, tar, SQLite and text apart by their first bytes.

use std::io::{self, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::bundle::{Place, Role};
use super::{Gathered, database, text};
use crate::collect::input::{Input, Stop};
use crate::collect::limits::{self, Unzipped};
use crate::error::{Error, Result, plain};
use crate::snapshot::{FileProblem, ReadFailure};

/// What a file turned out to be, from the least use to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Empty,
    Unrecognised,
    Table,
    Useful,
}

const TAR_MAGIC_AT: usize = 257;

pub fn read(
    gathered: &mut Gathered,
    reader: &mut dyn Read,
    place: &Place,
    wrappers: usize,
) -> Result<Content> {
    let name = &place.name;
    if wrappers > limits::WRAPPERS.amount {
        return Err(Error::new(
            format!("{name}: {}", limits::WRAPPERS.breach),
            "unpack it first",
        ));
    }
    if place.role == Role::Unrelated {
        return Ok(Content::Unrecognised);
    }
    let mut head = Vec::new();
    let head_length = if place.role == Role::OnlyDatabase {
        database::MAGIC.len()
    } else {
        512
    };
    if let Err(error) = reader.take(head_length as u64).read_to_end(&mut head) {
        return stopped(gathered, name, error.into());
    }
    let mut whole = head.as_slice().chain(reader);
    let outcome = if head.starts_with(database::MAGIC) {
        database::read(gathered, &mut whole, name)
    } else if place.role == Role::OnlyDatabase {
        Ok(Content::Unrecognised)
    } else if head.starts_with(&[0x1f, 0x8b]) {
        return read(gathered, &mut Unzipped::new(whole), place, wrappers + 1);
    } else if head
        .get(TAR_MAGIC_AT..)
        .is_some_and(|rest| rest.starts_with(b"ustar") && head.contains(&0))
    {
        return archive(gathered, &mut whole, name, wrappers);
    } else {
        as_text(gathered, &mut whole, &head, place)
    };
    outcome.or_else(|stop| stopped(gathered, name, stop))
}

fn as_text(
    gathered: &mut Gathered,
    whole: &mut dyn Read,
    head: &[u8],
    place: &Place,
) -> Result<Content, Stop> {
    let encoding = match head {
        [] => return Ok(Content::Empty),
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ if head[..head.len().min(16)].contains(&0) => return Ok(Content::Unrecognised),
        _ => return text::read(gathered, &mut Input::new(whole), place),
    };
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .build(whole);
    text::read(gathered, &mut Input::new(&mut decoded), place)
}

fn archive(
    gathered: &mut Gathered,
    reader: &mut dyn Read,
    name: &str,
    wrappers: usize,
) -> Result<Content> {
    let mut best = Content::Unrecognised;
    let mut tracked = EndTracker {
        reader,
        has_ended: false,
    };
    let mut failure = None;
    for entry in tar::Archive::new(&mut tracked)
        .entries()
        .into_iter()
        .flatten()
    {
        match entry {
            Ok(mut entry) if entry.header().entry_type().is_file() => {
                let place = Place::in_archive(name, &String::from_utf8_lossy(&entry.path_bytes()));
                best = best.max(read(gathered, &mut entry, &place, wrappers + 1)?);
            }
            Ok(_) => {}
            Err(error) => failure = Some(error),
        }
    }
    // A whole archive ends with blocks of zeros, at which the reader stops before it meets the end.
    match failure {
        _ if tracked.has_ended => stopped(gathered, name, Stop::CutShort),
        Some(error) => stopped(gathered, name, error.into()),
        None => Ok(best),
    }
}

struct EndTracker<'a> {
    reader: &'a mut dyn Read,
    has_ended: bool,
}

impl Read for EndTracker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.reader.read(buffer) {
            Ok(0) if !buffer.is_empty() => {
                self.has_ended = true;
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            other => other,
        }
    }
}

/// What came before a cut is still worth checking. Anything else ends the run.
fn stopped(gathered: &mut Gathered, name: &str, stop: Stop) -> Result<Content> {
    Err(match stop {
        Stop::CutShort => {
            gathered
                .snapshot
                .add_failure(ReadFailure::of_file(name, FileProblem::Truncated));
            gathered.bundle.is_cut = true;
            return Ok(Content::Useful);
        }
        Stop::Io(error) => Error::new(
            format!("cannot read {name}: {}", plain(&error)),
            "check the file, or save it again",
        ),
        Stop::Syntax { line, problem } => Error::new(
            format!("{name}:{line}: {problem}"),
            "fix the file, or save it again",
        ),
        Stop::Limit { line, limit } => Error::new(
            format!("{name}:{line}: {limit}"),
            "that is past the limit for input",
        ),
    })
}
