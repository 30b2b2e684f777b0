//! Each declaration as its anchor sees it, and what its coming and going outdates.
//!
//! From outside, a group has its members' declarations. It keeps them as counted rows of its own.

use alloc::vec::Vec;

use depgraph_core::internal::{Vertex, Wiring};

use super::anchors::Anchor;
use super::journal::{Id, Linked, Links};
use super::sites::{HUB, Place};
use super::{Tables, users::User};
use crate::transforms::Fields;

/// The numbers of a row's three lists: its site's, its anchor's sleepers, and its node's own rows.
pub(super) const IN_SITE: usize = 0;
pub(super) const IN_SLEEPERS: usize = 1;
const IN_NODE: usize = 2;

/// A new write checks all the reads of a user with up to this many declarations. For any other,
/// it checks the reads below itself.
const FEW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Write,
    Read,
    Subject,
    Feedback,
    /// The place that an own-world read takes among the writers of an anchor that it passes.
    Passage,
}

/// How far a row has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It is in no site.
    Out,
    /// It is in its site. If it is a read, it has no edges yet.
    Listed,
    Wired,
    /// It is a wired read of something that its own user moves.
    WiredToOwn,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub user: Id<User>,
    pub vertex: Vertex,
    pub anchor: Id<Anchor>,
    links: [Links<Row>; 3],
    pub priority: i32,
    /// For an own-world read, its lowest passage. For a passage, the next one up.
    pub passage: Option<Id<Row>>,
    pub fields: Fields,
    /// For a read, the ends of its site from which it has edges.
    pub awaited: Fields,
    pub role: Role,
    pub stage: Stage,
}

/// A group, and what its members have declared alike.
pub(super) type GroupRow = (Id<User>, Id<Anchor>, Fields, Role, i32);

impl Linked for Row {
    #[inline]
    fn links(&self) -> &[Links<Self>] {
        &self.links
    }

    fn links_mut(&mut self) -> &mut [Links<Self>] {
        &mut self.links
    }
}

impl Tables {
    /// A row that is in no list yet.
    pub(super) fn new_row(&mut self, (user, anchor, fields, role, priority): GroupRow) -> Id<Row> {
        let (vertex, links, awaited) = (self.users[user].vertex, [Links::NONE; 3], Fields::empty());
        let (passage, stage) = (None, Stage::Out);
        self.rows.add(Row {
            user,
            vertex,
            anchor,
            links,
            priority,
            passage,
            fields,
            awaited,
            role,
            stage,
        })
    }

    pub(super) fn place_of(&self, row: Id<Row>) -> Place {
        (self.rows[row].anchor, self.users[self.rows[row].user].group)
    }

    /// A node's own rows.
    #[inline]
    pub(super) fn declared(&self, user: Id<User>) -> impl Iterator<Item = Id<Row>> {
        self.rows.list(self.users[user].rows, IN_NODE)
    }

    /// The node's own row after this one.
    pub(super) fn next_declared(&self, row: Id<Row>) -> Option<Id<Row>> {
        self.rows[row].links[IN_NODE].next
    }

    /// One of a node's own rows for an anchor. It searches the node's list and the site's in turn,
    /// as either may be long.
    pub(super) fn find_row(
        &self,
        wanted @ (user, anchor, _, role, _): GroupRow,
    ) -> Option<Id<Row>> {
        let site = self.site((anchor, self.users[user].group));
        let listed =
            self.rows.list(if role == Role::Write { site.chain } else { site.reads }, IN_SITE);
        self.declared(user).zip(listed).flat_map(<[_; 2]>::from).find(|&id| {
            let Row { user, anchor, fields, role, priority, .. } = self.rows[id];
            (user, anchor, fields, role, priority) == wanted
        })
    }

    /// Starts to load what dropping a node's rows with some role needs, so that the cache misses overlap.
    pub(super) fn prefetch_rows(&self, wiring: &dyn Wiring, user: Id<User>, only: Option<Role>) {
        let is_chosen = |&row: &Id<Row>| only.is_none_or(|role| self.rows[row].role == role);
        let rows = || self.declared(user).take(FEW).filter(is_chosen);
        for row in rows() {
            self.anchors.slab.prefetch(Some(self.rows[row].anchor));
            self.rows.prefetch_neighbours(row, IN_SITE);
            self.rows.prefetch_neighbours(row, IN_SLEEPERS);
        }
        rows().for_each(|row| self.prefetch_lists(wiring, self.rows[row].anchor));
    }

    /// The same for what any row that comes or goes needs of its anchor.
    pub(super) fn prefetch_lists(&self, wiring: &dyn Wiring, id: Id<Anchor>) {
        let Anchor { parent, sleepers, site, .. } = &self.anchors[id];
        [*sleepers, site.reads, site.chain].into_iter().for_each(|list| self.rows.prefetch(list));
        self.anchors.slab.prefetch(*parent);
        [Some(id), *parent].into_iter().flatten().for_each(|it| self.wake_lists.prefetch(it));
        let [first, .., last] = site.ends;
        [first, last]
            .into_iter()
            .filter(|&it| it != Vertex::NONE)
            .for_each(|it| wiring.prefetch(it));
    }

    /// Adds or drops one of a node's own rows.
    pub(super) fn set_declared(&mut self, wiring: &mut dyn Wiring, id: Id<Row>, add: bool) {
        let Row { user, anchor, fields, role, .. } = self.rows[id];
        let own = self.users[user].rows;
        self.users[user].rows = match add {
            true => self.rows.push(own, IN_NODE, id, true),
            false => self.rows.unlink(own, IN_NODE, id),
        };
        self.redeclared.push((user, id, add));
        if role == Role::Write {
            let counted = [Fields::TRANSLATION, Fields::ROTATION, Fields::SCALE, Fields::BELOW];
            for (count, field) in self.anchors[anchor].writers.iter_mut().zip(counted) {
                if fields.contains(field) && *count < u8::MAX {
                    *count = if add { *count + 1 } else { *count - 1 };
                }
            }
        }
        if self.users[user].is_on_change || role == Role::Feedback {
            let list = self.anchors[anchor].sleepers;
            self.anchors[anchor].sleepers = match add {
                true => self.rows.push(list, IN_SLEEPERS, id, role == Role::Write),
                false => self.rows.unlink(list, IN_SLEEPERS, id),
            };
            self.sleepers.declared(&self.anchors, &self.rows[id]);
            self.wake_lists.outdate(&self.anchors, anchor);
        }
        self.set_listed(wiring, id, add);
        if !add {
            self.rows.remove(id);
        }
    }

    /// Puts a row in its site and counts it in the groups around its user, or does the reverse.
    pub(super) fn set_listed(&mut self, wiring: &mut dyn Wiring, mut id: Id<Row>, add: bool) {
        loop {
            let Row { user, anchor, fields, role, priority, .. } = self.rows[id];
            match role {
                Role::Write => self.list_write(wiring, id, add),
                _ => self.list_read(wiring, id, add),
            }
            let Some(group) = self.users[user].group else { return };
            let key = (group, anchor, fields, role.min(Role::Read), priority);
            id = self
                .group_rows
                .get(key)
                .map(|counted| counted.0)
                .unwrap_or_else(|| self.new_row(key));
            let count = &mut self.group_rows.edit(key, (id, 0)).1;
            *count = if add { *count + 1 } else { *count - 1 };
            match *count {
                0 => {
                    self.group_rows.remove(key);
                    self.rows.remove(id);
                }
                1 if add => {}
                _ => return,
            }
        }
    }

    fn list_read(&mut self, wiring: &mut dyn Wiring, id: Id<Row>, add: bool) {
        let place = self.place_of(id);
        self.unwire(wiring, id);
        let list = self.site(place).reads;
        let reads = if add {
            self.rows.push(list, IN_SITE, id, false)
        } else {
            self.rows.unlink(list, IN_SITE, id)
        };
        let site = self.site_mut(place);
        site.reads = reads;
        // The first reader and the last matter only where no writer keeps the site in use, or to a hub.
        let needs_readers = site.chain.is_none() || site.junctions.intersects(Fields::WORLD);
        if needs_readers && list.and(reads).is_none() || add && self.readers(place) == HUB + 1 {
            self.outdate(place);
        }
        self.rows[id].stage = if add { Stage::Listed } else { Stage::Out };
        self.unwired.extend(add.then_some(id));
    }

    fn list_write(&mut self, wiring: &mut dyn Wiring, id: Id<Row>, add: bool) {
        let (Row { user, anchor, fields, .. }, place) = (self.rows[id], self.place_of(id));
        let was_moved = self.site(place).is_moved();
        self.list_in_chain(id, add);
        let is_written = add || self.writes_at(place).next().is_some();
        self.site_mut(place).is_written = is_written;
        let writes = self.users[user].writes;
        self.users[user].writes = if add { writes + 1 } else { writes - 1 };
        if fields.contains(Fields::BELOW) {
            (self.has_subtree_writers, self.has_other_subtrees) = (true, true);
        }

        let has_reads = self.users[user].wired_reads > 0;
        let has_few = has_reads && (1..=FEW).contains(&self.declared(user).take(FEW + 1).count());
        let mut next = self.users[user].rows.filter(|_| has_few);
        while let Some(row) = next {
            self.outdate_read(wiring, row);
            next = self.next_declared(row);
        }
        let movers: &[_] = if has_reads && !has_few { &[user] } else { &[] };
        let is_deep = fields.contains(Fields::BELOW) || !movers.is_empty();
        // Those below wait for the nearest moved site, so only its first writer concerns them.
        let mut next = (is_deep || !was_moved).then_some(anchor);
        while let Some(below) = next {
            let (here, enter) = ((below, place.1), is_deep || below == anchor);
            self.anchors.update_cover(below);
            self.outdate_reads_of(wiring, here, movers);
            let site = *self.site(here);
            if site.needs_above() && !was_moved || site.is_used() && fields.contains(Fields::BELOW)
            {
                self.outdate(here);
            }
            next = self.anchors.after(below, anchor, enter || !site.is_moved());
        }
    }

    /// Adds or drops a write or a passage.
    pub(super) fn list_in_chain(&mut self, id: Id<Row>, add: bool) {
        let place = self.place_of(id);
        let list = self.site(place).chain;
        let chain = if add {
            self.rows.push(list, IN_SITE, id, false)
        } else {
            self.rows.unlink(list, IN_SITE, id)
        };
        self.site_mut(place).chain = chain;
        self.rows[id].stage = if add { Stage::Listed } else { Stage::Out };
        self.outdate(place);
    }

    pub(super) fn writes_at(&self, place: Place) -> impl Iterator<Item = &Row> {
        let chain = self.rows.list(self.site(place).chain, IN_SITE).map(|id| &self.rows[id]);
        chain.filter(|row| row.role == Role::Write)
    }

    /// For the reads at a site by some users, which are sorted, when what those move may change.
    fn outdate_reads_of(&mut self, wiring: &mut dyn Wiring, place: Place, users: &[Id<User>]) {
        let mut next = self.site(place).reads.filter(|_| !users.is_empty());
        while let Some(id) = next {
            if users.binary_search(&self.rows[id].user).is_ok() {
                self.outdate_read(wiring, id);
            }
            next = self.rows[id].links[IN_SITE].next;
        }
    }

    fn outdate_read(&mut self, wiring: &mut dyn Wiring, id: Id<Row>) {
        if self.rows[id].role == Role::Read && self.unwire(wiring, id) {
            self.unwired.push(id);
        }
    }

    /// Gives an anchor another parent, and outdates all that follows from the ancestors.
    pub(super) fn reparent(
        &mut self,
        wiring: &mut dyn Wiring,
        anchor: Id<Anchor>,
        parent: Option<Id<Anchor>>,
    ) {
        let old = self.anchors[anchor].parent;
        let ancestors = [old, parent]
            .into_iter()
            .flatten()
            .flat_map(|it| self.anchors.ancestors(it).chain([it]));
        let writes =
            ancestors.flat_map(|above| self.places(above)).flat_map(|place| self.writes_at(place));
        let mut movers: Vec<_> = writes.map(|write| write.user).collect();
        movers.sort_unstable();
        self.anchors.set_parent(anchor, parent);
        self.sleepers.tell_ancestors(&self.anchors, anchor);
        self.unused.extend(old);
        [old, parent]
            .into_iter()
            .flatten()
            .for_each(|it| self.wake_lists.outdate(&self.anchors, it));
        let (mut next, mut places) = (Some(anchor), Vec::new());
        while let Some(below) = next {
            self.anchors.update_cover(below);
            places.extend(self.places(below));
            for place in places.drain(..) {
                self.outdate_reads_of(wiring, place, &movers);
                self.outdate(place);
            }
            next = self.anchors.after(below, anchor, true);
        }
    }
}
