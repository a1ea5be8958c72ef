use clap::Args;

use crate::analysis::upgrade::UpgradeCheck;
use crate::checks::Need;
use crate::cli::global::Global;
use crate::cli::shared::format::Format;
use crate::cli::shared::list;
use crate::cli::shared::source::{self, Source, SourceFlags};
use crate::cli::terminal;
use crate::collect::live::ReadPlan;
use crate::error::{Error, Exit, Result};
use crate::fleet::Fleet;
use crate::kubeedge::Version;
use crate::model::kinds::node_job::NODE_JOBS;
use crate::output;
use crate::remedy::Guard;

/// Show what an upgrade of KubeEdge would break
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge upgrade-check --to v1.23.1
  kubectl edge upgrade-check --to v1.23.1 --cloudcore-version v1.20.0 -o json

Exit status: 0 no known blocker, 1 something blocks the upgrade, 2 could not run, 3 unknown.")]
pub struct UpgradeCheckArgs {
    /// The KubeEdge release to upgrade to, such as v1.23.1
    #[arg(long, value_name = "VERSION")]
    to: Version,

    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &UpgradeCheckArgs, global: &Global) -> Result<Exit> {
    let source = Source::open(&args.source, global)?;
    let needs = [
        Need::PODS,
        Need::Workloads,
        Need::CloudcoreVersion,
        Need::CloudcoreSettings,
        Need::CloudcoreCrds,
        Need::CloudcoreAccess,
        Need::DEVICES,
        Need::DEVICE_MODELS,
    ];
    let jobs = NODE_JOBS.map(|kind| Need::Custom(kind.kind()));
    let plan = ReadPlan {
        future_release: Some(args.to),
        ..ReadPlan::new(&source.scope, needs.into_iter().chain(jobs))
            .guarding([Guard::CloudcoreStart])
    };
    let snapshot = source.start_reading().read(&plan)?;
    let scope = &source.scope;
    source::check_node_names(&snapshot, scope)?;
    source::check_namespace(&snapshot, scope)?;

    let Some(running) = snapshot.cloudcore_version() else {
        return Err(Error::new(
            "cloudcore's release is unknown: no pod of it has one in its image tag, or their tags differ",
            "give it with --cloudcore-version",
        ));
    };
    let check = UpgradeCheck::new(&Fleet::new(&snapshot), scope, running, args.to);

    list::warn_of_unread(&check.gaps);
    terminal::print(args.output.render(&check, output::upgrade::draw))?;
    Ok(check.exit())
}
