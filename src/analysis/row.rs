//! What every list has in common.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::Span;
use crate::output::Tone;

pub trait Row: Serialize {
    /// Of the JSON document.
    const KIND: &'static str;
    /// As in "No pods found."
    const NOUN: &'static str;
    const COLUMNS: &'static [Column];

    /// Other names that `--sort-by` takes, with the header that each stands for.
    const ALIASES: &'static [(&'static str, &'static str)] = &[];

    /// One for each column.
    fn cells(&self) -> Vec<Cell>;
    /// For `-o name`.
    fn reference(&self) -> String;
    fn has_problem(&self) -> bool;
}

pub struct Column {
    pub header: &'static str,
    pub shown: Shown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Always,
    /// Shortened on a narrow terminal.
    AsName,
    /// Dropped on a narrow terminal, from the right.
    IfRoom,
    InWide,
}

pub(super) const fn always(header: &'static str) -> Column {
    Column {
        header,
        shown: Shown::Always,
    }
}

pub(super) const fn name(header: &'static str) -> Column {
    Column {
        header,
        shown: Shown::AsName,
    }
}

pub(super) const fn if_room(header: &'static str) -> Column {
    Column {
        header,
        shown: Shown::IfRoom,
    }
}

pub(super) const fn in_wide(header: &'static str) -> Column {
    Column {
        header,
        shown: Shown::InWide,
    }
}

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    /// Sorts before the text, so that `9s` comes before `10m`.
    number: Option<i64>,
}

impl Cell {
    /// Nothing shows as `-`, so that every row splits into its columns.
    pub fn text(text: impl ToString) -> Self {
        let text = text.to_string();
        Self {
            number: text.parse().ok(),
            text: if text.is_empty() { "-".into() } else { text },
            tone: Tone::Plain,
        }
    }

    pub fn maybe(text: Option<impl ToString>) -> Self {
        Self::text(text.map(|text| text.to_string()).unwrap_or_default())
    }

    /// For what could not be read, as opposed to what is not there.
    pub fn known(text: Option<impl ToString>) -> Self {
        text.map_or_else(|| Self::text("?"), Self::text)
    }

    pub fn span(span: Option<Span>) -> Self {
        Self {
            number: span.map(Span::as_seconds),
            ..Self::maybe(span)
        }
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn sorted_as(self, number: i64) -> Self {
        Self {
            number: Some(number),
            ..self
        }
    }
}

pub fn sort_by_column<R: Row>(rows: &mut [R], name: &str) -> Result<()> {
    let letters = |text: &str| {
        text.chars()
            .filter(char::is_ascii_alphanumeric)
            .collect::<String>()
            .to_lowercase()
    };
    let headers = || R::COLUMNS.iter().map(|column| column.header);
    let wanted = R::ALIASES
        .iter()
        .find(|(alias, _)| *alias == letters(name))
        .map_or(name, |(_, header)| header);
    let index = headers().position(|header| letters(header) == letters(wanted));
    let index = index.ok_or_else(|| {
        Error::unknown(
            "column",
            name,
            headers(),
            &format!(
                "the columns are {}",
                headers().collect::<Vec<_>>().join(", ")
            ),
        )
    })?;
    rows.sort_by_cached_key(|row| {
        let cell = row.cells().swap_remove(index);
        (cell.number, cell.text)
    });
    Ok(())
}
