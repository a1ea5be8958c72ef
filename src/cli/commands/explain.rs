use crate::checks::Code;
use crate::cli::terminal;
use crate::cli::{ExplainArgs, ExplainFormat};
use crate::error::{Exit, Result};
use crate::output::explanation::{self, Explanation};
use crate::output::{self, Items};

pub fn run(args: &ExplainArgs) -> Result<Exit> {
    let chosen = args.code.as_deref().map(Code::parse).transpose()?;
    let items = || {
        Items::new(
            "ExplanationList",
            chosen
                .map_or(Code::all().collect(), |check| vec![check])
                .into_iter()
                .map(Explanation::of)
                .collect(),
        )
    };
    terminal::print(match (args.output, chosen.map(Explanation::of)) {
        (ExplainFormat::Json, _) => output::json(&items()),
        (ExplainFormat::Yaml, _) => output::yaml(&items()),
        (ExplainFormat::Markdown, Some(one)) => one.markdown(),
        (ExplainFormat::Markdown, None) => explanation::manual(),
        (ExplainFormat::Table | ExplainFormat::Wide, Some(one)) => one.text(),
        (ExplainFormat::Table | ExplainFormat::Wide, None) => explanation::index(),
    })?;
    Ok(Exit::Success)
}
