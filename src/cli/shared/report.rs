//! Printing a report in any format, with the exit status of that format.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::analysis::report::{ClusterReport, Report};
use crate::cli::global::{Color, Global};
use crate::cli::{crash, terminal};
use crate::disk;
use crate::error::{Error, Exit, Result, plain};
use crate::output::Screen;
use crate::output::report::{self, ReportFormat, Shape, nagios};

#[derive(Args)]
pub struct OutputFlags {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub output: ReportFormat,

    /// Write the report to this file. An existing file must be empty, or a report in the same
    /// format. If the command cannot run, the file is marked as stale
    #[arg(long, value_name = "FILE")]
    output_file: Option<PathBuf>,

    /// Print no report. The exit status gives the result
    #[arg(short, long)]
    quiet: bool,
}

impl OutputFlags {
    /// Runs a command that writes its reports, and returns the exit status.
    pub fn run(&self, global: &Global, command: impl FnOnce() -> Result<Vec<ClusterReport>>) -> u8 {
        if self.output_file.is_some() && global.color != Color::Always {
            colored::control::set_override(false);
        }

        let (format, destination) = (self.output, self.destination(false));
        let result = destination.check().and_then(|()| {
            let on_panic = destination.clone();
            crash::end_with(move |error| {
                on_panic.mark_stale(error);
                on_panic.could_not_run(error, format)
            });
            command().inspect_err(|error| destination.mark_stale(error))
        });

        match result {
            Ok(clusters) if format == ReportFormat::Nagios => nagios::Status::of(&clusters) as u8,
            Ok(clusters) => {
                let worst = clusters.iter().map(ClusterReport::exit).max();
                worst.unwrap_or(Exit::CouldNotRun).status()
            }
            Err(error) => {
                terminal::say(format!("error: {error}"));
                destination.could_not_run(&error, format)
            }
        }
    }

    /// `is_quiet` is the setting in the config file.
    pub fn destination(&self, is_quiet: bool) -> Destination {
        match &self.output_file {
            Some(path) if path.as_os_str() != "-" => Destination::File(path.clone(), self.output),
            _ if is_quiet || self.quiet => Destination::Nowhere,
            _ => Destination::Stdout,
        }
    }

    pub fn screen(&self) -> Screen {
        terminal::screen(self.output == ReportFormat::Wide)
    }

    pub fn write_one(&self, report: Report, to: &Destination) -> Result<Vec<ClusterReport>> {
        let clusters = vec![ClusterReport {
            context: report.source.to_string(),
            report: Ok(report),
        }];
        to.write(&report::render(
            &clusters,
            Shape::One,
            self.output,
            self.screen(),
        ))?;
        Ok(clusters)
    }
}

/// Where the report goes.
#[derive(Clone, PartialEq)]
pub enum Destination {
    Stdout,
    File(PathBuf, ReportFormat),
    Nowhere,
}

impl Destination {
    pub fn write(&self, text: &str) -> Result<()> {
        match self {
            Self::Stdout => terminal::print(text),
            Self::Nowhere => Ok(()),
            Self::File(path, format) => {
                disk::replace(path, format.sort(), |file| file.write_all(text.as_bytes()))
                    .map_err(|error| cannot_write(path, &error))
            }
        }
    }

    fn check(&self) -> Result<()> {
        let Self::File(path, format) = self else {
            return Ok(());
        };
        disk::check_replaceable(path, format.sort()).map_err(|error| cannot_write(path, &error))
    }

    /// Returns the exit status for this error. Nagios also expects a line on stdout.
    fn could_not_run(&self, error: &Error, format: ReportFormat) -> u8 {
        if format != ReportFormat::Nagios {
            return Exit::CouldNotRun.status();
        }
        if *self == Self::Stdout {
            // If this line cannot be written either, the exit status still reports the failure.
            let _ = terminal::print(nagios::unknown(&error.to_string()));
        }
        nagios::Status::Unknown as u8
    }

    /// Marks the report file as stale, so that its readers do not take it for the present state.
    fn mark_stale(&self, error: &Error) {
        let Self::File(path, format) = self else {
            return;
        };
        // Reading a pipe would wait for ever.
        let previous = path.is_file().then(|| disk::read_text(path).ok()).flatten();
        let text = report::stale(previous.as_deref(), error, *format, terminal::screen(false));

        if let Err(error) = self.write(&text)
            && previous.is_some()
        {
            terminal::say(format!(
                "error: the earlier report is not marked as stale: {error}"
            ));
        }
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(
        format!("cannot write {}: {}", path.display(), plain(error)),
        "name another file with --output-file",
    )
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::global::GlobalFlags;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        report: OutputFlags,
        #[command(flatten)]
        global: GlobalFlags,
    }

    fn panic_with_flags(flags: &[&str]) {
        let flags = Flags::parse_from([&["doctor"], flags].concat());
        let global = Global::resolve(&flags.global);
        flags.report.run(&global, || panic!());
    }

    #[test]
    fn a_panic_is_unknown_to_nagios() {
        let output = crash::in_a_child_process(&[], || panic_with_flags(&["-o", "nagios"]));

        let stdout = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(stdout.contains("UNKNOWN"), "{stdout}");
    }

    #[test]
    fn a_panic_marks_the_report_file_as_stale() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("report");

        let output = crash::in_a_child_process(&[("REPORT", path.to_str().unwrap())], || {
            panic_with_flags(&["--output-file", &std::env::var("REPORT").unwrap()])
        });

        let report = std::fs::read_to_string(path).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(report.contains("the program has panicked"), "{report}");
    }
}
