//! Looking at the top level of a JSON object that is in memory, without parsing its values.

use crate::collect::scanner::Scanner;
use crate::model::Text;

/// An object's `apiVersion` and `kind`. A missing field is empty, as in the API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeMeta {
    pub api_version: Text,
    pub kind: Text,
}

impl TypeMeta {
    /// Reads the type of `object`. Stops as soon as both fields are found, which is early in
    /// kubectl's output.
    pub fn of(object: &[u8]) -> Self {
        let mut type_meta = Self::default();
        for Member { key, value } in Members::of(object) {
            type_meta.note(key, value);
            if type_meta.has_kind() && !type_meta.api_version.is_empty() {
                break;
            }
        }
        type_meta
    }

    /// Takes one member of the object, and keeps it if it is `apiVersion` or `kind`.
    pub fn note(&mut self, key: &[u8], value: &[u8]) {
        let field = match key {
            b"apiVersion" => &mut self.api_version,
            b"kind" => &mut self.kind,
            _ => return,
        };
        // A value that is not text counts as missing.
        *field = serde_json::from_slice(value).unwrap_or_default();
    }

    pub fn has_kind(&self) -> bool {
        !self.kind.is_empty()
    }

    /// Whether the kind is `List`, or a typed list such as `PodList`.
    pub fn is_list(&self) -> bool {
        self.kind.ends_with("List")
    }

    /// Whether this is a `Table`, which the API server sends for kubectl to print. Its rows are not
    /// objects.
    pub fn is_table(&self) -> bool {
        self.kind == "Table"
    }

    /// Whether this program wrote the document: a snapshot, a report or a backup.
    pub fn is_ours(&self) -> bool {
        self.api_version.starts_with("kubectl-edge/")
    }

    /// Whether an `items` field would hold objects. A custom resource may use `items` for other
    /// data.
    pub fn may_hold_items(&self) -> bool {
        !self.has_kind() || self.is_list() || self.is_ours()
    }
}

/// The JSON of the value that `object` has under `key`.
pub fn member<'a>(object: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let member = Members::of(object).find(|member| member.key == key.as_bytes())?;
    Some(member.value)
}

struct Member<'a> {
    /// The key without its quotes.
    key: &'a [u8],
    value: &'a [u8],
}

/// The members of an object, up to the first one that is damaged.
struct Members<'a> {
    rest: &'a [u8],
}

impl<'a> Members<'a> {
    /// The members of `object`. Any other JSON value has no members.
    fn of(object: &'a [u8]) -> Self {
        let rest = object.trim_ascii_start().strip_prefix(b"{").unwrap_or(&[]);
        Self { rest }
    }

    /// Takes a key or a value, and the `:`, `,` or `}` after it.
    fn take_value(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest.trim_ascii_start();
        let Ok(Some(length)) = Scanner::default().end_of_value(rest) else {
            return None;
        };

        let (value, after) = rest.split_at(length);
        self.rest = after.trim_ascii_start().get(1..).unwrap_or(&[]);
        Some(value)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        let quoted_key = self.take_value()?;
        let key = quoted_key.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        let value = self.take_value()?;
        Some(Member { key, value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_is_that_of_the_top_level() {
        let event = br#"{
            "involvedObject": {"kind": "Pod"}, "count": 2, "kind" : "Event", "apiVersion": "v1"
        }"#;

        let type_meta = TypeMeta::of(event);
        assert_eq!(type_meta.api_version, "v1");
        assert_eq!(type_meta.kind, "Event");
    }
}
