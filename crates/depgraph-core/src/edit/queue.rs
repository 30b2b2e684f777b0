//! What nodes ask for while they run.

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::{any::Any, marker::PhantomData};

use super::{Model, Op};
use crate::base::{Error, ErrorKind, Issuer, Item, Node, RunId};
use crate::plan::Group;
use crate::storage::{Lock, Vertex};

/// A datum of a graph in which nothing runs, and no edit has to wait.
pub struct Stopped<'a> {
    pub(crate) model: &'a mut Model,
    pub(crate) vertex: Vertex,
}

impl<'a> Stopped<'a> {
    pub(crate) fn into_value(self) -> Option<&'a mut dyn Any> {
        self.model.records[self.vertex].value_mut()
    }
}

/// An attachment for the length of one edit.
pub enum Lent<'a> {
    /// While its writer runs.
    InFrame(&'a mut dyn Any, EditSender<'a>),
    /// While nothing runs.
    Stopped(Stopped<'a>),
}

/// What a queued edit of an attachment does, which decides what must wait for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It neither reads nor moves what is there.
    Adds,
    /// It may read and move anything.
    Moves,
    /// It also changes what follows from what, so it counts even if its sender writes nothing.
    Restructures,
    /// It brings the order up to date with what a writer of the whole has restructured.
    Reorders,
}

pub(crate) type ExtensionEdit = Box<dyn FnOnce(Lent<'_>) -> Result<(), Error> + Send>;
type Rewrite = Box<dyn FnMut(&mut dyn Any, bool) + Send>;

/// Each `u64` is the handle of an attachment.
pub(crate) enum Request {
    Op(Op),
    Extension(u64, Effect, ExtensionEdit),
    /// A write of a part that its sender made after it had queued an edit. It is taken back before
    /// the edits, and then made again in its place, which the argument tells.
    Rewrite(u64, Rewrite),
    Death(u64, Item),
    /// Its sender needs this atom, and is to run again.
    Need(u64),
    Failure(String),
    /// What was refused, such as "a call", and why.
    Refusal(&'static str, Error),
    /// An unlock that took effect at once. Whether there was a lock is known only at the end.
    Unlocked(Node),
    Done,
}

pub(crate) struct QueuedEdit {
    pub request: Request,
    /// The node that asked, or `None` for the caller. Good only until it is delivered.
    pub sender: Option<Vertex>,
    pub(super) signature: Node,
    /// The sender's place in the order, then its own among those of that place.
    rank: ((i32, u32), usize),
}

#[derive(Default)]
pub(crate) struct EditQueue {
    edits: Lock<Vec<QueuedEdit>>,
    /// Spares the lock when there is nothing new. Written only under it.
    has_unread: AtomicBool,
    has_any: AtomicBool,
}

/// One sender's way into the queue. It stays on its thread, so that its edits have one order.
#[derive(Clone, Copy)]
pub struct EditSender<'a> {
    queue: &'a EditQueue,
    pub(crate) issuer: &'a Issuer,
    sender: Option<Vertex>,
    pub(crate) run_id: Option<RunId>,
    /// The sender's rank in creation while frames are recorded, and otherwise 0.
    pub(crate) rank: u64,
    on_one_thread: PhantomData<*const ()>,
}

impl<'a> EditSender<'a> {
    pub(crate) fn new(queue: &'a EditQueue, issuer: &'a Issuer, sender: Option<Vertex>) -> Self {
        Self { queue, issuer, sender, run_id: None, rank: 0, on_one_thread: PhantomData }
    }

    pub(crate) fn post(self, request: Request) {
        let queued = QueuedEdit {
            request,
            sender: self.sender,
            signature: Node(0),
            rank: Default::default(),
        };
        self.queue.edits.with(|edits| {
            edits.push(queued);
            self.queue.has_unread.store(true, Relaxed);
            self.queue.has_any.store(true, Relaxed);
        });
    }
}

impl EditQueue {
    /// Shows `each` the edits from index `read` on, and moves that index past them.
    #[inline]
    pub fn read(&self, read: &mut usize, each: impl FnMut(&mut QueuedEdit)) {
        if self.has_unread.load(Relaxed) {
            self.edits.with(|edits| {
                self.has_unread.store(false, Relaxed);
                edits[*read..].iter_mut().for_each(each);
                *read = edits.len();
            });
        }
    }

    /// Appends the edits to `pile` and the failures to the model's problems, in the order of their
    /// senders in `group`, whatever the timing of threads was.
    pub fn deliver(&mut self, model: &mut Model, group: Group, pile: &mut Vec<QueuedEdit>) {
        if !core::mem::take(self.has_any.get_mut()) {
            return;
        }
        let first = pile.len();
        for mut queued in self.edits.get_mut().drain(..) {
            if let Some(sender) = queued.sender.take() {
                queued.signature = Node(model.records[sender].handle);
                queued.rank.0 = model.schedule.layout.rank(sender, group);
            }
            queued.rank.1 = pile.len();
            pile.push(queued);
        }
        pile[first..].sort_unstable_by_key(|queued| queued.rank);
        let is_report = |it: &mut QueuedEdit| {
            matches!(it.request, Request::Failure(_) | Request::Refusal(..) | Request::Done)
        };
        let mut reports = pile.extract_if(first.., is_report).peekable();
        while let Some(QueuedEdit { request, signature, .. }) = reports.next() {
            // A node that returns the refusal of its call is reported once.
            let is_repeated = |error: &Error, next: &QueuedEdit| {
                next.signature == signature
                    && matches!(&next.request, Request::Failure(it) if it.ends_with(error.message()))
            };
            let (error, place) = match request {
                Request::Failure(reason) => {
                    let error = Error::new(ErrorKind::Failed, reason).with_nodes(vec![signature]);
                    (error, format!("{} failed", model.last_label(signature)))
                }
                Request::Refusal(what, error)
                    if !reports.peek().is_some_and(|it| is_repeated(&error, it)) =>
                {
                    (error, model.refusal_place(what, signature))
                }
                _ => continue,
            };
            model.problems.push(error.at(place));
        }
    }
}
