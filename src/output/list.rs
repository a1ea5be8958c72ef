//! Tables in kubectl's manner. On a narrow terminal they drop spare columns and shorten names; in a pipe, never.

use comfy_table::{Attribute, Color, Table, presets};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Tone;
use crate::analysis::{Cell, Row, Shown};
use crate::cli::terminal;

const GAP: usize = 2;
/// Any shorter, and a name is no longer recognised.
const SHORTEST: usize = 12;

#[derive(Clone, Copy)]
pub struct Layout {
    pub is_wide: bool,
    pub has_headers: bool,
}

pub fn table<R: Row>(rows: &[R], layout: Layout) -> String {
    let cells: Vec<Vec<Cell>> = rows.iter().map(Row::cells).collect();
    let natural = |index: usize| {
        cells
            .iter()
            .map(|row| row[index].text.width())
            .fold(R::COLUMNS[index].header.len(), usize::max)
    };
    let wanted = (0..R::COLUMNS.len())
        .filter(|index| layout.is_wide || R::COLUMNS[*index].shown != Shown::InWide);
    let mut columns: Vec<(usize, usize)> = wanted.map(|index| (index, natural(index))).collect();
    if let Some(width) = terminal::width().filter(|_| !layout.is_wide) {
        let says_little = |index: usize| {
            let mut texts = cells.iter().map(|row| row[index].text.as_str());
            let first = texts.next().unwrap_or_default();
            (first == "-" || R::COLUMNS[index].header == "NAMESPACE")
                && texts.all(|text| text == first)
        };
        fit(&mut columns, width, |index| {
            if says_little(index) {
                Shown::IfRoom
            } else {
                R::COLUMNS[index].shown
            }
        });
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).force_no_tty();
    if colored::control::SHOULD_COLORIZE.should_colorize() {
        table.enforce_styling().style_text_only();
    }
    if layout.has_headers {
        table.add_row(
            columns
                .iter()
                .map(|(index, _)| styled(R::COLUMNS[*index].header, Tone::Strong)),
        );
    }
    for row in &cells {
        table.add_row(
            columns.iter().map(|(index, width)| {
                styled(&shortened(&row[*index].text, *width), row[*index].tone)
            }),
        );
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, GAP as u16));
    }
    table.trim_fmt() + "\n"
}

fn fit(columns: &mut Vec<(usize, usize)>, width: usize, shown: impl Fn(usize) -> Shown) {
    let shown: Vec<Shown> = (0..=columns.last().map_or(0, |(index, _)| *index))
        .map(shown)
        .collect();
    let total = |columns: &[(usize, usize)]| {
        columns
            .iter()
            .map(|(_, width)| width + GAP)
            .sum::<usize>()
            .saturating_sub(GAP)
    };
    while total(columns) > width {
        if let Some(spare) = columns
            .iter()
            .rposition(|(index, _)| shown[*index] == Shown::IfRoom)
        {
            columns.remove(spare);
        } else if let Some((_, widest)) = columns
            .iter_mut()
            .filter(|(index, width)| shown[*index] == Shown::AsName && *width > SHORTEST)
            .max_by_key(|(_, width)| *width)
        {
            *widest -= 1;
        } else {
            break;
        }
    }
}

/// Generated names differ at their end, so the cut is in the middle.
pub(super) fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let within = |room: usize| {
        move |used: &mut usize, c: char| {
            *used += c.width().unwrap_or(0);
            (*used <= room).then_some(c)
        }
    };
    let end: Vec<char> = text
        .chars()
        .rev()
        .scan(0, within((width - 1) / 2))
        .collect();
    text.chars()
        .scan(0, within(width / 2))
        .chain(['…'])
        .chain(end.into_iter().rev())
        .collect()
}

fn styled(text: &str, tone: Tone) -> comfy_table::Cell {
    let cell = comfy_table::Cell::new(text);
    match tone {
        Tone::Plain => cell,
        Tone::Strong => cell.add_attribute(Attribute::Bold),
        Tone::Faint => cell.add_attribute(Attribute::Dim),
        Tone::Good => cell.fg(Color::DarkGreen),
        Tone::Notice => cell.fg(Color::DarkCyan),
        Tone::Warning => cell.fg(Color::DarkYellow),
        Tone::Bad => cell.fg(Color::DarkRed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spare_columns_go_before_names_are_cut() {
        let mut columns = vec![(0, 60), (1, 10), (2, 20)];
        fit(&mut columns, 50, |index| {
            if index == 2 {
                Shown::IfRoom
            } else {
                Shown::AsName
            }
        });
        assert_eq!(columns, [(0, 38), (1, 10)]);
        assert_eq!(
            shortened("aggregator-7dd55945cf-tb9vk", 14),
            "aggrega…-tb9vk"
        );
    }
}
