//! Assets that need each other, as one. Any other asset is a group by itself.

use super::catalog::Slot;
use super::lists::Lists;
use crate::query::components;

pub(super) type Group = u32;

#[derive(Default)]
pub(super) struct Groups {
    /// By slot.
    of: Vec<Group>,
    pub members: Lists,
    /// The other groups that each one's members need, once for each edge.
    pub needs: Lists,
}

impl Groups {
    /// A group comes after all that it needs. `also` gives more edges by which assets belong together.
    pub fn new<I: Iterator<Item = Slot>>(needs: &Lists, also: impl Fn(Slot) -> I) -> Self {
        let next = |slot: usize| {
            needs.get(slot as Slot).iter().copied().chain(also(slot as Slot)).map(|it| it as usize)
        };
        let of = Vec::from_iter(components(needs.len(), next).into_iter().map(|it| it as Group));
        let mut slots = Vec::from_iter(0..needs.len() as Slot);
        slots.sort_unstable_by_key(|&slot| (of[slot as usize], slot));
        let (mut members, mut outside) = (Lists::default(), Lists::default());
        for (group, own) in (0..).zip(slots.chunk_by(|&a, &b| of[a as usize] == of[b as usize])) {
            members.push(own.iter().copied());
            outside.push(
                own.iter()
                    .flat_map(|&it| needs.get(it))
                    .map(|&it| of[it as usize])
                    .filter(|&it| it != group),
            );
        }
        Self { of, members, needs: outside }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn of(&self, slot: Slot) -> Group {
        self.of[slot as usize]
    }

    /// Adds the next slot, which needs nothing.
    pub fn push(&mut self) {
        self.members.push([self.of.len() as Slot]);
        self.needs.push([]);
        self.of.push(self.len() as Group - 1);
    }
}
