use clap::Args;
use serde_json::json;

use crate::cli::shared::format::Format;
use crate::cli::terminal;
use crate::error::{Exit, Result};
use crate::kubeedge::release::COMPATIBILITY;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Show the version of this program, and the newest KubeEdge that it knows
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge version")]
pub struct VersionArgs {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    /// As in kubectl. No cluster is contacted either way
    #[arg(long, hide = true)]
    client: bool,
}

pub fn run(args: &VersionArgs) -> Result<Exit> {
    let (newest, _) = &COMPATIBILITY[COMPATIBILITY.len() - 1];
    let newest = format!("v1.{newest}");
    let document = json!({"apiVersion": crate::API_VERSION, "kind": "Version", "version": VERSION, "newestKubeEdge": newest});

    terminal::print(args.output.render(&document, |_, _| {
        format!("kubectl-edge {VERSION}\nIt knows KubeEdge up to {newest}.\n")
    }))?;
    Ok(Exit::Success)
}
