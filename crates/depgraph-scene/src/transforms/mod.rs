//! Each slot's local and world, which worlds are out of date, and who must hear of a change.

mod access_log;
mod bulk;
mod bulk_parallel;
mod clean;
mod column;
mod dirty;
mod fields;
mod placing;
mod shared;
mod slot_state;
mod tracker;
mod watch;

use alloc::{format, vec::Vec};

use depgraph_core::internal::{BitSet, RunId, Workers};
use depgraph_core::{Error, ErrorKind};

use crate::kernel::{InstructionSet, Local, Passes, World};
use crate::math::Transform;
use crate::tree::{Hierarchy, Tree, prefetch_all};
pub(crate) use access_log::{AccessKind, AccessLog, LogEntry};
use column::Column;
pub(crate) use dirty::Dirty;
pub(crate) use fields::Fields;
pub(crate) use shared::{Shared, SubtreeRoot};
pub use tracker::{Changes, Tracker};
pub(crate) use tracker::{Subscription, Trackers};
pub(crate) use watch::Watch;

pub(crate) struct Transforms {
    locals: Column<Local>,
    worlds: Column<World>,
    dirty: Dirty,
    shared: shared::SharedFlags,
    watch: Watch,
    trackers: Trackers,
    instruction_set: InstructionSet,
    workers: Workers,
    computed: u64,
    /// Where [`clean_some`](Self::clean_some) goes on.
    cursor: usize,
    /// Those of the last bulk write on all workers.
    runs: Vec<bulk_parallel::Run>,
    /// These three are kept only for their memory.
    scratch: Vec<u32>,
    passes: Passes,
    wanted: placing::Wanted,
}

impl Default for Transforms {
    fn default() -> Self {
        let (dirty, shared, watch, trackers, instruction_set, workers) = Default::default();
        let (computed, cursor, scratch, runs, passes, wanted) = Default::default();
        let (locals, worlds) =
            (Column::new(Transform::IDENTITY.into()), Column::new(World::IDENTITY));
        Self {
            locals,
            worlds,
            dirty,
            shared,
            watch,
            trackers,
            instruction_set,
            workers,
            computed,
            cursor,
            scratch,
            runs,
            passes,
            wanted,
        }
    }
}

impl Transforms {
    #[inline]
    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    /// As they were last computed.
    #[inline]
    pub fn worlds(&self) -> &[World] {
        &self.worlds
    }

    pub fn dirty(&self) -> &Dirty {
        &self.dirty
    }

    /// At least the slots whose locals were written since the set was last cleared, as of the last
    /// spread. It is `None` until [`collect_written`](Self::collect_written) is called.
    pub fn written(&self) -> Option<&BitSet> {
        self.dirty.written.as_ref()
    }

    /// Brings that set up to date, for the caller to read and clear.
    pub fn collect_written(&mut self, tree: &Tree) -> &mut BitSet {
        self.merge_flags(tree);
        self.dirty.spread(tree);
        let written = self.dirty.written.get_or_insert_default();
        written.grow(tree.len());
        written
    }

    pub fn is_clean(&self) -> bool {
        self.dirty.is_clean() && !self.shared.is_used()
    }

    pub fn watch(&self) -> &Watch {
        &self.watch
    }

    pub fn watch_mut(&mut self) -> &mut Watch {
        &mut self.watch
    }

    #[inline]
    pub fn log(&self) -> &AccessLog {
        &self.watch.log
    }

    /// Names the audited writer that has the whole scene.
    pub fn set_holder(&mut self, hierarchy: &Hierarchy, holder: Option<RunId>, rank: u64) {
        self.watch.set_mover(hierarchy.nodes(), rank);
        self.watch.log.holder = holder;
    }

    pub fn trackers(&self) -> &Trackers {
        &self.trackers
    }

    pub fn trackers_mut(&mut self) -> &mut Trackers {
        &mut self.trackers
    }

    pub fn set_workers(&mut self, workers: &Workers) {
        if self.workers != *workers {
            self.workers = workers.clone();
        }
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }

    pub fn set_instruction_set(&mut self, instruction_set: InstructionSet) -> Result<(), Error> {
        if !instruction_set.is_supported() {
            let message = format!("this processor has no {instruction_set}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.instruction_set = instruction_set;
        Ok(())
    }

    /// Takes another's transforms, and keeps its own trackers and workers. Both have merged their flags.
    pub fn copy_from(&mut self, other: &Self) {
        self.locals.copy_from(&other.locals);
        self.worlds.copy_from(&other.worlds);
        self.dirty.clone_from(&other.dirty);
        self.watch.copy_from(&other.watch);
        self.shared.clear_roots();
        (self.computed, self.cursor) = (other.computed, other.cursor);
    }

    /// The way to a local for every single setter, so that none can forget the dirty flag.
    #[inline(always)]
    pub fn touch(&mut self, slot: u32, fields: Fields) -> &mut Local {
        self.dirty.touch(slot);
        self.note_move(slot, fields);
        &mut self.locals[slot as usize]
    }

    /// Exchanges some fields of a slot's local for those of another, and wakes nobody.
    pub fn swap_fields(&mut self, slot: u32, fields: Fields, other: &mut Local) {
        self.dirty.touch(slot);
        let own = &mut self.locals[slot as usize];
        (*own, *other) = (fields.choose(other, own), *own);
    }

    /// Starts to load what computing a slot's world, or its children's, will need.
    #[inline]
    pub fn prefetch(&self, slot: u32) {
        prefetch_all(self.locals.as_ptr().wrapping_add(slot as usize));
        prefetch_all(self.worlds.as_ptr().wrapping_add(slot as usize));
    }

    /// Tells the graph of a move.
    #[inline]
    pub fn note_move(&mut self, slot: u32, fields: Fields) {
        self.watch.note(slot as usize / 64, 1 << (slot % 64), fields);
    }

    /// Stores a new node, dirty, in a hole or in the next slot at the end.
    pub fn add(&mut self, slot: u32, local: Local) {
        if let Some(hole) = self.locals.get_mut(slot as usize) {
            *hole = local;
        } else {
            self.locals.push(local);
            self.worlds.push(World::IDENTITY);
            self.dirty.grow(self.locals.len());
        }
        self.dirty.touch(slot);
    }

    /// Forgets the slots of a subtree, whose root comes first, before the hierarchy does.
    pub fn remove(&mut self, hierarchy: &Hierarchy, subtree: &[u32]) {
        self.note_move(subtree[0], Fields::all());
        self.watch.keep_notes(hierarchy.nodes());
        self.watch.log.forget(subtree, self.locals.len());
        self.trackers.despawned(subtree, hierarchy.nodes());
        for &slot in subtree {
            self.dirty.forget(slot);
            self.watch.set(slot, false);
        }
    }
}
