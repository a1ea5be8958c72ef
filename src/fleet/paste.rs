//! Commands for a POSIX shell, in which a name stays one word whatever it holds.

use crate::model::printable;
use crate::snapshot::Origin;

pub fn quoted(word: &str) -> String {
    let word = printable(word);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into_owned();
    }
    // Single quotes throughout keep a JSON patch readable.
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub fn kubectl(arguments: &[&str], origin: &Origin) -> String {
    let words = arguments.iter().copied().chain(origin.flags.iter().map(String::as_str));
    std::iter::once("kubectl".into()).chain(words.map(quoted)).collect::<Vec<_>>().join(" ")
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
        assert_eq!(["a$(b)", "*", "~", "a;b"].map(quoted), ["'a$(b)'", "'*'", "'~'", "'a;b'"]);
    }
}
