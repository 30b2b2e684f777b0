//! Counting what the programs really reach, so that the test cannot go hollow.

use std::collections::BTreeMap;
use std::fmt::Debug;

/// Each of these must happen, and not only be tried.
const FEATURES: &str = "\
    edit: Node, edit: Atom, edit: Previous, edit: Loop, edit: CloseLoop, edit: FixedStep, \
    edit: Batch, edit: Depend, edit: Undepend, edit: DependFeedback, edit: UndependFeedback, \
    edit: SetCaller, edit: Declare, edit: Undeclare, edit: Join, edit: Remove, edit: RemoveAtom, \
    edit: MarkDirty, edit: Lock, edit: Unlock, edit: Advance, edit: Replay, \
    frame: Node, frame: Batch, frame: Depend, frame: Declare, frame: Remove, frame: MarkDirty, \
    frame: Lock, frame: Unlock, frame: Nudge, frame: Previous, frame: CloseLoop, frame: Join, \
    tick: Node, tick: Batch, tick: Depend, tick: Declare, tick: Remove, tick: MarkDirty, \
    tick: Lock, tick: Nudge, tick: Previous, tick: CloseLoop, stop, stop with outer edits, \
    steps take turns, edit of what has just gone, a writer's own edit, \
        resumed after a tick's edits, at once: MarkDirty, at once: Lock, at once: Unlock, at once: Remove, at once: Advance, \
    error: Cycle, error: Stale, error: Missing, error: Invalid, error: Access, error: Failed, \
    run: Changed, run: Unchanged, run: Fail, run: Panic, \
    asleep, locked, locked twice, input failed, removed before its turn, \
    left out of a pull, settled by an earlier pull, mark between pulls, edit between pulls, \
    set, set between pulls, unneeded, compact, \
    value: Untouched, value: Same, value: Changed, \
    external: Untouched, external: Same, external: Changed, later writer woken, \
    copy after a frame, copy before a tick, feedback edge, feedback read, unsettled loop, \
    loop repeats, loop repeats in a loop, loop repeats in a tick, ticks, no tick, ticks capped, \
    scene moved, scene moved in a group, run on a job, runs overlap, sweep overtakes";

#[derive(Debug, Default)]
pub struct Coverage(BTreeMap<String, usize>);

impl Coverage {
    pub fn hit(&mut self, feature: impl Into<String>) {
        *self.0.entry(feature.into()).or_default() += 1;
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(feature, hits)| *self.0.entry(feature).or_default() += hits);
    }

    /// The features that were reached fewer than five times.
    pub fn gaps(&self) -> Vec<&'static str> {
        FEATURES.split(", ").filter(|&name| self.0.get(name).is_none_or(|&hits| hits < 5)).collect()
    }
}

pub fn variant(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}
