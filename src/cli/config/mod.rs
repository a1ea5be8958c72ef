//! The config file of `doctor`. Format 2 adds `plannedDowntime` to format 1.

mod downtime;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::duration;
use crate::analysis::report::{FailOn, Ignores};
use crate::disk;
use crate::error::{Error, Result, plain};
use crate::fleet::Thresholds;
use crate::model::{Span, Text, Window};

const KEYS: [&str; 7] = [
    "version",
    "failOn",
    "only",
    "ignore",
    "quiet",
    "thresholds",
    "plannedDowntime",
];
const THRESHOLDS: [&str; 7] = [
    "settle",
    "nodeOffline",
    "syncBehind",
    "podTerminating",
    "podUndelivered",
    "podUnready",
    "podStarting",
];
const A_MAP: &str = "keys with values";
const A_DURATION: &str = "a duration such as 90s or 5m";

#[derive(Debug, Default)]
pub struct Config {
    pub fail_on: Option<FailOn>,
    /// Codes and areas.
    pub only: Vec<String>,
    /// Codes and areas, each with an optional `=GLOB`.
    pub ignore: Vec<String>,
    pub quiet: bool,
    pub settle: Option<Duration>,
    pub thresholds: Thresholds,
    pub planned_downtime: Vec<Window>,
}

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigFile {
    version: Setting<u64>,
    fail_on: Setting<Text>,
    only: Setting<OneOrMany>,
    ignore: Setting<OneOrMany>,
    quiet: Setting<bool>,
    thresholds: Setting<ThresholdsFile>,
    planned_downtime: Setting<Vec<downtime::WindowFile>>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// `Text` takes any scalar, so a bare number of seconds needs no quotes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ThresholdsFile {
    settle: Setting<Text>,
    node_offline: Setting<Text>,
    sync_behind: Setting<Text>,
    pod_terminating: Setting<Text>,
    pod_undelivered: Setting<Text>,
    pod_unready: Setting<Text>,
    pod_starting: Setting<Text>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// The value of one key. A value of the wrong type is reported later, because serde's own error
/// would not name the key.
#[derive(Default, Deserialize)]
#[serde(untagged)]
enum Setting<T> {
    /// The key is missing, or `null`.
    #[default]
    Unset,
    Valid(T),
    WrongType(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Config {
    /// Reads the named file, or else the default file. Only the default file may be missing.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let Some(path) = named.map(Path::to_owned).or_else(existing_default_file) else {
            return Ok(Self::default());
        };

        let text = disk::read_text(&path).map_err(|error| {
            Error::new(
                format!("cannot read {}: {}", path.display(), plain(&error)),
                "check --config",
            )
        })?;
        Self::parse(&text).map_err(|error| error.within(path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let file = ConfigFile::parse(text)?;

        // The version comes first, because a newer format may well have other keys.
        if !matches!(file.version, Setting::Unset | Setting::Valid(1 | 2)) {
            return Err(Error::new(
                "its version is not 1 or 2",
                "use a newer kubectl-edge, or set version: 2",
            ));
        }
        if let Some(key) = file.unknown.keys().next() {
            let next_step = format!("the keys are {}", KEYS.join(", "));
            return Err(Error::unknown("key", key, KEYS, &next_step));
        }

        let mut config = Self {
            fail_on: fail_on(file.fail_on)?,
            only: codes("only", file.only)?,
            ignore: codes("ignore", file.ignore)?,
            quiet: file.quiet.get("quiet", "true or false")?.unwrap_or(false),
            ..Self::default()
        };
        if let Some(thresholds) = file.thresholds.get("thresholds", A_MAP)? {
            config.set_thresholds(thresholds)?;
        }

        let windows = file
            .planned_downtime
            .get("plannedDowntime", "a list of windows")?;
        for (index, window) in windows.into_iter().flatten().enumerate() {
            let place = format!("window {} of plannedDowntime", index + 1);
            config
                .planned_downtime
                .push(window.into_window().map_err(|error| error.within(place))?);
        }

        // Checked here, so that the error for a wrong code names this file.
        Ignores::new(&config.only, &config.ignore)?;
        Ok(config)
    }

    fn set_thresholds(&mut self, file: ThresholdsFile) -> Result<()> {
        if let Some(name) = file.unknown.keys().next() {
            let next_step = format!("they are {}", THRESHOLDS.join(", "));
            return Err(Error::unknown("threshold", name, THRESHOLDS, &next_step));
        }

        let span = |key, setting, default: Span| -> Result<Span> {
            Ok(duration_of(key, setting)?.map_or(default, Span::from))
        };
        let default = Thresholds::default();

        self.settle = duration_of("settle", file.settle)?;
        self.thresholds = Thresholds {
            node_offline: span("nodeOffline", file.node_offline, default.node_offline)?,
            sync_behind: span("syncBehind", file.sync_behind, default.sync_behind)?,
            pod_terminating: span(
                "podTerminating",
                file.pod_terminating,
                default.pod_terminating,
            )?,
            pod_undelivered: span(
                "podUndelivered",
                file.pod_undelivered,
                default.pod_undelivered,
            )?,
            pod_unready: span("podUnready", file.pod_unready, default.pod_unready)?,
            pod_starting: span("podStarting", file.pod_starting, default.pod_starting)?,
        };
        Ok(())
    }
}

impl ConfigFile {
    fn parse(text: &str) -> Result<Self> {
        let document: Value = serde_saphyr::from_str(text).map_err(|error| {
            let cause = match error.location() {
                Some(location) => format!("malformed YAML at line {}", location.line()),
                None => "malformed YAML".into(),
            };
            Error::new(cause, "fix the file")
        })?;

        // An empty file, or one that has only comments.
        if document.is_null() {
            return Ok(Self::default());
        }
        Self::deserialize(document).map_err(|_| wrong_type("the file", A_MAP))
    }
}

impl OneOrMany {
    fn into_list(self) -> Vec<String> {
        match self {
            Self::One(one) => vec![one],
            Self::Many(many) => many,
        }
    }
}

impl<T> Setting<T> {
    fn get(self, key: &str, expected: &str) -> Result<Option<T>> {
        match self {
            Self::Unset => Ok(None),
            Self::Valid(value) => Ok(Some(value)),
            Self::WrongType(_) => Err(wrong_type(key, expected)),
        }
    }
}

fn existing_default_file() -> Option<PathBuf> {
    let path = disk::config_directory()?.join("config.yaml");
    if path.exists() { Some(path) } else { None }
}

fn wrong_type(key: &str, expected: &str) -> Error {
    Error::new(
        format!("{key} has the wrong kind of value"),
        format!("it takes {expected}"),
    )
}

fn fail_on(setting: Setting<Text>) -> Result<Option<FailOn>> {
    const LEVELS: [&str; 4] = ["info", "warning", "error", "never"];
    const EXPECTED: &str = "info, warning, error or never";

    let Some(text) = setting.get("failOn", EXPECTED)? else {
        return Ok(None);
    };
    match FailOn::from_str(&text, false) {
        Ok(level) => Ok(Some(level)),
        Err(_) => Err(Error::unknown(
            "failOn",
            &text,
            LEVELS,
            &format!("it takes {EXPECTED}"),
        )),
    }
}

fn codes(key: &str, setting: Setting<OneOrMany>) -> Result<Vec<String>> {
    Ok(setting
        .get(key, "a list of codes or areas")?
        .map(OneOrMany::into_list)
        .unwrap_or_default())
}

fn duration_of(key: &str, setting: Setting<Text>) -> Result<Option<Duration>> {
    let Some(text) = setting.get(key, A_DURATION)? else {
        return Ok(None);
    };
    match duration::parse(&text) {
        Ok(duration) => Ok(Some(duration)),
        Err(_) => Err(wrong_type(key, A_DURATION)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(text: &str) -> String {
        Config::parse(text).unwrap_err().to_string()
    }

    #[test]
    fn a_misspelling_is_refused_with_the_nearest_match() {
        for (text, nearest) in [
            ("failon: error", "failOn"),
            ("failon:", "failOn"),
            ("ignore: [node-ofline]", "node-offline"),
            ("thresholds: {syncbehind: 5m}", "syncBehind"),
            ("failOn: warn", "warning"),
        ] {
            let error = error_of(text);
            assert!(
                error.ends_with(&format!("did you mean {nearest}?")),
                "{error}"
            );
        }
    }

    #[test]
    fn a_value_of_the_wrong_type_is_refused_by_its_key() {
        for (text, key) in [
            ("- a", "the file"),
            ("quiet: 3", "quiet"),
            ("only: [1]", "only"),
            ("thresholds: [5m]", "thresholds"),
            ("thresholds: {settle: soon}", "settle"),
        ] {
            let error = error_of(text);
            assert!(
                error.starts_with(&format!("{key} has the wrong kind")),
                "{error}"
            );
        }
    }

    #[test]
    fn an_empty_file_is_the_defaults_and_a_newer_one_is_refused() {
        for text in [
            "",
            "# nothing yet\n",
            "version:\nfailOn:\nonly:\nquiet:\nthresholds:\n",
        ] {
            assert_eq!(
                Config::parse(text).unwrap().thresholds,
                Thresholds::default()
            );
        }
        assert!(error_of("version: 3\nprobes: true").contains("newer kubectl-edge"));
    }

    #[test]
    fn a_lone_string_is_a_list_and_a_bare_number_is_seconds() {
        let text = "only: sync\nignore: [pod=plant/*]\nthresholds: {settle: 5, syncBehind: 2m}";
        let config = Config::parse(text).unwrap();

        assert_eq!(config.only, ["sync"]);
        assert_eq!(config.ignore, ["pod=plant/*"]);
        assert_eq!(config.settle, Some(Duration::from_secs(5)));
        assert_eq!(config.thresholds.sync_behind, Span::minutes(2));
    }
}
