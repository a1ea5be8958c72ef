//! Splits a JSON stream into objects without parsing them, so that a list of any length needs only
//! the memory for one item.

mod members;

pub use members::{TypeMeta, member};
use serde::de::IgnoredAny;

use super::input::{Input, Stop, line_breaks};
use super::limits;
use super::scanner::{Scanner, TooDeep};
use crate::model::InvalidObject;

/// One value at the top level of the input.
pub struct Document {
    pub type_meta: TypeMeta,
    /// The document without its items, as a JSON object.
    pub head: Vec<u8>,
    pub is_list: bool,
}

/// A callback for each item of a list. It gets the list's type, as far as known, and the item's
/// JSON. Only a syntax error in the item stops the list.
pub type OnItem<'a> = dyn FnMut(&TypeMeta, &[u8]) -> Result<(), InvalidObject> + 'a;

/// Reads one object or array. The items of an array, or of a list, go to `on_item`.
pub fn document(input: &mut Input, on_item: &mut OnItem) -> Result<Document, Stop> {
    let mut document = Document {
        type_meta: TypeMeta::default(),
        head: b"{".to_vec(),
        is_list: false,
    };

    if input.next_visible() == Some(b'[') {
        document.is_list = true;
        read_items(input, &document.type_meta, on_item)?;
    } else {
        read_between(input, b'{', b'}', |input| {
            read_member(input, &mut document, on_item)
        })?;
    }

    document.head.push(b'}');
    Ok(document)
}

pub fn check_syntax(json: &[u8]) -> Result<(), InvalidObject> {
    match serde_json::from_slice::<IgnoredAny>(json) {
        Ok(_) => Ok(()),
        Err(error) => Err(InvalidObject::syntax(&error)),
    }
}

/// Reads one `"key": value`. It becomes part of the head, unless it holds the items.
fn read_member(
    input: &mut Input,
    document: &mut Document,
    on_item: &mut OnItem,
) -> Result<(), Stop> {
    let key = read_key(input)?;
    if key == b"items" && document.type_meta.may_hold_items() {
        document.is_list = true;
        // Go writes an empty list as `null`.
        if input.next_visible() == Some(b'[') {
            return read_items(input, &document.type_meta, on_item);
        }
    }

    let limit = if document.type_meta.is_ours() {
        &limits::SNAPSHOT_HEAD
    } else {
        &limits::OBJECT
    };
    let length = load_value(input, limit)?;
    if let Err(invalid) = check_syntax(&input.window()[..length]) {
        stop_if_syntax_error(input, invalid)?;
    }
    document.add_member(&key, input.take(length));

    if document.head.len() > limit.amount {
        return Err(input.past(limit));
    }
    Ok(())
}

impl Document {
    fn add_member(&mut self, key: &[u8], value: &[u8]) {
        self.type_meta.note(key, value);

        if self.head != b"{" {
            self.head.push(b',');
        }
        self.head.push(b'"');
        self.head.extend_from_slice(key);
        self.head.extend_from_slice(b"\":");
        self.head.extend_from_slice(value);
    }
}

/// Reads a key and its colon, and returns the key without its quotes.
fn read_key(input: &mut Input) -> Result<Vec<u8>, Stop> {
    if input.next_visible() != Some(b'"') {
        return Err(expected(input, "a key in quotes"));
    }

    let length = load_value(input, &limits::OBJECT)?;
    let key = input.take(length)[1..length - 1].to_vec();
    take_byte(input, b':')?;
    Ok(key)
}

fn read_items(input: &mut Input, list: &TypeMeta, on_item: &mut OnItem) -> Result<(), Stop> {
    read_between(input, b'[', b']', |input| {
        let length = load_value(input, &limits::OBJECT)?;
        if let Err(invalid) = on_item(list, &input.window()[..length]) {
            stop_if_syntax_error(input, invalid)?;
        }
        input.take(length);
        Ok(())
    })
}

/// Reads a pair of brackets, and the elements between them, which commas separate.
fn read_between(
    input: &mut Input,
    open: u8,
    close: u8,
    mut read_element: impl FnMut(&mut Input) -> Result<(), Stop>,
) -> Result<(), Stop> {
    take_byte(input, open)?;

    if input.next_visible() != Some(close) {
        read_element(input)?;
        while input.next_visible() == Some(b',') {
            input.take(1);
            read_element(input)?;
        }
    }

    take_byte(input, close)
}

fn take_byte(input: &mut Input, byte: u8) -> Result<(), Stop> {
    if input.next_visible() != Some(byte) {
        return Err(expected(input, &format!("`{}`", char::from(byte))));
    }
    input.take(1);
    Ok(())
}

/// Brings the whole of the next value to the start of the window, and returns its length.
fn load_value(input: &mut Input, limit: &limits::Limit) -> Result<usize, Stop> {
    input.next_visible();

    let mut scanner = Scanner::default();
    loop {
        match scanner.end_of_value(input.window()) {
            Ok(Some(0)) => return Err(expected(input, "a value")),
            Ok(Some(length)) if length > limit.amount => return Err(input.past(limit)),
            Ok(Some(length)) => return Ok(length),
            Ok(None) => {}
            Err(TooDeep) => return Err(input.past(&limits::NESTING)),
        }

        if input.window().len() > limit.amount {
            return Err(input.past(limit));
        }
        if !input.grow() {
            check_syntax_before_last_line(input)?;
            return Err(input.early_end());
        }
    }
}

/// Tells damaged input from input that was cut short. In both cases the value runs to the end of
/// the input, but after a lost quote or bracket the parser finds an error before the last line.
fn check_syntax_before_last_line(input: &Input) -> Result<(), Stop> {
    let unfinished = input.window().trim_ascii_end();
    match serde_json::from_slice::<IgnoredAny>(unfinished) {
        Err(error) if error.is_syntax() && error.line() <= line_breaks(unfinished) => {
            stop_if_syntax_error(input, InvalidObject::syntax(&error))
        }
        _ => Ok(()),
    }
}

/// Fails if `invalid` is a syntax error. `invalid` counts lines from the start of the window, so
/// its line is converted to a line of the input.
fn stop_if_syntax_error(input: &Input, invalid: InvalidObject) -> Result<(), Stop> {
    match invalid {
        InvalidObject::Syntax { line, problem } => Err(Stop::Syntax {
            line: input.line() + line.saturating_sub(1),
            problem,
        }),
        InvalidObject::Shape { .. } => Ok(()),
    }
}

/// The error for finding something else than `what`, or nothing at all.
fn expected(input: &mut Input, what: &str) -> Stop {
    if input.next_visible().is_none() {
        return input.early_end();
    }
    Stop::Syntax {
        line: input.line(),
        problem: format!("expected {what}"),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::seeded;

    /// Hands out a few bytes at a time, as a network does.
    struct SlowReader<'a> {
        bytes: &'a [u8],
        step: usize,
    }

    impl Read for SlowReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = self.step.min(buffer.len());
            self.bytes.read(&mut buffer[..length])
        }
    }

    #[derive(Debug)]
    struct Parts {
        items: Vec<Value>,
        head: Value,
    }

    fn split(bytes: &[u8], step: usize) -> Result<Parts, Stop> {
        let mut items = Vec::new();
        let mut reader = SlowReader { bytes, step };

        let document = document(&mut Input::new(&mut reader), &mut |_, json| {
            let item = serde_json::from_slice(json);
            items.push(item.map_err(|error| InvalidObject::syntax(&error))?);
            Ok(())
        })?;

        let head = serde_json::from_slice(&document.head).unwrap();
        Ok(Parts { items, head })
    }

    /// Values whose strings are full of what the scanner looks for.
    fn any_value() -> impl Strategy<Value = Value> {
        let text = r#"[a\\"{}\[\],: é\n]{0,6}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i32>().prop_map(Value::from),
            text.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 24, 4, move |inner| {
            prop_oneof![
                vec(inner.clone(), 0..4).prop_map(Value::from),
                vec((text, inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn items_come_out_as_they_went_in(
            items in vec(any_value(), 0..5),
            other in any_value(),
            step in 1..40usize,
        ) {
            let list = json!({"other": other, "items": items, "kind": "List"});

            for text in [list.to_string(), format!("{list:#}")] {
                let parts = split(text.as_bytes(), step).unwrap();
                prop_assert_eq!(&parts.items, &items);
                prop_assert_eq!(parts.head, json!({"other": other, "kind": "List"}));
            }
        }

        #[test]
        fn every_cut_is_noticed(items in vec(any_value(), 0..5), cut in any::<Index>()) {
            let text = format!("{:#}", json!({"items": items, "kind": "List"}));
            let start = &text.as_bytes()[..cut.index(text.len())];

            prop_assert!(matches!(split(start, 7), Err(Stop::CutShort)));
        }
    }

    #[test]
    fn a_lost_quote_is_a_syntax_error_on_its_line() {
        let damaged = b"{\"items\": [\n{\"a\": 1},\n{\"a\": \"b,\n\"c\": 1}\n]}\n";

        let stop = split(damaged, 5).unwrap_err();
        assert!(matches!(stop, Stop::Syntax { line: 3 | 4, .. }), "{stop:?}");
    }
}
