//! The lines of KubeEdge's logs that mean something, as one table with a file for each topic.
//!
//! The first row that fits decides. A pattern is tied to the start of a message, because the rest
//! can quote anything. Its named groups are all that is taken from a line: see
//! [`Values`](crate::snapshot::Values) for their names. Wordings get backported, so `releases` only
//! tells where to look in KubeEdge's source.

mod cloudcore;
mod devices;
mod harmless;
mod link;
mod pods;
mod progress;
mod start;

use super::{Fault, Milestone, Program};

pub struct Signature {
    /// `None` if the line does not tell which program wrote it.
    pub program: Option<Program>,
    pub releases: &'static str,
    /// How the message starts.
    start: &'static str,
    /// What it has somewhere after that.
    detail: &'static str,
    pub meaning: Meaning,
    /// A message that fits, without klog's header.
    pub sample: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Fault(Fault),
    Reached(Milestone),
    /// It only tells which program or node the log is from.
    Identity,
    /// An error that healthy fleets log too, or that only follows from another.
    Harmless,
}

const EDGECORE: Option<Program> = Some(Program::Edgecore);
const CLOUDCORE: Option<Program> = Some(Program::Cloudcore);
const KEADM: Option<Program> = Some(Program::Keadm);
const CLIENT: Option<Program> = Some(Program::MetaserverClient);
const ANY: Option<Program> = None;

/// What patterns can use in place of a longer expression.
const SHORTHANDS: [(&str, &str); 7] = [
    ("{ENDPOINT}", r"{ADDRESS}:(?<port>\d{1,5})"),
    (
        "{ADDRESS}",
        r"(?<address>[A-Za-z0-9.-]{1,253}|\[[0-9a-fA-F:]{2,45}\])",
    ),
    ("{NODE}", r"(?<node>[a-z0-9][a-z0-9.-]{0,252})"),
    ("{PATH}", r"(?<path>/[\w./@-]{1,200})"),
    ("{POD}", r"(?<pod>[a-z0-9][a-z0-9./-]{0,316})"),
    ("{IMAGE}", r"(?<image>[a-z0-9][\w./:-]{0,250})"),
    // Inside the `err="..."` of a structured line, a quote is escaped.
    ("{Q}", r#"\\*""#),
];

pub fn all() -> impl Iterator<Item = &'static Signature> {
    [
        link::ROWS,
        start::ROWS,
        cloudcore::ROWS,
        pods::ROWS,
        devices::ROWS,
        progress::ROWS,
        harmless::ROWS,
    ]
    .into_iter()
    .flatten()
}

impl Signature {
    /// The regular expression for a whole message.
    pub fn pattern(&self) -> String {
        let mut pattern = format!(r#"^"?(?:{})"#, self.start);
        if !self.detail.is_empty() {
            pattern += &format!(".*?(?:{})", self.detail);
        }

        for (shorthand, expression) in SHORTHANDS {
            pattern = pattern.replace(shorthand, expression);
        }
        pattern
    }
}

const fn fault(
    fault: Fault,
    program: Option<Program>,
    releases: &'static str,
    start: &'static str,
    detail: &'static str,
    sample: &'static str,
) -> Signature {
    Signature {
        program,
        releases,
        start,
        detail,
        meaning: Meaning::Fault(fault),
        sample,
    }
}

const fn line(
    meaning: Meaning,
    program: Option<Program>,
    releases: &'static str,
    start: &'static str,
    sample: &'static str,
) -> Signature {
    Signature {
        program,
        releases,
        start,
        detail: "",
        meaning,
        sample,
    }
}
