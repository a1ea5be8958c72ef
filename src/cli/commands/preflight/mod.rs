mod cloud;
mod node;

use clap::{Args, Subcommand};

use crate::analysis::report::{FailOn, Ignores, Report, ReportOptions};
use crate::checks::Checklist;
use crate::cli::global::Global;
use crate::cli::shared::report::OutputFlags;
use crate::error::Result;
use crate::fleet::Fleet;
use crate::snapshot::Snapshot;

/// Find out before an install or a join whether it will work
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge preflight cloud --to v1.23.1 --values values.yaml
  sudo kubectl-edge preflight node -- --cloudcore-ipport=192.0.2.1:10000 --token=TOKEN

Exit status: 0 passed, 1 problems found, 2 could not run, 3 something could not be tried.")]
pub struct PreflightArgs {
    #[command(subcommand)]
    subject: Subject,
}

#[derive(Subcommand)]
enum Subject {
    Node(node::NodeArgs),
    Cloud(cloud::CloudArgs),
}

/// The flags of both preflights.
#[derive(Args)]
struct VerdictFlags {
    #[command(flatten)]
    report: OutputFlags,

    /// The lowest severity that gives exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    fail_on: FailOn,

    /// Ignore the findings with these codes or in these areas, and only count them
    #[arg(long, value_name = "CODE|AREA", value_delimiter = ',')]
    ignore: Vec<String>,
}

/// Returns the exit status.
pub fn run(args: &PreflightArgs, global: &Global) -> Result<u8> {
    match &args.subject {
        Subject::Node(args) => node::run(args, global),
        Subject::Cloud(args) => cloud::run(args, global),
    }
}

impl VerdictFlags {
    /// `read` gathers the facts, and `judge` makes the checklist from those facts.
    fn run<Facts>(
        &self,
        global: &Global,
        read: impl FnOnce() -> Result<(Snapshot, Facts)>,
        judge: impl FnOnce(&Fleet, &Facts) -> Checklist,
    ) -> Result<u8> {
        let status = self.report.run(global, || {
            let options = ReportOptions {
                ignores: Ignores::new(&[], &self.ignore)?,
                fail_on: self.fail_on,
                ..ReportOptions::default()
            };
            let (snapshot, facts) = read()?;
            let fleet = Fleet::new(&snapshot);
            let report = Report::of_preflight(&fleet, &options, judge(&fleet, &facts));
            self.report
                .write_one(report, &self.report.destination(false))
        });
        Ok(status)
    }
}
