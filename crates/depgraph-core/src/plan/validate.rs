//! Holding a schedule against a recount, for the `checked` feature.

use alloc::vec::Vec;

use super::loop_order::HOLE;
use super::{Flags, Repeat, Schedule, SeatMasks};
use crate::order::{Kind, Way};
use crate::storage::Vertex;

impl<C: Copy + Default> Schedule<C> {
    /// Panics unless edges, levels, seats, masks and counts agree.
    pub fn validate(&self) {
        let vertices = self.layout.order.vertices();
        self.validate_edges(&vertices);
        let mut masks = alloc::vec![SeatMasks::default(); self.status.masks.len()];
        let seats = vertices.iter().filter_map(|&vertex| Some((vertex, self.layout.seat(vertex)?)));
        for (vertex, seat) in seats.clone() {
            let (position, levels) = (seat.position as usize, self.layout.levels(seat.group));
            let index = (seat.level - levels.base) as usize;
            assert!(
                (seat.group, seat.level) == self.rightful_place(vertex),
                "a seat was left behind"
            );
            assert!(
                levels.list[index].seats.range().contains(&position),
                "a seat is outside its level"
            );
            assert!(self.layout.occupant(position) == vertex, "a seat has another occupant");
            let is_found = self.status.groups[seat.group.index()].due_levels.contains(index)
                || self.layout.groups.is_loop(seat.group);
            assert!(is_found || !self.is_due(vertex), "a sweep would miss a due seat");
            masks[position / 64].paint(position % 64, self.status.flags(vertex));
        }
        assert!(masks == self.status.masks, "the masks are not those of the flags");
        let levels = self.layout.levels.iter().flat_map(|levels| &levels.list);
        let occupants = |level| self.layout.occupants(level).iter().filter(|&&it| it != HOLE);
        assert_eq!(
            levels.clone().flat_map(occupants).count(),
            seats.count(),
            "an occupant has no seat"
        );
        for level in levels {
            let steps = occupants(level).filter(|&&it| self.status.flags(it).contains(Flags::STEP));
            assert_eq!(steps.count(), level.steps as usize, "a level's steps are miscounted");
        }
    }

    fn validate_edges(&self, vertices: &[Vertex]) {
        let (order, groups) = (&self.layout.order, &self.layout.groups);
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        for &vertex in vertices {
            let links = |way| order.links(vertex, way).iter();
            forward.extend(links(Way::Forward).map(|it| (vertex, it.other(), it.kind())));
            backward.extend(links(Way::Backward).map(|it| (it.other(), vertex, it.kind())));
        }
        forward.sort_unstable();
        backward.sort_unstable();
        assert!(forward == backward, "an edge has only one end");
        for (from, to, kind) in forward {
            if kind.contains(Kind::ORDER) {
                assert!(order.level(from) < order.level(to), "an edge does not rise in level");
            } else {
                let (from, to) = groups.siblings(from, to);
                let is_feedback = kind.contains(Kind::FEEDBACK)
                    && matches!(groups.repeat(groups.home(from)), Repeat::Loop { .. });
                assert!(
                    is_feedback || order.ordering(from, to).is_some(),
                    "an edge was not lifted"
                );
            }
        }
    }
}
