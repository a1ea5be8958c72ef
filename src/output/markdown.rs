//! Pieces of Markdown. Text from the cluster is escaped, so that it is never read as markup.

use crate::model::printable;

/// The first row of a table, and the line beneath it.
pub fn header<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let cells: Vec<_> = cells.into_iter().collect();
    format!(
        "{}|{}\n",
        row(cells.iter().copied()),
        "---|".repeat(cells.len())
    )
}

pub fn row<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let cells: Vec<_> = cells.into_iter().map(escape).collect();
    format!("| {} |\n", cells.join(" | "))
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
