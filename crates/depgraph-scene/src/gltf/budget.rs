//! The limit on decoded animation data.
//!
//! An accessor's `count` need not have data behind it, and accessors may overlap, so a tiny file
//! could otherwise ask for any amount of memory and time.

use super::error::{Error, refuse};

const FREE_MIB: u64 = 128;
/// Well above the four bytes that a quantized byte decodes to.
const PER_INPUT_BYTE: u64 = 16;

pub(super) struct Budget {
    bytes_left: u64,
}

impl Budget {
    pub fn new(file_len: usize) -> Self {
        let mut budget = Self { bytes_left: FREE_MIB << 20 };
        budget.add_input(file_len as u64);
        budget
    }

    pub fn add_input(&mut self, len: u64) {
        self.bytes_left = self.bytes_left.saturating_add(len.saturating_mul(PER_INPUT_BYTE));
    }

    /// Call before allocating `count` elements of `size` bytes. Afterwards their product fits.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<(), Error> {
        let bytes = count.checked_mul(size).filter(|&bytes| isize::try_from(bytes).is_ok());
        let Some(left) = bytes.and_then(|bytes| self.bytes_left.checked_sub(bytes as u64)) else {
            refuse!(
                "a count of {count} passes the limit on decoded animation data, which is \
                 {FREE_MIB} MiB plus {PER_INPUT_BYTE} times the size of the input"
            );
        };
        self.bytes_left = left;
        Ok(())
    }
}
