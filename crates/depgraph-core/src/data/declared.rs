//! A row in a node's table of what it reads and writes.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::Pointer;
use crate::base::{Mode, Store};
use crate::storage::Vertex;

/// A declaration that has edges.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lowered {
    pub datum: Vertex,
    pub mode: Mode,
}

pub(crate) struct Declared {
    /// The datum's handle.
    pub data: u64,
    pub mode: Mode,
    pub datum: Vertex,
    pub value: Pointer,
    pub count: u32,
    /// What the running node has done to it: one more than a [`Store`], or zero.
    store: AtomicU8,
}

impl Declared {
    const STORES: [Option<Store>; 4] =
        [None, Some(Store::Untouched), Some(Store::Same), Some(Store::Changed)];

    pub fn new(data: u64, mode: Mode, datum: Vertex, value: Pointer) -> Self {
        Self { data, mode, datum, value, count: 1, store: AtomicU8::new(0) }
    }

    #[inline]
    pub fn record(&self, store: Store) {
        self.store.store(self.store.load(Relaxed).max(store as u8 + 1), Relaxed);
    }

    /// What was recorded since the last call, if anything.
    #[inline]
    pub fn take_store(&self) -> Option<Store> {
        let store = self.store.load(Relaxed);
        self.store.store(0, Relaxed);
        Self::STORES[usize::from(store & 3)]
    }

    pub fn key(&self) -> (u64, Mode) {
        (self.data, self.mode)
    }

    pub fn lowered(&self) -> Lowered {
        Lowered { datum: self.datum, mode: self.mode }
    }

    pub fn with_count(&self, count: u32) -> Self {
        Self { count, store: AtomicU8::new(0), ..*self }
    }
}
