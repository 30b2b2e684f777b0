//! The nodes and groups that declare parts, and the short list that a closure's accesses are
//! checked against.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use depgraph_core::internal::{Vertex, prefetch};

use super::anchors::Anchor;
use super::journal::{Id, List, Slab, put};
use super::rows::{Role, Row};
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// From this many declarations on, one is found by a binary search.
const MANY: usize = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct User {
    pub vertex: Vertex,
    pub group: Option<Id<User>>,
    /// A node's own rows, the newest first.
    pub rows: List<Row>,
    /// How many of its rows are writes, wired plain reads, and own-world reads.
    pub writes: u32,
    pub wired_reads: u32,
    pub own_world_reads: u32,
    /// Whether the chains have it as a user with an own-world read.
    pub goes_last: bool,
    pub is_on_change: bool,
    pub is_kernel: bool,
    /// Whether it is a node whose writes are all of subtrees.
    pub writes_only_subtrees: bool,
}

/// A copy of what a running closure needs of one of its rows.
pub(super) struct Declaration {
    pub node: SceneNode,
    pub anchor: Id<Anchor>,
    pub fields: Fields,
    pub role: Role,
    /// The fields that the running node has written, if a sleeper may be waiting for them.
    written: AtomicU8,
}

impl Clone for Declaration {
    fn clone(&self) -> Self {
        Self { written: self.written.load(Relaxed).into(), ..*self }
    }
}

impl Declaration {
    pub fn new(node: SceneNode, &Row { anchor, fields, role, .. }: &Row) -> Self {
        Self { node, anchor, fields, role, written: AtomicU8::new(0) }
    }

    /// The pieces of a parallel loop may do this at once.
    #[inline]
    pub fn record(&self, fields: Fields) {
        if fields == self.fields & Fields::OWN {
            self.written.store(fields.bits(), Relaxed);
        } else if self.written.load(Relaxed) & fields.bits() != fields.bits() {
            self.written.fetch_or(fields.bits(), Relaxed);
        }
    }

    #[inline]
    pub fn take_written(&self) -> Fields {
        let bits = self.written.load(Relaxed);
        self.written.store(0, Relaxed);
        Fields::from_bits_retain(bits)
    }
}

/// Those of a closure's declarations that are of one scene node.
#[inline(always)]
pub(super) fn declarations_of(
    all: &[Declaration],
    node: SceneNode,
) -> impl Iterator<Item = &Declaration> {
    let near = if all.len() < MANY { all } else { search(all, node) };
    near.iter().filter(move |it| it.node == node)
}

#[inline(never)]
fn search(all: &[Declaration], node: SceneNode) -> &[Declaration] {
    let rest = &all[all.partition_point(|it| it.node.to_bits() < node.to_bits())..];
    &rest[..rest.iter().take_while(|it| it.node == node).count()]
}

#[derive(Clone, Default)]
pub(super) struct Users {
    pub slab: Slab<User>,
    /// By user, as of the last accepted transaction. Only closures have any.
    declarations: Vec<Box<[Declaration]>>,
}

impl Users {
    #[inline]
    pub fn declarations(&self, user: Id<User>) -> &[Declaration] {
        self.declarations.get(user.index()).map_or(&[], |all| all)
    }

    pub fn set_declarations(&mut self, user: Id<User>, mut all: Vec<Declaration>) {
        if !all.is_empty() || !self.declarations(user).is_empty() {
            all.sort_by_key(|declaration| declaration.node.to_bits());
            put(&mut self.declarations, user.index(), all.into());
        }
    }

    /// Starts to load where a user's declarations are.
    #[inline(always)]
    pub fn prefetch_list(&self, user: Id<User>) {
        prefetch(self.declarations.as_ptr().wrapping_add(user.index()));
    }
}

impl Index<Id<User>> for Users {
    type Output = User;

    #[inline]
    fn index(&self, id: Id<User>) -> &User {
        &self.slab[id]
    }
}

impl IndexMut<Id<User>> for Users {
    #[inline]
    fn index_mut(&mut self, id: Id<User>) -> &mut User {
        &mut self.slab[id]
    }
}
