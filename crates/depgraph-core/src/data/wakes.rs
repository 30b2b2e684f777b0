//! Waking a node from any thread.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::Node;
use crate::storage::Lock;

#[derive(Default)]
pub(crate) struct Wakes {
    has_any: AtomicBool,
    nodes: Lock<Vec<Node>>,
}

/// Lets any thread mark one node dirty, as when a search or a load has finished. It may outlive the
/// node and the graph, and then does nothing.
#[derive(Clone)]
pub struct WakeHandle(pub(crate) Node, pub(crate) Arc<Wakes>);

impl WakeHandle {
    /// The node is due from the next frame or pull on, and sees all that this thread has written.
    pub fn wake(&self) {
        self.1.add(self.0);
    }
}

impl Wakes {
    pub fn add(&self, node: Node) {
        self.nodes.with(|nodes| {
            nodes.extend((nodes.last() != Some(&node)).then_some(node));
            self.has_any.store(true, Relaxed);
        });
    }

    /// Moves them into an empty list.
    pub fn take(&self, list: &mut Vec<Node>) {
        if self.has_any.load(Relaxed) {
            self.nodes.with(|nodes| {
                list.append(nodes);
                self.has_any.store(false, Relaxed);
            });
        }
    }
}

impl fmt::Debug for WakeHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WakeHandle").field(&self.0).finish()
    }
}
