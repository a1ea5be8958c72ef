use clap::CommandFactory;
use clap::builder::PossibleValuesParser;

use crate::checks::Code;
use crate::cli::terminal;
use crate::cli::{Cli, CompletionArgs};
use crate::error::{Exit, Result};

pub fn run(args: &CompletionArgs) -> Result<Exit> {
    let with_codes =
        |arg: clap::Arg| match arg.get_value_names().is_some_and(|names| names == ["CODE"]) {
            true => arg.value_parser(PossibleValuesParser::new(Code::all().map(Code::name))),
            false => arg,
        };
    let (mut command, mut script) = (
        Cli::command().mut_subcommands(|subcommand| subcommand.mut_args(with_codes)),
        Vec::new(),
    );
    clap_complete::generate(args.shell, &mut command, "kubectl-edge", &mut script);
    terminal::print(script)?;
    Ok(Exit::Success)
}
