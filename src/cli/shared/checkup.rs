//! One run of the checks on one source, as `doctor` and `serve` make it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::source::{
    self, CheckSettings, CloudcoreFlags, DEFAULT_SETTLE, ProbeFlag, Source, SourceFlags,
};
use crate::analysis::report::{FailOn, Ignores, Report, ReportOptions};
use crate::checks::{Need, Selection};
use crate::cli::config::Config;
use crate::cli::global::Global;
use crate::cli::terminal;
use crate::collect::live::{ReadPlan, Want};
use crate::error::Result;
use crate::fleet::{Fleet, Thresholds};
use crate::model::Selector;
use crate::parallel;
use crate::snapshot::Snapshot;

#[derive(Args)]
pub struct CheckupFlags {
    /// Look only at the edge nodes that match this label selector
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<Selector>,

    /// Show totals for each value of this node label, and add the label to the nodes' metrics
    #[arg(long, value_name = "LABEL")]
    group_by: Option<String>,

    /// The lowest severity that gives exit status 1 [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    /// Run only the checks with these codes or in these areas. Repeat the flag, or use commas
    #[arg(long, value_name = "CODE|AREA", value_delimiter = ',')]
    only: Vec<String>,

    /// Ignore the findings with these codes or in these areas, and only count them.
    /// CODE=NAMESPACE/NAME ignores only the objects that match the pattern
    #[arg(long, value_name = "CODE|AREA", value_delimiter = ',')]
    ignore: Vec<String>,

    #[command(flatten)]
    config: ConfigFlag,

    #[command(flatten)]
    cloudcore: CloudcoreFlags,

    #[command(flatten)]
    pub source: SourceFlags,
}

#[derive(Args)]
pub struct ConfigFlag {
    /// The config file [default: kubectl-edge/config.yaml in the user's config directory]
    #[arg(
        long,
        value_name = "FILE",
        env = "KUBECTL_EDGE_CONFIG",
        hide_env_values = true
    )]
    config: Option<PathBuf>,
}

impl ConfigFlag {
    pub fn load(&self) -> Result<Config> {
        Config::load(self.config.as_deref())
    }

    /// Opens the source for a list command. A list uses only the settings that define a problem:
    /// the thresholds, and the nodes that are meant to be off. So a bad config file is only a
    /// warning.
    pub fn open_for_list(
        &self,
        flags: &SourceFlags,
        global: &Global,
    ) -> Result<(Source, Thresholds)> {
        let loaded = self
            .load()
            .and_then(|config| Ok((Ignores::new(&[], &config.ignore)?, config)));
        let (ignores, config) = loaded.unwrap_or_else(|error| {
            terminal::say(format!("warning: {error}"));
            Default::default()
        });

        let source =
            Source::open(flags, global)?.expecting_outages(&config.planned_downtime, &ignores);
        Ok((source, config.thresholds))
    }
}

/// The flags and the config file, resolved once.
pub struct Checkup {
    pub config: Config,
    pub options: ReportOptions,
    pub settle: Duration,
    pub probe: ProbeFlag,
    /// The data that the output needs, whichever checks were chosen.
    pub also_reads: Vec<Need>,
    source: SourceFlags,
    only: Selection,
    cloudcore: CloudcoreFlags,
}

impl Checkup {
    pub const FOR_GAUGES: [Need; 2] = [Need::RecordTargets, Need::PODS];
    pub const FOR_THE_PAGE: [Need; 3] = [Need::PODS, Need::EVENTS, Need::NodeLeases];

    /// Flags override the config file, except that the ignore rules of both are used.
    pub fn new(flags: &CheckupFlags) -> Result<Self> {
        let config = flags.config.load()?;
        let only = if flags.only.is_empty() {
            &config.only
        } else {
            &flags.only
        };

        Ok(Self {
            options: ReportOptions {
                ignores: Ignores::new(only, &[config.ignore.as_slice(), &flags.ignore].concat())?,
                fail_on: flags.fail_on.or(config.fail_on).unwrap_or_default(),
                group_by: flags.group_by.clone(),
                ..ReportOptions::default()
            },
            only: Selection::parse_all(only)?,
            settle: flags
                .source
                .settle
                .or(config.settle)
                .unwrap_or(DEFAULT_SETTLE),
            probe: ProbeFlag::default(),
            also_reads: Vec::new(),
            source: flags.source.with_selector(flags.selector.as_ref()),
            cloudcore: flags.cloudcore,
            config,
        })
    }

    pub fn add_page(&mut self) {
        self.options.has_overview = true;
        self.also_reads.extend(Self::FOR_THE_PAGE);
    }

    /// Opens the source, without sending a request.
    pub fn open(&self, global: &Global) -> Result<Source> {
        let source = Source::open_unselected(&self.source, global)?
            .expecting_outages(&self.config.planned_downtime, &self.options.ignores);
        // A flag that needs a cluster is refused now, and not at each check.
        self.plan(&source)?;
        Ok(source)
    }

    /// The checks whose data is read.
    pub fn checks(&self) -> Selection {
        self.only.with_dependencies()
    }

    pub fn plan(&self, source: &Source) -> Result<ReadPlan> {
        let mut plan = ReadPlan::for_checks(&source.scope, &self.only);
        plan.needs.extend(&self.also_reads);

        let probe_by_default = if self.only.uses_a_probe() {
            Want::IfAllowed
        } else {
            Want::No
        };
        source.add_cloudcore(&self.cloudcore, Want::IfAllowed, &mut plan)?;
        source.add_probe(&self.probe, probe_by_default, &mut plan)?;
        Ok(plan)
    }

    /// Reads the source and makes a report. `accept` can refuse the snapshot before the report is
    /// made.
    pub fn look(
        &self,
        source: &mut Source,
        settle: Duration,
        accept: impl FnOnce(&Snapshot) -> Result<()>,
    ) -> Result<Report> {
        source.select_nodes()?;
        let snapshot = self.read(source, settle)?;
        accept(&snapshot)?;

        let fleet = Fleet::with_thresholds(&snapshot, self.config.thresholds);
        let report = Report::new(&fleet, &source.scope, &self.options);

        drop(fleet);
        if let Cow::Owned(snapshot) = snapshot {
            parallel::drop_aside(snapshot);
        }
        Ok(report)
    }

    /// Reads the source, whose nodes must have been selected, and confirms what looks wrong.
    pub fn read<'a>(&self, source: &'a Source, settle: Duration) -> Result<Cow<'a, Snapshot>> {
        let plan = self.plan(source)?;

        let thresholds = self.config.thresholds;
        let settings = CheckSettings {
            checks: self.checks(),
            settle,
            settle_of_probe: settle,
            thresholds,
        };
        let snapshot = source.start_reading().read_confirmed(&plan, &settings)?;
        source::check_namespace(&snapshot, &source.scope)?;
        source::check_cloudcore_namespace(&snapshot)?;
        Ok(snapshot)
    }
}
