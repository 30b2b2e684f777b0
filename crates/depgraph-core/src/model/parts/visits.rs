//! Reads whose own user moves what they read.

use alloc::{collections::BTreeMap, vec::Vec};
use core::mem::take;

use super::{Id, Parts, Use, uses_by};
use crate::Fields;
use crate::model::Mode;
use crate::plan::Group;
use crate::storage::Vertex;

/// A user's highest write at or above an anchor, and the fields that those writes cover below it.
type Moves = (Option<Use>, Fields);
/// What one rewiring has worked out, so that many reads in a chain share one walk up.
pub(super) type Known = BTreeMap<(Id, Group, Vertex), Moves>;

impl Use {
    /// The same user's plain read of only what the item inherits.
    pub(super) fn of_parent(self) -> Self {
        Self { fields: Fields::INHERITED, mode: Mode::Read, ..self }
    }
}

/// Of several writes of one item, a read takes the turn of the last.
fn last(writes: impl Iterator<Item = Use>) -> Option<Use> {
    writes.min_by_key(|write| write.mode)
}

impl Parts {
    /// Works out what a read's own user moves of it.
    pub(super) fn find_own_moves(&mut self, read: Use, known: &mut Known) {
        let (mut highest, mut written) = Moves::default();
        // A subject is lowered like any other's read, so that moving it closes a cycle.
        if !read.fields.contains(Fields::SUBJECT) && read.mode != Mode::Feedback {
            (highest, written) = self.moves_above(read, known);
            let own = || self.writes_beside(read, read.id);
            written |= own().map(|write| write.fields & Fields::OWN).collect();
            highest = highest.or(last(own().filter(|write| write.fields.intersects(read.fields))));
        }
        self.set_visits(read, highest.filter(|_| read.fields.contains(Fields::INHERITED)));
        self.readings.entry(read).or_default().written = written;
    }

    fn moves_above(&self, read: Use, known: &mut Known) -> Moves {
        let (key, mut unknown) = (|id| (id, read.group, read.user), Vec::new());
        let above = self.forest.lineage(read.id).skip(1);
        let found = above.filter(|&id| self.anchor(id, read.group).is_some()).find_map(|id| {
            unknown.extend((!known.contains_key(&key(id))).then_some(id));
            known.get(&key(id)).copied()
        });
        let (mut highest, mut covered) = found.unwrap_or_default();
        for id in unknown.into_iter().rev() {
            highest = highest.or_else(|| last(self.writes_beside(read, id)));
            let subtrees =
                self.writes_beside(read, id).filter(|it| it.fields.contains(Fields::BELOW));
            covered |= subtrees.map(|write| write.fields & Fields::OWN).collect();
            known.insert(key(id), (highest, covered));
        }
        (highest, covered)
    }

    /// The writes of an item by a read's user.
    fn writes_beside(&self, read: Use, id: Id) -> impl Iterator<Item = Use> {
        let anchor = self.anchor(id, read.group).into_iter();
        anchor.flat_map(move |anchor| uses_by(&anchor.writes, read.group, read.user))
    }

    /// Makes a read visit each anchor from its own up to that of `highest`, or none.
    ///
    /// Where its user also reads an ancestor's parent, that read goes on for both. This keeps the
    /// visits of a group with a long chain of joints linear.
    pub(super) fn set_visits(&mut self, read: Use, highest: Option<Use>) {
        let (old, mut new) = (take(&mut self.readings.entry(read).or_default().visits), Vec::new());
        for &id in &old {
            self.anchor_mut(id, read.group).into_iter().for_each(|it| it.remove_visitor(read));
        }
        let mut next = Some(read.id);
        while let (Some(id), Some(write)) = (next, highest) {
            if let Some(anchor) = self.anchor_mut(id, read.group).filter(|it| it.is_used()) {
                let fields = if id == read.id { read.fields } else { Fields::OWN };
                anchor.add_visitor(read, fields, write);
                new.push(id);
                if id != read.id && anchor.reads.contains(&Use { id, ..read.of_parent() }) {
                    break;
                }
            }
            next = self.forest[id].parent.filter(|_| id != write.id);
        }
        self.outdated_anchors.extend(old.iter().chain(&new).map(|&id| (id, read.group)));
        let more = isize::from(!new.is_empty()) - isize::from(!old.is_empty());
        let reading = self.readings.entry(read).or_default();
        (reading.visits, reading.highest) = (new, highest.map(|write| write.id));

        let Some(user) = self.users.get_mut(&(read.group, read.user)) else { return };
        let before = user.visiting;
        user.visiting = before.saturating_add_signed(more);
        if (before == 0) != (user.visiting == 0) {
            let all = self.counts.range(Use::first_of(read.group, read.user)..).map(|it| *it.0);
            let own = all.take_while(|used| (used.group, used.user) == (read.group, read.user));
            for write in own.filter(|used| used.mode.is_write()) {
                self.forest.walk(write.id, |id| {
                    self.outdated_anchors.insert((id, read.group));
                    write.fields.contains(Fields::BELOW)
                });
            }
        }
    }
}
