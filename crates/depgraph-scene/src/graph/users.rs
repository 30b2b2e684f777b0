//! The nodes and groups that declare parts, and the short list that a closure's accesses are
//! checked against.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use depgraph_core::internal::{Vertex, prefetch};

use super::anchors::Anchor;
use super::journal::{Id, List, Slab, put};
use super::rows::{Role, Row};
use crate::transforms::{Fields, Shared};
use crate::tree::{Hierarchy, SceneNode, TOP, prefetch_all};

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

/// Those of a closure's declarations that are of one scene node. A write of its subtree comes first.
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

/// What a frame needs of a user that is a closure, as of the last transaction that edited it.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Closure {
    declarations: Box<[Declaration]>,
    /// For the first scene nodes that it declares: the slot, and the parent's if it reads what comes
    /// from there. [`TOP`] stands for none. They are only prefetched, so they may be out of date.
    slots: [[u32; 2]; 2],
}

#[derive(Clone, Default)]
pub(super) struct Users {
    pub slab: Slab<User>,
    /// By user, as far as the last closure.
    closures: Vec<Closure>,
}

impl Users {
    #[inline(always)]
    pub fn declarations(&self, user: u32) -> &[Declaration] {
        self.closures.get(user as usize).map_or(&[], |it| &it.declarations)
    }

    pub fn set_declarations(
        &mut self,
        user: Id<User>,
        mut all: Vec<Declaration>,
        scene: &Hierarchy,
    ) {
        if all.is_empty() && self.declarations(user.index() as u32).is_empty() {
            return;
        }
        all.sort_by_key(|it| (it.node.to_bits(), !it.fields.contains(Fields::BELOW)));
        let mut slots = [[TOP; 2]; 2];
        for (slots, alike) in slots.iter_mut().zip(all.chunk_by(|a, b| a.node == b.node)) {
            let slot = scene.find(alike[0].node).unwrap_or(TOP);
            let inherits = alike.iter().any(|it| it.fields.contains(Fields::INHERITED));
            *slots = [slot, if inherits { scene.tree().parent(slot) } else { TOP }];
        }
        put(&mut self.closures, user.index(), Closure { declarations: all.into(), slots });
    }

    /// Starts to load where the parts of the users `later` are, and the parts of the users `next`.
    #[inline]
    pub fn prefetch(&self, transforms: Shared<'_>, [later, next]: [&[u32]; 2]) {
        let closures = self.closures.as_slice();
        later.iter().for_each(|&user| prefetch(closures.as_ptr().wrapping_add(user as usize)));
        for Closure { declarations, slots } in
            next.iter().filter_map(|&it| closures.get(it as usize))
        {
            prefetch_all(declarations.as_ptr().cast::<[Declaration; 3]>());
            for &[slot, parent] in slots.iter().filter(|it| it[0] != TOP) {
                transforms.prefetch_local(slot);
                transforms.prefetch_parent(slot);
                if parent != TOP {
                    transforms.prefetch_world(parent);
                }
            }
        }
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
