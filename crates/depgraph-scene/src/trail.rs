//! Who read, moved and computed what in an audited frame, and where those meet.

use alloc::{format, string::String, vec, vec::Vec};

use depgraph_core::storage::{BitSet, Lock, ones};
use depgraph_core::{Auditor, Fields, RunId, Words};

use crate::Scene;
use crate::dirty::Dirty;
use crate::tree::TOP;
use crate::watch::{ROTATION, SCALE, TRANSLATION, WORLD};

/// What one run did to some of the 64 slots from `64 * word` on.
#[derive(Clone, Copy)]
struct Step {
    word: usize,
    mask: u64,
    ticket: RunId,
    fields: Fields,
}

#[derive(Clone, Copy)]
pub(crate) enum Deed {
    Read,
    Moved,
    Computed,
}

/// It stays empty unless a graph's audit hands out tickets.
#[derive(Default)]
pub(crate) struct Trail {
    /// The writer that has the whole scene.
    pub holder: Option<RunId>,
    /// By deed. The lock is for the users of parts, and for a writer's pieces.
    steps: Lock<[Vec<Step>; 3]>,
}

impl Trail {
    /// Notes a deed of the holder's.
    #[inline]
    pub fn note(&self, deed: Deed, slot: u32, fields: Fields) {
        self.note_by(self.holder, deed, slot, fields);
    }

    #[inline]
    pub fn note_by(&self, ticket: Option<RunId>, deed: Deed, slot: u32, fields: Fields) {
        if let Some(ticket) = ticket {
            self.note_word(ticket, deed, (slot as usize / 64, 1 << (slot % 64)), fields);
        }
    }

    #[inline(never)]
    pub fn note_word(&self, ticket: RunId, deed: Deed, (word, mask): (usize, u64), fields: Fields) {
        self.steps.with(|steps| match steps[deed as usize].last_mut() {
            Some(last) if (last.word, last.ticket, last.fields) == (word, ticket, fields) => {
                last.mask |= mask
            }
            _ => steps[deed as usize].push(Step { word, mask, ticket, fields }),
        });
    }

    /// For despawned slots, which other nodes may get.
    pub fn forget(&self, slots: &[u32], room: usize) {
        self.steps.with(|steps| {
            if steps.iter().any(|steps| !steps.is_empty()) {
                let mut gone = BitSet::default();
                gone.grow(room);
                slots.iter().for_each(|&slot| gone.insert(slot as usize));
                steps.iter_mut().flatten().for_each(|step| step.mask &= !gone.word(step.word));
            }
        });
    }
}

impl Scene {
    /// Goes through the frame's trail, and ends it.
    pub(crate) fn audit_trail(&self, auditor: &mut Auditor<'_>) {
        let [mut reads, mut moves, mut computed] = self.watch.trail.steps.with(core::mem::take);
        moves.sort_unstable_by_key(|step| (step.word, step.ticket));
        reads.sort_by_key(|step| step.ticket);
        for read in &reads {
            ones(read.mask).for_each(|bit| {
                self.audit_read(read, (read.word * 64 + bit) as u32, &moves, auditor)
            });
        }
        self.audit_computing(&mut computed, &mut moves, auditor);
        reads.retain(|read| auditor.is_asleep_since(read.ticket));
        moves.clear();
        computed.clear();
        self.watch.trail.steps.with(|steps| *steps = [reads, moves, computed]);
    }

    /// The moves of what a read of `slot` covers, with the slot that each moved.
    fn movers<'a>(
        &'a self,
        slot: u32,
        fields: Fields,
        moves: &'a [Step],
    ) -> impl Iterator<Item = (RunId, u32)> + Clone + 'a {
        let above = move |&slot: &u32| {
            Some(self.tree.parent(slot))
                .filter(|&it| it != TOP && fields.contains(Fields::INHERITED))
        };
        core::iter::successors(Some(slot), above).flat_map(move |moved| {
            let word = moved as usize / 64;
            let near = moves[moves.partition_point(|it| it.word < word)..]
                .iter()
                .take_while(move |it| it.word == word);
            let hits = near.filter(move |it| {
                it.mask >> (moved % 64) & 1 != 0 && (moved != slot || it.fields.intersects(fields))
            });
            hits.map(move |it| (it.ticket, moved))
        })
    }

    fn audit_read(&self, read: &Step, slot: u32, moves: &[Step], auditor: &mut Auditor<'_>) {
        let movers = self.movers(slot, read.fields, moves);
        if !movers.clone().any(|(mover, _)| mover.is_by_same_node(read.ticket)) {
            for (mover, moved) in movers.filter(|&(mover, _)| mover > read.ticket) {
                auditor
                    .read_then_moved(read.ticket, mover, || self.words(read.fields, slot, moved));
            }
        }
    }

    /// Replays the frame, to find the worlds that one node computed, another moved, and are clean.
    fn audit_computing(
        &self,
        computed: &mut [Step],
        moves: &mut [Step],
        auditor: &mut Auditor<'_>,
    ) {
        if computed.is_empty() {
            return;
        }
        let (mut outdated, mut fresh, mut moved) =
            (Dirty::default(), BitSet::default(), Dirty::default());
        outdated.grow(self.tree.len());
        outdated.touched.insert_all(&self.dirty.touched);
        outdated.spread(&self.tree);
        outdated.stale.insert_all(&self.dirty.stale);
        fresh.grow(self.tree.len());
        moved.grow(self.tree.len());
        computed.sort_by_key(|step| step.ticket);
        moves.sort_by_key(|step| step.ticket);
        let (mut computed, mut by) = (computed.iter().peekable(), vec![None; self.tree.len()]);
        for own in moves.chunk_by(|a, b| a.ticket == b.ticket) {
            while let Some(step) = computed.next_if(|step| step.ticket < own[0].ticket) {
                fresh.insert_word(step.word, step.mask);
                ones(step.mask).for_each(|bit| by[step.word * 64 + bit] = Some(step.ticket));
            }
            own.iter().for_each(|step| moved.touched.insert_word(step.word, step.mask));
            moved.spread(&self.tree);
            let mut last = None;
            for (word, mask) in moved.stale.words() {
                for slot in ones(mask & fresh.word(word) & !outdated.stale.word(word))
                    .map(|bit| word * 64 + bit)
                {
                    if let Some(first) =
                        by[slot].filter(|&first| last.replace(first) != Some(first))
                    {
                        let top = core::iter::successors(Some(slot as u32), |&it| {
                            Some(self.tree.parent(it))
                        });
                        let top = top.take_while(|&it| moved.stale.contains(it as usize)).last();
                        let words = || self.words(WORLD, slot as u32, top.unwrap_or(TOP));
                        auditor.computed_then_moved(first, own[0].ticket, words);
                    }
                }
                fresh.remove_word(word, mask);
            }
            moved.stale.clear();
        }
    }

    fn words(&self, fields: Fields, read: u32, moved: u32) -> Words {
        let moved =
            if moved == read { "it".into() } else { format!("its ancestor {}", self.label(moved)) };
        Words { read: self.part_in_words(fields, read), moved }
    }

    pub(crate) fn part_in_words(&self, fields: Fields, slot: u32) -> String {
        let part = match (fields.contains(Fields::INHERITED), fields & Fields::OWN) {
            (false, TRANSLATION) => "translation",
            (false, ROTATION) => "rotation",
            (false, SCALE) => "scale",
            (false, _) => "local",
            (true, TRANSLATION) => "position",
            (true, Fields::OWN) => "world",
            (true, own) if own.is_empty() => "parent's world",
            (true, _) => "orientation",
        };
        format!("the {part} of {}", self.label(slot))
    }
}
