//! What to load next. A group waits for all that it needs, and then its members join a queue by priority.

use std::collections::VecDeque;

use super::catalog::{Catalog, Slot};
use super::groups::{Group, Groups};
use super::memory::Memory;

/// From the best outcome to the worst, after `Open`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    /// It has work left, or what it needs has.
    #[default]
    Open,
    Done,
    /// It can be used, but a reload in it or below it has failed.
    Outdated,
    Failed,
}

#[derive(Clone, Copy, Default)]
struct Row {
    state: State,
    /// The worst state of what it needs.
    below: State,
    /// It is one new asset, which this round has queued. Once that is there, nothing is left to do.
    is_simple: bool,
    /// It is scheduled if this is the schedule's own.
    round: u32,
    /// How many edges it waits for, and then how many members.
    edges: u32,
    members: u32,
    /// One more than the first link of the list of those that wait for it.
    waiters: u32,
    priority: i32,
}

/// What the schedule reads.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub catalog: &'a Catalog,
    pub groups: &'a Groups,
}

impl Plan<'_> {
    #[inline]
    fn may_load(self, memory: &Memory, below: State, slot: Slot) -> bool {
        below != State::Failed && self.catalog.definition(slot).is_found && !memory.has_failed(slot)
    }

    /// Whether a copy in memory was made with other assets than it now needs, or with older copies of them.
    fn must_relink(self, memory: &Memory, slot: Slot) -> bool {
        let (own, group) = (memory.get(slot), self.groups.of(slot));
        let is_newer =
            |&it: &Slot| self.groups.of(it) != group && memory.get(it).changed_at > own.started_at;
        own.version.needs != self.catalog.definition(slot).version.needs
            || self.catalog.needs.get(slot).iter().any(is_newer)
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    rows: Vec<Row>,
    round: u32,
    /// Each is a waiting group, and one more than the next link. The free ones are a list too.
    links: Vec<(Group, u32)>,
    free: u32,
    /// By priority, from the lowest.
    queues: Vec<(i32, VecDeque<Slot>)>,
    /// How many groups are scheduled, and the lowest of their priorities.
    count: usize,
    lowest: i32,
    found: Vec<Group>,
    /// Those that wait for nothing now.
    unblocked: Vec<Group>,
    /// The assets that have become usable or have been reloaded, while anyone listens.
    pub arrivals: Option<Vec<Slot>>,
}

impl Schedule {
    pub fn grow(&mut self, groups: &Groups) {
        self.rows.resize(groups.bound(), Row::default());
    }

    #[inline]
    pub fn state(&self, group: Group) -> State {
        self.rows[group as usize].state
    }

    #[inline]
    pub fn reopen(&mut self, group: Group) {
        self.rows[group as usize].state = State::Open;
    }

    pub fn has(&self, group: Group) -> bool {
        self.rows[group as usize].round == self.round
    }

    /// Whether work of this priority can be added with no change to the rest.
    pub fn admits(&self, priority: i32) -> bool {
        self.count == 0 || priority <= self.lowest
    }

    pub fn clear(&mut self) {
        (self.round, self.free, self.count) = (self.round.wrapping_add(1).max(1), 0, 0);
        self.links.clear();
        self.queues.clear();
        self.unblocked.clear();
    }

    /// Finds out anew which groups have nothing left to do.
    pub fn reset(&mut self, plan: Plan, memory: &Memory) {
        let is_current = |&slot: &Slot| {
            let own = memory.get(slot);
            own.is_usable
                && !own.is_in_flight
                && !own.is_fresh
                && plan.catalog.definition(slot).is_found
                && !memory.must_read(plan.catalog, slot)
                && !plan.must_relink(memory, slot)
        };
        self.rows = vec![Row::default(); plan.groups.bound()];
        for &group in &plan.groups.order {
            if plan.groups.members(group).iter().all(is_current)
                && plan.groups.needs.get(group).iter().all(|&it| self.state(it) == State::Done)
            {
                self.rows[group as usize].state = State::Done;
            }
        }
        self.clear();
    }

    /// Schedules what a group still lacks.
    pub fn add(&mut self, plan: Plan, memory: &Memory, root: Group, priority: i32) {
        let groups = plan.groups;
        let new = Row { round: self.round, priority, ..Row::default() };
        if self.state(root) == State::Open && !self.has(root) {
            (self.rows[root as usize], self.lowest) = (new, priority);
            self.found.push(root);
        }
        for at in 0.. {
            let Some(&group) = self.found.get(at) else { break };
            let (mut edges, mut below) = (0, State::Done);
            for &needed in groups.needs.get(group) {
                let row = &mut self.rows[needed as usize];
                below = below.max(row.state);
                if row.state != State::Open {
                    continue;
                }
                if row.round != new.round {
                    *row = new;
                    self.found.push(needed);
                }
                if self.free == 0 {
                    self.links.push((0, 0));
                    self.free = self.links.len() as u32;
                }
                let (_, next_free) = std::mem::replace(
                    &mut self.links[self.free as usize - 1],
                    (group, row.waiters),
                );
                (row.waiters, self.free, edges) = (self.free, next_free, edges + 1);
            }
            let row = &mut self.rows[group as usize];
            (row.edges, row.below, self.count) = (edges, below, self.count + 1);
            if edges == 0 {
                self.unblocked.push(group);
            }
        }
        // Each load reads these, and here their cache misses overlap.
        for slot in self.found.drain(..) {
            let (own, wanted) = (memory.get(slot), plan.catalog.definition(slot));
            std::hint::black_box((
                own.version.content,
                own.is_there,
                wanted.version.content,
                wanted.is_found,
            ));
        }
    }

    #[inline]
    pub fn peek(&self) -> Option<Slot> {
        self.queues.iter().rev().find_map(|it| it.1.front().copied())
    }

    #[inline]
    pub fn pop(&mut self) {
        self.queues.iter_mut().rev().find_map(|it| it.1.pop_front());
    }

    /// For a member whose load has ended, well or not.
    #[inline]
    pub fn member_has_ended(&mut self, group: Group) {
        let row = &mut self.rows[group as usize];
        if row.round == self.round && row.members > 0 {
            row.members -= 1;
            if row.members == 0 {
                self.unblocked.push(group);
            }
        }
    }

    /// Gives each group that waits for nothing its next work, or else settles it.
    #[inline]
    pub fn advance(&mut self, plan: Plan, memory: &mut Memory) {
        while let Some(group) = self.unblocked.pop() {
            if !self.queue_members(plan, memory, group) {
                self.settle(plan, memory, group);
            }
        }
    }

    #[inline]
    fn queue(&mut self, priority: i32) -> &mut VecDeque<Slot> {
        let at = self.queues.binary_search_by_key(&priority, |it| it.0).unwrap_or_else(|at| {
            self.queues.insert(at, (priority, VecDeque::new()));
            at
        });
        &mut self.queues[at].1
    }

    /// Says whether there is anything to wait for. Nearly always a group is one asset that is new.
    #[inline]
    fn queue_members(&mut self, plan: Plan, memory: &Memory, group: Group) -> bool {
        let row = &mut self.rows[group as usize];
        if let [slot] = *plan.groups.members(group) {
            let (own, priority) = (memory.get(slot), row.priority);
            if own.is_there && row.is_simple {
                return false;
            }
            if !own.is_there && !own.is_in_flight && plan.may_load(memory, row.below, slot) {
                (row.is_simple, row.members) = (true, 1);
                self.queue(priority).push_back(slot);
                return true;
            }
        }
        self.queue_any_members(plan, memory, group)
    }

    /// The members that are new go first, then those whose files have changed, then those that only use
    /// what has changed. In a cycle that is all the others.
    fn queue_any_members(&mut self, plan: Plan, memory: &Memory, group: Group) -> bool {
        let (members, Row { below, priority, .. }) =
            (&*plan.groups.members(group), self.rows[group as usize]);
        let (queue, mut count) = (self.queue(priority), 0);
        let mut take = |is_due: &dyn Fn(Slot) -> bool| {
            for &slot in members {
                if memory.get(slot).is_in_flight {
                    count += 1;
                } else if is_due(slot) && plan.may_load(memory, below, slot) {
                    queue.push_back(slot);
                    count += 1;
                }
            }
            count > 0
        };
        if members.iter().any(|&it| !memory.get(it).is_there) {
            take(&|slot| !memory.get(slot).is_there);
        } else if !take(&|slot| memory.must_read(plan.catalog, slot)) {
            let has_fresh = members.iter().any(|&it| memory.get(it).is_fresh);
            take(&|slot| has_fresh && !memory.get(slot).is_fresh || plan.must_relink(memory, slot));
        }
        self.rows[group as usize].members = count;
        count > 0
    }

    #[inline]
    fn settle(&mut self, plan: Plan, memory: &mut Memory, group: Group) {
        let (members, row) = (&*plan.groups.members(group), &mut self.rows[group as usize]);
        let is_whole =
            row.below != State::Failed && members.iter().all(|&it| memory.get(it).is_there);
        let state = match is_whole {
            true if members
                .iter()
                .all(|&it| plan.catalog.definition(it).is_found && !memory.has_failed(it)) =>
            {
                row.below
            }
            false if !members.iter().all(|&it| memory.get(it).is_usable) => State::Failed,
            _ => State::Outdated,
        };
        for &slot in members.iter().filter(|_| is_whole) {
            let resident = memory.get_mut(slot);
            let is_new = !std::mem::replace(&mut resident.is_usable, true);
            if (std::mem::take(&mut resident.is_fresh) || is_new)
                && let Some(arrivals) = &mut self.arrivals
            {
                arrivals.push(slot);
            }
        }
        let mut link = std::mem::take(&mut row.waiters);
        (row.state, row.round, self.count) = (state, 0, self.count - 1);
        while link != 0 {
            let (waiter, next) =
                std::mem::replace(&mut self.links[link as usize - 1], (0, self.free));
            let row = &mut self.rows[waiter as usize];
            (row.edges, row.below, self.free, link) =
                (row.edges - 1, row.below.max(state), link, next);
            if row.edges == 0 {
                self.unblocked.push(waiter);
            }
        }
    }
}
