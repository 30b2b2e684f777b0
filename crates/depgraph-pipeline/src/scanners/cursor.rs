//! Reads the fields of a binary file. Every read past the end gives `None`.

pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    pub is_big_endian: bool,
}

impl<'a> Cursor<'a> {
    /// Little-endian, from the offset `at`.
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, is_big_endian: false }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.rest().get(..count)?;
        self.at += count;
        Some(taken)
    }

    /// Skips to a multiple of 4 bytes.
    pub fn align(&mut self) {
        self.at = self.at.next_multiple_of(4);
    }

    pub fn u32(&mut self) -> Option<u32> {
        let bytes = self.take(4)?.try_into().ok()?;
        Some(if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    pub fn u64(&mut self) -> Option<u64> {
        let bytes = self.take(8)?.try_into().ok()?;
        Some(if self.is_big_endian { u64::from_be_bytes(bytes) } else { u64::from_le_bytes(bytes) })
    }

    /// A 32-bit count, then that many items of `size` bytes.
    pub fn counted(&mut self, size: usize) -> Option<&'a [u8]> {
        let count = self.u32()? as usize;
        self.take(count.checked_mul(size)?)
    }

    /// The bytes up to a zero, which is skipped.
    pub fn terminated(&mut self) -> Option<&'a [u8]> {
        let text = self.take(memchr::memchr(0, self.rest())?)?;
        self.at += 1;
        Some(text)
    }
}
