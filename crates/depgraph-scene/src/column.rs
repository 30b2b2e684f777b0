//! Columns of floats that the users of parts share.
//!
//! They go through atomics, so that memory safety rests on the phases alone, and not on the order
//! within one. That order is what makes the results right.
#![allow(unsafe_code)]

use alloc::{vec, vec::Vec};
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut, Range};
use core::sync::atomic::AtomicU32;

use depgraph_core::{Claims, Workers, storage::reserve_sparingly};

use crate::Scene;
use crate::kernel::{Local, World};

/// Makes room for one more item.
#[inline]
pub(crate) fn make_room<T>(column: &mut Vec<T>) -> &mut Vec<T> {
    reserve_sparingly(column, column.len() + 1);
    column
}

/// A `Vec`, whose items [`Words`] can also reach.
pub(crate) struct Column<T>(Vec<UnsafeCell<T>>);

// SAFETY: `Words` writes through a shared reference with atomics, and `for_pieces` under a `&mut`.
unsafe impl<T: Sync> Sync for Column<T> {}

impl<T> Column<T> {
    pub fn new(first: T) -> Self {
        Self(vec![UnsafeCell::new(first)])
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        make_room(&mut self.0).push(UnsafeCell::new(item));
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
        // SAFETY: a cell has its item's layout. While there are `Words`, only the `parts` module
        // has the scene, and it does not come here.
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

/// The bits of each local's and each world's floats.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub locals: &'a [[AtomicU32; 10]],
    pub worlds: &'a [[AtomicU32; 12]],
}

impl<'a> Words<'a> {
    #[inline]
    pub fn new(claims: &Claims<'a, Scene>) -> Self {
        const { assert!(size_of::<Local>() == 40 && size_of::<World>() == 48) };
        let Scene { locals: Column(locals), worlds: Column(worlds), .. } = claims.extension();
        // SAFETY: both are cells of plain floats, for which any bits are valid. The claims prove
        // that for `'a` the scene is used only by those who have claims too.
        unsafe {
            Self {
                locals: core::slice::from_raw_parts(locals.as_ptr().cast(), locals.len()),
                worlds: core::slice::from_raw_parts(worlds.as_ptr().cast(), worlds.len()),
            }
        }
    }
}
