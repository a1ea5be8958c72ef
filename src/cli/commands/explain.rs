use clap::Args;

use crate::cli::terminal;
use crate::error::{Exit, Result};
use crate::output::explain::{ExplainFormat, Topic};

/// Explain a finding code or a word, or list all codes
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge explain
  kubectl edge explain sync-uid-mismatch
  kubectl edge explain wedged
  kubectl edge explain glossary")]
pub struct ExplainArgs {
    /// A finding code, an area such as `sync`, a word from the glossary, or `glossary`
    #[arg(value_name = "TOPIC")]
    topic: Option<String>,

    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: ExplainFormat,
}

pub fn run(args: &ExplainArgs) -> Result<Exit> {
    let topic = args
        .topic
        .as_deref()
        .map_or(Ok(Topic::AllCodes), Topic::parse)?;

    terminal::print(topic.render(args.output, terminal::screen(false)))?;
    Ok(Exit::Success)
}
