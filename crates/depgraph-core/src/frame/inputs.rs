//! What a running node may ask for besides its declared values: further inputs, events and time.

use alloc::format;
use core::time::Duration;

use super::Context;
use super::borrow::granted;
use crate::base::{Atom, Error, ErrorKind, Label, Mode, Store};
use crate::data::{Events, Round, WakeHandle};
use crate::edit::Request;
use crate::plan::Group;

/// How long ago a node last ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Elapsed {
    /// In frames, or inside a fixed step in ticks.
    pub count: u64,
    /// By the step's period, or else by [`Graph::advance_clock`](crate::Graph::advance_clock).
    pub time: Duration,
}

impl<'a> Context<'a> {
    /// This frame's value of an atom that the node finds only while it runs, such as its target's.
    ///
    /// With `None`, return at once. The node runs again in this frame, after the atom's writers, unless
    /// the atom has been removed. The atom stays an input for as long as each run asks for it.
    #[track_caller]
    pub fn need<T: 'static>(&self, atom: Atom<T>) -> Option<&T> {
        self.try_need(atom).ok()?.then(|| self.get(atom))
    }

    /// Whether [`need`](Self::need) has the value now, with an error if the atom has been removed.
    pub fn try_need(&self, atom: impl Into<crate::base::AnyAtom>) -> Result<bool, Error> {
        let atom = atom.into();
        self.stage.catalog.atom(atom.0)?;
        let row = self.stage.catalog.records[self.vertex()].declaration(atom.0);
        match row.filter(|row| row.mode <= Mode::Need) {
            Some(row) if row.mode == Mode::Need => row.record(Store::Changed),
            Some(_) => {}
            None => {
                self.sender().post(Request::Need(atom.0));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sends an event, which this node must have declared with `writes`.
    ///
    /// # Panics
    /// Where [`try_send`](Self::try_send) gives an error. That fails the node, and nothing else.
    #[track_caller]
    pub fn send<T: 'static>(&self, events: Atom<Events<T>>, event: T) {
        granted(self.try_send(events, event));
    }

    /// [`send`](Self::send), with an error if the handle or the declaration is wrong.
    pub fn try_send<T: 'static>(&self, events: Atom<Events<T>>, event: T) -> Result<(), Error> {
        let row = self.stage.catalog.records[self.vertex()].declaration(events.0);
        let row = row
            .filter(|row| row.mode == Mode::Send)
            .ok_or_else(|| self.undeclared(events.0, true))?;
        self.try_get(events)?.0.send(
            self.round(),
            self.stage.layout.order.born(self.vertex()) + 1,
            event,
        );
        row.record(Store::Changed);
        Ok(())
    }

    /// The events that this node has not yet taken, oldest first. What it leaves stays for its next run.
    ///
    /// After `reads` it gets those of this frame or tick too. After `reads_before`, or if it also sends
    /// them, it gets each in the next one. It panics as [`send`](Self::send) does.
    #[track_caller]
    pub fn receive<T: Clone + 'static>(
        &self,
        events: Atom<Events<T>>,
    ) -> impl Iterator<Item = T> + use<'a, T> {
        granted(self.try_receive(events))
    }

    /// [`receive`](Self::receive), with an error if the handle or the declaration is wrong.
    pub fn try_receive<T: Clone + 'static>(
        &self,
        events: Atom<Events<T>>,
    ) -> Result<impl Iterator<Item = T> + use<'a, T>, Error> {
        // The iterator does not borrow the context, so the node can write while it receives.
        let (channel, record) =
            (self.try_get(events)?.0.clone(), &self.stage.catalog.records[self.vertex()]);
        if !record.declared().iter().any(|row| row.data == events.0 && row.mode != Mode::Send) {
            return Err(self.undeclared(events.0, false));
        }
        let is_after = record
            .declaration(events.0)
            .is_some_and(|row| matches!(row.mode, Mode::Read | Mode::Need));
        let (reader, round) = (record.handle, (!is_after).then(|| self.round()));
        Ok(core::iter::from_fn(move || channel.next(reader, round)))
    }

    fn round(&self) -> Round {
        let step = self.stage.group;
        Round {
            epoch: self.stage.epoch,
            step,
            tick: if step == Group::ROOT { 0 } else { self.stage.now[0] },
        }
    }

    /// How long ago this node last ran, or was added. It must have a rate.
    pub fn elapsed(&self) -> Result<Elapsed, Error> {
        let now = self.stage.now;
        let last = self.stage.rates.last_run(self.vertex(), now).ok_or_else(|| {
            let name = Label(&self.stage.catalog.records[self.vertex()].name);
            Error::new(ErrorKind::Access, format!("{name} has no rate; add it with `every`"))
        })?;
        Ok(Elapsed {
            count: now[0].saturating_sub(last[0]),
            time: Duration::from_nanos(now[1].saturating_sub(last[1])),
        })
    }

    /// A handle by which any thread can mark this node dirty.
    pub fn wake_handle(&self) -> WakeHandle {
        WakeHandle(self.this(), self.stage.wakes.clone())
    }

    /// [`parallel_for`](Self::parallel_for) over a slice. `body` gets each piece of `grain` items, and
    /// the index of its first.
    pub fn parallel_fill<T: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        body: impl Fn(&mut [T], usize) + Sync,
    ) {
        let (grain, count) = (grain.max(1), items.len().div_ceil(grain.max(1)));
        let pieces = crate::storage::Lock::new(items.chunks_mut(grain).enumerate());
        self.parallel_for(count, 1, |range, _| {
            range
                .filter_map(|_| pieces.with(Iterator::next))
                .for_each(|(index, piece)| body(piece, index * grain));
        });
    }
}
