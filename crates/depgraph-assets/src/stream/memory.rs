//! What the engine has in memory, and what it is loading.

use super::catalog::{Catalog, Slot, Version};
use super::lists::Lists;
use super::task::Ticket;
use crate::hash::HashMap;

/// One asset in memory. One with no file counts as there once all that it needs is.
#[derive(Clone, Copy, Default)]
pub(super) struct Resident {
    pub version: Version,
    /// By the memory's clock, when its last successful load began and ended.
    pub started_at: u64,
    pub changed_at: u64,
    pub is_there: bool,
    pub is_in_flight: bool,
    /// It has been loaded since its group was last whole.
    pub is_fresh: bool,
    /// Its group has been whole since it came.
    pub is_usable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub slot: Slot,
    pub version: Version,
    pub started_at: u64,
    /// What it adds to the bytes in memory until it ends.
    pub bytes: u64,
    pub is_cancelled: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    pub residents: Vec<Resident>,
    /// By the low half of a ticket.
    pub flights: Vec<Option<Flight>>,
    vacant: Vec<u32>,
    /// What an outdated copy was loaded with, and so still needs: the one in memory, or with `true` in flight.
    pub old_needs: HashMap<(Slot, bool), Vec<Slot>>,
    pub failures: HashMap<Slot, String>,
    pub bytes: u64,
    pub clock: u64,
}

impl Memory {
    #[inline]
    pub fn get(&self, slot: Slot) -> &Resident {
        &self.residents[slot as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> &mut Resident {
        &mut self.residents[slot as usize]
    }

    pub fn in_flight(&self) -> usize {
        self.flights.len() - self.vacant.len()
    }

    #[inline]
    pub fn has_failed(&self, slot: Slot) -> bool {
        !self.failures.is_empty() && self.failures.contains_key(&slot)
    }

    /// Whether a slot has a file that is not the one in memory.
    #[inline]
    pub fn must_read(&self, catalog: &Catalog, slot: Slot) -> bool {
        let content = catalog.definition(slot).version.content;
        content != 0 && content != self.get(slot).version.content
    }

    pub fn still_needs(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        [false, true]
            .into_iter()
            .filter_map(move |it| self.old_needs.get(&(slot, it)))
            .flatten()
            .copied()
    }

    /// Notes what the copies that the catalog's update has outdated were loaded with.
    pub fn keep_old_needs(&mut self, catalog: &Catalog, old: &Lists) {
        self.residents.resize(catalog.needs.len(), Resident::default());
        let there = (0..)
            .zip(&self.residents)
            .filter(|it| it.1.is_there)
            .map(|(slot, it)| ((slot, false), it.version));
        for (key, version) in
            there.chain(self.flights.iter().flatten().map(|it| ((it.slot, true), it.version)))
        {
            if version.needs != catalog.definition(key.0).version.needs {
                self.old_needs.entry(key).or_insert_with(|| old.get(key.0).to_vec());
            }
        }
    }

    #[inline]
    pub fn start(&mut self, catalog: &Catalog, slot: Slot) -> Ticket {
        let (wanted, must_read) = (catalog.definition(slot).version, self.must_read(catalog, slot));
        let version = if must_read {
            wanted
        } else {
            Version { needs: wanted.needs, ..self.get(slot).version }
        };
        let bytes = if must_read { version.bytes } else { 0 };
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.flights.push(None);
            self.flights.len() as u32 - 1
        });
        (self.clock, self.bytes) = (self.clock + 1, self.bytes.wrapping_add(bytes));
        self.flights[index as usize] =
            Some(Flight { slot, version, started_at: self.clock, bytes, is_cancelled: false });
        self.get_mut(slot).is_in_flight = true;
        self.ticket(index)
    }

    #[inline]
    pub fn ticket(&self, index: u32) -> Ticket {
        Ticket(
            self.flights[index as usize].map_or(0, |it| it.started_at << 32 | u64::from(index + 1)),
        )
    }

    /// The index of a ticket's flight, if that has not ended.
    #[inline]
    pub fn flight(&self, ticket: Ticket) -> Option<u32> {
        (ticket.0 as u32)
            .checked_sub(1)
            .filter(|&it| (it as usize) < self.flights.len() && self.ticket(it) == ticket)
    }

    /// Ends a flight, and gives it with the old needs that are over.
    #[inline]
    pub fn end(&mut self, ticket: Ticket, has_succeeded: bool) -> Option<(Flight, Vec<Slot>)> {
        let index = self.flight(ticket)?;
        let flight @ Flight { slot, version, started_at, bytes, .. } =
            self.flights[index as usize].take()?;
        self.vacant.push(index);
        (self.clock, self.bytes) = (self.clock + 1, self.bytes.wrapping_sub(bytes));
        let (resident, mut over) = (&mut self.residents[slot as usize], None);
        resident.is_in_flight = false;
        if has_succeeded {
            self.bytes =
                self.bytes.wrapping_sub(resident.version.bytes).wrapping_add(version.bytes);
            *resident = Resident {
                version,
                started_at,
                changed_at: self.clock,
                is_there: true,
                is_fresh: true,
                ..*resident
            };
        } else {
            // The copy in memory has missed what this task was to tell it.
            resident.version.needs = 0;
        }
        if !self.old_needs.is_empty() {
            over = match (has_succeeded, self.old_needs.remove(&(slot, true))) {
                (true, Some(own)) => self.old_needs.insert((slot, false), own),
                (true, None) => self.old_needs.remove(&(slot, false)),
                (false, own) => own,
            };
        }
        Some((flight, over.unwrap_or_default()))
    }

    /// Says whether the engine has a file of it to unload, and gives its old needs.
    #[inline]
    pub fn forget(&mut self, slot: Slot) -> (bool, Vec<Slot>) {
        let Version { content, bytes, .. } = std::mem::take(self.get_mut(slot)).version;
        self.bytes = self.bytes.wrapping_sub(bytes);
        if !self.failures.is_empty() {
            self.failures.remove(&slot);
        }
        let old_needs = (!self.old_needs.is_empty()).then(|| self.old_needs.remove(&(slot, false)));
        (content != 0, old_needs.flatten().unwrap_or_default())
    }
}
