//! The edges of a read.
//!
//! A plain read waits for the ends of its site. An *own-world read*, whose user moves what it
//! reads, cannot wait for all the writers. It takes a place among them instead, at each anchor from
//! its own up to the highest that its user moves, so that no other mover runs beside it.

use core::mem::take;

use depgraph_core::internal::{Vertex, Wiring, ones};

use super::journal::Id;
use super::rows::{Role, Row, Stage};
use super::sites::Place;
use super::{Tables, anchors::Anchor, users::User};
use crate::transforms::Fields;

/// The ends for these fields, each once.
pub(super) fn awaited(ends: [Vertex; 4], fields: Fields) -> impl Iterator<Item = Vertex> {
    let wanted = u64::from((fields & Fields::WORLD).bits());
    let is_repeat = move |at: usize| ones(wanted & ((1 << at) - 1)).any(|it| ends[it] == ends[at]);
    ones(wanted)
        .filter(move |&at| ends[at] != Vertex::NONE && !is_repeat(at))
        .map(move |at| ends[at])
}

impl Tables {
    pub(super) fn wire(&mut self, wiring: &mut dyn Wiring, id: Id<Row>) {
        let (read @ Row { user, vertex, fields, role, stage, .. }, place) =
            (self.rows[id], self.place_of(id));
        if stage != Stage::Listed {
            return;
        }
        let (mut written, mut passage) = (Fields::empty(), None);
        if role == Role::Read && self.users[user].writes > 0 {
            let own = || self.writes_at(place).filter(|write| write.user == user);
            let writes_elsewhere = own().count() < self.users[user].writes as usize;
            let is_covered =
                writes_elsewhere && self.covering_writes(place).any(|it| it.user == user);
            written =
                if is_covered { Fields::OWN } else { own().map(|write| write.fields).collect() };
            if fields.contains(Fields::INHERITED) {
                let priority =
                    own().filter(|it| it.fields.intersects(fields)).map(|it| it.priority).max();
                passage = self.add_passages(read, priority, writes_elsewhere);
            }
        }
        let is_own = passage.is_some() || written.intersects(fields);
        let waits = role != Role::Feedback && passage.is_none();
        let row = &mut self.rows[id];
        (row.passage, row.awaited) =
            (passage, if waits { fields - written } else { Fields::empty() });
        row.stage = if is_own { Stage::WiredToOwn } else { Stage::Wired };
        if is_own {
            self.wake_lists.outdate(&self.anchors, place.0);
        }
        self.count_wired(id, true);
        for input in awaited(self.site(place).ends, self.rows[id].awaited) {
            wiring.set_edge(input, vertex, true);
        }
    }

    /// Takes back what `wire` did, and says whether there was anything.
    pub(super) fn unwire(&mut self, wiring: &mut dyn Wiring, id: Id<Row>) -> bool {
        let Row { user, vertex, awaited: fields, stage, passage: lowest, .. } = self.rows[id];
        if !matches!(stage, Stage::Wired | Stage::WiredToOwn) {
            return false;
        }
        awaited(self.site(self.place_of(id)).ends, fields)
            .for_each(|input| wiring.set_edge(input, vertex, false));
        if stage == Stage::WiredToOwn {
            self.wake_lists.outdate(&self.anchors, self.rows[id].anchor);
        }
        self.count_wired(id, false);
        let mut next = lowest;
        while let Some(passage) = next {
            if next != lowest {
                let key = (self.rows[passage].anchor, user);
                let count = &mut self.passages.edit(key, (passage, 0)).1;
                *count -= 1;
                if *count > 0 {
                    break;
                }
                self.passages.remove(key);
            }
            self.list_passage(passage, false);
            self.rows.remove(passage);
            next = self.rows[passage].passage;
        }
        let row = &mut self.rows[id];
        (row.passage, row.awaited, row.stage) = (None, Fields::empty(), Stage::Listed);
        true
    }

    fn count_wired(&mut self, id: Id<Row>, add: bool) {
        let Row { user, role, passage, awaited, .. } = self.rows[id];
        let step = if add { 1 } else { -1 };
        if role == Role::Read {
            let counts = &mut self.users[user];
            counts.wired_reads = counts.wired_reads.saturating_add_signed(step);
            counts.own_world_reads =
                counts.own_world_reads.saturating_add_signed(step * i32::from(passage.is_some()));
            self.reranked.extend(passage.map(|_| user));
        }
        if awaited.contains(Fields::INHERITED) {
            self.count_inheritor(self.place_of(id), add);
        }
    }

    fn count_inheritor(&mut self, place: Place, add: bool) {
        let site = self.site_mut(place);
        let needed_above = site.needs_above();
        site.inheritors = if add { site.inheritors + 1 } else { site.inheritors - 1 };
        if site.needs_above() != needed_above {
            self.outdate(place);
        }
    }

    /// Returns the lowest passage, if the user moves what it reads. `priority` is the last at which
    /// it does so at the read's own anchor.
    ///
    /// The reads of one user share their passages through ancestors, which keeps a group with a
    /// long chain of joints linear.
    fn add_passages(
        &mut self,
        read: Row,
        priority: Option<i32>,
        writes_elsewhere: bool,
    ) -> Option<Id<Row>> {
        let (user, group, mut path) =
            (read.user, self.users[read.user].group, take(&mut self.path));
        let (mut highest, mut above) = (priority.map(|priority| (0, priority)), None);
        path.clear();
        for anchor in self.anchors.ancestors(read.anchor).take_while(|_| writes_elsewhere) {
            if let Some(&(shared, _)) = self.passages.get((anchor, user)) {
                (highest, above) = (Some((path.len(), self.rows[shared].priority)), Some(shared));
                break;
            }
            path.push(anchor);
            let own = self.writes_at((anchor, group)).filter(|write| write.user == user);
            highest = own.map(|write| (path.len(), write.priority)).max().or(highest);
        }
        let lowest = highest.map(|(len, priority)| {
            if let Some(shared) = above {
                self.passages.edit((self.rows[shared].anchor, user), (shared, 0)).1 += 1;
            }
            for &anchor in path[..len].iter().rev() {
                let passage = self.add_passage(user, anchor, Fields::OWN, priority, above);
                self.passages.edit((anchor, user), (passage, 1));
                above = Some(passage);
            }
            self.add_passage(user, read.anchor, read.fields & Fields::OWN, priority, above)
        });
        self.path = path;
        lowest
    }

    fn add_passage(
        &mut self,
        user: Id<User>,
        anchor: Id<Anchor>,
        fields: Fields,
        priority: i32,
        above: Option<Id<Row>>,
    ) -> Id<Row> {
        let id = self.new_row((user, anchor, fields, Role::Passage, priority));
        self.rows[id].passage = above;
        self.list_passage(id, true);
        id
    }

    /// The highest passage of a read waits for all that is further up.
    fn list_passage(&mut self, id: Id<Row>, add: bool) {
        self.list_in_chain(id, add);
        if self.rows[id].passage.is_none() {
            self.count_inheritor(self.place_of(id), add);
        }
    }

    /// A user with an own-world read goes after the other writers of each thing that it writes.
    pub(super) fn rerank(&mut self, user: Id<User>) {
        let User { own_world_reads, goes_last, .. } = self.users[user];
        if goes_last == (own_world_reads > 0) {
            return;
        }
        self.users[user].goes_last = !goes_last;
        for id in self.rows_of(user) {
            let (Row { anchor, fields, role, stage, .. }, (_, group)) =
                (self.rows[id], self.place_of(id));
            let mut next = (role == Role::Write && stage != Stage::Out).then_some(anchor);
            while let Some(below) = next {
                if self.site((below, group)).is_used() {
                    self.outdate((below, group));
                }
                next = self.anchors.after(below, anchor, fields.contains(Fields::BELOW));
            }
        }
    }
}
