//! Many lists in one arena, so that a million of them are not a million allocations.

use alloc::vec::Vec;
use core::ops::Range;

use super::reserve_sparingly;

/// Where one list lies in its arena.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
    capacity: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Default)]
pub(crate) struct Lists<T> {
    pub items: Vec<T>,
    /// The starts of unused blocks, by size class.
    free: Vec<Vec<u32>>,
}

/// Sizes go up in four steps to a doubling: the class of the largest that fits in `capacity`.
fn class_of(capacity: u32) -> usize {
    let shift = capacity.ilog2().saturating_sub(2);
    (4 * shift + (capacity >> shift)) as usize
}

fn size_of_class(class: usize) -> u32 {
    let shift = (class / 4).saturating_sub(1);
    ((class - 4 * shift) << shift) as u32
}

impl<T: Copy + Default> Lists<T> {
    pub fn with_capacity(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), free: Vec::new() }
    }

    #[inline]
    pub fn get(&self, span: Span) -> &[T] {
        &self.items[span.range()]
    }

    /// An empty list with room for exactly `capacity` items, at the end of the arena.
    pub fn append(&mut self, capacity: u32) -> Span {
        let start = self.items.len();
        reserve_sparingly(&mut self.items, start + capacity as usize);
        self.items.resize(start + capacity as usize, T::default());
        Span { start: start as u32, len: 0, capacity }
    }

    /// Adds an item. The list may move; where it was stays readable until the next push.
    #[inline]
    pub fn push(&mut self, span: &mut Span, item: T) {
        if span.len == span.capacity {
            self.enlarge(span);
        }
        self.items[(span.start + span.len) as usize] = item;
        span.len += 1;
    }

    /// Removes an item, and returns the last one if that had to take its place.
    #[inline]
    pub fn swap_remove(&mut self, span: &mut Span, index: u32) -> Option<T> {
        span.len -= 1;
        let last = self.items[(span.start + span.len) as usize];
        self.items[(span.start + index) as usize] = last;
        (index != span.len).then_some(last)
    }

    pub fn release(&mut self, span: &mut Span) {
        let span = core::mem::take(span);
        if span.capacity > 0 {
            let class = class_of(span.capacity);
            self.free.resize(self.free.len().max(class + 1), Vec::new());
            self.free[class].push(span.start);
        }
    }

    fn enlarge(&mut self, span: &mut Span) {
        let class = class_of((span.capacity + span.capacity / 4).max(1)) + 1;
        let capacity = size_of_class(class);
        // A free block goes before growing in place, or steady churn would never reuse one.
        let reused = self.free.get_mut(class).and_then(Vec::pop);
        if reused.is_none()
            && span.capacity > 0
            && (span.start + span.capacity) as usize == self.items.len()
        {
            span.capacity += self.append(capacity - span.capacity).capacity;
            return;
        }
        let start = reused.unwrap_or_else(|| self.append(capacity).start);
        self.items.copy_within(span.range(), start as usize);
        let len = span.len;
        self.release(span);
        *span = Span { start, len, capacity };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arena_stops_growing_under_steady_churn() {
        let mut lists = Lists::default();
        let sizes = [(); 200].map(|()| {
            let mut span = Span::default();
            (0..100).for_each(|item| lists.push(&mut span, item));
            assert!(lists.get(span).iter().copied().eq(0..100));
            lists.release(&mut span);
            lists.items.len()
        });
        assert_eq!(sizes[50], sizes[199]);
    }
}
