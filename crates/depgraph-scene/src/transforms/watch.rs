//! Noting which of the nodes that a graph has declared were moved by someone else.

use alloc::vec::Vec;

use depgraph_core::internal::{BitSet, ones};

use super::{AccessKind, AccessLog, Fields};
use crate::tree::SceneNode;

#[derive(Default)]
pub(crate) struct Watch {
    /// The declared slots and their ancestors.
    watched: BitSet,
    moved: BitSet,
    /// By slot, for the members of `moved`.
    fields: Vec<Fields>,
    /// Each with its mover.
    listed: Vec<(SceneNode, Fields, u64)>,
    /// While frames are recorded, the rank in creation of the graph node that has the scene.
    mover: u64,
    pub(super) log: AccessLog,
}

impl Watch {
    /// The access log stays this one's own.
    pub fn copy_from(&mut self, other: &Self) {
        self.watched.clone_from(&other.watched);
        self.moved.clone_from(&other.moved);
        self.fields.clone_from(&other.fields);
        self.listed.clone_from(&other.listed);
    }

    pub fn is_watched(&self, slot: u32) -> bool {
        self.watched.contains(slot as usize)
    }

    pub fn set(&mut self, slot: u32, is_watched: bool) {
        let slot = slot as usize;
        if !is_watched {
            self.watched.remove(slot);
            return;
        }
        self.watched.grow(slot + 1);
        self.moved.grow(slot + 1);
        self.fields.resize(self.fields.len().max(slot + 1), Fields::empty());
        self.watched.insert(slot);
    }

    /// Notes a write to some of the 64 slots from `64 * word` on.
    #[inline]
    pub fn note(&mut self, word: usize, mask: u64, fields: Fields) {
        if let Some(holder) = self.log.holder {
            self.log.note_word(holder, AccessKind::Moved, (word, mask), fields);
        }
        let hits = mask & self.watched.word(word);
        if hits != 0 {
            self.note_hits(word, hits, fields);
        }
    }

    #[inline(never)]
    fn note_hits(&mut self, word: usize, hits: u64, fields: Fields) {
        self.moved.insert_word(word, hits);
        ones(hits).for_each(|bit| self.fields[word * 64 + bit] |= fields);
    }

    /// Turns the notes into handles. Due before any node leaves its slot.
    #[inline]
    pub fn keep_notes(&mut self, nodes: &[SceneNode]) {
        if !self.moved.is_empty() {
            let note =
                |slot: usize| (nodes[slot], core::mem::take(&mut self.fields[slot]), self.mover);
            self.listed.extend(self.moved.iter().map(note));
            self.moved.clear();
        }
    }

    #[inline]
    pub fn set_mover(&mut self, nodes: &[SceneNode], mover: u64) {
        if mover != self.mover {
            self.keep_notes(nodes);
            self.mover = mover;
        }
    }

    /// Hands over what has been noted.
    pub fn drain(&mut self, nodes: &[SceneNode], mut each: impl FnMut(SceneNode, Fields, u64)) {
        self.listed.drain(..).for_each(|(node, fields, mover)| each(node, fields, mover));
        self.moved.iter().for_each(|slot| {
            each(nodes[slot], core::mem::take(&mut self.fields[slot]), self.mover)
        });
        self.moved.clear();
    }
}
