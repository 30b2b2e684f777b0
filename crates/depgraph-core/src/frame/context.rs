//! What a node sees while it runs.

use alloc::{format, string::ToString, vec::Vec};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use core::{
    any::Any,
    cell::{Cell, RefCell},
    ffi::c_void,
    fmt,
    ops::Range,
    time::Duration,
};

use super::borrow::granted;
use super::{Editor, Edits, Extension, NodeBuilder, Stage, editing_methods};
use crate::base::{
    Access, AnyAtom, Atom, Attached, Edit, Error, ErrorKind, External, Item, Node, RunId, Ticks,
};
use crate::data::{Copier, Value};
use crate::edit::{EditSender, ExtensionEdit, New, Op, Request};
use crate::exec::Report;
use crate::storage::Vertex;

/// A running node's way to its data, to other workers, and to the graph.
///
/// Edits are queued. By the end of the frame (in a fixed step, of the tick) each is applied or refused
/// by itself, in the order of the nodes that made them. A spawned node has its handle at once,
/// first runs in the next frame or tick, and joins its spawner's fixed step.
///
/// Marking, locking, unlocking, removing or advancing a node counts in this very frame if that
/// node depends on this one, directly or not, and the call is not part of a batch.
pub struct Context<'a> {
    pub(crate) stage: &'a Stage<'a>,
    worker: usize,
    world: Option<&'a mut dyn Any>,
    pub(crate) position: u32,
    /// The bits of the running node's [`Report`]. They lie outside, since guards point to them.
    pub(crate) report: &'a AtomicU8,
    /// Only under the audit.
    pub(crate) run_id: Option<RunId>,
    pub(super) is_busy: Cell<bool>,
    /// The first in the list of attachments that this batch has taken.
    pub(super) last_taken: Cell<Option<Vertex>>,

    /// What a writer of a whole attachment has queued for it. The graph never sees these.
    pub(super) own_edits: RefCell<Vec<(u64, ExtensionEdit)>>,
}

/// What the graph asks of the C ABI.
pub struct Host {
    /// Called on the worker's thread, with a context that stays where it is until the batch ends.
    pub begin_batch: fn(&mut Context<'_>),
    /// Takes back all that points to the context, which is about to go.
    pub end_batch: fn(&Context<'_>),
    /// The last error that the running callback has met.
    pub last_error: fn(&Context<'_>) -> Option<Error>,
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        if let Some((host, _)) = self.stage.host {
            (host.end_batch)(self);
        }
        self.give_back_attachments();
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        stage: &'a Stage<'a>,
        worker: usize,
        world: Option<&'a mut dyn Any>,
        report: &'a AtomicU8,
    ) -> Self {
        let (position, run_id, is_busy, last_taken, own_edits) = Default::default();
        Self { stage, worker, world, position, report, run_id, is_busy, last_taken, own_edits }
    }

    #[inline]
    pub(crate) fn add_to_report(&self, report: Report) {
        self.report.store(self.report.load(Relaxed) | report.bits(), Relaxed);
    }

    /// The node that is running.
    pub fn this(&self) -> Node {
        Node(self.stage.catalog.records[self.vertex()].handle)
    }

    /// Whether the handle names a node, group or set of this graph.
    pub fn contains(&self, node: Node) -> bool {
        self.stage.catalog.named(node).is_ok()
    }

    /// A node's or a group's name.
    pub fn name(&self, node: Node) -> Result<&str, Error> {
        Ok(&self.stage.catalog.named(node)?.name)
    }

    /// An index below [`Graph::workers`](crate::Graph::workers) that nothing else has right now.
    #[inline]
    pub fn worker(&self) -> usize {
        self.worker
    }

    /// Says that this run changed nothing, so its on-change dependents need not wake.
    #[inline]
    pub fn unchanged(&mut self) {
        self.add_to_report(Report::UNCHANGED);
    }

    /// Fails the node. It stays due, its writes stand, and its dependents skip this frame.
    #[cold]
    pub fn fail(&mut self, reason: impl fmt::Display) {
        self.add_to_report(Report::FAILED);
        self.sender().post(Request::Failure(reason.to_string()));
    }

    /// What was lent by [`Graph::run_with`](crate::Graph::run_with). Only for a pinned node.
    pub fn world<W: Any>(&mut self) -> Result<&mut W, Error> {
        let is_pinned = self.stage.catalog.records[self.vertex()].is_pinned();
        let world =
            self.world.as_mut().filter(|_| is_pinned).and_then(|world| world.downcast_mut());
        world.ok_or_else(|| {
            let cause =
                if is_pinned { "none was lent to this frame" } else { "the node is not pinned" };
            Error::new(
                ErrorKind::Access,
                format!("no world of type {}: {cause}", core::any::type_name::<W>()),
            )
        })
    }

    /// Calls `body` with each consecutive range of `grain` indices in `0..count`, and with the
    /// index of the worker that runs it. The ranges are the same for any number of workers.
    ///
    /// This node runs its own pieces, takes no other node meanwhile, and waits only for pieces
    /// that are already running. A panic in a piece goes on from here.
    pub fn parallel_for(
        &self,
        count: usize,
        grain: usize,
        body: impl Fn(Range<usize>, usize) + Sync,
    ) {
        self.is_busy.set(true);
        self.stage.workers.split(count, grain, self.worker, &body);
        self.is_busy.set(false);
    }

    /// What a fixed step has done. It runs alone, so this needs no declaration to be safe.
    pub fn ticks(&self, step: Node) -> Result<Ticks, Error> {
        self.stage.catalog.ticks(step)
    }

    /// The fixed step whose tick this node is running in, if any.
    pub fn step(&self) -> Option<Node> {
        let step = self.stage.layout.groups.vertex(self.stage.group)?;
        Some(Node(self.stage.catalog.records[step].handle))
    }

    /// That step's period: the time by which this run is to advance.
    pub fn period(&self) -> Option<core::time::Duration> {
        Some(self.ticks(self.step()?).ok()?.period)
    }

    /// Queues edits of an attachment, such as despawning. It needs no declaration.
    ///
    /// # Panics
    /// Where [`try_queue`](Self::try_queue) gives an error. That fails the node, and nothing else.
    #[track_caller]
    pub fn queue<E: Extension>(&self, attached: Attached<E>) -> E::Queue<'_> {
        granted(self.try_queue(attached))
    }

    /// [`queue`](Self::queue), with an error if the handle is stale or another graph's.
    pub fn try_queue<E: Extension>(&self, attached: Attached<E>) -> Result<E::Queue<'_>, Error> {
        let issuer = self.stage.catalog.issuer::<E>(attached.0)?;
        Ok(E::queue(issuer, Edits::new(attached, self.sender(), Some(self))))
    }

    editing_methods!(());

    #[doc(hidden)]
    #[inline]
    pub fn host(&self) -> *mut c_void {
        core::ptr::with_exposed_provenance_mut(self.stage.host.map_or(0, |host| host.1))
    }

    /// Whether the pieces of a `parallel_for` are running, or the node's own edits. In Rust, neither
    /// can reach a context.
    #[doc(hidden)]
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    /// For a C callback that returned an error and gave no reason, other than its last failed call.
    #[cold]
    pub(crate) fn fail_with_status(&mut self, status: i32) {
        match self.stage.host.and_then(|(host, _)| (host.last_error)(self)) {
            Some(error) => self.fail(error),
            None => self.fail(format_args!("its callback returned status {status}")),
        }
    }

    /// Has the frame report the first refused call of this run, in case the node drops its status.
    #[doc(hidden)]
    #[cold]
    pub fn report_refusal(&self, error: &Error) {
        self.stage.report_refusal(self.vertex(), self.report, error);
    }

    /// Tells the runs of one batch apart.
    #[doc(hidden)]
    #[inline]
    pub fn position(&self) -> u32 {
        self.position
    }

    #[inline]
    pub(crate) fn vertex(&self) -> Vertex {
        self.stage.layout.occupant(self.position as usize)
    }

    pub(super) fn sender(&self) -> EditSender<'_> {
        let mut sender = self.stage.sender(self.vertex());
        sender.run_id = self.run_id;
        if self.stage.probe.is_on() {
            sender.rank = self.stage.layout.order.born(self.vertex());
        }
        sender
    }

    fn editor(&self) -> Editor<'_> {
        Editor::Node(self.sender(), self.step())
    }

    fn submit(&self, op: Op) {
        self.sender().post(Request::Op(op));
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("node", &self.this()).field("worker", &self.worker).finish()
    }
}
