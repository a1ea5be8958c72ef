//! Small pieces of English.

use std::fmt::Display;

/// `1 pod`, `2 pods`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 197 more`.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let mut items = items.into_iter();
    let named: Vec<String> = items
        .by_ref()
        .take(shown)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Enough of a UID to tell two apart.
pub fn short_uid(uid: &str) -> &str {
    uid.split('-')
        .next()
        .filter(|start| start.len() == 8 && !start.starts_with("0000"))
        .unwrap_or(uid)
}
