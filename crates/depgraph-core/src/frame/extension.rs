//! How a large shared structure, such as a scene, joins a graph.

use alloc::boxed::Box;
use core::fmt;

use super::WriteAccess;
use crate::base::{Attached, Error, Issuer, Item};
use crate::data::Attachment;
use crate::edit::{EditSender, Effect, ExtensionEdit, Lent, Request};

/// A structure that a graph owns, and lends to nodes in phases with no lock.
///
/// Early writers run first, each alone and in creation order; then the nodes that declare a
/// [`Part`](crate::Part); then the late writers. The structure
/// then settles, and the readers run. Phases carry order only: no change and no failure.
/// A group has phases of its own. From outside it is one early writer if a member declares the
/// whole, and otherwise has its members' parts.
///
/// Only depgraph's own crates implement it, so its methods may change.
pub trait Extension: Attachment + Sized {
    /// What a reader gets.
    type View<'a>;
    /// What a writer gets, and the caller between frames and pulls.
    type Guard<'a>;
    /// What any node gets, with no declaration, to queue edits.
    type Queue<'a>;
    /// The readers' view, or `None` if there are changes to settle.
    #[doc(hidden)]
    fn view(&self) -> Option<Self::View<'_>>;

    /// The writers' view.
    #[doc(hidden)]
    fn guard(access: WriteAccess<'_, Self>) -> Self::Guard<'_>;

    /// The view of a node that may not touch the structure.
    #[doc(hidden)]
    fn queue<'a>(issuer: Option<&'a Issuer>, edits: Edits<'a, Self>) -> Self::Queue<'a>;
}

pub(crate) trait QueuesEdits {
    fn queue_edit(&self, attachment: u64, effect: Effect, edit: ExtensionEdit);
}

/// The graph's queue of edits, as an [`Extension`] sees it.
pub struct Edits<'a, E> {
    target: Attached<E>,
    pub(super) sender: EditSender<'a>,
    /// A running node, unless it has the extension in hand.
    context: Option<&'a dyn QueuesEdits>,
}

impl<'a, E: Extension> Edits<'a, E> {
    pub(crate) fn new(
        target: Attached<E>,
        sender: EditSender<'a>,
        context: Option<&'a dyn QueuesEdits>,
    ) -> Self {
        Self { target, sender, context }
    }

    /// Queues `edit`. Its error is reported with the frame's. That of a writer of the whole is made
    /// before the writer next borrows anything, or when it returns.
    pub fn push(
        &self,
        effect: Effect,
        edit: impl FnOnce(WriteAccess<'_, E>) -> Result<(), Error> + Send + 'static,
    ) {
        let target = self.target;
        let edit =
            Box::new(move |lent: Lent<'_>| WriteAccess::new(target, lent).map_or(Ok(()), edit));
        match self.context {
            Some(context) => context.queue_edit(target.0, effect, edit),
            None => self.sender.post(Request::Extension(target.0, effect, edit)),
        }
    }

    /// Queues the removal of an item, which comes after all the other edits.
    pub fn remove(&self, item: Item) {
        self.sender.post(Request::Death(self.target.0, item));
    }
}

impl<E> fmt::Debug for Edits<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Edits").field(&self.target).finish()
    }
}
