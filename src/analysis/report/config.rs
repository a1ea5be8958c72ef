//! The config file of `doctor`, format 1.

use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use serde_json::{Map, Value};

use super::{FailOn, Ignores};
use crate::cli::parse_duration;
use crate::disk;
use crate::error::{Error, Result, plain};
use crate::fleet::Thresholds;

const KEYS: [&str; 6] = ["version", "failOn", "only", "ignore", "quiet", "thresholds"];
const THRESHOLDS: [&str; 6] = [
    "settle",
    "nodeOffline",
    "syncBehind",
    "podTerminating",
    "podUndelivered",
    "podUnready",
];

#[derive(Debug, Default)]
pub struct Config {
    pub fail_on: Option<FailOn>,
    pub only: Vec<String>,
    pub ignore: Vec<String>,
    pub quiet: bool,
    pub settle: Option<Duration>,
    pub thresholds: Thresholds,
}

impl Config {
    /// Only the default file may be missing.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let default =
            || Some(disk::config_directory()?.join("config.yaml")).filter(|path| path.exists());
        let Some(path) = named.map(Path::to_owned).or_else(default) else {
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
        let file: Value = serde_saphyr::from_str(text).map_err(|error| {
            let place = error
                .location()
                .map(|place| format!(" at line {}", place.line()))
                .unwrap_or_default();
            Error::new(format!("malformed YAML{place}"), "fix the file")
        })?;
        if !matches!(file["version"].as_u64(), Some(1)) && !file["version"].is_null() {
            return Err(Error::new(
                "its version is not 1",
                "use a newer kubectl-edge, or set version: 1",
            ));
        }
        let mut config = Self::default();
        for (key, value) in entries(&file, "the file")?
            .iter()
            .filter(|(key, value)| !value.is_null() || !KEYS.contains(&key.as_str()))
        {
            match key.as_str() {
                "version" => {}
                "failOn" => config.fail_on = Some(fail_on(value)?),
                "only" => config.only = strings(key, value)?,
                "ignore" => config.ignore = strings(key, value)?,
                "quiet" => {
                    config.quiet = value.as_bool().ok_or_else(|| wrong(key, "true or false"))?
                }
                "thresholds" => entries(value, key)?
                    .iter()
                    .try_for_each(|(name, value)| config.set_threshold(name, value))?,
                _ => {
                    return Err(Error::unknown(
                        "key",
                        key,
                        KEYS,
                        &format!("the keys are {}", KEYS.join(", ")),
                    ));
                }
            }
        }
        Ignores::new(&config.only, &config.ignore)?;
        Ok(config)
    }

    fn set_threshold(&mut self, name: &str, value: &Value) -> Result<()> {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), String::from);
        let duration =
            || parse_duration(&text).map_err(|_| wrong(name, "a duration such as 90s or 5m"));
        let thresholds = &mut self.thresholds;
        let threshold = match name {
            "settle" => return duration().map(|settle| self.settle = Some(settle)),
            "nodeOffline" => &mut thresholds.node_offline,
            "syncBehind" => &mut thresholds.sync_behind,
            "podTerminating" => &mut thresholds.pod_terminating,
            "podUndelivered" => &mut thresholds.pod_undelivered,
            "podUnready" => &mut thresholds.pod_unready,
            _ => {
                return Err(Error::unknown(
                    "threshold",
                    name,
                    THRESHOLDS,
                    &format!("they are {}", THRESHOLDS.join(", ")),
                ));
            }
        };
        *threshold = duration()?.into();
        Ok(())
    }
}

fn wrong(key: &str, expected: &str) -> Error {
    Error::new(
        format!("{key} has the wrong kind of value"),
        format!("it takes {expected}"),
    )
}

fn entries(value: &Value, what: &str) -> Result<Map<String, Value>> {
    if value.is_null() {
        Ok(Map::new())
    } else {
        value
            .as_object()
            .cloned()
            .ok_or_else(|| wrong(what, "keys with values"))
    }
}

fn strings(key: &str, value: &Value) -> Result<Vec<String>> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .map(|item| {
            item.as_str()
                .map(String::from)
                .ok_or_else(|| wrong(key, "a list of codes"))
        })
        .collect()
}

fn fail_on(value: &Value) -> Result<FailOn> {
    let text = value.as_str().unwrap_or_default();
    let unknown = |_| {
        Error::unknown(
            "failOn",
            text,
            ["info", "warning", "error", "never"],
            "it takes info, warning, error or never",
        )
    };
    FailOn::from_str(text, false).map_err(unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelling_is_refused_with_the_nearest_match() {
        for (text, near) in [
            ("failon: error", "failOn"),
            ("ignore: [node-ofline]", "node-offline"),
            ("thresholds: {syncbehind: 5m}", "syncBehind"),
            ("failOn: warn", "warning"),
        ] {
            assert!(
                Config::parse(text)
                    .unwrap_err()
                    .to_string()
                    .ends_with(&format!("did you mean {near}?")),
                "{text}"
            );
        }
    }

    #[test]
    fn an_empty_file_is_the_defaults_and_a_newer_one_is_refused() {
        assert_eq!(
            Config::parse("# nothing yet\n").unwrap().thresholds,
            Thresholds::default()
        );
        assert!(
            Config::parse("version: 2")
                .unwrap_err()
                .to_string()
                .contains("newer kubectl-edge")
        );
        assert!(Config::parse("- a").is_err());
    }
}
