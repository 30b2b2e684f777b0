//! What stays in memory, and what leaves in which order.

use std::collections::VecDeque;

use super::catalog::Slot;
use super::counts::Counts;
use super::groups::{Group, Groups};
use super::memory::Memory;
use super::schedule::{Plan, Schedule, State};
use crate::query::components;

#[derive(Default)]
pub(super) struct Keeper {
    /// While outdated copies are in memory, what they need makes cycles too. Otherwise the groups are those
    /// by which assets load.
    own_groups: Option<Groups>,
    counts: Counts,
    pub budget: Option<u64>,
    /// What the engine has yet to be told to unload.
    pub unloads: VecDeque<Slot>,
    /// An edge inside a group has gone, so the group may have fallen apart.
    pub must_regroup: bool,
    /// Since the last moment with nothing in flight, a group has stayed only for a task of its own.
    waits_for_task: bool,
}

impl Keeper {
    pub fn push_slot(&mut self, groups: &Groups) {
        self.own_groups.iter_mut().for_each(Groups::push);
        self.counts.grow(self.own_groups.as_ref().unwrap_or(groups));
    }

    pub fn retain(&mut self, groups: &Groups, slot: Slot) {
        let groups = self.own_groups.as_ref().unwrap_or(groups);
        self.counts.retain(groups, groups.of(slot));
    }

    pub fn release(&mut self, groups: &Groups, slot: Slot) {
        self.counts.release(self.own_groups.as_ref().unwrap_or(groups).of(slot), false);
    }

    /// For a load that has ended, with the old needs that this has put an end to.
    #[inline]
    pub fn load_has_ended(
        &mut self,
        groups: &Groups,
        memory: &Memory,
        slot: Slot,
        old_needs: Vec<Slot>,
    ) {
        let groups = self.own_groups.as_ref().unwrap_or(groups);
        for needed in old_needs.into_iter().map(|it| groups.of(it)) {
            if needed == groups.of(slot) {
                self.must_regroup = true
            } else {
                self.counts.release(needed, false)
            }
        }
        if self.waits_for_task {
            self.counts.look_at(groups.of(slot), false);
            self.waits_for_task = memory.in_flight() > 0;
        }
    }

    /// What is cached, longest unused first. The counts must be made anew after this.
    pub fn take_cached(&mut self, groups: &Groups) -> Vec<Slot> {
        let groups = self.own_groups.as_ref().unwrap_or(groups);
        std::iter::from_fn(|| self.counts.take_oldest()).map(|it| groups.members(it)[0]).collect()
    }

    /// Counts all that is in memory anew, apart from the handles.
    pub fn recount(&mut self, plan: Plan, memory: &Memory, cached: Vec<Slot>) {
        self.own_groups = (!memory.old_needs.is_empty())
            .then(|| Groups::new(&plan.catalog.needs, |it| memory.still_needs(it)));
        let groups = self.own_groups.as_ref().unwrap_or(plan.groups);
        (self.counts, self.must_regroup) = (Counts::default(), false);
        self.counts.grow(groups);
        // These are looked at last, and so keep their places at the old end of the cache.
        cached.into_iter().for_each(|slot| self.counts.look_at(groups.of(slot), true));
        for (slot, _) in
            (0..).zip(&memory.residents).filter(|it| it.1.is_there || it.1.is_in_flight)
        {
            let group = groups.of(slot);
            self.counts.retain(groups, group);
            self.counts.release(group, true);
            memory
                .still_needs(slot)
                .map(|it| groups.of(it))
                .filter(|&it| it != group)
                .for_each(|it| self.counts.retain(groups, it));
        }
    }

    /// Looks at one group that nobody holds, so that `room` more bytes may fit. Says whether there was one.
    #[inline]
    pub fn tidy(
        &mut self,
        plan: Plan,
        memory: &mut Memory,
        schedule: &mut Schedule,
        room: u64,
    ) -> bool {
        let groups = self.own_groups.as_ref().unwrap_or(plan.groups);
        if let Some((group, is_old)) = self.counts.next_unheld() {
            let members = &*groups.members(group);
            if self.budget.is_some()
                && members.iter().all(|&it| schedule.state(plan.groups.of(it)) == State::Done)
            {
                self.counts.cache(group, is_old);
            } else if !members.iter().any(|&it| memory.get(it).is_in_flight) {
                self.unload(plan, memory, schedule, group, is_old);
            } else {
                self.waits_for_task = true;
            }
            return true;
        }
        let is_full = self.budget.is_none_or(|budget| memory.bytes.saturating_add(room) > budget);
        let oldest = is_full.then(|| self.counts.take_oldest()).flatten();
        oldest.inspect(|&group| self.unload(plan, memory, schedule, group, true)).is_some()
    }

    #[inline]
    fn unload(
        &mut self,
        plan: Plan,
        memory: &mut Memory,
        schedule: &mut Schedule,
        group: Group,
        is_old: bool,
    ) {
        let groups = self.own_groups.as_ref().unwrap_or(plan.groups);
        let members = &*groups.members(group);
        let sorted = (members.len() > 1).then(|| users_first(plan, memory, members));
        for &slot in sorted.as_deref().unwrap_or(members) {
            let (has_file, old_needs) = memory.forget(slot);
            self.unloads.extend(has_file.then_some(slot));
            self.must_regroup |= old_needs.iter().any(|&it| groups.of(it) == group);
            old_needs
                .into_iter()
                .map(|it| groups.of(it))
                .filter(|&it| it != group)
                .for_each(|it| self.counts.release(it, is_old));
            schedule.reopen(plan.groups.of(slot));
        }
        // With no cache and no outdated copy, nothing has to be decided about an asset by itself.
        let is_plain = self.budget.is_none() && self.own_groups.is_none();
        self.counts.free(groups, group, is_old, |group| match *groups.members(group) {
            [slot] if is_plain && !memory.get(slot).is_in_flight => {
                if memory.forget(slot).0 {
                    self.unloads.push_back(slot);
                }
                schedule.reopen(group);
                true
            }
            _ => false,
        });
    }
}

/// The copies of a group may be of versions among which there is no cycle. `members` is sorted.
fn users_first(plan: Plan, memory: &Memory, members: &[Slot]) -> Vec<Slot> {
    let order = components(members.len(), |at| {
        let slot = members[at];
        let needs = memory
            .old_needs
            .get(&(slot, false))
            .map_or(plan.catalog.needs.get(slot), Vec::as_slice);
        needs
            .iter()
            .filter(move |_| memory.get(slot).is_there)
            .filter_map(|it| members.binary_search(it).ok())
    });
    let mut sorted = Vec::from_iter(order.into_iter().zip(members.iter().copied()));
    sorted.sort_unstable();
    sorted.into_iter().rev().map(|it| it.1).collect()
}
