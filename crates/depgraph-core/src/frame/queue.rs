//! What nodes ask for while they run, and carrying it out afterwards.

use alloc::{boxed::Box, string::String, vec, vec::Vec};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::api::Stopped;
use crate::model::{Model, Op};
use crate::panic::{contain, describe};
use crate::plan::{Flags, Group};
use crate::storage::{Issuer, Lock, Vertex};
use crate::{Edit, Error, ErrorKind, Node, RunId};

type ExtensionEdit = Box<dyn FnOnce(Stopped<'_>) -> Result<(), Error> + Send>;

pub(crate) enum Request {
    Op(Op),
    /// For the attachment with this handle.
    Extension(u64, ExtensionEdit),
    Failure(String),
    /// An unlock that took effect at once. Whether there was a lock is known only at the end.
    Unlocked(Node),
    /// A problem that only waits to be reported in its turn.
    Problem(Error),
    Done,
}

pub(super) struct QueuedEdit {
    pub request: Request,
    /// The node that asked, or `None` for the caller. Good only until the letter is delivered.
    pub sender: Option<Vertex>,
    signature: Node,
    /// The sender's place in the order, then the letter's among those of that place.
    rank: ((i32, u32), usize),
    /// It has had to wait since a tick, when what else it names was still there.
    pub was_in_time: bool,
}

#[derive(Default)]
pub(crate) struct EditQueue {
    letters: Lock<Vec<QueuedEdit>>,
    /// Spares the lock when there is nothing new. Written only under it.
    has_unread: AtomicBool,
    has_any: AtomicBool,
}

/// One sender's way into the inbox. It stays on its thread, so that its letters have one order.
#[derive(Clone, Copy)]
pub struct EditSender<'a> {
    queue: &'a EditQueue,
    pub(crate) issuer: &'a Issuer,
    sender: Option<Vertex>,
    pub(crate) run_id: Option<RunId>,
    on_one_thread: PhantomData<*const ()>,
}

impl<'a> EditSender<'a> {
    pub(crate) fn new(queue: &'a EditQueue, issuer: &'a Issuer, sender: Option<Vertex>) -> Self {
        Self { queue, issuer, sender, run_id: None, on_one_thread: PhantomData }
    }

    pub(crate) fn post(self, request: Request) {
        let letter = QueuedEdit {
            request,
            sender: self.sender,
            signature: Node(0),
            rank: Default::default(),
            was_in_time: false,
        };
        self.queue.letters.with(|letters| {
            letters.push(letter);
            self.queue.has_unread.store(true, Relaxed);
            self.queue.has_any.store(true, Relaxed);
        });
    }
}

impl EditQueue {
    /// Shows `each` the letters from index `read` on, and moves that index past them.
    #[inline]
    pub(super) fn read(&self, read: &mut usize, each: impl FnMut(&mut QueuedEdit)) {
        if self.has_unread.load(Relaxed) {
            self.letters.with(|letters| {
                self.has_unread.store(false, Relaxed);
                letters[*read..].iter_mut().for_each(each);
                *read = letters.len();
            });
        }
    }

    /// Appends the requests to `pile`, in the order of their senders in `group`, whatever the
    /// timing of threads was.
    pub(super) fn deliver(&mut self, model: &Model, group: Group, pile: &mut Vec<QueuedEdit>) {
        if !core::mem::take(self.has_any.get_mut()) {
            return;
        }
        let first = pile.len();
        self.letters.with(|letters| {
            for mut letter in
                letters.drain(..).filter(|letter| !matches!(letter.request, Request::Done))
            {
                if let Some(sender) = letter.sender.take() {
                    letter.signature = Node(model.records[sender].handle);
                    letter.rank.0 = model.schedule.layout.rank(sender, group);
                }
                letter.rank.1 = pile.len();
                pile.push(letter);
            }
        });
        pile[first..].sort_unstable_by_key(|letter| letter.rank);
    }
}

impl QueuedEdit {
    /// A problem of a tick, for the frame to report.
    pub fn of_problem(problem: Error) -> Self {
        Self {
            request: Request::Problem(problem),
            sender: None,
            signature: Node(0),
            rank: Default::default(),
            was_in_time: false,
        }
    }

    pub fn is_report(&self) -> bool {
        matches!(self.request, Request::Failure(_) | Request::Problem(_))
    }

    pub fn carry_out(self, model: &mut Model) -> Result<(), Error> {
        let result = match self.request {
            Request::Done => Ok(()),
            Request::Problem(problem) => return Err(problem),
            Request::Failure(reason) => {
                let error = Error::new(ErrorKind::Failed, reason).with_nodes(vec![self.signature]);
                return Err(error.at(format_args!("{} failed", model.last_label(self.signature))));
            }
            // What it refers to was removed by a later tick. In a frame of its own, it would have
            // been applied and then undone by that removal.
            Request::Op(Op::Edit(edit)) if self.was_in_time && !has_other_end(model, edit) => {
                match edit {
                    Edit::SetCaller(node, _) => model.apply(Op::Edit(Edit::SetCaller(node, None))),
                    _ => Ok(()),
                }
            }
            Request::Op(Op::Edit(Edit::Remove(node))) => remove(model, node),
            Request::Op(op) => {
                model.sender = self.signature;
                let result = model.apply(op);
                model.sender = Node(0);
                result
            }
            Request::Unlocked(node) => check_unlock(model, node),
            Request::Extension(handle, edit) => edit_attachment(model, handle, edit),
        };
        result.map_err(|error| match self.signature {
            Node(0) => error.at("a queued edit was refused"),
            sender => error.at(format_args!("an edit by {} was refused", model.last_label(sender))),
        })
    }
}

/// A group that loses a member can close a cycle through parts. That member must then run again.
fn remove(model: &mut Model, node: Node) -> Result<(), Error> {
    let result = model.apply(Op::Edit(Edit::Remove(node)));
    if let (Err(_), Ok(vertex)) = (&result, model.node(node)) {
        model.schedule.set(vertex, Flags::REMOVED, false);
    }
    result
}

fn check_unlock(model: &mut Model, node: Node) -> Result<(), Error> {
    let Some(vertex) = model.handles.get(node.0) else { return Ok(()) };
    if model.schedule.status.traits[vertex].locks >= 0 {
        return Ok(());
    }
    model.schedule.status.add_locks(&model.schedule.layout, vertex, 1);
    Err(model.not_locked(vertex))
}

fn edit_attachment(model: &mut Model, handle: u64, edit: ExtensionEdit) -> Result<(), Error> {
    let (vertex, _) = model.catalog().attachment(handle)?;
    contain(|| edit(Stopped { model, vertex }))
        .unwrap_or_else(|payload| Err(Error::new(ErrorKind::Failed, describe(&payload))))
}

pub(super) fn has_other_end(model: &Model, edit: Edit) -> bool {
    model.handles.get(edit.handles().1).is_some()
}
