//! Growing a vector that is large enough for its spare capacity to matter.

use alloc::vec::Vec;

/// Makes room for `len` items in all. It grows by an eighth, where `reserve` would double.
#[inline]
pub fn reserve_sparingly<T>(items: &mut Vec<T>, len: usize) {
    if len > items.capacity() {
        items.reserve_exact((len - items.len()).max(items.len() / 8 + 8));
    }
}
