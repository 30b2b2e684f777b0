//! Handles, and the messages by which they and other threads reach the loader.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::task::Ticket;

pub(super) enum Message {
    Release(usize),
    Finish(Ticket, Result<(), String>),
}

#[derive(Default)]
pub(super) struct Messages {
    has_any: AtomicBool,
    list: Mutex<Vec<Message>>,
}

impl Messages {
    fn send(&self, message: Message) {
        let mut list = self.list.lock().unwrap_or_else(PoisonError::into_inner);
        list.push(message);
        self.has_any.store(true, Relaxed);
    }

    #[inline]
    pub fn has_any(&self) -> bool {
        self.has_any.load(Relaxed)
    }

    pub fn take(&self) -> Vec<Message> {
        let mut list = self.list.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_any.store(false, Relaxed);
        std::mem::take(&mut list)
    }
}

/// Keeps an asset loaded, with all that it needs. It can be dropped on any thread, and after its loader.
#[must_use = "the asset is released when its handle is dropped"]
pub struct Handle {
    pub(super) request: usize,
    pub(super) messages: Arc<Messages>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.messages.send(Message::Release(self.request));
    }
}

/// Finishes tasks from any thread. The loader hears of them when it is next polled.
#[derive(Clone)]
pub struct Finisher(pub(super) Arc<Messages>);

impl Finisher {
    /// [`Loader::finish`](crate::Loader::finish). Of several calls for one ticket, the first counts.
    pub fn finish(&self, ticket: Ticket, result: Result<(), String>) {
        self.0.send(Message::Finish(ticket, result));
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.request).finish()
    }
}

impl fmt::Debug for Finisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Finisher")
    }
}
