//! The edges among the users of one anchor in one group, which together are a *site*.
//!
//! The writers of each field form a chain. A written site with users below it has a junction, which
//! follows its last writers and the nearest junction above. So a read has at most four edges.

use alloc::vec::Vec;
use core::mem::take;

use depgraph_core::internal::{Vertex, Wiring};

use super::journal::{Id, List};
use super::reads::awaited;
use super::rows::{IN_SITE, Role, Row};
use super::{Tables, anchors::Anchor, users::User};
use crate::transforms::Fields;

/// With more readers than this, a site's ends are junctions, so that a change of its writers or of
/// its parent moves one edge.
pub(super) const HUB: usize = 8;

/// What each of a site's ends stands for.
pub(super) const ENDS: [Fields; 4] =
    [Fields::TRANSLATION, Fields::ROTATION, Fields::SCALE, Fields::INHERITED];

/// An anchor, and the group whose members use it.
pub(super) type Place = (Id<Anchor>, Option<Id<User>>);

pub(super) type Edge = (Vertex, Vertex);

#[derive(Clone, Copy)]
pub(super) struct Site {
    /// Its writes and passages.
    pub chain: List<Row>,
    pub reads: List<Row>,

    /// How many reads and passages wait for what is above it.
    pub inheritors: u32,
    /// What a reader waits for: of each field, and then of the ancestors.
    pub ends: [Vertex; 4],

    /// The site whose junction it waits for.
    pub above: Option<Id<Anchor>>,
    /// The ends that are junctions of its own, and `BELOW` if it has one for the sites below. That
    /// stays while any waits for it, even after the last writer has gone.
    pub junctions: Fields,
    pub is_written: bool,
    is_outdated: bool,
    has_edges: bool,
}

impl Site {
    pub const EMPTY: Self = Self {
        chain: None,
        reads: None,

        inheritors: 0,
        ends: [Vertex::NONE; 4],

        above: None,
        junctions: Fields::empty(),
        is_written: false,
        is_outdated: false,
        has_edges: false,
    };

    pub fn is_used(&self) -> bool {
        self.chain.is_some() || self.reads.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !self.is_used() && self.junctions.is_empty()
    }

    /// Whether the sites below wait for this one.
    pub fn is_moved(&self) -> bool {
        self.is_written || self.junctions.contains(Fields::BELOW)
    }

    pub fn needs_above(&self) -> bool {
        self.inheritors > 0 || self.junctions.contains(Fields::BELOW)
    }
}

/// Within a priority, the writers of subtrees go first, and users with an own-world read last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Subtree,
    Single,
    OwnWorld,
}

/// One row's claim to a place in a site's chains.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    vertex: Vertex,
    is_writer: bool,
    /// The priority, the kind, and the rank in creation.
    key: (i32, Kind, u64),
    fields: Fields,
}

/// Room to work out a site's edges in.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    pub edges: Vec<Edge>,
    old_edges: Vec<Edge>,
    entries: Vec<Entry>,
    chain: Vec<Entry>,
}

impl Tables {
    pub(super) fn site(&self, (anchor, group): Place) -> &Site {
        let in_group = |group| self.group_sites.get((anchor, group)).unwrap_or(&Site::EMPTY);
        group.map_or(&self.anchors[anchor].site, in_group)
    }

    pub(super) fn site_mut(&mut self, (anchor, group): Place) -> &mut Site {
        match group {
            None => &mut self.anchors[anchor].site,
            Some(group) => self.group_sites.edit((anchor, group), Site::EMPTY),
        }
    }

    /// The places in which an anchor has a site.
    pub(super) fn places(&self, anchor: Id<Anchor>) -> impl Iterator<Item = Place> {
        let groups = self.group_sites.range((anchor, Id::FIRST)..=(anchor, Id::LAST));
        let outside = (!self.anchors[anchor].site.is_empty()).then_some(None);
        outside
            .into_iter()
            .chain(groups.map(|(key, _)| Some(key.1)))
            .map(move |group| (anchor, group))
    }

    /// How many readers a site has, as far as that matters.
    pub(super) fn readers(&self, place: Place) -> usize {
        self.rows.list(self.site(place).reads, IN_SITE).take(HUB + 2).count()
    }

    /// The junction of a site for those below it.
    pub(super) fn junction(&self, place: Place) -> Vertex {
        self.junctions.get(place).map_or(Vertex::NONE, |counted| counted.0)
    }

    pub(super) fn outdate(&mut self, place: Place) {
        if !self.site(place).is_outdated {
            self.site_mut(place).is_outdated = true;
            self.outdated.push_back(place);
        }
    }

    /// The writes of subtrees further up.
    pub(super) fn covering_writes(&self, (anchor, group): Place) -> impl Iterator<Item = &Row> {
        let writes =
            self.anchors.covers(anchor).flat_map(move |cover| self.writes_at((cover, group)));
        writes.filter(|write| write.fields.contains(Fields::BELOW))
    }

    pub(super) fn stored_edges(&self, place: Place) -> impl Iterator<Item = Edge> {
        let all =
            (place, (Vertex::default(), Vertex::default()))..=(place, (Vertex::NONE, Vertex::NONE));
        self.site_edges.range(all).map(|(key, ())| key.1)
    }

    /// Makes the edges of an outdated site anew.
    pub(super) fn rewire_site(&mut self, wiring: &mut dyn Wiring, place: Place) {
        let (old, mut scratch) = (*self.site(place), take(&mut self.scratch));
        let group = place.1.map(|group| self.users[group].vertex);
        let (mut site, mut junction) = (old, Vertex::NONE);
        if old.junctions.contains(Fields::BELOW) {
            junction = self.junction(place);
            if self.junctions.get(place).is_some_and(|counted| counted.1 == 0) {
                wiring.remove_junction(core::mem::replace(&mut junction, Vertex::NONE));
                self.junctions.remove(place);
                site.junctions -= Fields::BELOW;
            }
        }
        site.above = site.needs_above().then(|| self.moved_above(place)).flatten();
        if site.above != old.above {
            site.above
                .into_iter()
                .for_each(|above| self.count_dependent(wiring, (above, place.1), true));
            old.above
                .into_iter()
                .for_each(|above| self.count_dependent(wiring, (above, place.1), false));
        }
        let (inputs, is_contested) = self.chain_edges(wiring, place, site.above, &mut scratch);
        for (at, field) in ENDS.into_iter().enumerate() {
            let was_hub = old.junctions.contains(field);
            let is_hub = if was_hub {
                site.reads.is_some()
            } else {
                inputs[at] != Vertex::NONE && self.readers(place) > HUB
            };
            site.junctions.set(field, is_hub);
            match (was_hub, is_hub) {
                (true, true) => continue,
                (true, false) => wiring.remove_junction(old.ends[at]),
                _ => {}
            }
            site.ends[at] = if is_hub { wiring.add_junction(group) } else { inputs[at] };
        }

        junction_edges(&site, junction, inputs, &mut scratch.edges);
        self.replace_edges(wiring, place, old.has_edges, &mut scratch);
        for id in self.rows.list(site.reads.filter(|_| site.ends != old.ends), IN_SITE) {
            let Row { vertex, awaited: fields, .. } = self.rows[id];
            if !awaited(old.ends, fields).eq(awaited(site.ends, fields)) {
                awaited(old.ends, fields).for_each(|input| wiring.set_edge(input, vertex, false));
                awaited(site.ends, fields).for_each(|input| wiring.set_edge(input, vertex, true));
            }
        }
        match (is_contested, self.contested.get(place)) {
            (true, None) => _ = self.contested.edit(place, ()),
            (false, Some(())) => self.contested.remove(place),
            _ => {}
        }
        *self.site_mut(place) =
            Site { is_outdated: false, has_edges: !scratch.edges.is_empty(), ..site };
        if site.is_empty() {
            place.1.into_iter().for_each(|group| self.group_sites.remove((place.0, group)));
            self.unused.push(place.0);
        }
        self.scratch = scratch;
    }

    /// The nearest ancestor that has a moved site in the same group.
    fn moved_above(&self, (anchor, group): Place) -> Option<Id<Anchor>> {
        self.anchors.ancestors(anchor).find_map(|above| match self.site((above, group)) {
            site if site.is_moved() => Some(Some(above)),
            site if site.needs_above() && !site.is_outdated => Some(site.above),
            _ => None,
        })?
    }

    fn count_dependent(&mut self, wiring: &mut dyn Wiring, place: Place, add: bool) {
        let group = place.1.map(|group| self.users[group].vertex);
        let (junction, count) = self.junctions.edit(place, (Vertex::NONE, 0));
        *count = if add { *count + 1 } else { *count - 1 };
        if *junction == Vertex::NONE {
            *junction = wiring.add_junction(group);
        }
        if *count == u32::from(add) {
            self.site_mut(place).junctions |= Fields::BELOW;
            self.outdate(place);
        }
    }

    /// Fills `scratch.edges` with the edges of a site's chains. Returns what each end must follow,
    /// and whether a group shares the chains with another user.
    pub(super) fn chain_edges(
        &self,
        wiring: &dyn Wiring,
        place: Place,
        above: Option<Id<Anchor>>,
        scratch: &mut Scratch,
    ) -> ([Vertex; 4], bool) {
        let (Scratch { edges, entries, chain, .. }, site) = (scratch, self.site(place));
        let above = above.map_or(Vertex::NONE, |above| self.junction((above, place.1)));
        edges.clear();
        entries.clear();
        let rows = self.rows.list(site.chain, IN_SITE).map(|id| &self.rows[id]);
        for row in rows.chain(self.covering_writes(place).take_while(|_| site.is_used())) {
            let &Row { user, vertex, priority, fields, role, passage, .. } = row;
            let kind = match self.users[user].goes_last {
                true => Kind::OwnWorld,
                false if fields.contains(Fields::BELOW) => Kind::Subtree,
                false => Kind::Single,
            };
            let (is_writer, key) = (role == Role::Write, (priority, kind, wiring.rank(vertex)));
            entries.push(Entry { vertex, is_writer, key, fields });
            edges.extend(
                (!is_writer && passage.is_none() && above != Vertex::NONE)
                    .then_some((above, vertex)),
            );
        }
        if let [Entry { vertex, is_writer: true, fields, .. }] = entries[..] {
            let last = |field| if fields.contains(field) { vertex } else { Vertex::NONE };
            return ([last(ENDS[0]), last(ENDS[1]), last(ENDS[2]), above], false);
        }
        // A group that is alone here may keep its place as an early writer, so that a whole-scene
        // writer can join a large group and leave it at little cost.
        let is_contested = entries.iter().any(|it| it.vertex != entries[0].vertex)
            && entries.iter().any(|it| wiring.is_group(it.vertex));
        entries.retain(|entry| !is_contested || !wiring.is_early_writer(entry.vertex));
        // Each user stands in a chain once: as a writer if it is one, at the last of its places.
        entries.sort_unstable_by(|a, b| b.cmp(a));
        // The fourth chain stands for the descendants that nobody has declared.
        let fields = [Fields::TRANSLATION, Fields::ROTATION, Fields::SCALE, Fields::BELOW];
        let [translation, rotation, scale, _] = fields.map(|field| {
            chain.clear();
            chain.extend(entries.iter().filter(|entry| entry.fields.contains(field)));
            chain.dedup_by_key(|entry| entry.vertex);
            chain.sort_unstable_by_key(|entry| entry.key);
            let (mut last, mut since) = (Vertex::NONE, 0);
            for (index, &Entry { vertex, is_writer, .. }) in chain.iter().enumerate() {
                edges.extend((last != Vertex::NONE).then_some((last, vertex)));
                if is_writer {
                    edges
                        .extend(chain[since..index].iter().map(|passage| (passage.vertex, vertex)));
                    (last, since) = (vertex, index + 1);
                }
            }
            last
        });
        ([translation, rotation, scale, above], is_contested)
    }

    fn replace_edges(
        &mut self,
        wiring: &mut dyn Wiring,
        place: Place,
        has_edges: bool,
        scratch: &mut Scratch,
    ) {
        let Scratch { edges, old_edges, .. } = scratch;
        old_edges.clear();
        if has_edges {
            old_edges.extend(self.stored_edges(place));
        }
        for &(from, to) in old_edges.iter().filter(|edge| edges.binary_search(edge).is_err()) {
            wiring.set_edge(from, to, false);
            self.site_edges.remove((place, (from, to)));
        }
        for &(from, to) in edges.iter().filter(|edge| old_edges.binary_search(edge).is_err()) {
            wiring.set_edge(from, to, true);
            self.site_edges.edit((place, (from, to)), ());
        }
    }
}

/// Adds the edges into a site's junctions, and sorts all.
pub(super) fn junction_edges(
    site: &Site,
    junction: Vertex,
    inputs: [Vertex; 4],
    edges: &mut Vec<Edge>,
) {
    for (at, field) in ENDS.into_iter().enumerate().filter(|&(at, _)| inputs[at] != Vertex::NONE) {
        edges.extend(site.junctions.contains(field).then_some((inputs[at], site.ends[at])));
        edges.extend((junction != Vertex::NONE).then_some((inputs[at], junction)));
    }
    edges.sort_unstable();
    edges.dedup();
}
