use clap::Args;
use serde_json::json;

use crate::cli::shared::format::Format;
use crate::cli::terminal;
use crate::error::{Exit, Result};
use crate::kubeedge::release::COMPATIBILITY;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Show the plugin's version and the newest KubeEdge it knows
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge version")]
pub struct VersionArgs {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    /// Accepted as in kubectl, with no effect: this command never contacts a cluster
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
