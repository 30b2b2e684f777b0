//! What nodes ask for while they run, and carrying it out afterwards.

use alloc::{boxed::Box, string::String, vec, vec::Vec};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::{any::Any, marker::PhantomData};

use super::{Model, New, Op};
use crate::base::{Edit, Error, ErrorKind, Issuer, Node, RunId, catch_failure};
use crate::plan::{Flags, Group};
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

pub(crate) struct QueuedEdit {
    pub request: Request,
    /// The node that asked, or `None` for the caller. Good only until it is delivered.
    pub sender: Option<Vertex>,
    signature: Node,
    /// The sender's place in the order, then its own among those of that place.
    rank: ((i32, u32), usize),
    /// It has had to wait since a tick, when what else it names was still there.
    pub was_in_time: bool,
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
    on_one_thread: PhantomData<*const ()>,
}

impl<'a> EditSender<'a> {
    pub(crate) fn new(queue: &'a EditQueue, issuer: &'a Issuer, sender: Option<Vertex>) -> Self {
        Self { queue, issuer, sender, run_id: None, on_one_thread: PhantomData }
    }

    pub(crate) fn post(self, request: Request) {
        let queued = QueuedEdit {
            request,
            sender: self.sender,
            signature: Node(0),
            rank: Default::default(),
            was_in_time: false,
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

    /// Appends the requests to `pile`, in the order of their senders in `group`, whatever the
    /// timing of threads was.
    pub fn deliver(&mut self, model: &Model, group: Group, pile: &mut Vec<QueuedEdit>) {
        if !core::mem::take(self.has_any.get_mut()) {
            return;
        }
        let first = pile.len();
        self.edits.with(|edits| {
            for mut queued in
                edits.drain(..).filter(|queued| !matches!(queued.request, Request::Done))
            {
                if let Some(sender) = queued.sender.take() {
                    queued.signature = Node(model.records[sender].handle);
                    queued.rank.0 = model.schedule.layout.rank(sender, group);
                }
                queued.rank.1 = pile.len();
                pile.push(queued);
            }
        });
        pile[first..].sort_unstable_by_key(|queued| queued.rank);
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
    catch_failure(|| edit(Stopped { model, vertex }))?
}

pub(crate) fn has_other_end(model: &Model, edit: Edit) -> bool {
    model.handles.get(edit.handles().1).is_some()
}

/// Whether a request changes only the step's members, and names nothing that is still queued.
pub(crate) fn stays_inside(model: &Model, group: Group, request: &Request) -> bool {
    let groups = &model.schedule.layout.groups;
    let is_member = |handle| {
        model.handles.get(handle).is_some_and(|vertex| groups.member_of(group, vertex).is_some())
    };
    let is_step = |handle| model.handles.get(handle) == groups.vertex(group);
    let exists = |handle| !model.handles.is_pending(handle);
    let edit_stays = |edit: Edit| match (edit, edit.handles()) {
        (Edit::RemoveAtom(_), (atom, _)) => {
            model.handles.get(atom).is_some_and(|atom| model.user_of(atom).is_none())
        }
        (_, (node, other)) => is_member(node) && exists(other),
    };
    match request {
        Request::Op(Op::Create(creation)) => {
            let joins = creation.group.is_some_and(|home| is_step(home.0) || is_member(home.0));
            match &creation.new {
                New::Node(node) => {
                    let inputs = node.inputs.iter().map(|input| input.0);
                    joins
                        && inputs.chain(node.accesses.iter().map(|access| access.data)).all(exists)
                }
                New::Loop { closing: Some((node, on)), .. } => is_member(node.0) && is_member(on.0),
                New::Loop { closing: None, .. } => joins,
                New::Atom(_) => true,
                New::Previous(source, _) => exists(*source),
                New::Step { .. } | New::Attachment(_) => false,
            }
        }
        Request::Op(Op::Edit(edit)) => edit_stays(*edit),
        // A batch may remove a member together with its atoms.
        Request::Op(Op::Batch(edits)) => edits.iter().all(|&edit| match edit {
            Edit::RemoveAtom(atom) => exists(atom.0),
            edit => edit_stays(edit),
        }),
        Request::Unlocked(node) => is_member(node.0),
        Request::Extension(..) | Request::Failure(_) | Request::Problem(_) | Request::Done => true,
    }
}
