//! How a large shared structure, such as a scene, joins a graph.

use alloc::boxed::Box;
use core::{any::Any, fmt};

use super::Attached;
use crate::frame::{Mailbox, Request};
use crate::{Error, Workers};

/// A structure that a graph owns, and lends to nodes in phases with no lock.
///
/// Early writers run first and late writers next, each alone and in creation order. A hidden
/// vertex then calls [`settle`](Self::settle), and the readers run. Phases carry order only: no
/// change and no failure. A group has phases of its own, and is one early writer from outside.
pub trait Extension: Any + Send + Sync + Sized {
    /// What a reader gets.
    type View<'a>;
    /// What a writer gets, and the caller between frames and pulls.
    type Guard<'a>;
    /// What any node gets, with no declaration, to queue edits.
    type Queue<'a>;
    /// The part that a [`Queue`](Self::Queue) needs while a writer has the rest.
    type Remote: Send + Sync + 'static;

    /// The readers' view, or `None` if there are changes to settle.
    fn view(&self) -> Option<Self::View<'_>>;

    /// The writers' view. During a frame there are `edits`, for whatever must wait.
    fn guard<'a>(&'a mut self, edits: Option<Edits<'a, Self>>) -> Self::Guard<'a>;

    /// Asked for before each frame, so it should not allocate.
    fn remote(&self) -> Self::Remote;

    /// The view of a node that may not touch the structure.
    fn queue<'a>(remote: &'a Self::Remote, edits: Edits<'a, Self>) -> Self::Queue<'a>;

    /// Prepares for readers. On-change readers wake when the result differs from the last one.
    fn settle(&mut self) -> u64;

    /// Hands over the graph's workers, or the default ones when it is detached.
    fn set_workers(&mut self, workers: &Workers);
}

/// The graph's queue of edits, as an [`Extension`] sees it.
pub struct Edits<'a, E> {
    target: Attached<E>,
    mailbox: Mailbox<'a>,
}

impl<'a, E: Extension> Edits<'a, E> {
    pub(crate) fn new(target: Attached<E>, mailbox: Mailbox<'a>) -> Self {
        Self { target, mailbox }
    }

    /// Queues `edit` for the end of the frame or tick, in the order of the callers. Its error is
    /// reported with the frame's.
    pub fn push(&self, edit: impl FnOnce(&mut E) -> Result<(), Error> + Send + 'static) {
        let erased = move |value: &mut dyn Any| value.downcast_mut().map_or(Ok(()), edit);
        self.mailbox.post(Request::Extension(self.target.0, Box::new(erased)));
    }
}

impl<E> fmt::Debug for Edits<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Edits").field(&self.target).finish()
    }
}
