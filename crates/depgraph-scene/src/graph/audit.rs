//! Finding where the reads, moves and computed worlds of an audited frame meet.

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use depgraph_core::Item;

use depgraph_core::internal::{Auditor, RunId, Words};
use depgraph_core::internal::{BitSet, ones};

use crate::scene::Scene;
use crate::transforms::{AccessLog, Dirty, Fields, LogEntry};
use crate::tree::{SceneNode, TOP, Tree};

pub(super) struct Audit<'s> {
    scene: &'s Scene,
    tree: &'s Tree,
    log: &'s AccessLog,
    /// The reads and the moves.
    by_run: [Vec<LogEntry>; 2],
}

impl<'s> Audit<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self {
            scene,
            tree: scene.hierarchy().tree(),
            log: scene.transforms().log(),
            by_run: Default::default(),
        }
    }

    /// Goes through the frame's log, and ends it.
    pub fn run(mut self, auditor: &mut dyn Auditor) {
        let [mut reads, mut moves, mut computed] = self.log.replace(Default::default());
        moves.sort_unstable_by_key(|step| (step.word, step.run));
        reads.sort_by_key(|step| step.run);
        self.by_run = [reads.clone(), moves.clone()];
        self.by_run[1].sort_by_key(|step| step.run);
        moves.retain(|step| auditor.is_of_this_frame(step.run));
        for read in &reads {
            ones(read.mask).for_each(|bit| {
                self.audit_read(read, (read.word * 64 + bit) as u32, &moves, auditor)
            });
        }
        self.audit_computing(&mut computed, &mut moves, auditor);
        reads.retain(|read| auditor.is_asleep_since(read.run));
        moves.clear();
        moves.extend(self.by_run[1].iter().filter(|step| auditor.is_asleep_since(step.run)));
        computed.clear();
        self.log.replace([reads, moves, computed]);
    }

    /// The moves of what a read of `slot` covers, with the slot that each moved.
    fn movers<'a>(
        &'a self,
        slot: u32,
        fields: Fields,
        moves: &'a [LogEntry],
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
            hits.map(move |it| (it.run, moved))
        })
    }

    fn audit_read(
        &self,
        read: &LogEntry,
        slot: u32,
        moves: &[LogEntry],
        auditor: &mut dyn Auditor,
    ) {
        let movers = self.movers(slot, read.fields, moves);
        if !movers.clone().any(|(mover, _)| mover.is_by_same_node(read.run)) {
            for (mover, moved) in movers.filter(|&(mover, _)| mover > read.run) {
                auditor.read_then_moved(read.run, mover, &|| {
                    self.words([read.run, mover], read.fields, slot, moved)
                });
            }
        }
    }

    /// Replays the frame, to find the worlds that one node computed, another moved, and are clean.
    fn audit_computing(
        &self,
        computed: &mut [LogEntry],
        moves: &mut [LogEntry],
        auditor: &mut dyn Auditor,
    ) {
        if computed.is_empty() {
            return;
        }
        let (mut outdated, mut fresh, mut dirty) =
            (self.scene.transforms().dirty().clone(), BitSet::default(), Dirty::default());
        let outdated = outdated.spread_stale(self.tree);
        fresh.grow(self.tree.len());
        dirty.grow(self.tree.len());
        computed.sort_by_key(|step| step.run);
        moves.sort_by_key(|step| step.run);
        let (mut computed, mut by) = (computed.iter().peekable(), vec![None; self.tree.len()]);
        for own in moves.chunk_by(|a, b| a.run == b.run) {
            while let Some(step) = computed.next_if(|step| step.run < own[0].run) {
                fresh.insert_word(step.word, step.mask);
                ones(step.mask).for_each(|bit| by[step.word * 64 + bit] = Some(step.run));
            }
            own.iter().for_each(|step| dirty.touch_word(step.word, step.mask));
            let moved = dirty.spread_stale(self.tree);
            let mut last = None;
            for (word, mask) in moved.words() {
                for slot in
                    ones(mask & fresh.word(word) & !outdated.word(word)).map(|bit| word * 64 + bit)
                {
                    if let Some(first) =
                        by[slot].filter(|&first| last.replace(first) != Some(first))
                    {
                        let top = core::iter::successors(Some(slot as u32), |&it| {
                            Some(self.tree.parent(it))
                        });
                        let top = top.take_while(|&it| moved.contains(it as usize)).last();
                        let words = || {
                            self.words(
                                [first, own[0].run],
                                Fields::WORLD,
                                slot as u32,
                                top.unwrap_or(TOP),
                            )
                        };
                        auditor.computed_then_moved(first, own[0].run, &words);
                    }
                }
                fresh.remove_word(word, mask);
            }
            moved.clear();
        }
    }

    /// The parts that a run has read or written, if they are few and still there.
    fn uses(&self, run: RunId) -> Option<Vec<(Item, u8, bool)>> {
        const FEW: usize = 8;
        let mut found = BTreeMap::new();
        for (entries, is_write) in self.by_run.iter().zip([false, true]) {
            let own = &entries[entries.partition_point(|it| it.run < run)..];
            for entry in own.iter().take_while(|it| it.run == run) {
                for bit in ones(entry.mask) {
                    let fields = if is_write { entry.fields & Fields::OWN } else { entry.fields };
                    *found.entry((is_write, entry.word * 64 + bit)).or_insert(fields) |= fields;
                    if found.len() > FEW {
                        return None;
                    }
                }
            }
        }
        let parts =
            found.into_iter().filter(|it| !it.1.is_empty()).map(|((is_write, slot), fields)| {
                let named = [
                    Fields::TRANSLATION,
                    Fields::ROTATION,
                    Fields::SCALE,
                    Fields::OWN,
                    Fields::INHERITED,
                    Fields::POSITION,
                    Fields::ORIENTATION,
                ];
                let fields =
                    named.into_iter().find(|it| it.contains(fields)).unwrap_or(Fields::WORLD);
                (self.scene.hierarchy().node(slot as u32).into(), fields.bits(), is_write)
            });
        Some(parts.collect())
    }

    fn words(&self, runs: [RunId; 2], fields: Fields, read: u32, moved: u32) -> Words {
        let moved = if moved == read {
            "it".into()
        } else {
            format!("its ancestor {}", self.scene.label(moved))
        };
        let read =
            format!("the {}", part_in_words(self.scene, fields, self.scene.hierarchy().node(read)));
        Words { read, moved, uses: runs.map(|run| self.uses(run)) }
    }
}

pub(super) fn part_name(fields: Fields) -> &'static str {
    match (fields.contains(Fields::INHERITED), fields & Fields::OWN) {
        (false, Fields::TRANSLATION) => "translation",
        (false, Fields::ROTATION) => "rotation",
        (false, Fields::SCALE) => "scale",
        (false, _) if fields.contains(Fields::BELOW) => "subtree",
        (false, _) => "local",
        (true, Fields::TRANSLATION) => "position",
        (true, Fields::OWN) => "world",
        (true, own) if own.is_empty() => "parent's world",
        (true, _) => "orientation",
    }
}

pub(super) fn part_in_words(scene: &Scene, fields: Fields, node: SceneNode) -> String {
    format!(
        "{} of {}",
        part_name(fields),
        scene.slot(node).map_or_else(|_| format!("{node:?}"), |slot| scene.label(slot))
    )
}
