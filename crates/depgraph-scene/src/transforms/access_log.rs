//! Who read, moved and computed what in an audited frame.

use alloc::vec::Vec;

use depgraph_core::internal::RunId;
use depgraph_core::internal::{BitSet, Lock};

use super::Fields;

/// What one run did to some of the 64 slots from `64 * word` on.
#[derive(Clone, Copy)]
pub(crate) struct LogEntry {
    pub word: usize,
    pub mask: u64,
    pub run: RunId,
    pub fields: Fields,
}

#[derive(Clone, Copy)]
pub(crate) enum AccessKind {
    Read,
    Moved,
    Computed,
}

/// It stays empty unless a graph's audit numbers the runs.
#[derive(Default)]
pub(crate) struct AccessLog {
    /// The writer that has the whole scene.
    pub(super) holder: Option<RunId>,
    /// By kind. The lock is for the users of parts, and for a writer's pieces.
    entries: Lock<[Vec<LogEntry>; 3]>,
}

impl AccessLog {
    /// Exchanges the entries, by kind, for others.
    pub fn replace(&self, entries: [Vec<LogEntry>; 3]) -> [Vec<LogEntry>; 3] {
        self.entries.with(|own| core::mem::replace(own, entries))
    }

    #[inline]
    pub fn holder(&self) -> Option<RunId> {
        self.holder
    }

    /// Notes an access of the holder's.
    #[inline]
    pub fn note(&self, kind: AccessKind, slot: u32, fields: Fields) {
        self.note_by(self.holder, kind, slot, fields);
    }

    #[inline]
    pub fn note_by(&self, run: Option<RunId>, kind: AccessKind, slot: u32, fields: Fields) {
        if let Some(run) = run {
            self.note_word(run, kind, (slot as usize / 64, 1 << (slot % 64)), fields);
        }
    }

    #[inline(never)]
    pub fn note_word(
        &self,
        run: RunId,
        kind: AccessKind,
        (word, mask): (usize, u64),
        fields: Fields,
    ) {
        self.entries.with(|entries| match entries[kind as usize].last_mut() {
            Some(last) if (last.word, last.run, last.fields) == (word, run, fields) => {
                last.mask |= mask
            }
            _ => entries[kind as usize].push(LogEntry { word, mask, run, fields }),
        });
    }

    /// For despawned slots, which other nodes may get.
    pub fn forget(&mut self, slots: &[u32], room: usize) {
        let entries = self.entries.get_mut();
        if entries.iter().any(|entries| !entries.is_empty()) {
            let mut gone = BitSet::default();
            gone.grow(room);
            slots.iter().for_each(|&slot| gone.insert(slot as usize));
            entries.iter_mut().flatten().for_each(|entry| entry.mask &= !gone.word(entry.word));
        }
    }
}
