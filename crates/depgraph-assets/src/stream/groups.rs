//! Assets that need each other, as one. Any other asset is a group by itself.

use std::ops::Deref;

use super::catalog::Slot;
use super::lists::Lists;
use crate::hash::HashMap;
use crate::query::components;

/// The slot of a group's first member. So an asset in no cycle needs no table to find its group.
pub(super) type Group = Slot;

#[derive(Default)]
pub(super) struct Groups {
    /// A bit for each slot that is in a cycle.
    cyclic: Vec<u64>,
    /// The place of each such slot's cycle, whose members are sorted.
    places: HashMap<Slot, u32>,
    cycles: Lists,
    /// The other groups that each one's members need, once for each edge.
    pub needs: Lists,
    /// Each group comes after all that it needs.
    pub order: Vec<Group>,
}

pub(super) enum Members<'a> {
    One([Slot; 1]),
    Cycle(&'a [Slot]),
}

impl Deref for Members<'_> {
    type Target = [Slot];

    #[inline]
    fn deref(&self) -> &[Slot] {
        match self {
            Self::One(slot) => slot,
            Self::Cycle(slots) => slots,
        }
    }
}

impl Groups {
    /// `also` gives more edges by which assets belong together.
    pub fn new<I: Iterator<Item = Slot>>(needs: &Lists, also: impl Fn(Slot) -> I) -> Self {
        let next = |slot: usize| {
            needs.get(slot as Slot).iter().copied().chain(also(slot as Slot)).map(|it| it as usize)
        };
        let ranks = components(needs.len(), next);
        let mut slots = Vec::from_iter(0..needs.len() as Slot);
        slots.sort_by_key(|&slot| ranks[slot as usize]);
        let mut groups = Self { cyclic: vec![0; needs.len().div_ceil(64)], ..Self::default() };
        for own in slots.chunk_by(|&a, &b| ranks[a as usize] == ranks[b as usize]) {
            groups.order.push(own[0]);
            if own.len() > 1 {
                for &slot in own {
                    groups.cyclic[slot as usize / 64] |= 1 << (slot % 64);
                    groups.places.insert(slot, groups.cycles.len() as u32);
                }
                groups.cycles.push(own.iter().copied());
            }
        }
        let mut outside = Lists::default();
        for group in 0..needs.len() as Group {
            let members = groups.members(group);
            let own = members.iter().take_while(|_| members[0] == group);
            let needed = own.flat_map(|&it| needs.get(it)).map(|&it| groups.of(it));
            outside.push(needed.filter(|&it| it != group));
        }
        Self { needs: outside, ..groups }
    }

    /// Every group is below this.
    pub fn bound(&self) -> usize {
        self.needs.len()
    }

    #[inline]
    pub fn members(&self, slot: Slot) -> Members<'_> {
        match self.cyclic.get(slot as usize / 64) {
            Some(word) if word >> (slot % 64) & 1 != 0 => Members::Cycle(self.cycle(slot)),
            _ => Members::One([slot]),
        }
    }

    #[cold]
    fn cycle(&self, slot: Slot) -> &[Slot] {
        self.cycles.get(self.places[&slot])
    }

    #[inline]
    pub fn of(&self, slot: Slot) -> Group {
        self.members(slot)[0]
    }

    /// Adds the next slot, which needs nothing.
    pub fn push(&mut self) {
        self.order.push(self.bound() as Group);
        self.needs.push([]);
    }
}
