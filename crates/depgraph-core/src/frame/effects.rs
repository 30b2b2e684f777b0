//! What a node's run changes within its own frame, besides waking its dependents.

use alloc::collections::BTreeMap;

use super::inbox::{Inbox, Letter, Request};
use crate::capture::Reason;
use crate::exec::{Observer, Outcome};
use crate::model::{Accumulator, Catalogue, Changes, Op};
use crate::order::Reach;
use crate::plan::{Flags, Group, Wave};
use crate::storage::Vertex;
use crate::{Edit, Node};

pub(super) struct Effects<'a> {
    pub catalogue: Catalogue<'a>,
    pub inbox: &'a Inbox,
    /// How many of its letters have been looked at.
    pub read: usize,
    pub changes: &'a mut Changes,
    pub accumulators: &'a mut BTreeMap<Vertex, Accumulator>,
    pub reach: &'a mut Reach,
}

impl Observer for Effects<'_> {
    #[inline]
    fn ran(&mut self, wave: &mut Wave<'_>, vertex: Vertex, outcome: Outcome) {
        self.changes.writer_ran(wave, self.catalogue.records, vertex, outcome);
    }

    #[inline]
    fn batch_finished(&mut self, wave: &mut Wave<'_>) {
        let (inbox, mut read) = (self.inbox, self.read);
        inbox.read(&mut read, |letter| self.act_now_if_safe(wave, letter));
        self.read = read;
    }
}

impl Effects<'_> {
    /// A target that depends on the sender cannot have started, on any number of workers. For any
    /// other, the outcome would depend on timing, so the letter waits.
    fn act_now_if_safe(&mut self, wave: &mut Wave<'_>, letter: &mut Letter) {
        let (&Request::Op(Op::Edit(edit)), Some(sender)) = (&letter.request, letter.sender) else {
            return;
        };
        if !edit.is_mark() && !matches!(edit, Edit::Remove(_)) {
            return;
        }
        let node = Node(edit.handles().0);
        let target = self.catalogue.handles.get(node.0);
        let Some(target) =
            target.filter(|&target| self.catalogue.records[target].is_node_or_group())
        else {
            return;
        };
        if !self.is_ahead(wave, sender, target) {
            return;
        }
        letter.request = match edit {
            Edit::MarkDirty(_) => {
                wave.blame(target, Reason::Marked, Some(sender), None);
                wave.wake(target);
                Request::Done
            }
            Edit::Lock(_) => {
                wave.status.add_locks(wave.layout, target, 1);
                Request::Done
            }
            Edit::Unlock(_) => {
                wave.status.add_locks(wave.layout, target, -1);
                Request::Unlocked(node)
            }
            Edit::Remove(_) => return wave.status.set(wave.layout, target, Flags::REMOVED, true),
            _ => {
                let Some(accumulator) = self.accumulators.get_mut(&target) else { return };
                accumulator.apply(edit);
                Request::Done
            }
        };
    }

    fn is_ahead(&mut self, wave: &Wave<'_>, sender: Vertex, target: Vertex) -> bool {
        let layout = wave.layout;
        let (from, to) = layout.nest.siblings(sender, target);
        // After a tick's edits, a new path may lead to a seat that this frame has passed.
        let level = |vertex| layout.rank(vertex, Group::ROOT).0;
        (layout.nest.home(from) != Group::ROOT || level(from) < level(to))
            && self.reach.connects(&layout.order, from, to)
    }
}
