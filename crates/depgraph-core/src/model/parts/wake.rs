//! Waking the on-change nodes whose parts have moved.

use core::sync::atomic::Ordering::Relaxed;

use super::{Parts, Use};
use crate::capture::Reason;
use crate::model::Mode;
use crate::plan::Propagation;
use crate::storage::Vertex;
use crate::{Fields, Item};

impl Parts {
    /// Acts on the moves that the extension has listed, which no user of a part made.
    pub fn wake_for_listed(&self, propagation: &mut Propagation<'_>, pass: u64) {
        self.moved.with(|moved| {
            moved
                .drain(..)
                .for_each(|(item, fields)| self.wake(propagation, Some(pass), None, item, fields));
        });
    }

    /// Acts on a move of an item's `fields`. What is below it is woken once a pass, which keeps a
    /// chain of moving items linear. With no pass, it is woken each time.
    #[inline]
    pub fn wake(
        &self,
        propagation: &mut Propagation<'_>,
        pass: Option<u64>,
        mover: Option<Vertex>,
        item: Item,
        fields: Fields,
    ) {
        let Some(top) = (self.sleepers > 0).then(|| self.forest.find(item)).flatten() else {
            return;
        };
        let is_below = fields.contains(Fields::BELOW);
        // A subtree counts as one part, or a second writer's other fields would wake nobody.
        let fields = if is_below { fields | Fields::OWN } else { fields };
        // A feedback reader may have run between two movers, so for it every move counts.
        let pass = pass.filter(|_| self.feedback_readers == 0);
        if mover.is_some() && self.subtree_sleepers > 0 {
            let above = self.forest.lineage(top).skip(1).flat_map(|id| &self.forest[id].covering);
            above.for_each(|sleeper| self.wake_one(propagation, mover, sleeper));
        }
        self.forest.walk(top, |id| {
            let entry = &self.forest[id];
            let woken = &entry.woken[usize::from(is_below)];
            let is_done = id != top && pass == Some(woken.load(Relaxed));
            if entry.sleepers_within == 0 || is_done {
                return false;
            }
            let moved = match (id == top, is_below) {
                (true, _) => fields,
                (false, true) => fields | Fields::INHERITED,
                (false, false) => Fields::INHERITED,
            };
            if let Some(pass) = pass.filter(|_| id != top) {
                woken.store(pass, Relaxed);
            }
            for sleeper in entry.sleepers.iter().filter(|it| it.fields.intersects(moved)) {
                self.wake_one(propagation, mover, sleeper);
            }
            true
        });
    }

    fn wake_one(&self, propagation: &mut Propagation<'_>, mover: Option<Vertex>, sleeper: &Use) {
        let layout = propagation.layout;
        if let Some(mover) = mover {
            let (first, second) = layout.groups.siblings(mover, sleeper.user);
            if sleeper.mode == Mode::Feedback {
                if layout.groups.member_of(sleeper.group, mover).is_some() {
                    propagation.status.group(sleeper.group).lap.fed_back = true;
                }
            } else if layout.order.level(second) <= layout.order.level(first) && self.moves(sleeper)
            {
                // No writer is woken by its own store, or by a later one.
                return;
            }
        }
        let reason = if sleeper.mode.is_write() { Reason::Overwritten } else { Reason::Changed };
        propagation.record_cause(sleeper.user, reason, mover, Some(self.attachment));
        propagation.wake(sleeper.user);
    }

    /// Whether it is a write, or a read of what its user writes.
    fn moves(&self, used: &Use) -> bool {
        used.mode.is_write()
            || self.readings.get(used).is_none_or(|reading| {
                !reading.visits.is_empty() || reading.written.intersects(used.fields)
            })
    }
}
