//! A file's bytes, read only as far as a scanner asks.

use std::borrow::Cow;
use std::io::Read;

use super::Refusal;
use crate::base::text::decode;

/// The most that is read of one file.
const MOST_BYTES: u64 = 2 << 30;

/// What a file holds.
pub struct Content<'a> {
    source: &'a mut dyn Read,
    length: u64,
    buffer: &'a mut Vec<u8>,
}

impl<'a> Content<'a> {
    /// Reads up to `length` bytes from `source`, into a buffer that it empties first.
    pub(crate) fn new(source: &'a mut dyn Read, length: u64, buffer: &'a mut Vec<u8>) -> Self {
        buffer.clear();
        Self { source, length, buffer }
    }

    /// The file's size in bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The first `count` bytes, or all if there are fewer.
    pub fn head(&mut self, count: u64) -> Result<&[u8], Refusal> {
        let count = count.min(self.length);
        if count > MOST_BYTES {
            return Err(Refusal::at(0, format!("it has {count} bytes, and the limit is 2 GiB")));
        }
        let missing = count.saturating_sub(self.buffer.len() as u64);
        self.buffer.reserve(missing as usize);
        let read = self.source.take(missing).read_to_end(self.buffer);
        read.map_err(|cause| Refusal::at(0, format!("cannot read it: {cause}")))?;
        Ok(&self.buffer[..self.buffer.len().min(count as usize)])
    }

    /// All of it.
    pub fn bytes(&mut self) -> Result<&[u8], Refusal> {
        self.head(self.length)
    }

    /// All of it, from UTF-8, or from UTF-16 with a BOM. Lines end in LF or CRLF.
    pub fn text(&mut self) -> Result<Cow<'_, str>, Refusal> {
        match self.bytes()? {
            [0, 1..=255, 0, 1..=255, ..] | [1..=255, 0, 1..=255, 0, ..] => Err(Refusal::at(
                1,
                "it looks like UTF-16 with no byte order mark; save it as UTF-8",
            )),
            bytes => Ok(decode(bytes)),
        }
    }
}
