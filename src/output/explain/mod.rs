//! The output of `explain`. Its Markdown is also used as the page of codes and the glossary in the
//! docs.

mod codes;
mod glossary;

use std::collections::BTreeSet;

use clap::ValueEnum;

use self::codes::CodeExplanation;
use self::glossary::{TERMS, Term};
use super::page::{Page, Tone, words};
use super::table::Row;
use super::{Items, Screen, json, yaml};
use crate::checks::{Area, Code};
use crate::error::{Error, Result};

const GLOSSARY: &str = "glossary";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExplainFormat {
    Table,
    Wide,
    Json,
    Yaml,
    Markdown,
}

pub enum Topic {
    AllCodes,
    Area(Area),
    Code(Code),
    Glossary,
    Term(&'static Term),
}

impl Topic {
    pub fn parse(word: &str) -> Result<Self> {
        if let Some(code) = Code::find(word) {
            Ok(Self::Code(code))
        } else if let Some(area) = Area::all().into_iter().find(|area| area.name() == word) {
            Ok(Self::Area(area))
        } else if let Some(term) = Term::find(word) {
            Ok(Self::Term(term))
        } else if word == GLOSSARY {
            Ok(Self::Glossary)
        } else {
            let known = Self::words().into_iter().map(|(word, _)| word);
            let next_step = "`kubectl edge explain` lists the codes, and `kubectl edge explain \
                glossary` the words";
            Err(Error::unknown("code or word", word, known, next_step))
        }
    }

    /// Each word that names a topic, with one line about it.
    pub fn words() -> Vec<(&'static str, &'static str)> {
        let mut words: Vec<_> = Code::all()
            .map(|code| (code.name(), code.check().explanation.summary))
            .collect();
        words.extend(
            Area::all()
                .into_iter()
                .map(|area| (area.name(), "The codes of this area.")),
        );
        words.push((GLOSSARY, "The words that this program uses."));

        for term in TERMS {
            if !words.iter().any(|(word, _)| *word == term.name) {
                words.push((term.name, term.summary));
            }
        }
        words
    }

    pub fn render(&self, format: ExplainFormat, screen: Screen) -> String {
        match format {
            ExplainFormat::Table | ExplainFormat::Wide => self.for_terminal(screen),
            ExplainFormat::Markdown => self.markdown(),
            ExplainFormat::Json => json(&self.document()),
            ExplainFormat::Yaml => yaml(&self.document()),
        }
    }

    fn codes(&self) -> Vec<Code> {
        match self {
            Self::AllCodes => Code::all().collect(),
            Self::Area(area) => Code::all().filter(|code| code.area() == *area).collect(),
            Self::Code(code) => vec![*code],
            Self::Glossary | Self::Term(_) => Vec::new(),
        }
    }

    fn for_terminal(&self, screen: Screen) -> String {
        let mut page = Page::new(screen);

        match self {
            Self::Code(code) => CodeExplanation::of(*code).draw(&mut page),
            Self::Term(term) => term.draw(&mut page),
            Self::Glossary => draw_index(
                &mut page,
                TERMS.iter().map(|term| (term.name, term.summary)).collect(),
            ),
            Self::AllCodes | Self::Area(_) => {
                // `cloudcore` is an area, and a word of the glossary too.
                if let Self::Area(area) = self
                    && let Some(term) = Term::find(area.name())
                {
                    term.draw(&mut page);
                    page.gap();
                }
                let summary = |code: Code| (code.name(), code.check().explanation.summary);
                draw_index(&mut page, self.codes().into_iter().map(summary).collect());
            }
        }
        page.finish()
    }

    fn markdown(&self) -> String {
        match self {
            Self::AllCodes => codes::manual(),
            Self::Glossary => glossary::markdown(TERMS),
            Self::Term(term) => glossary::markdown(std::slice::from_ref(*term)),
            Self::Area(_) | Self::Code(_) => {
                let sections = self
                    .codes()
                    .into_iter()
                    .map(|code| CodeExplanation::of(code).markdown());
                Vec::from_iter(sections).join("\n")
            }
        }
    }

    fn document(&self) -> Document {
        match self {
            Self::Glossary => Document::Terms(Items::new("TermList", TERMS.iter().collect())),
            Self::Term(term) => Document::Terms(Items::new("TermList", vec![term])),
            _ => Document::Codes(Items::new(
                "ExplanationList",
                self.codes().into_iter().map(CodeExplanation::of).collect(),
            )),
        }
    }
}

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Document {
    Codes(Items<CodeExplanation>),
    Terms(Items<&'static Term>),
}

/// One line for each word in these rows that a newcomer may not know.
pub fn legend<R: Row>(rows: &[R], screen: Screen) -> String {
    let unfamiliar: BTreeSet<_> = rows.iter().filter_map(Row::unfamiliar_word).collect();

    let mut page = Page::new(screen);
    for term in unfamiliar.into_iter().filter_map(Term::find) {
        page.labelled(Tone::Faint, &format!("{}:", term.name), term.summary);
    }
    page.finish()
}

/// Draws two columns: a name, and one sentence about it.
fn draw_index(page: &mut Page, entries: Vec<(&str, &str)>) {
    let width = entries
        .iter()
        .map(|(name, _)| name.len())
        .max()
        .unwrap_or_default()
        + 1;

    for (name, summary) in entries {
        let name = format!("{name:width$}");
        page.pieces(
            0,
            width + 1,
            [(Tone::Strong, name.as_str())]
                .into_iter()
                .chain(words(Tone::Plain, summary)),
        );
    }
}
