//! What the start and the end of a frame or a tick do to rates, events and wakes from other threads.

use core::mem::take;

use super::{Model, Op};
use crate::base::capture::Reason;
use crate::base::{Edit, Mode, Node, contain};
use crate::data::{EventData, Moment, Rate};
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;

impl Model {
    /// The last frame that has begun, or the last tick of a fixed step that has ended.
    pub fn moment(&self, group: Group) -> Moment {
        let step = self.schedule.layout.groups.vertex(group);
        let ticks = step.and_then(|it| self.catalog().ticks(Node(self.records[it].handle)).ok());
        ticks.map_or(self.rates.now, |it| {
            [it.total, it.total.saturating_mul(it.period.as_nanos() as u64)]
        })
    }

    /// A new node waits for its first turn, so that many of them do not all run at once.
    pub(super) fn give_rate(&mut self, vertex: Vertex, rate: Rate) {
        let groups = &self.schedule.layout.groups;
        let step =
            groups.homes(vertex).find(|&it| groups.repeat(it) == Repeat::Step).unwrap_or_default();
        self.rates.remove(vertex);
        self.rates.add(vertex, (step, rate), self.moment(step));
        self.schedule.propagation().set_timed(vertex, true);
    }

    /// Call it as a frame or a tick begins, with the moment that it stands for.
    pub fn begin_round(&mut self, group: Group, now: Moment) {
        self.epoch += u64::from(group == Group::ROOT);
        self.rates.turn(&mut self.schedule.propagation(), group, now);
    }

    /// Drops the events that all have read, and wakes the readers that are behind.
    pub fn end_round(&mut self, group: Group) {
        self.epoch += u64::from(group == Group::ROOT);
        let Self { changes, records, handles, schedule, .. } = self;
        let mut next = 0;
        while let Some(index) = changes.pending_events.next(next) {
            let atom = Vertex(index as u32);
            let mut visit = |reader, is_behind| {
                let reads = |it: &Vertex| {
                    records[*it]
                        .declarations(records[atom].handle)
                        .any(|row| row.mode != Mode::Send)
                };
                let reader = handles.get(reader).filter(reads);
                if let Some(reader) = reader.filter(|_| is_behind) {
                    schedule.propagation().record_cause(reader, Reason::Changed, None, Some(atom));
                    schedule.propagation().wake(reader);
                }
                reader.is_some()
            };
            let events = records[atom].atom().and_then(|it| it.events.as_ref());
            let is_empty =
                |it: &EventData| contain(|| it.log.trim(group, &mut visit)).unwrap_or(false);
            if events.is_none_or(is_empty) {
                changes.pending_events.remove(index);
            }
            next = index + 1;
        }
    }

    /// Drops the time that locked fixed steps were given in this frame.
    pub fn pause_locked_steps(&mut self) {
        let is_locked = |step: Vertex| self.schedule.status.flags(step).contains(Flags::LOCKED);
        self.accumulators.iter_mut().filter(|it| is_locked(*it.0)).for_each(|it| it.1.pause());
    }

    pub fn take_wakes(&mut self) {
        let mut nodes = take(&mut self.woken);
        self.wakes.take(&mut nodes);
        self.saves.note_wakes(&nodes);
        for node in nodes.drain(..) {
            if self.handles.is_pending(node.0) {
                self.wakes.add(node);
            } else if self.node_or_set(node).is_ok() {
                let _ = self.apply(Op::Edit(Edit::MarkDirty(node)));
            }
        }
        self.woken = nodes;
    }
}
