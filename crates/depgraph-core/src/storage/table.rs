//! A dense table with a row for each vertex.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// A node, group, atom or hidden helper. Indices are reused, so they never order anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Vertex(pub u32);

impl Vertex {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for Vertex {
    #[inline]
    fn from(index: u32) -> Self {
        Self(index)
    }
}

impl From<Vertex> for u32 {
    #[inline]
    fn from(vertex: Vertex) -> Self {
        vertex.0
    }
}

#[derive(Default)]
pub(crate) struct Table<T>(Vec<T>);

impl<T: Default> Table<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Makes sure that there are `len` rows.
    pub fn grow(&mut self, len: usize) {
        if len > self.0.len() {
            self.0.resize_with(len, T::default);
        }
    }

    /// Sets a row, which may be new.
    pub fn put(&mut self, vertex: Vertex, row: T) {
        self.grow(vertex.index() + 1);
        self[vertex] = row;
    }
}

impl<T> Index<Vertex> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, vertex: Vertex) -> &T {
        &self.0[vertex.index()]
    }
}

impl<T> IndexMut<Vertex> for Table<T> {
    #[inline]
    fn index_mut(&mut self, vertex: Vertex) -> &mut T {
        &mut self.0[vertex.index()]
    }
}
