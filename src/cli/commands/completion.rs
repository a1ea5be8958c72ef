use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, CommandFactory};
use clap_complete::Shell;

use crate::cli::{Cli, complete, terminal};
use crate::error::{Exit, Result};

/// Print a tab completion script for a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(kubectl edge completion bash)
  kubectl edge completion fish > ~/.config/fish/completions/kubectl-edge.fish

The scripts complete `kubectl-edge`. For `kubectl edge <TAB>`, add a link:
  ln -s \"$(command -v kubectl-edge)\" ~/.local/bin/kubectl_complete-edge")]
pub struct CompletionArgs {
    shell: Shell,
}

pub fn run(args: &CompletionArgs) -> Result<Exit> {
    let mut command =
        Cli::command().mut_subcommands(|subcommand| subcommand.mut_args(with_known_values));

    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "kubectl-edge", &mut script);
    terminal::print(script)?;
    Ok(Exit::Success)
}

/// The real parser takes any text here, so that a typing error gets the nearest match.
fn with_known_values(arg: Arg) -> Arg {
    match complete::fixed_words(&arg) {
        Some(words) => arg.value_parser(PossibleValuesParser::new(
            words.into_iter().map(|candidate| candidate.word),
        )),
        None => arg,
    }
}
