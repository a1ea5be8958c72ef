//! Finding the signature that a message fits, and taking its values.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use super::line::Level;
use crate::kubeedge::signatures::{self, Meaning, Signature};
use crate::model::container_status::StartProblem;
use crate::model::{REDACTED, Text, without_credentials};
use crate::snapshot::Values;

const COMPILES: &str = "signatures are constants, and a test runs each of them";

/// No signature looks further into a message.
const LONGEST_MESSAGE: usize = 4096;

const LONGEST_DNS_LABEL: usize = 63;

/// Info lines quote whole objects and messages, so no fault is looked for in them.
static FOR_INFO_LINES: LazyLock<Matcher> = LazyLock::new(|| {
    Matcher::new(|meaning| matches!(meaning, Meaning::Reached(_) | Meaning::Identity))
});
static FOR_OTHER_LINES: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(|_| true));

pub struct Match {
    pub signature: &'static Signature,
    pub values: Values,
    pub release: Option<Text>,
}

pub fn find(message: &str, level: Option<Level>) -> Option<Match> {
    let matcher = if level == Some(Level::Info) {
        &FOR_INFO_LINES
    } else {
        &FOR_OTHER_LINES
    };

    // A signature would take `user:password` for an image or an address. It expects no marker.
    let message = match without_credentials(message) {
        Cow::Owned(cleaned) => cleaned.replace(&format!("{REDACTED}@"), "").into(),
        unchanged => unchanged,
    };
    matcher.find(&message.as_bytes()[..message.len().min(LONGEST_MESSAGE)])
}

struct Matcher {
    set: RegexSet,
    /// A row's own expression is compiled only once a line has fitted it.
    rows: Vec<(&'static Signature, OnceLock<Regex>)>,
}

impl Matcher {
    fn new(is_wanted: fn(Meaning) -> bool) -> Self {
        let signatures = || signatures::all().filter(|signature| is_wanted(signature.meaning));
        Self {
            set: RegexSetBuilder::new(signatures().map(Signature::pattern))
                .unicode(false)
                .build()
                .expect(COMPILES),
            rows: signatures()
                .map(|signature| (signature, OnceLock::new()))
                .collect(),
        }
    }

    fn find(&self, message: &[u8]) -> Option<Match> {
        let (signature, regex) = &self.rows[self.set.matches(message).into_iter().next()?];
        if signature.meaning == Meaning::Harmless {
            return Some(Match {
                signature,
                values: Values::default(),
                release: None,
            });
        }

        let regex = regex.get_or_init(|| {
            RegexBuilder::new(&signature.pattern())
                .unicode(false)
                .build()
                .expect(COMPILES)
        });
        let captures = regex.captures(message)?;
        let text =
            |group| Text::optional(&String::from_utf8_lossy(captures.name(group)?.as_bytes()));
        let number = |group| text(group)?.parse().ok();

        let values = Values {
            node: text("node"),
            pod: text("pod"),
            device: text("device"),
            // No name in DNS has a part as long as that of a token.
            address: text("address").filter(|address| {
                address
                    .split('.')
                    .all(|label| label.len() <= LONGEST_DNS_LABEL)
            }),
            port: number("port"),
            known: text("known"),
            path: text("path"),
            line: number("line"),
            key: text("key"),
            expected: text("expected"),
            image: text("image"),
            problem: text("problem")
                .and_then(|message| Text::optional(&StartProblem::telling_words(&message))),
            user: text("user"),
            verb: text("verb"),
            resource: text("resource"),
            group: text("group"),
        };
        Some(Match {
            signature,
            values,
            release: text("release"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sample_fits_its_own_row_first() {
        for signature in signatures::all() {
            let found =
                find(signature.sample, Some(Level::Error)).map(|found| found.signature.sample);
            assert_eq!(found, Some(signature.sample), "of {}", signature.releases);
        }
    }

    #[test]
    fn an_info_line_is_never_a_fault() {
        for signature in signatures::all() {
            let meaning =
                find(signature.sample, Some(Level::Info)).map(|found| found.signature.meaning);
            assert!(
                !matches!(meaning, Some(Meaning::Fault(_))),
                "{}",
                signature.sample
            );
        }
    }
}
