//! Keeping count of who declares which part, and noting what that outdates.

use alloc::{vec, vec::Vec};
use core::mem::take;

use super::{Anchor, Id, Parts, Use, uses_by};
use crate::model::attachments::PHASE;
use crate::model::{Lowered, Mode, Model, Record, Role, transaction::Undo};
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;
use crate::{Error, Fields, Item};

impl Model {
    /// Adds or drops one node's use of a part. Each direction undoes the other.
    pub(in crate::model) fn lower_part(&mut self, node: Vertex, lowered: Lowered, add: bool) {
        let Lowered { datum, item, fields, mode } = lowered;
        let Some(id) = self.entry(datum, item) else { return };
        let group = self.schedule.layout.groups.home(node);
        let used = Use { group, user: node, id, fields, mode };
        self.count_use(datum, used, add);

        let is_feedback = mode == Mode::Feedback;
        if (is_feedback || self.schedule.status.flags(node).contains(Flags::ON_CHANGE))
            && let Some(parts) = self.parts_mut(datum)
        {
            let (sleepers, step) = (&mut parts.forest[id].sleepers, if add { 1 } else { -1 });
            _ = if add { sleepers.insert(used) } else { sleepers.remove(&used) };
            if fields.contains(Fields::BELOW) {
                let covering = &mut parts.forest[id].covering;
                _ = if add { covering.insert(used) } else { covering.remove(&used) };
                parts.subtree_sleepers = parts.subtree_sleepers.saturating_add_signed(step);
            }
            parts.forest.count_sleepers(id, step);
            parts.sleepers = parts.sleepers.saturating_add_signed(step);
            parts.feedback_readers =
                parts.feedback_readers.saturating_add_signed(step * isize::from(is_feedback));
        }
    }

    /// For when a group stops or starts being one early writer: it then has its members' uses, or not.
    pub(in crate::model) fn lift_parts(&mut self, datum: Vertex, group: Group, add: bool) {
        let Some(parts) = self.parts_mut(datum) else { return };
        let inside = parts.counts.range(Use::first_of(group, Vertex(0))..).map(|(&used, _)| used);
        for used in inside.take_while(|used| used.group == group).collect::<Vec<_>>() {
            self.lifted(used).into_iter().for_each(|used| self.count_use(datum, used, add));
        }
    }

    fn lifted(&self, used: Use) -> Option<Use> {
        let user = self.schedule.layout.groups.vertex(used.group)?;
        let (group, mode) = (self.schedule.layout.groups.home(user), used.mode.min(Mode::Read));
        Some(Use { group, user, fields: used.fields - Fields::SUBJECT, mode, ..used })
    }

    fn count_use(&mut self, datum: Vertex, used: Use, add: bool) {
        let mut next = Some(used);
        while let Some(used) = next {
            let Some(parts) = self.parts_mut(datum) else { return };
            let count = parts.counts.entry(used).or_default();
            *count = count.saturating_add_signed(if add { 1 } else { -1 });
            match *count {
                0 => _ = parts.counts.remove(&used),
                1 if add => {}
                _ => return,
            }
            self.place_in_phase(datum, used, add);
            self.place_in_anchor(datum, used, add);
            let is_whole =
                self.records[datum].attachment().is_some_and(|it| it.is_whole(used.group));
            next = self.lifted(used).filter(|_| !is_whole);
        }
    }

    fn place_in_phase(&mut self, datum: Vertex, Use { group, user, .. }: Use, add: bool) {
        self.make_phases(datum, group);
        let Some(attachment) = self.records[datum].attachment_mut() else { return };
        let (open, close) = attachment.gates(group);
        let uses = &mut attachment.parts.users.entry((group, user)).or_default().uses;
        *uses = uses.saturating_add_signed(if add { 1 } else { -1 });
        if *uses != usize::from(add) {
            return;
        }
        if !add {
            attachment.parts.users.remove(&(group, user));
        }
        for edge in [(open, user, PHASE), (user, close, PHASE)] {
            if add { self.schedule.link(edge) } else { _ = self.schedule.unlink(edge) }
        }
        self.update_open_gate(datum, group);
    }

    fn place_in_anchor(&mut self, datum: Vertex, used: Use, add: bool) {
        let Use { group, id, .. } = used;
        if self.parts_mut(datum).is_some_and(|parts| parts.anchor_mut(id, group).is_none()) {
            let junction = self.schedule.add(group, Flags::HIDDEN, Repeat::Once);
            self.records.put(junction, Record { role: Role::Anchor(datum), ..Record::default() });
            if let Some(parts) = self.parts_mut(datum) {
                parts.forest[id].anchors.insert(group, Anchor { junction, ..Anchor::default() });
            }
        }
        let Some(parts) = self.parts_mut(datum) else { return };
        if !add && !used.mode.is_write() {
            parts.set_visits(used, None);
        }
        let Some(anchor) = parts.anchor_mut(id, group) else { return };
        let was_used = anchor.is_used();
        let uses = if used.mode.is_write() { &mut anchor.writes } else { &mut anchor.reads };
        _ = if add { uses.insert(used) } else { uses.remove(&used) };
        let is_toggled = anchor.is_used() != was_used;
        if !add && used == used.of_parent() {
            // It may have gone on for these.
            let relayed = anchor.visitors.range(Use::first_of(group, used.user)..).map(|it| *it.0);
            let relayed: Vec<_> = relayed.take_while(|read| read.user == used.user).collect();
            parts.outdated_reads.extend(relayed);
        }
        if used.mode.is_write() || is_toggled {
            parts.outdate_below(used);
        }
        if !used.mode.is_write() {
            parts.outdated_reads.insert(used);
        }
        parts.leftovers.push(id);
    }

    /// Reorders for items that get other parents, whole or not at all.
    pub fn reparent(&mut self, datum: Vertex, moves: &[(Item, Option<Item>)]) -> Result<(), Error> {
        let mut reshapes = false;
        for &(item, parent) in moves {
            let Some(id) = self.parts_mut(datum).and_then(|parts| parts.forest.find(item)) else {
                continue;
            };
            let parent = parent.and_then(|parent| self.entry(datum, parent));
            let old = self.graft(datum, id, parent);
            self.journal.undo.push(Undo::Grafted { datum, id, parent: old });
            reshapes = true;
        }
        if reshapes {
            self.conclude(Ok(()), true)?;
            match self.tick {
                Some(_) => self.changes.is_grafted_in_tick = true,
                None => self.schedule.catch_up(),
            }
        }
        Ok(())
    }

    /// Returns the old parent.
    pub(in crate::model) fn graft(
        &mut self,
        datum: Vertex,
        id: Id,
        parent: Option<Id>,
    ) -> Option<Id> {
        let parts = self.parts_mut(datum)?;
        let old = parts.forest.set_parent(id, parent);
        parts.leftovers.extend(old);
        let Parts { forest, outdated_anchors, outdated_reads, .. } = parts;
        forest.walk(id, |id| {
            for (&group, anchor) in &forest[id].anchors {
                outdated_anchors.insert((id, group));
                outdated_reads.extend(&anchor.reads);
            }
            true
        });
        old
    }

    /// Ends a transaction: frees what is no longer used, and tells extensions what to watch.
    pub(in crate::model) fn prune_parts(&mut self) {
        for index in 0..self.attachments.len() {
            let Some(attachment) = self.records[self.attachments[index]].attachment_mut() else {
                continue;
            };
            let (parts, mut junctions) = (&mut attachment.parts, Vec::new());
            for id in take(&mut parts.leftovers) {
                let unused = parts.forest[id].anchors.extract_if(.., |_, anchor| !anchor.is_used());
                junctions.extend(unused.map(|(_, anchor)| anchor.junction));
                parts.forest.prune(id);
            }
            if !parts.forest.news.is_empty() {
                parts.moved.with(|moved| moved.reserve(parts.forest.len()));
                for (item, is_watched) in take(&mut parts.forest.news) {
                    (attachment.hooks.watch)(attachment.value.get_mut(), item, is_watched);
                }
            }
            for junction in junctions {
                self.records[junction] = Record::default();
                self.schedule.remove(junction);
            }
        }
    }

    fn entry(&mut self, datum: Vertex, item: Item) -> Option<Id> {
        let attachment = self.records[datum].attachment_mut()?;
        let parent_of = |item| (attachment.hooks.parent)(attachment.value.get(), item).ok()?;
        Some(attachment.parts.forest.add(item, parent_of))
    }

    fn parts_mut(&mut self, datum: Vertex) -> Option<&mut Parts> {
        self.records[datum].attachment_mut().map(|attachment| &mut attachment.parts)
    }
}

impl Parts {
    /// For a write that came or went, or an anchor that did.
    pub(super) fn outdate_below(&mut self, Use { group, user, id: top, fields, .. }: Use) {
        // With each entry, whether no anchor lies between it and the top.
        let mut stack = vec![(top, true)];
        while let Some((id, is_near)) = stack.pop() {
            let anchor = self.forest[id].anchors.get(&group);
            if let Some(anchor) = anchor {
                if is_near || fields.contains(Fields::BELOW) {
                    self.outdated_anchors.insert((id, group));
                }
                if is_near && id != top {
                    self.outdated_reads.extend(&anchor.reads);
                }
                self.outdated_reads.extend(uses_by(&anchor.reads, group, user));
                self.outdated_reads.extend(anchor.visitors.keys());
            }
            let is_near = is_near && (id == top || !anchor.is_some_and(Anchor::is_used));
            stack.extend(self.forest[id].children.iter().map(|&child| (child, is_near)));
        }
    }
}
