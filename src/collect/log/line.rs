//! Taking one line apart: any prefix, klog's header or a JSON wrapper, and the message.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::{Captures, Regex};
use serde_json::{Map, Value};

use super::pattern;
use super::year::PLACEHOLDER_YEAR;
use crate::model::Time;

/// `E1231 23:59:58.288529 96 session.go:174] `. It captures the month, the day and the time.
static KLOG_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)(?:\.\d+)?\s+(?:\d+\s+)?[\w./-]+:\d+\] ?")
});

/// A time with its year and zone, as `kubectl logs --timestamps` writes it.
static FULL_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)"));

/// The end of syslog's and journald's prefix: ` HOST kubelet[96]: `.
static HOST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r" ([\w.-]+) (?:kubelet|edgecore|k3s)(?:\[\d+\])?: $"));

/// An object whose first key is one that loggers, Docker or journald write.
static JSON_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^\s*\{ ?"(ts|time|@?timestamp|level|severity|caller|logger|msg|log|stream|v"#,
        r#"|_[A-Z_]+|MESSAGE|PRIORITY|SYSLOG_\w+)""#,
    ))
});

const TIME_KEYS: [&str; 4] = ["ts", "time", "timestamp", "__REALTIME_TIMESTAMP"];

/// Whether this JSON is a line of a log, which may be cut, rather than the start of a document.
pub fn is_json_line(text: &[u8]) -> bool {
    JSON_LINE.is_match(text)
}

pub struct Line<'a> {
    /// A JSON line's message is rewritten in klog's structured form, `"text" key="value"`.
    pub message: Cow<'a, str>,
    pub time: Option<Time>,
    /// The machine on which a kubelet or edgecore wrote the line.
    pub host: Option<String>,
    /// Whether its form shows that it is from a log, whatever its message says.
    pub has_log_format: bool,
}

impl<'a> Line<'a> {
    pub fn parse(raw: &'a [u8]) -> Self {
        let raw = raw.trim_ascii();
        let header = KLOG_HEADER.captures(raw);
        let before_header = match &header {
            Some(header) => &raw[..header.get_match().start()],
            None => raw,
        };

        // JSON before the header wraps the line. JSON after it is only a part of the message.
        if let Some(start) = memmem::find(before_header, b"{\"")
            && let Some(line) = Self::from_json(&raw[start..])
        {
            return line.with_prefix(&raw[..start]);
        }

        match header {
            Some(header) => Self::from_klog(raw, &header).with_prefix(before_header),
            None => Self::without_header(raw),
        }
    }

    fn from_klog(raw: &'a [u8], header: &Captures) -> Self {
        let month = String::from_utf8_lossy(&header[1]);
        let day = String::from_utf8_lossy(&header[2]);
        let time_of_day = String::from_utf8_lossy(&header[3]);
        let time = format!("{PLACEHOLDER_YEAR}-{month}-{day}T{time_of_day}Z");

        Self {
            message: String::from_utf8_lossy(&raw[header.get_match().end()..]),
            time: time.parse().ok(),
            host: None,
            has_log_format: true,
        }
    }

    /// The front of a pasted line may be missing, so that only the end of its header is left.
    fn without_header(raw: &'a [u8]) -> Self {
        const END_OF_HEADER: &[u8] = b"] ";

        let message = match memmem::find(raw, END_OF_HEADER) {
            Some(position) => &raw[position + END_OF_HEADER.len()..],
            None => raw,
        };
        Self {
            message: String::from_utf8_lossy(message),
            time: None,
            host: None,
            has_log_format: is_json_line(raw),
        }
    }

    fn from_json(json: &[u8]) -> Option<Self> {
        let fields: Map<String, Value> = serde_json::from_slice(json).ok()?;
        let time = TIME_KEYS.iter().find_map(|key| time_in(fields.get(*key)?));

        // Docker's and journald's JSON hold a line of text.
        if let Some(Value::String(text)) = fields.get("log").or(fields.get("MESSAGE")) {
            let inner = Line::parse(text.as_bytes());
            return Some(Self {
                message: inner.message.into_owned().into(),
                time: time.or(inner.time),
                host: inner.host,
                has_log_format: inner.has_log_format,
            });
        }

        Some(Self {
            message: structured_message(&fields)?.into(),
            time,
            host: None,
            has_log_format: true,
        })
    }

    /// A prefix may know the year, the time zone and the host.
    fn with_prefix(mut self, prefix: &[u8]) -> Self {
        if let Some(found) = FULL_TIME.find(prefix)
            && let Ok(time) = String::from_utf8_lossy(found.as_bytes()).parse()
        {
            self.time = Some(time);
        }
        if let Some(found) = HOST.captures(prefix) {
            self.host = Some(String::from_utf8_lossy(&found[1]).to_lowercase());
        }
        self
    }
}

/// Writes the fields of a JSON line as klog's text format would.
fn structured_message(fields: &Map<String, Value>) -> Option<String> {
    let text = fields.get("msg")?.as_str()?;

    let mut message = format!("\"{}\"", text.trim_end());
    for (key, value) in fields {
        if key != "msg"
            && let Some(value) = field_text(value)
        {
            message.extend([" ", key, "=\"", &value, "\""]);
        }
    }
    Some(message)
}

/// The text of a string or of a reference to an object. No rule reads other values.
fn field_text(value: &Value) -> Option<String> {
    if let Value::String(text) = value {
        return Some(text.replace('"', "'"));
    }

    let name = value["name"].as_str()?;
    match value["namespace"].as_str() {
        Some(namespace) if !namespace.is_empty() => Some(format!("{namespace}/{name}")),
        _ => Some(name.to_owned()),
    }
}

/// A Unix time as a number or in a string, or an RFC 3339 time.
fn time_in(value: &Value) -> Option<Time> {
    let Value::String(text) = value else {
        return from_unix_in_any_unit(value.as_f64()?);
    };
    match text.parse::<f64>() {
        Ok(number) => from_unix_in_any_unit(number),
        Err(_) => text.parse().ok(),
    }
}

/// Loggers count in seconds or in parts of one, which only the size of the number tells apart.
fn from_unix_in_any_unit(number: f64) -> Option<Time> {
    /// About the year 5000.
    const MAX_SECONDS: f64 = 1e11;

    for units_per_second in [1.0, 1e3, 1e6, 1e9] {
        let seconds = number / units_per_second;
        if seconds < MAX_SECONDS {
            return Some(Time::from_unix(seconds as i64));
        }
    }
    None
}
