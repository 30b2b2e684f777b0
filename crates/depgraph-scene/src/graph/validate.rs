//! Holding the tables of parts against a recount, for the `checked` feature.

use alloc::{collections::BTreeMap, vec::Vec};

use depgraph_core::internal::{Vertex, Wiring};

use super::Tables;
use super::journal::Id;
use super::reads::awaited;
use super::rows::{IN_SITE, IN_SLEEPERS, Role, Row, Stage};
use super::sites::{Place, Scratch, junction_edges};
use super::users::{User, declarations_of};
use crate::scene::Scene;
use crate::transforms::Fields;

impl Tables {
    /// Panics at the first fault. Returns all the edges that the declarations call for.
    pub(super) fn validate_all(&self, wiring: &dyn Wiring) -> Vec<(Vertex, Vertex)> {
        let scene: &Scene = wiring.value().downcast_ref().expect("the attachment is a scene");
        let (mut edges, mut dependents, mut rows) = (Vec::new(), BTreeMap::new(), 0);
        for id in self.anchors.slab.ids() {
            let anchor = &self.anchors[id];
            assert!(self.anchors.find(anchor.node) == Some(id), "an anchor cannot be found");
            self.validate_wake_list(id);
            assert!(
                anchor.children.is_some() || self.places(id).next().is_some(),
                "an anchor is unused"
            );
            assert!(anchor.cover == self.anchors.cover_from_parent(id), "a cover is wrong");
            // The scene's own parents change only once the graph has agreed.
            if let Ok(slot) = scene.slot(anchor.node) {
                assert!(scene.transforms().watch().is_watched(slot), "an anchor is not watched");
            }
            for row in self.rows.list(anchor.sleepers, IN_SLEEPERS).map(|row| &self.rows[row]) {
                assert!(
                    self.sleepers.is_listed(row.user)
                        || !self.users[row.user].is_on_change
                        || wiring.is_due(row.vertex),
                    "a node sleeps unlisted"
                );
                if row.role == Role::Feedback || self.sleepers.is_listed(row.user) {
                    self.sleepers.validate(&self.anchors, row);
                }
            }
            for place in self.places(id) {
                rows += self.validate_site(wiring, place, &mut edges);
                self.site(place)
                    .above
                    .into_iter()
                    .for_each(|it| *dependents.entry((it, place.1)).or_insert(0) += 1);
            }
        }
        self.users.slab.ids().for_each(|user| self.validate_declarations(user));
        assert_eq!(rows, self.rows.ids().count(), "a row is in no site");
        for place in self.anchors.slab.ids().flat_map(|id| self.places(id)) {
            let count = dependents.get(&place).copied().unwrap_or(0);
            assert_eq!(
                (
                    self.junctions.get(place).map_or(0, |it| it.1),
                    self.site(place).junctions.contains(Fields::BELOW)
                ),
                (count, count > 0)
            );
        }
        edges
    }

    /// A closure must find each of its rows in its own list, and no more.
    fn validate_declarations(&self, user: Id<User>) {
        let all = self.users.declarations(user.index() as u32);
        let rows =
            self.declared(user).map(|id| &self.rows[id]).filter(|_| !self.users[user].is_kernel);
        let is_found = |row: &&Row| {
            let mut alike = declarations_of(all, self.anchors[row.anchor].node);
            alike.any(|it| (it.anchor, it.fields, it.role) == (row.anchor, row.fields, row.role))
        };
        let rows = Vec::from_iter(rows);
        assert!(rows.len() == all.len() && rows.iter().all(is_found), "a closure's list is wrong");
    }

    /// Adds the site's edges, and returns the number of its rows.
    fn validate_site(
        &self,
        wiring: &dyn Wiring,
        place: Place,
        edges: &mut Vec<(Vertex, Vertex)>,
    ) -> usize {
        let (site, mut scratch) = (self.site(place), Scratch::default());
        let [chain, reads] = [site.chain, site.reads]
            .map(|list| self.rows.list(list, IN_SITE).map(|id| self.rows[id]).collect::<Vec<_>>());
        let highest = chain.iter().filter(|row| row.role == Role::Passage && row.passage.is_none());
        let inheritors = highest.count()
            + reads.iter().filter(|row| row.awaited.contains(Fields::INHERITED)).count();
        assert_eq!(site.inheritors as usize, inheritors);
        assert_eq!(site.is_written, self.writes_at(place).next().is_some());
        let mut above = self.anchors.ancestors(place.0).filter(|_| site.needs_above());
        assert!(
            site.above == above.find(|&it| self.site((it, place.1)).is_moved()),
            "a site waits for the wrong junction"
        );

        let (inputs, _) = self.chain_edges(wiring, place, site.above, &mut scratch);
        junction_edges(site, self.junction(place), inputs, &mut scratch.edges);
        assert!(
            self.stored_edges(place).eq(scratch.edges.iter().copied()),
            "a site's edges are out of date"
        );
        edges.extend(scratch.edges);
        for (at, field) in super::sites::ENDS.into_iter().enumerate() {
            assert!(
                site.junctions.contains(field) || site.ends[at] == inputs[at],
                "an end is out of date"
            );
        }
        for read in &reads {
            assert!(matches!(read.stage, Stage::Wired | Stage::WiredToOwn), "a read has no edges");
            edges.extend(awaited(site.ends, read.awaited).map(|input| (input, read.vertex)));
        }
        chain.len() + reads.len()
    }
}
