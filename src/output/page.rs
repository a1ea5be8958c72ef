//! Text for people: wrapped to the terminal, and coloured if it allows.

use colored::Colorize;
use unicode_width::UnicodeWidthStr;

use crate::checks::Severity;
use crate::cli::terminal;
use crate::model::printable;

/// Longer lines of prose are hard to read, however wide the terminal is.
const WIDEST: usize = 110;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Good,
    Notice,
    Warning,
    Bad,
}

impl Tone {
    pub fn paint(self, text: &str) -> String {
        match self {
            _ if text.is_empty() => return String::new(),
            Self::Plain => text.normal(),
            Self::Strong => text.bold(),
            Self::Faint => text.dimmed(),
            Self::Good => text.green(),
            Self::Notice => text.cyan(),
            Self::Warning => text.yellow(),
            Self::Bad => text.red(),
        }
        .to_string()
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::Notice,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Bad,
        }
    }
}

pub struct Page {
    text: String,
    pub width: usize,
}

impl Page {
    pub fn new() -> Self {
        Self {
            text: String::new(),
            width: terminal::width().unwrap_or(80).min(WIDEST),
        }
    }

    pub fn paragraph(&mut self, indent: usize, tone: Tone, text: &str) {
        self.hanging(indent, 0, &[(tone, text)]);
    }

    /// Lines after the first are indented by `hang` more. Names are never broken, so that they can be copied.
    pub fn hanging(&mut self, indent: usize, hang: usize, parts: &[(Tone, &str)]) {
        let parts: Vec<_> = parts
            .iter()
            .map(|(tone, text)| (*tone, printable(text)))
            .collect();
        self.pieces(
            indent,
            hang,
            parts
                .iter()
                .flat_map(|(tone, text)| text.split(' ').map(|word| (*tone, word))),
        );
    }

    /// Breaks only between the pieces.
    pub fn pieces<'a>(
        &mut self,
        indent: usize,
        hang: usize,
        pieces: impl Iterator<Item = (Tone, &'a str)>,
    ) {
        let mut line: Vec<(Tone, String)> = Vec::new();
        let (mut margin, mut column) = (indent, indent);
        for (tone, piece) in pieces.filter(|(_, piece)| !piece.is_empty()) {
            if !line.is_empty() && column + 1 + piece.width() > self.width {
                self.write(margin, &std::mem::take(&mut line));
                (margin, column) = (indent + hang, indent + hang);
            }
            column += piece.width() + usize::from(!line.is_empty());
            match line.last_mut().filter(|(last, _)| *last == tone) {
                Some((_, run)) => run.extend([" ", piece]),
                None => line.push((tone, piece.into())),
            }
        }
        self.write(margin, &line);
    }

    /// On one line whatever its length, so that it can be pasted.
    pub fn command(&mut self, indent: usize, command: &str) {
        self.write(indent, &[(Tone::Good, printable(command).into())]);
    }

    fn write(&mut self, margin: usize, runs: &[(Tone, String)]) {
        let runs: Vec<_> = runs.iter().map(|(tone, run)| tone.paint(run)).collect();
        self.text
            .extend([" ".repeat(margin), runs.join(" "), "\n".into()]);
    }

    /// Lines that another renderer has laid out.
    pub fn block(&mut self, lines: &str) {
        self.text.push_str(lines);
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}
