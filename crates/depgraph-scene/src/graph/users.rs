//! The nodes and groups that declare parts, and each node's own list of declarations.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use depgraph_core::internal::Vertex;

use super::anchors::Anchor;
use super::journal::{Id, Slab, clear_log, put};
use super::rows::{Role, Row};
use crate::transforms::Fields;

/// From this many declarations on, one is found by a binary search.
const MANY: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct User {
    pub vertex: Vertex,
    pub group: Option<Id<User>>,
    /// How many of its rows are writes, writes of one node, wired plain reads, and own-world reads.
    pub writes: u32,
    pub single_writes: u32,
    pub wired_reads: u32,
    pub own_world_reads: u32,
    /// Whether the chains have it as a user with an own-world read.
    pub goes_last: bool,
    pub is_on_change: bool,
    pub is_kernel: bool,
    /// Whether this transaction has saved its declarations.
    is_saved: bool,
}

/// What a running node checks an access against.
pub(super) struct Declaration {
    /// Only a null subject has neither of these.
    pub anchor: Option<Id<Anchor>>,
    pub row: Option<Id<Row>>,
    pub fields: Fields,
    pub role: Role,
    /// The fields that the running node has written, if a sleeper may be waiting for them.
    written: AtomicU8,
}

impl Declaration {
    pub fn new(
        anchor: Option<Id<Anchor>>,
        row: Option<Id<Row>>,
        fields: Fields,
        role: Role,
    ) -> Self {
        Self { anchor, row, fields, role, written: AtomicU8::new(0) }
    }

    /// The pieces of a parallel loop may do this at once.
    #[inline]
    pub fn record(&self, fields: Fields) {
        if self.written.load(Relaxed) & fields.bits() != fields.bits() {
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

/// Those of a node's declarations that are of one anchor.
#[inline]
pub(super) fn declarations_of(
    all: &[Declaration],
    anchor: Option<Id<Anchor>>,
) -> impl Iterator<Item = &Declaration> + Clone {
    let near = if all.len() < MANY {
        all
    } else {
        let rest = &all[all.partition_point(|it| it.anchor < anchor)..];
        &rest[..rest.iter().take_while(|it| it.anchor == anchor).count()]
    };
    near.iter().filter(move |it| it.anchor == anchor && anchor.is_some())
}

#[derive(Default)]
pub(super) struct Users {
    pub slab: Slab<User>,
    /// By user, each list sorted by anchor. A group's is empty.
    declarations: Vec<Box<[Declaration]>>,
    /// The lists that this transaction has replaced.
    saved: Vec<(Id<User>, Box<[Declaration]>)>,
}

impl Users {
    pub fn add(&mut self, vertex: Vertex, group: Option<Id<User>>, is_on_change: bool) -> Id<User> {
        let (writes, single_writes, wired_reads, own_world_reads, goes_last, is_kernel, is_saved) =
            Default::default();
        let id = self.slab.add(User {
            vertex,
            group,
            writes,
            single_writes,
            wired_reads,
            own_world_reads,
            goes_last,
            is_on_change,
            is_kernel,
            is_saved,
        });
        put(&mut self.declarations, id.index(), Box::default());
        id
    }

    #[inline]
    pub fn declarations(&self, user: Id<User>) -> &[Declaration] {
        &self.declarations[user.index()]
    }

    /// Drops the declarations whose index `keep` refuses, and adds `new`.
    pub fn edit_declarations(
        &mut self,
        user: Id<User>,
        keep: impl Fn(usize) -> bool,
        mut new: Vec<Declaration>,
    ) {
        let kept = self.declarations(user).iter().enumerate().filter(|&(index, _)| keep(index));
        new.splice(
            ..0,
            kept.map(|(_, it)| Declaration::new(it.anchor, it.row, it.fields, it.role)),
        );
        new.sort_by_key(|declaration| declaration.anchor);
        let old = core::mem::replace(&mut self.declarations[user.index()], new.into());
        if !core::mem::replace(&mut self.slab[user].is_saved, true) {
            self.saved.push((user, old));
        }
    }

    /// The users whose declarations this transaction has edited.
    pub fn edited(&self) -> impl Iterator<Item = Id<User>> {
        self.saved.iter().map(|saved| saved.0)
    }

    pub fn finish(&mut self, is_accepted: bool) {
        for (user, old) in self.saved.drain(..) {
            self.slab[user].is_saved = false;
            if !is_accepted {
                self.declarations[user.index()] = old;
            }
        }
        clear_log(&mut self.saved);
        self.slab.finish(is_accepted);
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
