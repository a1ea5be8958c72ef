mod watch;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::analysis::report::{Baseline, ClusterReport, Report};
use crate::cli::global::Global;
use crate::cli::shared::checkup::{Checkup, CheckupFlags};
use crate::cli::shared::report::{Destination, OutputFlags};
use crate::cli::shared::source::ProbeFlag;
use crate::cli::shared::wait;
use crate::cli::{duration, terminal};
use crate::client::{self, ConnectionOptions};

use crate::error::{Error, Exit, Result};

use crate::model::printable;
use crate::output::Screen;
use crate::output::report::{self, ReportFormat, Shape};
use crate::parallel;
use crate::snapshot::Snapshot;
use crate::words::some_of;

const CLUSTERS_AT_ONCE: usize = 32;

/// Show what is wrong, why, and how to fix it
#[derive(Args)]
#[command(after_help = "\
Examples:
  kubectl edge doctor
  kubectl edge doctor --node edge-7
  kubectl edge doctor --watch
  kubectl edge doctor --probe=false --logs=false
  kubectl edge doctor -l region=north --group-by site -o html > fleet.html
  journalctl -u edgecore | kubectl edge doctor -f -
  kubectl edge doctor -f dump.json -f cloudcore.log -f edgecore.db
  kubectl edge doctor --all-contexts -o prometheus --output-file edge.prom

Exit status: 0 healthy, 1 problems found, 2 could not run, 3 unknown because a read failed.")]
pub struct DoctorArgs {
    #[command(flatten)]
    report: OutputFlags,

    /// Fail only on findings that are new or more severe than in this earlier `-o json` report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Repeat the check until the fleet is healthy, or until this time is over
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    wait: Option<Duration>,

    /// Keep the report up to date until Ctrl-C. In a pipe or with -o json, print one line for each
    /// finding that starts or ends
    #[arg(short, long, conflicts_with_all = [
        "wait", "baseline", "all_contexts", "contexts", "files", "demo", "output_file", "quiet",
    ])]
    watch: bool,

    #[command(flatten)]
    probe: ProbeFlag,

    /// Check every context of the kubeconfig
    #[arg(long, conflicts_with_all = ["contexts", "files", "demo"])]
    all_contexts: bool,

    /// Check these contexts
    #[arg(long, value_name = "CONTEXT", value_delimiter = ',', conflicts_with_all = ["files", "demo"])]
    contexts: Vec<String>,

    #[command(flatten)]
    checkup: CheckupFlags,
}

/// Returns the exit status.
pub fn run(args: &DoctorArgs, global: &Global) -> Result<u8> {
    if args.watch {
        let checkup = Doctor::new(args, global)?.checkup;
        return watch::run(checkup, args.report.output, global);
    }
    Ok(args.report.run(global, || Doctor::new(args, global)?.run()))
}

/// The flags and the config file, resolved once.
struct Doctor<'a> {
    args: &'a DoctorArgs,
    global: &'a Global,
    checkup: Checkup,
    destination: Destination,
    screen: Screen,
}

impl<'a> Doctor<'a> {
    fn new(args: &'a DoctorArgs, global: &'a Global) -> Result<Self> {
        let mut checkup = Checkup::new(&args.checkup)?;
        checkup.options.baseline = args.baseline.as_deref().map(Baseline::load).transpose()?;
        checkup.probe = args.probe;
        match args.report.output {
            ReportFormat::Prometheus => checkup.also_reads.extend(Checkup::FOR_GAUGES),
            ReportFormat::Html => checkup.add_page(),
            _ => {}
        }

        Ok(Self {
            args,
            global,
            destination: args.report.destination(checkup.config.quiet),
            checkup,
            screen: args.report.screen(),
        })
    }

    fn has_several(&self) -> bool {
        self.args.all_contexts || !self.args.contexts.is_empty()
    }

    fn run(&self) -> Result<Vec<ClusterReport>> {
        if self.has_several() {
            return self.report_on_several();
        }
        let report = self.check(self.global)?;
        self.args.report.write_one(report, &self.destination)
    }

    fn report_on_several(&self) -> Result<Vec<ClusterReport>> {
        // Print each cluster when it is done, so that a person need not wait for the slowest
        // cluster.
        let is_table = matches!(
            self.args.report.output,
            ReportFormat::Table | ReportFormat::Wide
        );
        let prints_each = is_table && self.destination == Destination::Stdout;

        let clusters = parallel::map(&self.contexts()?, CLUSTERS_AT_ONCE, |context| {
            let report = self.check(&self.global.in_context(context));
            match &report {
                Err(error) => terminal::say(format!("error: {context}: {error}")),
                Ok(report) if prints_each => {
                    // A print error can be ignored here, because it happens again when the summary
                    // is printed.
                    let _ = terminal::print(report::terminal::one(report, self.screen) + "\n");
                }
                Ok(_) => {}
            }
            ClusterReport {
                context: printable(context).into(),
                report,
            }
        });

        let text = if prints_each {
            report::terminal::summary(&clusters, self.screen)
        } else {
            report::render(
                &clusters,
                Shape::Several,
                self.args.report.output,
                self.screen,
            )
        };
        self.destination.write(&text)?;
        Ok(clusters)
    }

    /// The contexts to check, in the order of the kubeconfig.
    fn contexts(&self) -> Result<Vec<String>> {
        let connection = &self.global.connection;
        refuse_flags_for_one_cluster(connection)?;
        if self.args.all_contexts || self.args.contexts.len() > 1 {
            refuse_credentials(connection)?;
        }

        let mut contexts =
            client::context_names(&client::load_kubeconfig(connection.kubeconfig.as_deref())?);
        if let Some(unknown) = self
            .args
            .contexts
            .iter()
            .find(|name| !contexts.contains(name))
        {
            let known = contexts.iter().map(String::as_str);
            return Err(Error::unknown(
                "context",
                unknown,
                known,
                "see `kubectl config get-contexts`",
            ));
        }

        if !self.args.all_contexts {
            contexts.retain(|name| self.args.contexts.contains(name));
        }
        if contexts.is_empty() {
            return Err(Error::new(
                "no kubeconfig with contexts was found",
                "set KUBECONFIG, or pass --kubeconfig",
            ));
        }
        Ok(contexts)
    }

    /// Checks one cluster or one set of files.
    fn check(&self, global: &Global) -> Result<Report> {
        let checkup = &self.checkup;
        let mut source = checkup.open(global)?;
        let accept = |snapshot: &Snapshot| match &checkup.options.baseline {
            Some(baseline) if !self.has_several() => baseline.require_cluster_of(snapshot),
            _ => Ok(()),
        };

        let Some(limit) = self.args.wait else {
            return checkup.look(&mut source, checkup.settle, accept);
        };
        source.client_for("--wait")?;
        wait::until(
            limit,
            |time_left| checkup.look(&mut source, checkup.settle.min(time_left), accept),
            what_fails,
        )
    }
}

fn refuse_flags_for_one_cluster(connection: &ConnectionOptions) -> Result<()> {
    if connection.context.is_some() || connection.server.is_some() || connection.cluster.is_some() {
        return Err(Error::new(
            "--context, --cluster and --server name one cluster",
            "leave them out when checking several",
        ));
    }
    Ok(())
}

/// One cluster's credential must not be sent to the others.
fn refuse_credentials(connection: &ConnectionOptions) -> Result<()> {
    let credentials = [
        ("--token", &connection.token),
        ("--user", &connection.user),
        ("--username", &connection.username),
        ("--password", &connection.password),
        ("--client-certificate", &connection.client_certificate),
        ("--client-key", &connection.client_key),
    ];

    match credentials.iter().find(|(_, value)| value.is_some()) {
        Some((flag, _)) => Err(Error::new(
            format!("{flag} would send one credential to every cluster"),
            "leave it out, so that each context uses its own user",
        )),
        None => Ok(()),
    }
}

/// What `--wait` is still waiting for.
fn what_fails(report: &Report) -> Option<String> {
    if report.exit() == Exit::Success {
        // A large fleet always has some pod that is starting, so only trouble is waited for.
        let in_trouble = report
            .waiting
            .iter()
            .filter(|awaited| awaited.is_in_trouble);
        return Some(some_of(in_trouble, 3)).filter(|names| !names.is_empty());
    }

    let findings = report
        .blocking()
        .map(|finding| format!("{} {}", finding.code, finding.object.path()));
    let failed_reads = report.failed_reads.iter().map(ToString::to_string);
    Some(some_of(findings.chain(failed_reads), 3))
}
