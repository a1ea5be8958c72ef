//! Finding where a JSON value ends. Every byte of every list passes through here.

use super::limits;

/// The bytes in one block. Each byte gets one bit of a `u64`.
const BLOCK_LENGTH: usize = 64;

/// The value is nested deeper than [`limits::NESTING`].
pub struct TooDeep;

/// Finds the end of one value by its brackets and quotes. When more bytes arrive, the scanner
/// continues where it stopped.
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

        // After a backslash at the very end, the position is one past the bytes.
        while self.position < bytes.len() {
            let start = self.position;
            self.position = bytes.len().min(start + BLOCK_LENGTH);

            for position in punctuation_in(&bytes[start..]).map(|offset| start + offset) {
                match bytes[position] {
                    b'"' => self.in_string = !self.in_string,
                    // Go on after the escaped byte, which may be a quote.
                    b'\\' if self.in_string => {
                        self.position = position + 2;
                        break;
                    }
                    _ if self.in_string => {}
                    b'{' | b'[' if self.depth == limits::NESTING.amount => return Err(TooDeep),
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }

                if self.depth == 0 && !self.in_string {
                    return Ok(Some(position + 1));
                }
            }
        }
        Ok(None)
    }
}

/// A number, `true`, `false` or `null` ends at the next separator.
fn end_of_literal(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte| b",]}: \t\r\n".contains(byte))
}

/// The positions of the quotes, backslashes and brackets in the first block of `bytes`.
///
/// `memchr` does not fit: these bytes are too close together, and it searches for at most three
/// different bytes.
fn punctuation_in(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let block = bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BLOCK_LENGTH];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    });

    let mut bits = pack(block.map(is_punctuation));
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}

/// Whether the byte is a quote, a backslash or a bracket. The code has no branch, so that the
/// compiler can test many bytes at once.
fn is_punctuation(byte: u8) -> bool {
    // `[` and `]` differ from `{` and `}` only in this bit.
    let curly = byte | 0x20;
    (byte == b'"') | (byte == b'\\') | (curly == b'{') | (curly == b'}')
}

/// Packs the flags into bits. The first flag becomes the lowest bit.
fn pack(flags: [bool; BLOCK_LENGTH]) -> u64 {
    // Multiplying by this gathers the lowest bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let flags = flags.map(u8::from);
    let mut bits = 0;
    for (index, eight) in flags.as_chunks().0.iter().enumerate() {
        let gathered = u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
        bits |= gathered << (8 * index);
    }
    bits
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn searching_by_blocks_agrees_with_searching_by_bytes(bytes in vec(any::<u8>(), 0..200)) {
            let expected = (0..bytes.len().min(BLOCK_LENGTH))
                .filter(|position| b"\"\\{}[]".contains(&bytes[*position]));

            prop_assert_eq!(Vec::from_iter(punctuation_in(&bytes)), Vec::from_iter(expected));
        }

        #[test]
        fn an_escape_may_fall_on_the_edge_of_a_block_or_a_read(
            texts in vec(r#"a{0,70}[\\"{}\[\]]{0,4}"#, 0..6),
            step in 1..150usize,
        ) {
            let value = json!({"texts": texts}).to_string();
            let stream = format!("{value}, {value}").into_bytes();

            let mut scanner = Scanner::default();
            let end = (1..=stream.len()).find_map(|reads| {
                let so_far = &stream[..stream.len().min(reads * step)];
                scanner.end_of_value(so_far).ok().flatten()
            });
            prop_assert_eq!(end, Some(value.len()));
        }
    }
}
