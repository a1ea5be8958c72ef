//! Picking names out of a log message.

/// Two names of 253 characters, and the character that joins them.
const MAX_NAME_LENGTH: usize = 507;

/// A message in klog's plain form, or in its structured form: `"text" key="value"`.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    /// Without the opening quote of the structured form, so that both forms start alike.
    pub text: &'a str,
}

impl<'a> Message<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text: text.strip_prefix('"').unwrap_or(text),
        }
    }

    pub fn starts_with(self, start: &str) -> bool {
        self.text.starts_with(start)
    }

    /// The name in `{before}NAME`.
    pub fn name_after(self, before: &str) -> Option<&'a str> {
        let (name, _) = split_name(self.text.strip_prefix(before)?)?;
        Some(name)
    }

    /// The name in `{before}NAME{after}`.
    pub fn name_between(self, before: &str, after: &str) -> Option<&'a str> {
        let (name, rest) = split_name(self.text.strip_prefix(before)?)?;
        rest.starts_with(after).then_some(name)
    }

    /// The text between `opening` and the next quote. A line that was cut has no such quote.
    pub fn quoted_after(self, opening: &str) -> Option<&'a str> {
        let (_, rest) = self.text.split_once(opening)?;
        let (quoted, _) = rest.split_once('"')?;
        Some(quoted)
    }

    /// The name in `key="NAME"`.
    pub fn field(self, key: &str) -> Option<&'a str> {
        let value = self.quoted_after(&format!(" {key}=\""))?;
        is_name(value).then_some(value)
    }

    /// As [`Self::field`], but only of a message that starts with `start`.
    pub fn field_of(self, start: &str, key: &str) -> Option<&'a str> {
        if !self.starts_with(start) {
            return None;
        }
        self.field(key)
    }
}

/// Splits `text` into the name at its start and the rest.
pub fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find([' ', ',', '"', '\\']).unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    is_name(name).then_some((name, rest))
}

/// Whether `text` could be a name, or `namespace/name`.
pub fn is_name(text: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "-._/:".contains(character);
    (1..=MAX_NAME_LENGTH).contains(&text.len()) && text.chars().all(is_allowed)
}
