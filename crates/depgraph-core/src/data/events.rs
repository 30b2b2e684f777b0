//! Events: logs that all readers share, in an order that depends neither on threads nor on pulls.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::{any::Any, fmt};

use super::{Homes, Value};
use crate::plan::Group;
use crate::storage::Lock;

/// The value of an atom that [`Graph::events`](crate::Graph::events) has made.
pub struct Events<T>(pub(crate) Arc<Channel<T>>);

/// The queues, and for the C ABI the size of each event. The first queue is for the senders outside
/// fixed steps. Each step has its own, since it may run before or after those senders.
pub(crate) struct Channel<T>(Lock<Vec<Queue<T>>>, usize);

/// When an event is sent or received. Events are in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Round {
    /// It goes up at the start and at the end of each frame.
    pub epoch: u64,
    pub step: Group,
    pub tick: u64,
}

struct Queue<T> {
    step: Group,
    /// In the order of arrival, each with its sender's rank in creation, and its number.
    pending: Vec<((Round, u64, u64), T)>,
    sent: u64,
    /// In their final order.
    log: VecDeque<(Round, T)>,
    /// How many have left the log.
    dropped: u64,
    /// How many each reader has seen, by its handle.
    cursors: BTreeMap<u64, u64>,
}

crate::storage::clone_by_fields!(Queue<T> where [T: Clone]: step, pending, sent, log, dropped, cursors);

/// What a graph does with events of any type.
pub(crate) trait Log: Send + Sync {
    /// A new reader starts after all that has been sent.
    fn subscribe(&self, reader: u64);

    /// Ends a tick of a step, or with the root a frame, and drops what all have seen. `visit` is told
    /// whether each reader is behind, and says whether it still reads. Returns whether no event is left.
    fn trim(&self, step: Group, visit: &mut dyn FnMut(u64, bool) -> bool) -> bool;

    fn into_value(self: Arc<Self>) -> Value;

    fn save(&self, copy: &mut Option<Box<dyn Any + Send>>);

    fn restore(&self, copy: &dyn Any);
}

/// The edges of an atom of events. Its senders are in no order, and all lead to its readers.
#[derive(Clone)]
pub(crate) struct EventData {
    pub log: Arc<dyn Log>,
    pub senders: Homes,
    pub readers: Homes,
}

impl<T> Queue<T> {
    fn new(step: Group, cursors: BTreeMap<u64, u64>) -> Self {
        Self { step, pending: Vec::new(), sent: 0, log: VecDeque::new(), dropped: 0, cursors }
    }

    /// Puts the events of the rounds that are over in order.
    fn merge(&mut self, is_over: impl Fn(Round) -> bool) {
        if self.pending.first().is_some_and(|it| is_over(it.0.0)) {
            let count = self.pending.partition_point(|it| is_over(it.0.0));
            self.pending[..count].sort_unstable_by_key(|it| it.0);
            self.log.extend(self.pending.drain(..count).map(|(key, event)| (key.0, event)));
        }
    }
}

impl<T> Channel<T> {
    pub fn new(size: usize) -> Self {
        Self(Lock::new(vec![Queue::new(Group::ROOT, BTreeMap::new())]), size)
    }

    pub fn send(&self, round: Round, sender: u64, event: T) {
        self.0.with(|queues| {
            let index = queues.iter().position(|it| it.step == round.step).unwrap_or_else(|| {
                let cursors = queues[0].cursors.keys().map(|&reader| (reader, 0)).collect();
                queues.push(Queue::new(round.step, cursors));
                queues.len() - 1
            });
            let queue = &mut queues[index];
            queue.pending.push(((round, sender, queue.sent), event));
            queue.sent += 1;
        });
    }
}

impl<T: Clone> Channel<T> {
    /// The reader's next event. One that does not run after the senders gives its `round`, and gets
    /// only the events of earlier frames, and of its own step's earlier ticks.
    pub fn next(&self, reader: u64, round: Option<Round>) -> Option<T> {
        let is_over = |sent: Round| {
            round.is_none_or(|now| sent.epoch < now.epoch || sent.step == now.step && sent < now)
        };
        self.0.with(|queues| {
            let heads = queues.iter_mut().filter_map(|queue| {
                queue.merge(is_over);
                let cursor = queue.cursors.get_mut(&reader)?;
                let head = queue.log.get((*cursor - queue.dropped) as usize)?;
                is_over(head.0).then_some((head, cursor))
            });
            let ((_, event), cursor) = heads.min_by_key(|it| it.0.0)?;
            *cursor += 1;
            Some(event.clone())
        })
    }
}

impl<T: Clone + Send + 'static> Log for Channel<T> {
    fn into_value(self: Arc<Self>) -> Value {
        Value::new(Events(self))
    }

    fn save(&self, copy: &mut Option<Box<dyn Any + Send>>) {
        self.0.with(|queue| crate::storage::copy_into(queue, copy));
    }

    fn restore(&self, copy: &dyn Any) {
        copy.downcast_ref()
            .into_iter()
            .for_each(|copy| self.0.with(|queue| queue.clone_from(copy)));
    }

    fn subscribe(&self, reader: u64) {
        self.0.with(|queues| {
            queues.iter_mut().for_each(|it| _ = it.cursors.entry(reader).or_insert(it.sent))
        });
    }

    fn trim(&self, step: Group, visit: &mut dyn FnMut(u64, bool) -> bool) -> bool {
        self.0.with(|queues| {
            for queue in queues.iter_mut().filter(|it| it.sent > it.dropped) {
                let has_ended = [queue.step, Group::ROOT].contains(&step);
                queue.merge(|_| has_ended);
                queue.cursors.retain(|&reader, seen| visit(reader, *seen < queue.sent));
                let merged = queue.dropped + queue.log.len() as u64;
                let least = queue.cursors.values().copied().fold(merged, u64::min);
                queue.log.drain(..(least - queue.dropped) as usize);
                queue.dropped = least;
            }
            queues.iter().all(|it| it.sent == it.dropped)
        })
    }
}

impl<T> Events<T> {
    /// What the C ABI has given for the size of each event.
    #[doc(hidden)]
    pub fn size(&self) -> usize {
        self.0.1
    }
}

impl<T> fmt::Debug for Events<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Events")
    }
}
