//! The nodes and groups that declare parts, and the short list that a closure's accesses are
//! checked against.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use depgraph_core::internal::Vertex;

use super::SharedScene;
use super::anchors::Anchor;
use super::journal::{Id, List, Slab, put};
use super::rows::{Role, Row};
use crate::transforms::Fields;
use crate::tree::{Hierarchy, SceneNode, TOP, prefetch_all};

/// From this many declarations on, one is found by a binary search.
const MANY: usize = 8;
/// Up to this many changes are made in a long list one by one. For more it is sorted anew.
const PATCHES: usize = 64;
/// So many of the nodes after the root of a written subtree are prefetched.
const JOINTS: u32 = 64;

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

    fn key(&self) -> (u64, bool) {
        (self.node.to_bits(), !self.fields.contains(Fields::BELOW))
    }

    fn is_single_write(&self) -> bool {
        self.role == Role::Write && !self.fields.contains(Fields::BELOW)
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
struct Closure {
    declarations: Vec<Declaration>,
    /// For the first scene nodes that it declares.
    hints: [Hint; 2],
    /// Whether it writes the subtree of the first.
    writes_subtree: bool,
    /// Whether it may have a write that is not of a subtree.
    has_single_write: bool,
    /// The anchor of its first write. It is only prefetched, so it may be out of date.
    written: Option<Id<Anchor>>,
}

/// Where a scene node's data is. It is only prefetched, so it may be out of date.
#[derive(Clone, Copy, Default)]
struct Hint {
    /// That of its handle.
    index: u32,
    /// [`TOP`] stands for no node.
    slot: u32,
    /// The parent's slot, if what comes from there is read.
    parent: u32,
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
        // A short list keeps the order of declaration. Closures that are alike then take the same
        // branches to search it, whichever handles they have.
        all.reverse();
        let few = if all.len() < MANY {
            Vec::from_iter(all.iter().map(|it| it.node))
        } else {
            Vec::new()
        };
        let first_place = |node| few.iter().position(|&it| it == node);
        all.sort_by_key(|it| (first_place(it.node), it.key()));
        let mut hints = [Hint::default(); 2];
        for (hint, alike) in hints.iter_mut().zip(all.chunk_by(|a, b| a.node == b.node)) {
            let (index, slot) =
                (alike[0].node.index() as u32, scene.find(alike[0].node).unwrap_or(TOP));
            let inherits = alike.iter().any(|it| it.fields.contains(Fields::INHERITED));
            *hint = Hint {
                index,
                slot,
                parent: if inherits { scene.tree().parent(slot) } else { TOP },
            };
        }
        let writes_subtree = all.first().is_some_and(|it| it.fields.contains(Fields::BELOW));
        let written = all.iter().find(|it| it.role == Role::Write).map(|it| it.anchor);
        let has_single_write = all.iter().any(Declaration::is_single_write);
        all.shrink_to_fit();
        let closure =
            Closure { declarations: all, hints, writes_subtree, has_single_write, written };
        put(&mut self.closures, user.index(), closure);
    }

    /// Whether so many changes are few, and leave the list long enough to be sorted by handle.
    pub fn is_quicker_to_patch(&self, user: Id<User>, changes: usize) -> bool {
        changes <= PATCHES && self.declarations(user.index() as u32).len() >= MANY + changes
    }

    /// Adds a declaration to such a list, or drops one like it.
    pub fn patch(&mut self, user: Id<User>, declaration: Declaration, add: bool) {
        let Closure { declarations: all, has_single_write, .. } = &mut self.closures[user.index()];
        if add {
            *has_single_write |= declaration.is_single_write();
            all.insert(all.partition_point(|it| it.key() <= declaration.key()), declaration);
        } else {
            let first = all.partition_point(|it| it.key() < declaration.key());
            let is_alike =
                |it: &Declaration| (it.fields, it.role) == (declaration.fields, declaration.role);
            all[first..]
                .iter()
                .position(is_alike)
                .into_iter()
                .for_each(|at| _ = all.remove(first + at));
        }
    }

    #[inline]
    pub fn writes_only_subtrees(&self, user: u32) -> bool {
        self.closures.get(user as usize).is_some_and(|it| !it.has_single_write)
    }

    /// Starts to load a closure's declarations, and gives the anchor of its first write.
    #[inline(always)]
    pub fn prefetch_writes(&self, user: u32) -> Option<Id<Anchor>> {
        let closure = self.closures.get(user as usize)?;
        prefetch_all(closure.declarations.as_ptr().cast::<[Declaration; 4]>());
        closure.written
    }

    /// Starts to load where the parts of the users `later` are, and the parts of the users `next`.
    #[inline]
    pub fn prefetch(&self, scene: SharedScene<'_>, [later, next]: [&[u32]; 2]) {
        let (closures, transforms, handles) =
            (&*self.closures, scene.transforms(), scene.hierarchy().handles());
        later.iter().for_each(|&user| prefetch_all(closures.as_ptr().wrapping_add(user as usize)));
        for closure in next.iter().filter_map(|&it| closures.get(it as usize)) {
            prefetch_all(closure.declarations.as_ptr().cast::<[Declaration; 4]>());
            for &Hint { index, slot, parent } in closure.hints.iter().filter(|it| it.slot != TOP) {
                handles.prefetch(index.into());
                transforms.prefetch_local(slot);
                transforms.prefetch_parent(slot);
                if parent != TOP {
                    transforms.prefetch_world(parent);
                }
            }
            if closure.writes_subtree {
                let Hint { index, slot, .. } = closure.hints[0];
                // A figure is mostly spawned in one go. Both tables have eight rows in a cache line.
                for joint in (0..=JOINTS).step_by(8) {
                    handles.prefetch((index + joint).into());
                    transforms.prefetch_root(slot + joint);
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
