//! A dense table with a row for each vertex.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};

/// A node, group, atom or hidden helper. Indices are reused, so they never order anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vertex(pub(crate) u32);

impl Vertex {
    /// One that no graph has.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(crate) fn index(self) -> usize {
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

/// Rows come in pages, so growing never copies a table, and wastes less than a page.
///
/// Small rows want long pages: neighbours in the table then share pages of memory too.
#[derive(Default)]
pub(crate) struct Table<T, const PAGE: usize = 256> {
    pages: Vec<Box<[T; PAGE]>>,
    len: usize,
}

super::clone_by_fields!(Table<T, PAGE> where [T: Clone, const PAGE: usize]: pages, len);

impl<T: Default, const PAGE: usize> Table<T, PAGE> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// A table with a row for each of this one's.
    pub fn map<U: Default>(&self, mut row: impl FnMut(&T) -> U) -> Table<U, PAGE> {
        let page = |page: &[T]| page.iter().map(&mut row).collect::<Box<[U]>>().try_into().ok();
        Table {
            pages: self.pages.iter().map(|it| &it[..]).filter_map(page).collect(),
            len: self.len,
        }
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + use<T, PAGE> {
        (0..self.len as u32).map(Vertex)
    }

    pub fn into_rows(self) -> impl Iterator<Item = T> {
        self.pages.into_iter().flat_map(|page| (page as Box<[T]>).into_vec())
    }

    /// Makes sure that there are `len` rows.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        self.len = self.len.max(len);
        while self.pages.len() * PAGE < len {
            self.add_page();
        }
    }

    #[cold]
    fn add_page(&mut self) {
        // Built on the heap, since a page may be too large for a fiber's stack.
        let rows: Box<[T]> = (0..PAGE).map(|_| T::default()).collect();
        self.pages.extend(rows.try_into().ok());
    }

    /// Sets a row, which may be new.
    #[inline]
    pub fn put(&mut self, vertex: Vertex, row: T) {
        self.grow(vertex.index() + 1);
        self[vertex] = row;
    }

    /// A row, or the default past the end: for a table that grows only when it is used.
    #[inline(always)]
    pub fn get_or_default(&self, vertex: Vertex) -> T
    where
        T: Copy,
    {
        if vertex.index() / PAGE < self.pages.len() { self[vertex] } else { T::default() }
    }

    /// Starts to load a row of such a table.
    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        if vertex.index() / PAGE < self.pages.len() {
            super::prefetch(&self[vertex]);
        }
    }

    /// Sets a row of such a table.
    #[inline]
    pub fn put_sparingly(&mut self, vertex: Vertex, row: T)
    where
        T: Copy + PartialEq,
    {
        if row != self.get_or_default(vertex) {
            self.put(vertex, row);
        }
    }
}

impl<T, const PAGE: usize> Index<Vertex> for Table<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, vertex: Vertex) -> &T {
        &self.pages[vertex.index() / PAGE][vertex.index() % PAGE]
    }
}

impl<T, const PAGE: usize> IndexMut<Vertex> for Table<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, vertex: Vertex) -> &mut T {
        &mut self.pages[vertex.index() / PAGE][vertex.index() % PAGE]
    }
}
