//! Text as people save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8 or UTF-16, with a BOM or without, and else Windows-1252. Lines that end in a lone
/// CR get LF instead; CRLF stays, so that clean text is never copied.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let text = match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) => text,
        None if encoding == UTF_8 && mark == 0 => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        None => encoding.decode_without_bom_handling(&bytes[mark..]).0,
    };
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        Some(first) if !text.as_bytes()[first..].contains(&b'\n') => {
            text.replace('\r', "\n").into()
        }
        _ => text,
    }
}

/// Turns byte offsets into line numbers. It is quickest when the offsets rise.
#[derive(Clone, Debug)]
pub struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    /// For offsets into `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn at(&mut self, offset: usize) -> u32 {
        let offset = offset.min(self.text.len());
        let breaks = |range| memchr::memchr_iter(b'\n', &self.text[range]).count();
        if offset >= self.offset {
            self.line += breaks(self.offset..offset);
        } else {
            self.line -= breaks(offset..self.offset);
        }
        self.offset = offset;
        self.line.try_into().unwrap_or(u32::MAX)
    }
}
