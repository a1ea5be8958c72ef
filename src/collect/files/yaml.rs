//! Finding YAML documents in text, and handing their objects on as JSON, one at a time.

use std::fmt;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::collect::input::{Input, Stop};
use crate::collect::json::{Document, OnItem, TypeMeta};
use crate::collect::limits;
use crate::collect::log::pattern;

/// Kubernetes' keys start in lower case, unlike `Warning:` and `Name:`.
static KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:- +)?"?([a-z][A-Za-z0-9]*)"?:(?:\s|$)"#));

pub fn may_start(line: &[u8]) -> bool {
    key_of(line).is_some()
}

fn key_of(line: &[u8]) -> Option<&[u8]> {
    line.first()
        .filter(|first| matches!(first, b'a'..=b'z' | b'-' | b'"'))?;
    Some(KEY.captures(line)?.get(1)?.as_bytes())
        .filter(|key| !matches!(*key, b"error" | b"warning"))
}

/// Lines that belong together if they are YAML at all.
pub struct Candidate {
    text: Vec<u8>,
    first_line: usize,
    keys: Vec<Vec<u8>>,
    is_last: bool,
}

impl Candidate {
    pub fn take(input: &mut Input) -> Result<Self, Stop> {
        let mut candidate = Self {
            text: Vec::new(),
            first_line: input.line(),
            keys: Vec::new(),
            is_last: false,
        };
        let is_sequence = input.window().starts_with(b"-");
        loop {
            let line = input.peek_line()?;
            let (length, is_item) = (
                line.len(),
                line.starts_with(b"- ") || line.trim_ascii_end() == b"-",
            );
            let key = key_of(if is_sequence {
                line.strip_prefix(b"  ").unwrap_or(line)
            } else {
                line
            });
            match key.filter(|_| is_sequence || !is_item).map(<[u8]>::to_vec) {
                _ if line.is_empty() => break,
                // Two outputs of kubectl, one after the other, have no `---` between them.
                Some(key) if candidate.has(&key) && !is_sequence => break,
                Some(key) if candidate.keys.len() < 64 && !candidate.has(&key) => {
                    candidate.keys.push(key)
                }
                Some(_) => {}
                None if is_item || line[0].is_ascii_whitespace() || line[0] == b'#' => {}
                None if line.starts_with(b"---")
                    || line.starts_with(b"```")
                    || line.starts_with(b"====") =>
                {
                    break;
                }
                // A stray line with more of the document after it is damage, for the parser to report.
                None if candidate.is_document()
                    && input.peek(length + 1).get(length) == Some(&b' ') => {}
                None => break,
            }
            candidate.text.extend_from_slice(input.take(length));
            if candidate.text.len() > limits::YAML_DOCUMENT.amount {
                return Err(input.past(&limits::YAML_DOCUMENT));
            }
        }
        if candidate.text.is_empty() {
            candidate.text.extend_from_slice(input.take_line()?);
        }
        candidate.is_last = input.peek(1).is_empty();
        Ok(candidate)
    }

    fn has(&self, key: &[u8]) -> bool {
        self.keys.iter().any(|seen| seen == key)
    }

    pub fn is_document(&self) -> bool {
        self.has(b"apiVersion")
            || self.has(b"items")
            || self.has(b"metadata")
            || (self.has(b"type") && self.has(b"object"))
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.text.split_inclusive(|byte| *byte == b'\n')
    }

    pub fn parse(&self, on_item: &mut OnItem) -> Result<Document, Stop> {
        let text = String::from_utf8_lossy(&self.text);
        let mut options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
        options.budget = serde_saphyr::budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: limits::YAML_DOCUMENT.amount.min(text.len().saturating_mul(4) + limits::OBJECT.amount),
            max_depth: limits::NESTING.amount,
        };
        options.alias_limits.max_total_replayed_events = limits::YAML_ALIASES.amount;
        let mut top = Top {
            type_meta: TypeMeta::default(),
            is_list: false,
            on_item,
        };
        let head = serde_saphyr::with_deserializer_from_str_with_options(&text, options, |yaml| {
            yaml.deserialize_any(&mut top)
        });
        // kubectl sorts keys, so a list that has no `kind` has lost its end, as has an object without `metadata`.
        let lacks_its_end = match self.has(b"items") {
            true => {
                !self.has(b"kind")
                    || (self.is_last
                        && !top.type_meta.kind.ends_with("List")
                        && !text.ends_with('\n'))
            }
            false => {
                self.is_last
                    && self.has(b"apiVersion")
                    && !self.has(b"metadata")
                    && !text.ends_with('\n')
            }
        };
        match head.map_err(|error| self.stop_for(&error)) {
            Err(Stop::Syntax { line, .. })
                if self.is_last
                    && line + 1 >= self.first_line + self.lines().count()
                    && !text.ends_with('\n') =>
            {
                Err(Stop::CutShort)
            }
            Err(stop) => Err(stop),
            Ok(_) if lacks_its_end => Err(Stop::CutShort),
            Ok(head) => Ok(Document {
                type_meta: top.type_meta,
                is_list: top.is_list,
                head: Value::from(head).to_string().into(),
            }),
        }
    }

    fn stop_for(&self, error: &serde_saphyr::Error) -> Stop {
        let line = self.first_line
            + error
                .location()
                .map_or(0, |place| place.line().saturating_sub(1) as usize);
        // The parser's messages quote the file, so they are only looked at, never shown.
        let message = error.to_string().to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| message.contains(word));
        if mentions(&["depth", "recursion limit", "nesting"]) {
            Stop::Limit {
                line,
                limit: limits::NESTING.breach,
            }
        } else if mentions(&["budget", "replay", "expansion"]) {
            Stop::Limit {
                line,
                limit: limits::YAML_ALIASES.breach,
            }
        } else {
            Stop::Syntax {
                line,
                problem: "malformed YAML".into(),
            }
        }
    }
}

struct Top<'a, 'b> {
    type_meta: TypeMeta,
    is_list: bool,
    on_item: &'a mut OnItem<'b>,
}

impl<'de> Visitor<'de> for &mut Top<'_, '_> {
    /// The members other than the items.
    type Value = Map<String, Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Map::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        self.is_list = true;
        while let Some(item) = items.next_element::<Value>()? {
            // JSON that was just written has no syntax error, and other faults do not stop a list.
            let _ = (self.on_item)(&self.type_meta, item.to_string().as_bytes());
        }
        Ok(Map::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut head = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if key == "items" && !self.is_list && self.type_meta.may_hold_items() {
                self.is_list = true;
                members.next_value_seed(&mut *self)?;
            } else {
                let value: Value = members.next_value()?;
                if value.is_string() {
                    self.type_meta
                        .note(key.as_bytes(), value.to_string().as_bytes());
                }
                head.insert(key, value);
            }
        }
        Ok(head)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Top<'_, '_> {
    type Value = Map<String, Value>;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Self::Value, D::Error> {
        yaml.deserialize_any(self)
    }
}
