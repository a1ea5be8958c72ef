use std::time::Duration;

use super::reader::{DEFAULT_SETTLE, Reader};
use super::wait;
use crate::analysis::report::{Baseline, Checked, Config, Ignores, Policy, Report};
use crate::checks::Selection;
use crate::cli::terminal;
use crate::cli::{ConnectionFlags, DoctorArgs, GlobalFlags, ReportFormat};
use crate::collect::live::Needs;
use crate::error::{Error, Exit, Result, plain};
use crate::fleet::Fleet;
use crate::model::HasMeta;
use crate::output::{self, Shape, nagios};
use crate::words::some_of;
use crate::{client, disk, parallel};

const CLUSTERS_AT_ONCE: usize = 32;

pub fn run(args: &DoctorArgs, global: &GlobalFlags) -> Result<u8> {
    if args.output_file.is_some() && global.color != crate::cli::Color::Always {
        colored::control::set_override(false);
    }
    match Doctor::new(args, global).and_then(|doctor| doctor.run()) {
        Err(error) if args.output == ReportFormat::Nagios => {
            let line = nagios::unknown(&error.to_string());
            terminal::say(format!("error: {error}"));
            // The status says enough if the line cannot be written either.
            let _ = deliver(&line, args, args.quiet);
            Ok(nagios::UNKNOWN)
        }
        outcome => outcome,
    }
}

struct Doctor<'a> {
    args: &'a DoctorArgs,
    global: &'a GlobalFlags,
    config: Config,
    policy: Policy,
}

impl<'a> Doctor<'a> {
    /// Flags win over the config file, except that ignores add up.
    fn new(args: &'a DoctorArgs, global: &'a GlobalFlags) -> Result<Self> {
        let config = Config::load(args.config.as_deref())?;
        let policy = Policy {
            ignores: Ignores::new(
                if args.only.is_empty() {
                    &config.only
                } else {
                    &args.only
                },
                &[config.ignore.as_slice(), &args.ignore].concat(),
            )?,
            fail_on: args.fail_on.or(config.fail_on).unwrap_or_default(),
            baseline: args.baseline.as_deref().map(Baseline::load).transpose()?,
        };
        Ok(Self {
            args,
            global,
            config,
            policy,
        })
    }

    fn run(&self) -> Result<u8> {
        let (args, is_quiet) = (self.args, self.args.quiet || self.config.quiet);
        let (clusters, text) = if !args.all_contexts && args.contexts.is_empty() {
            let report = self.check(&self.global.connection)?;
            let clusters = vec![Checked {
                context: report.source.to_string(),
                report: Ok(report),
            }];
            let text = output::reports(&clusters, Shape::One, args.output);
            (clusters, text)
        } else {
            // A person sees each cluster as it is done, rather than when the slowest has timed out.
            let shows_each = matches!(args.output, ReportFormat::Table | ReportFormat::Wide)
                && !is_quiet
                && args.output_file.is_none();
            let clusters = parallel::map(&self.contexts()?, CLUSTERS_AT_ONCE, |context| {
                self.check_context(context, shows_each)
            });
            let text = if shows_each {
                output::cluster_summary(&clusters)
            } else {
                output::reports(&clusters, Shape::Several, args.output)
            };
            (clusters, text)
        };
        deliver(&text, args, is_quiet)?;
        let worst = clusters
            .iter()
            .map(Checked::exit)
            .max()
            .unwrap_or(Exit::CouldNotRun);
        Ok(if args.output == ReportFormat::Nagios {
            nagios::status(&clusters)
        } else {
            worst.status()
        })
    }

    fn contexts(&self) -> Result<Vec<String>> {
        let connection = &self.global.connection;
        if connection.context.is_some()
            || connection.server.is_some()
            || connection.cluster.is_some()
        {
            return Err(Error::new(
                "--context, --cluster and --server name one cluster",
                "leave them out when checking several",
            ));
        }
        let known =
            client::context_names(&client::load_kubeconfig(connection.kubeconfig.as_deref())?);
        if let Some(unknown) = self.args.contexts.iter().find(|name| !known.contains(name)) {
            return Err(Error::unknown(
                "context",
                unknown,
                known.iter().map(String::as_str),
                "see `kubectl config get-contexts`",
            ));
        }
        let chosen: Vec<_> = known
            .into_iter()
            .filter(|name| self.args.all_contexts || self.args.contexts.contains(name))
            .collect();
        if chosen.is_empty() {
            Err(Error::new(
                "no kubeconfig with contexts was found",
                "set KUBECONFIG, or pass --kubeconfig",
            ))
        } else {
            Ok(chosen)
        }
    }

    fn check_context(&self, context: &str, shows_it: bool) -> Checked {
        let report = self.check(&ConnectionFlags {
            context: Some(context.into()),
            ..self.global.connection.clone()
        });
        match &report {
            Err(error) => terminal::say(format!("error: {context}: {error}")),
            // A failure to print comes up again with the summary.
            Ok(report) if shows_it => drop(terminal::print(
                output::report_table(report, self.args.output == ReportFormat::Wide) + "\n",
            )),
            Ok(_) => {}
        }
        Checked {
            context: crate::model::printable(context).into(),
            report,
        }
    }

    fn check(&self, connection: &ConnectionFlags) -> Result<Report> {
        let args = self.args;
        let mut reader = Reader::open_with(&args.source, self.global.namespace(), connection)?;
        let settle = args
            .source
            .settle
            .or(self.config.settle)
            .unwrap_or(DEFAULT_SETTLE);
        reader.thresholds = self.config.thresholds;
        for (flag, _) in [("--logs", args.logs), ("--wait", args.wait.is_some())]
            .iter()
            .filter(|(_, is_given)| *is_given)
        {
            reader.live_for(flag)?;
        }
        let mut look = |settle: Duration| {
            reader.settle = settle;
            let snapshot = reader.read_confirmed(&Needs {
                cloudcore_logs: args.logs,
                ..Needs::everything()
            });
            reader.api.iter().for_each(|api| api.restart_clock());
            Ok(Report::new(
                &Fleet::with_thresholds(&snapshot?, reader.thresholds),
                &reader.scope,
                &self.policy,
                &Selection::all(),
            ))
        };
        let Some(limit) = args.wait else {
            return look(settle);
        };
        wait::until(
            limit,
            |time_left| look(settle.min(time_left)),
            |report| {
                let findings = report
                    .failing()
                    .map(|finding| format!("{} {}", finding.code, finding.object.path()));
                (report.exit() != Exit::Success).then(|| {
                    some_of(
                        findings.chain(report.failed_reads.iter().map(ToString::to_string)),
                        3,
                    )
                })
            },
        )
    }
}

fn deliver(text: &str, args: &DoctorArgs, is_quiet: bool) -> Result<()> {
    match args
        .output_file
        .as_ref()
        .filter(|path| path.as_os_str() != "-")
    {
        Some(path) => {
            disk::replace(path, |file| file.write_all(text.as_bytes())).map_err(|error| {
                Error::new(
                    format!("cannot write {}: {}", path.display(), plain(&error)),
                    "check --output-file",
                )
            })
        }
        None if is_quiet => Ok(()),
        None => terminal::print(text),
    }
}
