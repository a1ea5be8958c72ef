//! Text that came from a cluster or a file.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;

use compact_str::{CompactString, ToCompactString};
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::without_credentials;

/// A string without control characters, and without the credentials of any URL or image. Both are
/// removed when the `Text` is made, so output code does not have to remove them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Text(CompactString);

impl Text {
    pub const fn constant(text: &'static str) -> Self {
        Self(CompactString::const_new(text))
    }

    /// The string as a `Text`, or `None` if the string is empty.
    pub fn optional(text: &str) -> Option<Self> {
        if text.is_empty() {
            None
        } else {
            Some(text.into())
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn non_empty(&self) -> Option<&str> {
        (!self.is_empty()).then_some(self.as_str())
    }
}

/// Replaces the characters that could move the cursor, restyle the terminal or reorder the line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain_ascii = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain_ascii || !text.chars().any(is_unprintable) {
        return Cow::Borrowed(text);
    }

    let replace = |character| match character {
        '\n' | '\r' | '\t' => ' ',
        other if is_unprintable(other) => char::REPLACEMENT_CHARACTER,
        other => other,
    };
    Cow::Owned(text.chars().map(replace).collect())
}

fn is_unprintable(character: char) -> bool {
    let changes_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_invalid_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || changes_layout || is_invalid_in_xml
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        // Nearly every text is a plain name. Without an early exit, many bytes are tested at once.
        let is_plain = |byte| matches!(byte, b' '..=b'>' | b'A'..=b'~');
        if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            return Self(CompactString::new(text));
        }
        Self(CompactString::new(printable(&without_credentials(text))))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyScalar)
    }
}

/// Hand-edited YAML loses the quotes around versions and label values, so any scalar is accepted.
struct AnyScalar;

impl Visitor<'_> for AnyScalar {
    type Value = Text;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Text, E> {
        Ok(value.into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Text, E> {
        Ok(Text::default())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Text, E> {
        Ok(Text(value.to_compact_string()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Text, E> {
        Ok(Text(value.to_compact_string()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Text, E> {
        Ok(Text(value.to_compact_string()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Text, E> {
        Ok(Text(value.to_compact_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_do_not_survive_parsing() {
        let text: Text = serde_json::from_str(r#""a\u001b[2J\nb\u009b\u202ec é""#).unwrap();
        assert_eq!(text, "a\u{fffd}[2J b\u{fffd}\u{fffd}c é");
    }

    #[test]
    fn any_scalar_is_text() {
        let texts: Vec<Text> = serde_json::from_str("[null, true, 12, -1]").unwrap();
        assert_eq!(texts, ["", "true", "12", "-1"]);
    }
}
