//! Text as people save it.

use std::borrow::Cow;

/// Reads UTF-8, or UTF-16 with a BOM. Other bytes become U+FFFD. Lines that end in a lone CR get LF
/// instead; CRLF stays, so that clean text is never copied.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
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
