//! The windows under `plannedDowntime`.

use std::collections::BTreeMap;

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{OneOrMany, Setting};
use crate::error::{Error, Result};
use crate::model::{Selector, Text, Window};

const KEYS: [&str; 5] = ["nodeSelector", "days", "from", "to", "timeZone"];
const DAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const A_TIME: &str = "a time of day such as \"22:00\"";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct WindowFile {
    node_selector: Setting<SelectorFile>,
    days: Setting<OneOrMany>,
    from: Setting<Text>,
    to: Setting<Text>,
    time_zone: Setting<Text>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// A label selector: text as `-l` takes it, or a map of labels as in a pod's spec.
#[derive(Deserialize)]
#[serde(untagged)]
enum SelectorFile {
    Text(String),
    Labels(BTreeMap<String, Text>),
}

impl WindowFile {
    pub(super) fn into_window(self) -> Result<Window> {
        if let Some(key) = self.unknown.keys().next() {
            return Err(Error::unknown(
                "key",
                key,
                KEYS,
                &format!("the keys are {}", KEYS.join(", ")),
            ));
        }

        let window = Window {
            nodes: selector(self.node_selector)?,
            days: days(self.days)?,
            from: time_of_day("from", self.from)?,
            to: time_of_day("to", self.to)?,
            zone: zone(self.time_zone)?,
        };
        Ok(window)
    }
}

/// Reads a key that must be set. A default could silence more nodes, or other hours, than the user
/// meant.
fn required<T>(key: &str, setting: Setting<T>, expected: &str) -> Result<T> {
    setting
        .get(key, expected)?
        .ok_or_else(|| Error::new(format!("{key} is missing"), format!("it takes {expected}")))
}

fn selector(setting: Setting<SelectorFile>) -> Result<Selector> {
    let text = match required(
        "nodeSelector",
        setting,
        "a label selector such as region=north, or \"\" for all nodes",
    )? {
        SelectorFile::Text(text) => text,
        SelectorFile::Labels(labels) => {
            Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}"))).join(",")
        }
    };
    text.parse()
        .map_err(|problem| Error::new("nodeSelector is no label selector", problem))
}

fn days(setting: Setting<OneOrMany>) -> Result<Vec<Weekday>> {
    let week = || Weekday::Monday.cycle_forward().take(DAYS.len());
    let Some(names) = setting.get("days", "a list of days such as [sat, sun]")? else {
        return Ok(week().collect());
    };

    let day = |name: String| {
        let lower = name.to_lowercase();
        let position = DAYS
            .iter()
            .position(|day| lower.len() >= 3 && day.starts_with(&lower));
        position
            .and_then(|position| week().nth(position))
            .ok_or_else(|| Error::unknown("day", &name, DAYS, "write them as [mon, tue]"))
    };
    names.into_list().into_iter().map(day).collect()
}

fn time_of_day(key: &str, setting: Setting<Text>) -> Result<Time> {
    match required(key, setting, A_TIME)?.as_str() {
        "24:00" if key == "to" => Ok(Time::midnight()),
        text => Time::strptime("%H:%M", text).map_err(|_| super::wrong_type(key, A_TIME)),
    }
}

fn zone(setting: Setting<Text>) -> Result<TimeZone> {
    const A_ZONE: &str = "a name such as Europe/Berlin or UTC";
    let name = required("timeZone", setting, A_ZONE)?;
    TimeZone::get(&name).map_err(|_| {
        Error::new(
            format!("the time zone {name:?} is unknown", name = name.as_str()),
            format!("it takes {A_ZONE}"),
        )
    })
}
