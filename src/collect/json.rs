//! Cuts a JSON stream into objects without parsing them, so that a list of any length takes the memory of one item.

use super::input::{Input, Stop, line_breaks};
use super::limits;
use super::scanner::{Scanner, TooDeep};
use crate::model::{InvalidObject, Text};

/// What an object says it is. Either part may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeMeta {
    pub api_version: Text,
    pub kind: Text,
}

pub struct Document {
    pub type_meta: TypeMeta,
    /// The document less its items.
    pub head: Vec<u8>,
    pub is_list: bool,
}

/// Takes an item, with what is known so far of the list around it. Only a syntax error in the item stops the list.
pub type OnItem<'a> = dyn FnMut(&TypeMeta, &[u8]) -> Result<(), InvalidObject> + 'a;

impl TypeMeta {
    /// Looks only as far as it must, which in kubectl's output is the first few members.
    pub fn of(object: &[u8]) -> Self {
        let mut found = Self::default();
        for (key, value) in members(object) {
            found.note(key, value);
            if !found.kind.is_empty() && !found.api_version.is_empty() {
                break;
            }
        }
        found
    }

    pub fn note(&mut self, key: &[u8], value: &[u8]) {
        match key {
            b"apiVersion" => self.api_version = serde_json::from_slice(value).unwrap_or_default(),
            b"kind" => self.kind = serde_json::from_slice(value).unwrap_or_default(),
            _ => {}
        }
    }

    /// Custom resources may have a field called `items` too.
    pub fn may_hold_items(&self) -> bool {
        self.kind.is_empty()
            || self.kind.ends_with("List")
            || self.api_version.starts_with("kubectl-edge/")
    }
}

/// The keys and values at the top of an object that is already in memory.
pub fn members(object: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = object
        .trim_ascii_start()
        .strip_prefix(b"{")
        .unwrap_or_default();
    std::iter::from_fn(move || {
        let mut next = || {
            rest = rest.trim_ascii_start();
            let (value, after) = rest.split_at(Scanner::default().end_of_value(rest).ok()??);
            rest = after.trim_ascii_start().get(1..).unwrap_or_default();
            Some(value)
        };
        Some((next()?.strip_prefix(b"\"")?.strip_suffix(b"\"")?, next()?))
    })
}

/// Reads one object or array. The items of an array, or of a list, go to `on_item`.
pub fn document(input: &mut Input, on_item: &mut OnItem) -> Result<Document, Stop> {
    let mut document = Document {
        type_meta: TypeMeta::default(),
        head: b"{".to_vec(),
        is_list: false,
    };
    if input.next_visible() == Some(b'[') {
        document.is_list = true;
        items(input, &document.type_meta, on_item)?;
    } else {
        sequence(input, *b"{}", |input| member(input, &mut document, on_item))?;
    }
    document.head.push(b'}');
    Ok(document)
}

fn member(input: &mut Input, document: &mut Document, on_item: &mut OnItem) -> Result<(), Stop> {
    if input.next_visible() != Some(b'"') {
        return Err(expected(input, "a key in quotes"));
    }
    let length = measure(input)?;
    let key = input.take(length).to_vec();
    expect(input, b':')?;
    if key == b"\"items\"" && document.type_meta.may_hold_items() {
        document.is_list = true;
        if input.next_visible() == Some(b'[') {
            return items(input, &document.type_meta, on_item);
        }
    }
    let length = measure(input)?;
    let value = &input.window()[..length];
    if let Err(error) = serde_json::from_slice::<serde::de::IgnoredAny>(value) {
        return located(input, Err(InvalidObject::syntax(&error)));
    }
    document.type_meta.note(&key[1..key.len() - 1], value);
    let comma: &[u8] = if document.head.len() > 1 { b"," } else { b"" };
    for part in [comma, &key, b":", input.take(length)] {
        document.head.extend_from_slice(part);
    }
    if document.head.len() > limits::OBJECT.amount {
        Err(input.past(&limits::OBJECT))
    } else {
        Ok(())
    }
}

fn items(input: &mut Input, list: &TypeMeta, on_item: &mut OnItem) -> Result<(), Stop> {
    sequence(input, *b"[]", |input| {
        let length = measure(input)?;
        located(input, on_item(list, &input.window()[..length]))?;
        input.take(length);
        Ok(())
    })
}

/// Turns a line within the value at the start of the window into a line of the input.
fn located(input: &Input, outcome: Result<(), InvalidObject>) -> Result<(), Stop> {
    match outcome {
        Err(InvalidObject::Syntax { line, problem }) => Err(Stop::Syntax {
            line: input.line() + line.max(1) - 1,
            problem,
        }),
        _ => Ok(()),
    }
}

fn sequence(
    input: &mut Input,
    [open, close]: [u8; 2],
    mut element: impl FnMut(&mut Input) -> Result<(), Stop>,
) -> Result<(), Stop> {
    expect(input, open)?;
    if input.next_visible() != Some(close) {
        element(input)?;
        while input.next_visible() == Some(b',') {
            input.take(1);
            element(input)?;
        }
    }
    expect(input, close)
}

fn expect(input: &mut Input, byte: u8) -> Result<(), Stop> {
    if input.next_visible() != Some(byte) {
        return Err(expected(input, &format!("`{}`", char::from(byte))));
    }
    input.take(1);
    Ok(())
}

fn expected(input: &mut Input, what: &str) -> Stop {
    match input.next_visible() {
        Some(_) => Stop::Syntax {
            line: input.line(),
            problem: format!("expected {what}"),
        },
        None => input.early_end(),
    }
}

/// Brings the whole of the next value into the window, and returns its length.
fn measure(input: &mut Input) -> Result<usize, Stop> {
    input.next_visible();
    let mut scanner = Scanner::default();
    loop {
        match scanner.end_of_value(input.window()) {
            Ok(Some(0)) => return Err(expected(input, "a value")),
            Ok(Some(length)) => return Ok(length),
            Ok(None) if input.window().len() > limits::OBJECT.amount => {
                return Err(input.past(&limits::OBJECT));
            }
            Ok(None) if input.grow() => {}
            Ok(None) => return Err(unfinished(input)),
            Err(TooDeep) => return Err(input.past(&limits::NESTING)),
        }
    }
}

/// A lost quote or bracket also runs on to the end. The parser can tell that from a cut, and where it was.
fn unfinished(input: &mut Input) -> Stop {
    let window = input.window().trim_ascii_end();
    match serde_json::from_slice::<serde::de::IgnoredAny>(window) {
        Err(error) if error.is_syntax() && error.line() <= line_breaks(window) => {
            located(input, Err(InvalidObject::syntax(&error)))
                .err()
                .unwrap_or(Stop::CutShort)
        }
        _ => input.early_end(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::seeded;

    /// Hands out a few bytes at a time, as a network does.
    struct Trickle<'a>(&'a [u8], usize);

    impl std::io::Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            let length = self.1.min(buffer.len());
            self.0.read(&mut buffer[..length])
        }
    }

    fn split(bytes: &[u8], step: usize) -> Result<(Vec<Value>, Value), Stop> {
        let mut items = Vec::new();
        let document = document(
            &mut Input::new(&mut Trickle(bytes, step)),
            &mut |_, item| {
                serde_json::from_slice(item)
                    .map(|item| items.push(item))
                    .map_err(|error| InvalidObject::syntax(&error))
            },
        )?;
        Ok((items, serde_json::from_slice(&document.head).unwrap()))
    }

    fn any_value() -> impl Strategy<Value = Value> {
        let text = r#"[a\\"{}\[\],: é\n]{0,6}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i32>().prop_map(Value::from),
            text.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text, inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn items_come_out_as_they_went_in(items in prop::collection::vec(any_value(), 0..5), other in any_value(), step in 1..40usize) {
            let list = json!({"other": other, "items": items, "kind": "List"});
            for text in [list.to_string(), format!("{list:#}")] {
                prop_assert_eq!(split(text.as_bytes(), step).unwrap(), (items.clone(), json!({"other": other, "kind": "List"})));
            }
        }

        #[test]
        fn every_cut_is_noticed(items in prop::collection::vec(any_value(), 0..5), place in any::<prop::sample::Index>()) {
            let text = format!("{:#}", json!({"items": items, "kind": "List"}));
            prop_assert!(matches!(split(&text.as_bytes()[..place.index(text.len())], 7), Err(Stop::CutShort)));
        }
    }

    #[test]
    fn a_lost_quote_is_a_syntax_error_on_its_line() {
        let stop = split(
            b"{\"items\": [\n{\"a\": 1},\n{\"a\": \"b,\n\"c\": 1}\n]}\n",
            5,
        )
        .unwrap_err();
        assert!(matches!(stop, Stop::Syntax { line: 3 | 4, .. }), "{stop:?}");
    }

    #[test]
    fn the_type_is_that_of_the_top_level() {
        let found =
            TypeMeta::of(br#"{"involvedObject": {"kind": "Pod"}, "count": 2, "kind" : "Event", "apiVersion": "v1"}"#);
        assert_eq!(
            found,
            TypeMeta {
                api_version: "v1".into(),
                kind: "Event".into()
            }
        );
    }
}
