//! Events: one log for all readers, in an order that does not depend on threads.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::{any::Any, fmt};

use super::{Homes, Value};
use crate::storage::Lock;

/// The value of an atom that [`Graph::events`](crate::Graph::events) has made.
pub struct Events<T>(pub(crate) Arc<Channel<T>>);

/// The queue, and for the C ABI the size of each event.
pub(crate) struct Channel<T>(Lock<Queue<T>>, usize);

struct Queue<T> {
    /// In the order of arrival, each with its epoch, its sender's rank in creation, and its number.
    pending: Vec<([u64; 3], T)>,
    sent: u64,
    /// In their final order, each with its epoch.
    log: VecDeque<(u64, T)>,
    /// How many have left the log.
    dropped: u64,
    /// How many each reader has seen, by its handle.
    cursors: BTreeMap<u64, u64>,
}

crate::storage::clone_by_fields!(Queue<T> where [T: Clone]: pending, sent, log, dropped, cursors);

/// What a graph does with events of any type.
pub(crate) trait Log: Send + Sync {
    /// A new reader starts after all that has been sent.
    fn subscribe(&self, reader: u64);

    /// Drops what all have seen. `visit` is told whether each reader is behind, and says whether it still reads.
    fn trim(&self, visit: &mut dyn FnMut(u64, bool) -> bool);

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
    /// Puts the events of the epochs before this one in order.
    fn merge(&mut self, epoch: u64) {
        if self.pending.first().is_some_and(|it| it.0[0] < epoch) {
            let count = self.pending.partition_point(|it| it.0[0] < epoch);
            self.pending[..count].sort_unstable_by_key(|it| it.0);
            self.log.extend(self.pending.drain(..count).map(|(key, event)| (key[0], event)));
        }
    }
}

impl<T> Channel<T> {
    pub fn new(size: usize) -> Self {
        let (pending, sent, log, dropped, cursors) = Default::default();
        Self(Lock::new(Queue { pending, sent, log, dropped, cursors }), size)
    }

    pub fn send(&self, epoch: u64, sender: u64, event: T) {
        self.0.with(|queue| {
            queue.pending.push(([epoch, sender, queue.sent], event));
            queue.sent += 1;
        });
    }
}

impl<T: Clone> Channel<T> {
    /// The reader's next event from before an epoch.
    pub fn next(&self, reader: u64, epoch: u64) -> Option<T> {
        self.0.with(|queue| {
            queue.merge(epoch);
            let cursor = queue.cursors.get_mut(&reader)?;
            let (_, event) =
                queue.log.get((*cursor - queue.dropped) as usize).filter(|it| it.0 < epoch)?;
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
        self.0.with(|queue| _ = queue.cursors.entry(reader).or_insert(queue.sent));
    }

    fn trim(&self, visit: &mut dyn FnMut(u64, bool) -> bool) {
        self.0.with(|queue| {
            if queue.sent > queue.dropped {
                queue.merge(u64::MAX);
                queue.cursors.retain(|&reader, seen| visit(reader, *seen < queue.sent));
                let least = queue.cursors.values().copied().min().unwrap_or(queue.sent);
                queue.log.drain(..(least - queue.dropped) as usize);
                queue.dropped = least;
            }
        });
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
