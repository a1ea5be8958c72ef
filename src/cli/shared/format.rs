//! The formats that most commands have.

use clap::ValueEnum;
use serde::Serialize;

use crate::cli::terminal;
use crate::output::{self, Screen};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Yaml,
}

impl Format {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Wide)
    }

    pub fn screen(self) -> Screen {
        terminal::screen(self == Self::Wide)
    }

    /// The document as JSON or YAML, or what `draw` makes of it for people.
    pub fn render<T: Serialize>(
        self,
        document: &T,
        draw: impl FnOnce(&T, Screen) -> String,
    ) -> String {
        match self {
            Self::Json => output::json(document),
            Self::Yaml => output::yaml(document),
            Self::Table | Self::Wide => draw(document, self.screen()),
        }
    }
}
