//! Text as people save it: JSON, YAML and log lines in any mix, among prompts, warnings, fences and prose.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::bundle::Place;
use super::content::Content;
use super::documents::Documents;
use super::{Gathered, yaml};
use crate::collect::input::{Input, Stop};
use crate::collect::json;
use crate::collect::log::{self, LogReader, pattern};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const LOGS_START: &[u8] = b"==== START logs for container ";

static JSON_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(\{\s*("|\}|$)|\[\s*(\{|\]|null|$))"#));
static API_JSON_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(\[\s*)?\{\s*"(apiVersion|kind|items|metadata|type|object)""#));
static TABLE_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(NAMESPACE|NAME|LAST SEEN|Name:)\s{2,}\S"));

pub fn read(gathered: &mut Gathered, input: &mut Input, place: &Place) -> Result<Content, Stop> {
    let mut text = Text {
        documents: Documents::new(gathered, place),
        log: LogReader::new(&place.name),
        seen: Content::Empty,
    };
    let outcome = text.read(input).and_then(|()| input.finish());
    let Text {
        documents,
        log,
        seen,
    } = text;
    let has_documents = documents.finish(outcome.is_ok());
    let log_lines = log.lines();
    gathered.log_lines += log_lines;
    gathered.snapshot.history.extend(log.finish());
    outcome.map(|()| {
        if has_documents || log_lines > 0 {
            Content::Useful
        } else {
            seen
        }
    })
}

struct Text<'a> {
    documents: Documents<'a>,
    log: LogReader,
    seen: Content,
}

impl Text<'_> {
    fn read(&mut self, input: &mut Input) -> Result<(), Stop> {
        loop {
            let ahead = input.peek(1024);
            if ahead.is_empty() {
                return Ok(());
            } else if ahead.starts_with(BYTE_ORDER_MARK) {
                input.take(BYTE_ORDER_MARK.len());
            } else if matches!(ahead[0], b'\n' | b'\r') {
                input.take(1);
            } else if self.starts_json(ahead) {
                self.json(input)?;
            } else if ahead.starts_with(LOGS_START) {
                self.container_log(input)?;
            } else if yaml::may_start(ahead) {
                self.yaml(input)?;
            } else {
                self.line(input.take_line()?);
            }
        }
    }

    fn starts_json(&self, ahead: &[u8]) -> bool {
        // Logs are full of broken JSON, so among log lines only what looks like the API's own counts.
        let start = if self.log.lines() > 0 {
            &API_JSON_START
        } else {
            &JSON_START
        };
        matches!(ahead.trim_ascii_start().first(), Some(b'{' | b'['))
            && start.is_match(ahead)
            && !log::is_json_line(ahead)
    }

    fn json(&mut self, input: &mut Input) -> Result<(), Stop> {
        let document = json::document(input, &mut |list, item| self.documents.item(list, item))?;
        if document.type_meta.kind.is_empty() && !document.is_list {
            self.log.read_line(&document.head);
        }
        self.seen = self.seen.max(if document.type_meta.kind == "Table" {
            Content::Table
        } else {
            Content::Unrecognised
        });
        self.documents.end_of(&document)
    }

    fn yaml(&mut self, input: &mut Input) -> Result<(), Stop> {
        let candidate = yaml::Candidate::take(input)?;
        if !candidate.is_document() {
            candidate.lines().for_each(|line| self.line(line));
            return Ok(());
        }
        self.seen = self.seen.max(Content::Unrecognised);
        let document = candidate.parse(&mut |list, item| self.documents.item(list, item))?;
        self.documents.end_of(&document)
    }

    /// `cluster-info dump` copies logs as they are, so nothing in them may be taken for an object.
    fn container_log(&mut self, input: &mut Input) -> Result<(), Stop> {
        let end = [
            b"==== END",
            &input.take_line()?.trim_ascii_end()[b"==== START".len()..],
        ]
        .concat();
        loop {
            match input.take_line()? {
                [] => return Err(input.early_end()),
                line if line.trim_ascii_end().ends_with(&end) => return Ok(()),
                line => self.log.read_line(line),
            }
        }
    }

    fn line(&mut self, line: &[u8]) {
        // A log whose lines end in a bare carriage return would otherwise pass as one harmless line.
        line.split(|byte| *byte == b'\r')
            .for_each(|part| self.log.read_line(part));
        if self.seen < Content::Table && !line.trim_ascii().is_empty() {
            self.seen = if TABLE_HEADER.is_match(line) {
                Content::Table
            } else {
                Content::Unrecognised
            };
        }
    }
}
