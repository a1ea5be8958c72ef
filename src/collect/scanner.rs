//! Finding where a JSON value ends. Every byte of every list passes through here.

use std::num::NonZeroU64;

use super::limits;

pub struct TooDeep;

/// Finds the end of a value by its brackets and quotes, and can go on where it stopped when more bytes come.
#[derive(Default)]
pub struct Scanner {
    position: usize,
    depth: usize,
    in_string: bool,
}

impl Scanner {
    pub fn end_of_value(&mut self, bytes: &[u8]) -> Result<Option<usize>, TooDeep> {
        if !matches!(bytes.first(), Some(b'{' | b'[' | b'"')) {
            return Ok(bytes.iter().position(|byte| b",]}: \t\r\n".contains(byte)));
        }
        loop {
            let rest = bytes.get(self.position..).unwrap_or_default();
            let Some(offset) = (if self.in_string {
                quote_or_escape(rest)
            } else {
                quote_or_bracket(rest)
            }) else {
                self.position += rest.len();
                return Ok(None);
            };
            self.position += offset + 1;
            match rest[offset] {
                b'\\' => self.position += 1,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if self.depth == limits::NESTING.amount => return Err(TooDeep),
                b'{' | b'[' => self.depth += 1,
                _ => self.depth -= 1,
            }
            if self.depth == 0 && !self.in_string {
                return Ok(Some(self.position));
            }
        }
    }
}

fn quote_or_escape(bytes: &[u8]) -> Option<usize> {
    first_of(bytes, |word| equal_to(b'"', word) | equal_to(b'\\', word))
}

fn quote_or_bracket(bytes: &[u8]) -> Option<usize> {
    first_of(bytes, |word| {
        // A square bracket differs from its curly one in this bit alone.
        let curly = word | repeated(0x20);
        equal_to(b'"', word) | equal_to(b'{', curly) | equal_to(b'}', curly)
    })
}

/// Searches eight bytes at a time. The stretches are too short for `memchr`, which also takes at most three needles.
fn first_of(bytes: &[u8], marks: impl Fn(u64) -> u64) -> Option<usize> {
    let first_in = |word: [u8; 8]| {
        NonZeroU64::new(marks(u64::from_le_bytes(word)))
            .map(|marks| marks.trailing_zeros() as usize / 8)
    };
    let (words, tail) = bytes.as_chunks::<8>();
    words
        .iter()
        .enumerate()
        .find_map(|(index, word)| Some(index * 8 + first_in(*word)?))
        .or_else(|| {
            let mut last = [0; 8];
            last[..tail.len()].copy_from_slice(tail);
            Some(words.len() * 8 + first_in(last)?)
        })
}

/// Sets the top bit of the lowest byte of `word` that equals `byte`, and none below it.
fn equal_to(byte: u8, word: u64) -> u64 {
    let difference = word ^ repeated(byte);
    difference.wrapping_sub(repeated(1)) & !difference & repeated(0x80)
}

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn searching_by_words_agrees_with_searching_by_bytes(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            for start in 0..bytes.len() {
                let rest = &bytes[start..];
                prop_assert_eq!(quote_or_escape(rest), rest.iter().position(|byte| b"\"\\".contains(byte)));
                prop_assert_eq!(quote_or_bracket(rest), rest.iter().position(|byte| b"\"{}[]".contains(byte)));
            }
        }
    }
}
