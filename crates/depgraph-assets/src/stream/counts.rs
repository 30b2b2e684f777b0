//! Who keeps what. A group that is held or in memory counts once for each edge to what it needs.

use std::collections::VecDeque;

use super::groups::{Group, Groups};
use super::worklist::Worklist;

#[derive(Clone, Copy, Default)]
struct Count {
    users: u32,
    /// Zero if it does not count for what it needs. It is new each time the group is cached.
    stamp: u32,
}

#[derive(Default)]
pub(super) struct Counts {
    counts: Vec<Count>,
    /// Those whose count has fallen to zero, each with whether its last user was itself only cached.
    unheld: Vec<(Group, bool)>,
    /// Those that nobody holds, longest unused first. An entry whose stamp has changed is void.
    cached: VecDeque<(Group, u32)>,
    last_stamp: u32,
    work: Worklist,
}

impl Counts {
    pub fn grow(&mut self, groups: &Groups) {
        self.counts.resize(groups.bound(), Count::default());
    }

    pub fn retain(&mut self, groups: &Groups, group: Group) {
        let mut next = Some(std::slice::from_ref(&group));
        while let Some(needed) = next {
            self.work.extend_if(needed, |group| {
                let count = &mut self.counts[group as usize];
                let is_new = count.stamp == 0;
                (count.users, count.stamp) = (count.users + 1, count.stamp.max(1));
                is_new
            });
            next = self.work.pop().map(|group| groups.needs.get(group));
        }
    }

    #[inline]
    pub fn release(&mut self, group: Group, is_old: bool) {
        self.counts[group as usize].users -= 1;
        self.look_at(group, is_old);
    }

    #[inline]
    pub fn look_at(&mut self, group: Group, is_old: bool) {
        if self.counts[group as usize].users == 0 {
            self.unheld.push((group, is_old));
        }
    }

    #[inline]
    pub fn next_unheld(&mut self) -> Option<(Group, bool)> {
        let counts = &self.counts;
        std::iter::from_fn(|| self.unheld.pop())
            .find(|it| counts[it.0 as usize].users == 0 && counts[it.0 as usize].stamp != 0)
    }

    pub fn cache(&mut self, group: Group, is_old: bool) {
        let (counts, cached) = (&mut self.counts, &mut self.cached);
        let stamp = self.last_stamp.wrapping_add(1).max(2);
        (counts[group as usize].stamp, self.last_stamp) = (stamp, stamp);
        if is_old {
            cached.push_front((group, stamp))
        } else {
            cached.push_back((group, stamp))
        }
        if cached.len() > 2 * counts.len() {
            cached.retain(|&(group, stamp)| counts[group as usize].stamp == stamp);
        }
    }

    pub fn take_oldest(&mut self) -> Option<Group> {
        let is_valid = |&(group, stamp): &(Group, u32)| {
            self.counts[group as usize].stamp == stamp && self.counts[group as usize].users == 0
        };
        std::iter::from_fn(|| self.cached.pop_front()).find(is_valid).map(|it| it.0)
    }

    /// For a group that has left memory. What only it has kept goes too, as far as `leaves` agrees.
    #[inline]
    pub fn free(
        &mut self,
        groups: &Groups,
        mut group: Group,
        is_old: bool,
        mut leaves: impl FnMut(Group) -> bool,
    ) {
        loop {
            self.counts[group as usize].stamp = 0;
            self.work.extend_if(groups.needs.get(group), |needed| {
                self.counts[needed as usize].users -= 1;
                self.counts[needed as usize].users == 0
            });
            group = loop {
                match self.work.pop() {
                    None => return,
                    Some(next) if leaves(next) => break next,
                    Some(next) => self.unheld.push((next, is_old)),
                }
            };
        }
    }
}
