//! How a large shared structure, such as a scene, joins a graph.

use alloc::{boxed::Box, vec::Vec};
use core::{any::Any, fmt};

use super::{Attached, Fields, Item, Node, Stopped, WriteAccess};
use crate::frame::{EditSender, Request};
use crate::{Auditor, Error, Workers};

/// A structure that a graph owns, and lends to nodes in phases with no lock.
///
/// Early writers run first, each alone and in creation order; then the nodes that declare a
/// [`Part`](crate::Part); then the late writers. A hidden vertex then calls
/// [`settle`](Self::settle), and the readers run. Phases carry order only: no change and no failure.
/// A group has phases of its own. From outside it is one early writer if a member declares the
/// whole, and otherwise has its members' parts.
///
/// Only depgraph's own crates implement it, so its methods may change.
pub trait Extension: Any + Send + Sync + Sized {
    /// What a reader gets.
    type View<'a>;
    /// What a writer gets, and the caller between frames and pulls.
    type Guard<'a>;
    /// What any node gets, with no declaration, to queue edits.
    type Queue<'a>;
    /// The part that a [`Queue`](Self::Queue) needs while a writer has the rest.
    #[doc(hidden)]
    type Remote: Send + Sync + 'static;

    /// The readers' view, or `None` if there are changes to settle.
    #[doc(hidden)]
    fn view(&self) -> Option<Self::View<'_>>;

    /// The writers' view.
    #[doc(hidden)]
    fn guard(loan: WriteAccess<'_, Self>) -> Self::Guard<'_>;

    /// Asked for before each frame, so it should not allocate.
    #[doc(hidden)]
    fn remote(&self) -> Self::Remote;

    /// The view of a node that may not touch the structure.
    #[doc(hidden)]
    fn queue<'a>(remote: &'a Self::Remote, edits: Edits<'a, Self>) -> Self::Queue<'a>;

    /// Prepares for readers. On-change readers wake when the result differs from the last one.
    #[doc(hidden)]
    fn settle(&mut self) -> u64;

    /// Hands over the graph's workers, or the default ones when it is detached.
    #[doc(hidden)]
    fn set_workers(&mut self, workers: &Workers);

    /// Called before each tick of any fixed step.
    #[doc(hidden)]
    fn begin_tick(&mut self, _step: Node) {}

    /// An item's parent, or an error if there is no such item.
    #[doc(hidden)]
    fn parent_item(&self, _item: Item) -> Result<Option<Item>, Error> {
        Err(Error::invalid("this attachment has no parts"))
    }

    /// Says whether `open` must list an item's moves. Its parent is then set through a loan only.
    #[doc(hidden)]
    fn watch(&mut self, _item: Item, _is_watched: bool) {}

    /// Prepares for nodes that declare parts, and lists what anyone else has moved since last time.
    #[doc(hidden)]
    fn open(&mut self, _moved: &mut Vec<(Item, Fields)>) {}

    /// Tells the audit where the uses that had  in this frame meet.
    #[doc(hidden)]
    fn audit(&self, _auditor: &mut Auditor<'_>) {}
}

/// The graph's queue of edits, as an [`Extension`] sees it.
pub struct Edits<'a, E> {
    target: Attached<E>,
    pub(super) sender: EditSender<'a>,
}

impl<'a, E: Extension> Edits<'a, E> {
    pub(crate) fn new(target: Attached<E>, sender: EditSender<'a>) -> Self {
        Self { target, sender }
    }

    /// Queues `edit` for the end of the frame or tick, in the order of the callers. Its error is
    /// reported with the frame's.
    pub fn push(
        &self,
        edit: impl FnOnce(&mut WriteAccess<'_, E>) -> Result<(), Error> + Send + 'static,
    ) {
        let erased = move |idle: Stopped<'_>| WriteAccess::idle(idle).as_mut().map_or(Ok(()), edit);
        self.sender.post(Request::Extension(self.target.0, Box::new(erased)));
    }
}

impl<E> fmt::Debug for Edits<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Edits").field(&self.target).finish()
    }
}
