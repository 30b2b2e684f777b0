//! The loader's parts, and how a change passes from one to the next.

use std::sync::Arc;

use super::catalog::{Catalog, Slot};
use super::groups::Groups;
use super::handle::{Message, Messages};
use super::keeper::Keeper;
use super::memory::{Flight, Memory};
use super::requests::Requests;
use super::schedule::{Plan, Schedule, State};
use super::task::{TaskKind, Ticket};

/// What must be made anew. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outdated {
    Nothing,
    Queues,
    States,
    #[default]
    Catalog,
}

#[derive(Default)]
pub(super) struct Streaming {
    pub catalog: Catalog,
    pub groups: Groups,
    pub memory: Memory,
    pub keeper: Keeper,
    pub schedule: Schedule,
    pub requests: Requests,
    pub messages: Arc<Messages>,
    outdated: Outdated,
    /// When the catalog last changed, by the memory's clock.
    updated_at: u64,
    cancels: Vec<Ticket>,
}

impl Streaming {
    pub fn outdate(&mut self, what: Outdated) {
        self.outdated = self.outdated.max(what);
    }

    /// Brings all but the queues up to date.
    #[inline]
    pub fn catch_up(&mut self) {
        if self.outdated == Outdated::Catalog {
            self.update_catalog();
        }
        if self.messages.has_any() {
            self.read_messages();
        }
        if self.outdated == Outdated::States {
            self.schedule
                .reset(Plan { catalog: &self.catalog, groups: &self.groups }, &self.memory);
            self.outdated = Outdated::Queues;
        }
    }

    /// Whatever has failed is tried again, as its cause may be gone.
    fn update_catalog(&mut self) {
        let old_needs = self.catalog.update();
        self.memory.keep_old_needs(&self.catalog, &old_needs);
        self.memory.failures.clear();
        for request in self.requests.iter_mut() {
            request.bytes = None;
            if request.is_prefetch {
                request.roots = self.catalog.soft_targets(request.slot);
            }
        }
        let cached = self.keeper.take_cached(&self.groups);
        self.groups = Groups::new(&self.catalog.needs, |_| std::iter::empty());
        self.schedule.reset(Plan { catalog: &self.catalog, groups: &self.groups }, &self.memory);
        self.recount(cached);
        (self.updated_at, self.outdated) = (self.memory.clock, Outdated::Queues);
    }

    fn recount(&mut self, cached: Vec<Slot>) {
        self.keeper.recount(
            Plan { catalog: &self.catalog, groups: &self.groups },
            &self.memory,
            cached,
        );
        for request in self.requests.iter_mut() {
            request.roots.iter().for_each(|&root| self.keeper.retain(&self.groups, root));
        }
    }

    fn read_messages(&mut self) {
        for message in self.messages.take() {
            match message {
                Message::Finish(ticket, result) => _ = self.finish(ticket, result),
                Message::Release(request) => {
                    for root in self.requests.remove(request).into_iter().flat_map(|it| it.roots) {
                        self.keeper.release(&self.groups, root);
                        if self.state(root) == State::Open {
                            self.outdate(Outdated::Queues);
                        }
                    }
                }
            }
        }
    }

    pub fn state(&self, slot: Slot) -> State {
        self.schedule.state(self.groups.of(slot))
    }

    pub fn request(&mut self, id: &str, is_prefetch: bool) -> usize {
        self.catch_up();
        let slot = self.catalog.add(id);
        if slot as usize == self.memory.residents.len() {
            self.memory.residents.push(Default::default());
            self.groups.push();
            self.schedule.grow(&self.groups);
            self.keeper.push_slot(&self.groups);
        }
        let roots = if is_prefetch { self.catalog.soft_targets(slot) } else { vec![slot] };
        roots.iter().for_each(|&root| self.keeper.retain(&self.groups, root));
        self.requests.add(slot, roots, is_prefetch)
    }

    /// Schedules the new requests, or all anew if they or a release have changed what is urgent.
    fn fill_queues(&mut self) {
        let plan = Plan { catalog: &self.catalog, groups: &self.groups };
        for request in self.requests.new.iter().filter_map(|&it| self.requests.get(it)) {
            if self.outdated == Outdated::Nothing && self.schedule.admits(request.priority) {
                request.roots.iter().for_each(|&it| {
                    self.schedule.add(plan, &self.memory, self.groups.of(it), request.priority)
                });
            } else {
                self.outdated = Outdated::Queues;
            }
        }
        self.requests.new.clear();
        if std::mem::replace(&mut self.outdated, Outdated::Nothing) == Outdated::Nothing {
            return;
        }
        self.schedule.clear();
        for request in self.requests.in_order() {
            request.roots.iter().for_each(|&it| {
                self.schedule.add(plan, &self.memory, self.groups.of(it), request.priority)
            });
        }
        let is_spare = |flight: &Flight| {
            !flight.is_cancelled && !self.schedule.has(self.groups.of(flight.slot))
        };
        let spare =
            (0..).zip(&self.memory.flights).filter(|it| it.1.as_ref().is_some_and(is_spare));
        self.cancels = spare.map(|it| self.memory.ticket(it.0)).collect();
    }

    /// Says whether the ticket was that of a task in flight.
    #[inline]
    pub fn finish(&mut self, ticket: Ticket, result: Result<(), String>) -> bool {
        let Some((flight, old_needs)) = self.memory.end(ticket, result.is_ok()) else {
            return false;
        };
        if let Err(reason) = result
            && !flight.is_cancelled
            && flight.started_at > self.updated_at
        {
            self.memory.failures.insert(flight.slot, reason);
        }
        self.keeper.load_has_ended(&self.groups, &self.memory, flight.slot, old_needs);
        self.schedule.member_has_ended(self.groups.of(flight.slot));
        true
    }

    /// The next task, with at most `limit` in flight.
    #[inline]
    pub fn poll(&mut self, limit: usize) -> Option<(TaskKind, Slot, Ticket)> {
        self.catch_up();
        if self.outdated != Outdated::Nothing || !self.requests.new.is_empty() {
            self.fill_queues();
        }
        while let Some(ticket) = self.cancels.pop() {
            // It may have ended since, or be wanted again.
            if let Some(index) = self.memory.flight(ticket)
                && let Some(flight) = &mut self.memory.flights[index as usize]
                && !self.schedule.has(self.groups.of(flight.slot))
            {
                flight.is_cancelled = true;
                return Some((TaskKind::Cancel, flight.slot, ticket));
            }
        }
        loop {
            if let Some(slot) = self.keeper.unloads.pop_front() {
                return Some((TaskKind::Unload, slot, Ticket::default()));
            }
            let plan = Plan { catalog: &self.catalog, groups: &self.groups };
            self.schedule.advance(plan, &mut self.memory);
            for slot in self.schedule.arrivals.iter_mut().flat_map(|it| it.drain(..)) {
                self.requests.listeners.get_mut(&slot).into_iter().flatten().for_each(|it| it.1());
            }
            let next = self.schedule.peek().filter(|_| self.memory.in_flight() < limit);
            let read = next.filter(|&it| self.memory.must_read(&self.catalog, it));
            let room = read.map_or(0, |it| self.catalog.definition(it).version.bytes);
            if self.keeper.tidy(plan, &mut self.memory, &mut self.schedule, room) {
                continue;
            }
            match next {
                Some(slot) => {
                    if let Some(task) = self.start(slot, read.is_some()) {
                        return Some(task);
                    }
                }
                None if self.keeper.must_regroup => {
                    let cached = self.keeper.take_cached(&self.groups);
                    self.recount(cached);
                }
                None => return None,
            }
        }
    }

    /// An asset with no file is done at once.
    #[inline]
    fn start(&mut self, slot: Slot, must_read: bool) -> Option<(TaskKind, Slot, Ticket)> {
        self.schedule.pop();
        let own = *self.memory.get(slot);
        if own.is_fresh {
            // Those of its cycle that were loaded with its outdated copy must hear of this one too.
            for &member in
                self.groups.members(self.groups.of(slot)).iter().filter(|&&it| it != slot)
            {
                let member = self.memory.get_mut(member);
                member.is_fresh &= member.started_at > self.updated_at;
            }
        }
        let ticket = self.memory.start(&self.catalog, slot);
        let kind = match (must_read, own.version.content != 0) {
            (true, false) => TaskKind::Load,
            (true, true) => TaskKind::Reload,
            (false, true) if self.catalog.definition(slot).version.content != 0 => TaskKind::Relink,
            (false, _) => {
                self.finish(ticket, Ok(()));
                return None;
            }
        };
        Some((kind, slot, ticket))
    }
}
