//! How the bytes of a file become text. Every file that holds text goes through [`decode`].

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The message for a file that [`is_unmarked_utf16`] detects.
pub const UNMARKED_UTF16: &str =
    "looks like UTF-16 without a byte order mark (convert it to UTF-8)";

/// Gives UTF-8. A byte order mark names the encoding, and bytes without a mark pass unchanged.
pub fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .bom_override(true)
        .strip_bom(true)
        .build(bytes)
}

pub fn has_byte_order_mark(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some()
}

/// Whether the bytes look like UTF-16 without a byte order mark. The result only chooses the error
/// message: the encoding of a file is never guessed.
pub fn is_unmarked_utf16(start: &[u8]) -> bool {
    const CHARACTERS_LOOKED_AT: usize = 8;

    let is_ascii_in = |order: fn([u8; 2]) -> u16| {
        let (pairs, _) = start.as_chunks();
        let mut units = pairs
            .iter()
            .take(CHARACTERS_LOOKED_AT)
            .map(|pair| order(*pair));
        pairs.len() > 1 && units.all(|unit| matches!(unit, 0x09..=0x7e))
    };
    is_ascii_in(u16::from_le_bytes) || is_ascii_in(u16::from_be_bytes)
}
