//! Taking one line apart: any prefix, klog's header or a JSON wrapper, and the message.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::{Map, Value};

use super::pattern;
use crate::model::Time;

/// Stands for "no year". It is a leap year, and older than Kubernetes.
pub const PLACEHOLDER_YEAR: i16 = 2000;

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)(?:\.\d+)?\s+(?:\d+\s+)?[\w./-]+:\d+\] ?")
});
static FULL_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)"));
static HOST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r" ([\w.-]+) (?:kubelet|edgecore|k3s)(?:\[\d+\])?: $"));
static JSON_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^\s*\{ ?"(ts|time|@?timestamp|level|severity|caller|logger|msg|log|stream|v|_[A-Z_]+|MESSAGE|PRIORITY|SYSLOG_\w+)""#,
    )
});

/// Whether this JSON is a line of a log, which may be cut, rather than the start of a document.
pub fn is_json_line(text: &[u8]) -> bool {
    JSON_LINE.is_match(text)
}

#[derive(Default)]
pub struct Line<'a> {
    /// A JSON line's message is rewritten in klog's structured form, `"text" key="value"`.
    pub message: Cow<'a, str>,
    pub time: Option<Time>,
    pub host: String,
    pub has_header: bool,
}

impl<'a> Line<'a> {
    pub fn parse(raw: &'a [u8]) -> Self {
        let (raw, text) = (raw.trim_ascii(), String::from_utf8_lossy);
        let header = HEADER.captures(raw);
        let before_header = &raw[..header
            .as_ref()
            .map_or(raw.len(), |header| header.get_match().start())];
        if let Some(start) = memchr::memmem::find(before_header, b"{\"")
            && let Some(line) = serde_json::from_slice(&raw[start..])
                .ok()
                .and_then(|fields| Self::from_json(&fields))
        {
            return line.behind(&raw[..start]);
        }
        let Some(header) = header else {
            // The front of a pasted line may be missing.
            let message = memchr::memmem::find(raw, b"] ").map_or(raw, |end| &raw[end + 2..]);
            return Self {
                message: text(message),
                has_header: is_json_line(raw),
                ..Self::default()
            };
        };
        let time = format!(
            "{PLACEHOLDER_YEAR}-{}-{}T{}Z",
            text(&header[1]),
            text(&header[2]),
            text(&header[3])
        );
        let message = text(&raw[header.get_match().end()..]);
        Self {
            message,
            time: time.parse().ok(),
            host: String::new(),
            has_header: true,
        }
        .behind(before_header)
    }

    /// A prefix may know the year, the time zone and the host.
    fn behind(self, prefix: &[u8]) -> Self {
        let time = FULL_TIME
            .find(prefix)
            .and_then(|time| str::from_utf8(time.as_bytes()).ok()?.parse().ok());
        let host = HOST
            .captures(prefix)
            .map(|found| String::from_utf8_lossy(&found[1]).to_lowercase());
        Self {
            time: time.or(self.time),
            host: host.unwrap_or(self.host),
            ..self
        }
    }

    fn from_json(fields: &Map<String, Value>) -> Option<Self> {
        let time = ["ts", "time", "timestamp", "__REALTIME_TIMESTAMP"]
            .iter()
            .find_map(|key| time_in(fields.get(*key)?));
        // Docker's and journald's JSON hold a line of text.
        if let Some(inner) = fields
            .get("log")
            .or(fields.get("MESSAGE"))
            .and_then(Value::as_str)
        {
            let inner = Line::parse(inner.as_bytes());
            let message = Cow::Owned(inner.message.into_owned());
            return Some(Self {
                message,
                time: time.or(inner.time),
                host: inner.host,
                has_header: inner.has_header,
            });
        }
        let mut message = format!("\"{}\"", fields.get("msg")?.as_str()?.trim_end());
        for (key, value) in fields.iter().filter(|(key, _)| *key != "msg") {
            let value = match (value["namespace"].as_str(), value["name"].as_str(), value) {
                (Some(namespace), Some(name), _) if !namespace.is_empty() => {
                    format!("{namespace}/{name}")
                }
                (_, Some(name), _) => name.to_owned(),
                (.., Value::String(text)) => text.replace('"', "'"),
                _ => continue,
            };
            write!(message, " {key}=\"{value}\"").ok()?;
        }
        Some(Self {
            message: message.into(),
            time,
            host: String::new(),
            has_header: true,
        })
    }
}

/// Loggers count in seconds, milliseconds or microseconds, which only the size of the number tells apart.
fn time_in(value: &Value) -> Option<Time> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let in_seconds = |number: f64| {
        [1.0, 1e3, 1e6, 1e9]
            .iter()
            .map(|unit| number / unit)
            .find(|seconds| *seconds < 1e11)
    };
    number
        .and_then(in_seconds)
        .map(|seconds| Time::from_unix(seconds as i64))
        .or_else(|| value.as_str()?.parse().ok())
}
