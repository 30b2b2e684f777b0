//! Columns of floats that the users of parts share.
//!
//! They go through atomics, so that memory safety rests on the phases alone, and not on the order
//! within one. That order is what makes the results right.
#![allow(unsafe_code)]

use alloc::{vec, vec::Vec};
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut, Range};

use depgraph_core::internal::Workers;

use crate::tree::make_room;

/// A `Vec`, whose items [`Shared`](super::Shared) can also reach.
pub(super) struct Column<T>(Vec<UnsafeCell<T>>);

// SAFETY: `Shared` writes through a shared reference with atomics, and `for_pieces` under a `&mut`.
unsafe impl<T: Sync> Sync for Column<T> {}

impl<T> Column<T> {
    pub fn new(first: T) -> Self {
        Self(vec![UnsafeCell::new(first)])
    }

    pub fn cells(&self) -> &[UnsafeCell<T>] {
        &self.0
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        make_room(&mut self.0).push(UnsafeCell::new(item));
    }
}

impl<T: Copy> Column<T> {
    pub fn copy_from(&mut self, other: &Self) {
        self.0.truncate(other.len());
        let (both, rest) = other.split_at(self.len());
        self.copy_from_slice(both);
        self.0.extend(rest.iter().copied().map(UnsafeCell::new));
    }
}

impl<T: Send + Sync> Column<T> {
    /// Lends each piece of these items to a worker, with the index of its first.
    pub fn for_pieces(
        &mut self,
        Range { start, end }: Range<usize>,
        grain: usize,
        workers: &Workers,
        body: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let column = &*self;
        workers.parallel_for(end - start, grain, |piece| {
            let cells = &column.0[start..end][piece.clone()];
            let first = UnsafeCell::raw_get(cells.as_ptr());
            // SAFETY: `&mut self` keeps all others out, and no two pieces overlap.
            body(start + piece.start, unsafe {
                core::slice::from_raw_parts_mut(first, cells.len())
            });
        });
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: a cell has its item's layout. While there is a `Shared`, only the users of parts
        // have the scene, and they do not come here.
        unsafe { core::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len()) }
    }
}

impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: a cell has its item's layout.
        unsafe { core::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len()) }
    }
}
