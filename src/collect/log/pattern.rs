//! Regular expressions over bytes.

use regex::bytes::{Regex, RegexBuilder};

/// Compiles a regular expression for text that need not be valid UTF-8.
pub fn pattern(source: &'static str) -> Regex {
    RegexBuilder::new(source)
        .unicode(false)
        .build()
        .expect("patterns are constants, and the tests use each of them")
}
