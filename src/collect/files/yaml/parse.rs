//! Parsing one YAML document, and handing its items on as JSON, one at a time.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::granit_parser::ErrorKind;
use serde_saphyr::{Error, ExternalMessageSource, Options};

use crate::collect::input::Stop;
use crate::collect::json::{Document, OnItem, TypeMeta};
use crate::collect::limits::{self, Limit};

/// `first_line` is the line of the file on which `text` starts.
pub fn document(text: &str, first_line: usize, on_item: &mut OnItem) -> Result<Document, Stop> {
    let mut splitter = Splitter {
        type_meta: TypeMeta::default(),
        is_list: false,
        on_item,
    };

    let head =
        serde_saphyr::with_deserializer_from_str_with_options(text, options_for(text), |yaml| {
            yaml.deserialize_any(&mut splitter)
        });
    let head = head.map_err(|error| stop_for(&error, first_line))?;

    Ok(Document {
        type_meta: splitter.type_meta,
        head: Value::Object(head).to_string().into_bytes(),
        is_list: splitter.is_list,
    })
}

/// The parser's options. Its default limits are too small for a dump, so ours replace them.
fn options_for(text: &str) -> Options {
    // Only aliases can make the values much longer than the text.
    let max_expanded_length = text.len().saturating_mul(4) + limits::OBJECT.amount;

    let mut options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    options.budget = serde_saphyr::budget! {
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_total_scalar_bytes: max_expanded_length.min(limits::YAML_DOCUMENT.amount),
        max_depth: limits::NESTING.amount,
    };
    options.alias_limits.max_total_replayed_events = limits::YAML_ALIASES.amount;
    options
}

fn stop_for(error: &Error, first_line: usize) -> Stop {
    let line = match error.location() {
        Some(location) => first_line + location.line().saturating_sub(1) as usize,
        None => first_line,
    };

    match limit_exceeded_by(error) {
        Some(limit) => limit.exceeded_on(line),
        // The parser's messages quote the file, so they are never shown.
        None => Stop::Syntax {
            line,
            problem: "malformed YAML".into(),
        },
    }
}

fn limit_exceeded_by(error: &Error) -> Option<&'static Limit> {
    match error {
        Error::AliasError { error, .. } | Error::WithSnippet { error, .. } => {
            limit_exceeded_by(error)
        }

        Error::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        }
        | Error::AliasReplayStackDepthExceeded { .. } => Some(&limits::NESTING),
        Error::ExternalMessage { source, .. } if is_recursion_limit(source) => {
            Some(&limits::NESTING)
        }

        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasReplayCounterOverflow { .. }
        | Error::AliasExpansionLimitExceeded { .. } => Some(&limits::YAML_ALIASES),

        _ => None,
    }
}

/// Whether the error is the nesting limit of the parser's scanner. Deep brackets reach that limit
/// before ours.
fn is_recursion_limit(source: &ExternalMessageSource) -> bool {
    let ExternalMessageSource::Parser(error) = source else {
        return false;
    };
    matches!(error.kind(), ErrorKind::RecursionLimitExceeded)
}

/// Splits a document into its items, which go to `on_item`, and its head, which it returns.
struct Splitter<'a, 'b> {
    type_meta: TypeMeta,
    is_list: bool,
    on_item: &'a mut OnItem<'b>,
}

type Head = Map<String, Value>;

impl<'de> Visitor<'de> for &mut Splitter<'_, '_> {
    type Value = Head;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    /// Go writes an empty list as `null`.
    fn visit_unit<E>(self) -> Result<Head, E> {
        Ok(Head::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Head, A::Error> {
        self.is_list = true;
        while let Some(item) = items.next_element::<Value>()? {
            // Ignore the result: JSON that was just serialized has no syntax error, and other
            // faults do not stop a list.
            let _ = (self.on_item)(&self.type_meta, item.to_string().as_bytes());
        }
        Ok(Head::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Head, A::Error> {
        let mut head = Head::new();
        while let Some(key) = members.next_key::<String>()? {
            if key == "items" && !self.is_list && self.type_meta.may_hold_items() {
                self.is_list = true;
                members.next_value_seed(&mut *self)?;
                continue;
            }

            let value: Value = members.next_value()?;
            if value.is_string() {
                self.type_meta
                    .note(key.as_bytes(), value.to_string().as_bytes());
            }
            head.insert(key, value);
        }
        Ok(head)
    }
}

/// Lets the same splitter read the value of `items`.
impl<'de> DeserializeSeed<'de> for &mut Splitter<'_, '_> {
    type Value = Head;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Head, D::Error> {
        yaml.deserialize_any(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stop_of(text: &str) -> Stop {
        document(text, 1, &mut |_, _| Ok(())).err().unwrap()
    }

    fn is_past(text: &str, expected: &Limit) -> bool {
        matches!(stop_of(text), Stop::Limit { limit, .. } if limit == expected.message)
    }

    #[test]
    fn deep_brackets_are_past_the_nesting_limit() {
        let text = format!("spec: {}", "[".repeat(100_000));
        assert!(is_past(&text, &limits::NESTING));
    }

    #[test]
    fn aliases_that_multiply_are_past_the_alias_limit() {
        let mut text = "a0: &a0 [x]\n".to_owned();
        for level in 1..12 {
            let aliases = format!("*a{},", level - 1).repeat(9);
            text += &format!("a{level}: &a{level} [{aliases}]\n");
        }
        assert!(is_past(&text, &limits::YAML_ALIASES));
    }

    #[test]
    fn a_word_of_the_file_does_not_choose_the_error() {
        let stop = stop_of("spec:\n  depth: 1\n  depth: 2\n");
        assert!(matches!(stop, Stop::Syntax { line: 3, .. }), "{stop:?}");
    }
}
