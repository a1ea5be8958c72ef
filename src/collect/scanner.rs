//! Finding where a JSON value ends. Every byte of every list passes through here.

use super::limits;

/// The value is nested deeper than [`limits::NESTING`].
pub struct TooDeep;

/// Finds the end of one value by its brackets and quotes. When more bytes come, it goes on where it
/// stopped.
#[derive(Default)]
pub struct Scanner {
    position: usize,
    depth: usize,
    in_string: bool,
}

impl Scanner {
    /// The length of the value at the start of `bytes`, or `None` if it does not end within them.
    pub fn end_of_value(&mut self, bytes: &[u8]) -> Result<Option<usize>, TooDeep> {
        if !matches!(bytes.first(), Some(b'{' | b'[' | b'"')) {
            return Ok(end_of_literal(bytes));
        }

        loop {
            // After a backslash at the very end, the position is one past the bytes.
            let rest = bytes.get(self.position..).unwrap_or(&[]);
            let found = if self.in_string {
                find_quote_or_escape(rest)
            } else {
                find_quote_or_bracket(rest)
            };
            let Some(offset) = found else {
                self.position += rest.len();
                return Ok(None);
            };

            self.position += offset + 1;
            match rest[offset] {
                // Skip the escaped byte, which may be a quote.
                b'\\' => self.position += 1,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if self.depth == limits::NESTING.amount => return Err(TooDeep),
                b'{' | b'[' => self.depth += 1,
                // Only the closing brackets are left.
                _ => self.depth -= 1,
            }

            if self.depth == 0 && !self.in_string {
                return Ok(Some(self.position));
            }
        }
    }
}

/// A number, `true`, `false` or `null` ends at the next separator.
fn end_of_literal(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte| b",]}: \t\r\n".contains(byte))
}

fn find_quote_or_escape(bytes: &[u8]) -> Option<usize> {
    find_marked(bytes, |word| mark(b'"', word) | mark(b'\\', word))
}

fn find_quote_or_bracket(bytes: &[u8]) -> Option<usize> {
    find_marked(bytes, |word| {
        // A square bracket differs from its curly one in this bit alone.
        let curly = word | repeated(0x20);
        mark(b'"', word) | mark(b'{', curly) | mark(b'}', curly)
    })
}

/// The position of the first byte that `marks_in` marks. It searches eight bytes at a time.
///
/// The stretches are too short for `memchr`, which also takes at most three needles.
fn find_marked(bytes: &[u8], marks_in: impl Fn(u64) -> u64) -> Option<usize> {
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let marks = marks_in(u64::from_le_bytes(*word));
        if marks != 0 {
            return Some(index * 8 + lowest_marked_byte(marks));
        }
    }

    let mut padded_tail = [0; 8];
    padded_tail[..tail.len()].copy_from_slice(tail);
    let marks = marks_in(u64::from_le_bytes(padded_tail));
    if marks == 0 {
        return None;
    }
    Some(words.len() * 8 + lowest_marked_byte(marks))
}

/// Sets the top bit of the lowest byte of `word` that equals `byte`, and no bit below it.
fn mark(byte: u8, word: u64) -> u64 {
    let difference = word ^ repeated(byte);
    difference.wrapping_sub(repeated(1)) & !difference & repeated(0x80)
}

fn lowest_marked_byte(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn find_any_of(wanted: &[u8], bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| wanted.contains(byte))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn searching_by_words_agrees_with_searching_by_bytes(bytes in vec(any::<u8>(), 0..200)) {
            for start in 0..bytes.len() {
                let rest = &bytes[start..];
                prop_assert_eq!(find_quote_or_escape(rest), find_any_of(b"\"\\", rest));
                prop_assert_eq!(find_quote_or_bracket(rest), find_any_of(b"\"{}[]", rest));
            }
        }
    }
}
