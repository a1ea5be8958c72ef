//! Shows a protobuf message to serde as if it were the server's JSON, by a table of its fields.
//!
//! It has what a pod needs. Enums, newtype structs, and a time in a flattened struct do not work.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use serde::de::value::StrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// A field's number in protobuf, its name in JSON, and its type.
pub struct Field(pub u32, pub &'static str, pub Type);

#[derive(Clone, Copy)]
pub enum Type {
    /// Left out if it is empty, as the server's JSON does.
    Text,
    Number,
    /// A number that the server's JSON leaves out if it is 0.
    NonZero,
    Bool,
    /// Shown as Unix seconds.
    Timestamp,
    Object(&'static [Field]),
    /// An object whose fields JSON puts into the object around it. None of them may be inline too.
    Inline(&'static [Field]),
    ListOfTexts,
    ListOf(&'static [Field]),
    MapOfTexts,
}

/// Has no details, because serde's details quote values, which may be secret.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("malformed protobuf")]
pub struct Malformed;

impl de::Error for Malformed {
    fn custom<T>(_details: T) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Malformed>;

/// Parses the message, without the fields that the table lacks.
pub fn parse<'de, T: Deserialize<'de>>(fields: &'static [Field], message: &[u8]) -> Result<T> {
    let (sort, value) = (Type::Object(fields), Value::Bytes(message));
    T::deserialize(Member { sort, value })
}

/// What protobuf sends for one field.
#[derive(Clone, Copy)]
enum Value<'a> {
    Varint(u64),
    Bytes(&'a [u8]),
    Other,
}

/// The value of one field.
#[derive(Clone, Copy)]
struct Member<'a> {
    sort: Type,
    /// For a list or a map: the bytes of all its entries, with their headers.
    value: Value<'a>,
}

impl<'de> Deserializer<'de> for Member<'_> {
    type Error = Malformed;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (self.sort, self.value) {
            (Type::Text, Value::Bytes(text)) => {
                // Bytes that are not UTF-8 are replaced, as in the server's JSON.
                visitor.visit_str(&encoding_rs::UTF_8.decode_without_bom_handling(text).0)
            }
            (Type::Number | Type::NonZero, Value::Varint(number)) => {
                visitor.visit_i64(number.cast_signed())
            }
            (Type::Bool, Value::Varint(number)) => visitor.visit_bool(number != 0),
            (Type::Timestamp, Value::Bytes(message)) => match find_field(message, 1)? {
                Some(Value::Varint(seconds)) => visitor.visit_i64(seconds.cast_signed()),
                _ => visitor.visit_i64(0),
            },
            (Type::Object(fields), Value::Bytes(rest)) => visitor.visit_map(Members {
                unread: Unread { fields, rest },
                around: None,
                value: None,
            }),
            (Type::ListOfTexts, Value::Bytes(rest)) => visitor.visit_seq(Items(Type::Text, rest)),
            (Type::ListOf(fields), Value::Bytes(rest)) => {
                visitor.visit_seq(Items(Type::Object(fields), rest))
            }
            (Type::MapOfTexts, Value::Bytes(rest)) => {
                visitor.visit_map(Entries { rest, entry: &[] })
            }
            _ => Err(Malformed),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

/// The members of an object.
struct Members<'a> {
    unread: Unread<'a>,
    /// While an inline object is read: the rest of the object around it.
    around: Option<Unread<'a>>,
    /// The value of the last key.
    value: Option<Member<'a>>,
}

struct Unread<'a> {
    fields: &'static [Field],
    rest: &'a [u8],
}

impl Members<'_> {
    /// Moves to the next member that JSON would have, and returns its name.
    fn advance(&mut self) -> Result<Option<&'static str>> {
        loop {
            while self.unread.rest.is_empty() {
                let Some(around) = self.around.take() else {
                    return Ok(None);
                };
                self.unread = around;
            }

            let Unread { fields, rest } = &mut self.unread;
            let start = *rest;
            let (number, mut value) = next_field(rest)?;
            let Some(&Field(_, name, sort)) = fields.iter().find(|it| it.0 == number) else {
                continue;
            };

            match (sort, value) {
                // A time that is not set is an empty message.
                (Type::Text | Type::Timestamp, Value::Bytes([])) => continue,
                (Type::NonZero, Value::Varint(0)) => continue,
                (Type::Inline(fields), Value::Bytes(rest)) if self.around.is_none() => {
                    self.around =
                        Some(std::mem::replace(&mut self.unread, Unread { fields, rest }));
                    continue;
                }
                (Type::ListOfTexts | Type::ListOf(_) | Type::MapOfTexts, _) => {
                    skip_repeats(number, rest)?;
                    value = Value::Bytes(&start[..start.len() - rest.len()]);
                }
                _ => {}
            }
            self.value = Some(Member { sort, value });
            return Ok(Some(name));
        }
    }
}

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = Malformed;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let name = self.advance()?.map(StrDeserializer::new);
        name.map(|name| seed.deserialize(name)).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(self.value.ok_or(Malformed)?)
    }
}

/// The type of a list's items, and the items that are left.
struct Items<'a>(Type, &'a [u8]);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Malformed;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Self(sort, rest) = self;
        if rest.is_empty() {
            return Ok(None);
        }
        let (_, value) = next_field(rest)?;
        seed.deserialize(Member { sort: *sort, value }).map(Some)
    }
}

/// The entries of a map. Each is a message, with the key as field 1 and the value as field 2.
struct Entries<'a> {
    rest: &'a [u8],
    entry: &'a [u8],
}

impl<'a> Entries<'a> {
    fn text(&self, number: u32) -> Result<Member<'a>> {
        let value = find_field(self.entry, number)?.unwrap_or(Value::Bytes(&[]));
        Ok(Member {
            sort: Type::Text,
            value,
        })
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Malformed;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (_, Value::Bytes(entry)) = next_field(&mut self.rest)? else {
            return Err(Malformed);
        };
        self.entry = entry;
        seed.deserialize(self.text(1)?).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(self.text(2)?)
    }
}

fn next_field<'a>(message: &mut &'a [u8]) -> Result<(u32, Value<'a>)> {
    let (number, wire_type) = decode_key(message).map_err(|_| Malformed)?;
    let value = match wire_type {
        WireType::Varint => decode_varint(message).ok().map(Value::Varint),
        WireType::LengthDelimited => {
            let length = decode_varint(message).ok();
            let length = length.and_then(|length| usize::try_from(length).ok());
            length.and_then(|length| message.split_off(..length).map(Value::Bytes))
        }
        _ => {
            let skipped = skip_field(wire_type, number, message, DecodeContext::default());
            skipped.ok().map(|()| Value::Other)
        }
    };
    Ok((number, value.ok_or(Malformed)?))
}

/// Protobuf repeats a field for each entry of a list or a map, and the server sends these entries
/// one after the other.
fn skip_repeats(number: u32, message: &mut &[u8]) -> Result<()> {
    let mut ahead = *message;
    while !ahead.is_empty() && next_field(&mut ahead)?.0 == number {
        *message = ahead;
    }
    Ok(())
}

fn find_field(mut message: &[u8], wanted: u32) -> Result<Option<Value<'_>>> {
    while !message.is_empty() {
        let (number, value) = next_field(&mut message)?;
        if number == wanted {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use serde_json::json;

    use super::Type::*;
    use super::*;
    use crate::testing::seeded;

    const INNER: &[Field] = &[Field(1, "name", Text), Field(2, "port", NonZero)];
    const FIELDS: &[Field] = &[
        Field(1, "text", Text),
        Field(2, "number", Number),
        Field(3, "flag", Bool),
        Field(4, "time", Timestamp),
        Field(5, "object", Object(INNER)),
        Field(6, "", Inline(INNER)),
        Field(7, "texts", ListOfTexts),
        Field(8, "objects", ListOf(INNER)),
        Field(9, "map", MapOfTexts),
    ];

    fn bytes(number: u8, content: &[u8]) -> Vec<u8> {
        [&[number << 3 | 2, content.len() as u8], content].concat()
    }

    fn varint(number: u8, value: i64) -> Vec<u8> {
        let mut field = vec![number << 3];
        prost::encoding::encode_varint(value.cast_unsigned(), &mut field);
        field
    }

    fn as_json(message: &[u8]) -> Option<serde_json::Value> {
        parse(FIELDS, message).ok()
    }

    fn with_every_type() -> Vec<u8> {
        let fields = [
            bytes(1, b"\"{\xff"),
            varint(2, -1),
            varint(3, 0),
            bytes(4, &[varint(1, 86_400), varint(2, 5)].concat()),
            bytes(5, &[bytes(1, b""), varint(2, 0)].concat()),
            bytes(6, &bytes(1, b"inline")),
            bytes(7, b""),
            bytes(7, b"b"),
            bytes(8, b""),
            bytes(8, &varint(2, 80)),
            bytes(9, &bytes(1, b"empty")),
            bytes(9, &[bytes(1, b"key"), bytes(2, b"value")].concat()),
            bytes(10, b"not in the table"),
        ];
        fields.concat()
    }

    #[test]
    fn each_type_is_shown_as_the_servers_json_has_it() {
        let expected = json!({
            "text": "\"{\u{fffd}",
            "number": -1,
            "flag": false,
            "time": 86_400,
            "object": {},
            "name": "inline",
            "texts": ["", "b"],
            "objects": [{}, {"port": 80}],
            "map": {"empty": "", "key": "value"},
        });
        assert_eq!(as_json(&with_every_type()), Some(expected));
        assert_eq!(as_json(&bytes(4, b"")), Some(json!({})));
    }

    #[test]
    fn a_cut_message_or_a_wrong_type_is_malformed() {
        assert_eq!(as_json(&bytes(1, b"cut")[..4]), None);
        assert_eq!(as_json(&varint(1, 7)), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_message_is_refused_or_gives_a_json_object(
            damages in vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
        ) {
            let mut message = with_every_type();
            for (place, byte) in damages {
                *place.get_mut(&mut message) = byte;
            }
            prop_assert!(as_json(&message).is_none_or(|json| json.is_object()));
        }
    }
}
