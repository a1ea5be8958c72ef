//! Commands for a POSIX shell. Each name is quoted, so that it stays one word whatever it contains.

use serde_json::Value;

use super::Fleet;
use crate::model::{ObjectRef, printable};
use crate::snapshot::Origin;

/// Quotes a word, unless the word is safe for a shell without quotes.
pub fn quoted(word: &str) -> String {
    let word = printable(word);

    // zsh expands a word that starts with `=`.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into_owned();
    }

    // Always use single quotes, because they keep a JSON patch readable.
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A command that can be pasted, and that reaches the cluster that was read.
pub fn kubectl(arguments: &[&str], origin: &Origin) -> String {
    let mut words = vec!["kubectl".to_owned()];
    words.extend(arguments.iter().map(|argument| quoted(argument)));
    words.extend(origin.flags.iter().map(|flag| quoted(flag)));
    words.join(" ")
}

impl Fleet<'_> {
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        kubectl(arguments, &self.snapshot.origin)
    }

    /// `kubectl VERB kind/name -n namespace FLAGS`.
    pub fn kubectl_on(&self, verb: &[&str], object: &ObjectRef, flags: &[&str]) -> String {
        self.kubectl_on_names(verb, &[object.kubectl_name()], object.namespace(), flags)
    }

    pub fn merge_patch(&self, object: &ObjectRef, patch: &Value) -> String {
        self.kubectl_on(
            &["patch"],
            object,
            &["--type=merge", "-p", &patch.to_string()],
        )
    }

    /// One command for several objects of one namespace.
    pub fn kubectl_on_names(
        &self,
        verb: &[&str],
        names: &[String],
        namespace: Option<&str>,
        flags: &[&str],
    ) -> String {
        let mut arguments = verb.to_vec();
        arguments.extend(names.iter().map(String::as_str));
        if let Some(namespace) = namespace {
            arguments.extend(["-n", namespace]);
        }
        arguments.extend(flags);

        self.kubectl(&arguments)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_shell_reads_back_the_same_word(word in "[ -~é]{0,12}") {
            prop_assert_eq!(shlex::split(&quoted(&word)), Some(vec![word]));
        }
    }

    #[test]
    fn nothing_is_left_for_the_shell_to_expand() {
        assert_eq!(
            ["a$(b)", "*", "~", "a;b"].map(quoted),
            ["'a$(b)'", "'*'", "'~'", "'a;b'"]
        );
    }
}
