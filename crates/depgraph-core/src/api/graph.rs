//! The graph: its edits, its frames and its data.

use alloc::{format, vec::Vec};
use core::{any::Any, ffi::c_void, fmt, time::Duration};

use crate::base::{
    Access, AnyAtom, Atom, Attached, Edit, Error, External, Issuer, Item, Node, Ticks,
};
use crate::data::{Body, Copier, Value};
use crate::edit::{EditSender, Model, New, Op, Stopped, Transaction};
use crate::frame::{Data, Editor, Extension, Frame, Host, NodeBuilder, editing_methods};
use crate::inspect::{Inspector, Order};
use crate::jobs::{JobSystem, Workers};
use crate::order::Way;
use crate::plan::Group;

/// Nodes, what they depend on, and the order that follows from it.
///
/// The order is kept up under every edit, so a frame never sorts. A node runs at most once a
/// frame (groups aside), after all that it depends on. After warm-up, a frame with no edits and
/// no errors allocates nothing. A graph holds up to 2²⁴ nodes and atoms, and 2²⁶ edges.
///
/// Between [`begin`](Self::begin) and [`end`](Self::end), marks, locks and removals count at once. Other
/// edits are queued and return `Ok`, and `end` reports those that it refuses.
#[derive(Default)]
pub struct Graph {
    pub(super) model: Model,
    pub(super) frame: Frame<Inspector>,
}

impl Graph {
    /// An empty graph that runs on the calling thread.
    pub fn new() -> Self {
        Self::default()
    }

    editing_methods!(Result<(), Error>, mut);

    /// Runs a whole frame.
    ///
    /// A node that fails or panics stays due, and all that depends on it is skipped. The rest of
    /// the frame still runs, and the error lists every failure and every refused edit.
    pub fn run(&mut self) -> Result<(), Error> {
        self.frame.run(&mut self.model, None)
    }

    /// [`run`](Self::run), lending `world` to pinned nodes.
    pub fn run_with(&mut self, world: &mut impl Any) -> Result<(), Error> {
        self.frame.run(&mut self.model, Some(world))
    }

    /// Opens a frame that is run in steps, by [`pull`](Self::pull).
    pub fn begin(&mut self) -> Result<(), Error> {
        self.frame.begin(&mut self.model)
    }

    /// Settles `targets` and all that they depend on, and touches nothing else.
    ///
    /// What is settled does not run again in this frame. A member stands for its whole group.
    pub fn pull(&mut self, targets: &[Node]) -> Result<(), Error> {
        self.frame.pull(&mut self.model, Some(targets), None)
    }

    /// [`pull`](Self::pull), lending `world` to pinned nodes.
    pub fn pull_with(&mut self, targets: &[Node], world: &mut impl Any) -> Result<(), Error> {
        self.frame.pull(&mut self.model, Some(targets), Some(world))
    }

    /// Settles all that earlier pulls have not.
    pub fn pull_rest(&mut self) -> Result<(), Error> {
        self.frame.pull(&mut self.model, None, None)
    }

    /// [`pull_rest`](Self::pull_rest), lending `world` to pinned nodes.
    pub fn pull_rest_with(&mut self, world: &mut impl Any) -> Result<(), Error> {
        self.frame.pull(&mut self.model, None, Some(world))
    }

    /// Closes the frame and applies its queued edits. What was not pulled stays due.
    pub fn end(&mut self) -> Result<(), Error> {
        self.frame.end(&mut self.model)
    }

    /// Lends the graph threads. With every dependency declared, results stay the same.
    pub fn set_job_system(&mut self, job_system: impl JobSystem) -> Result<(), Error> {
        self.model.forbid_in_frame("change the job system")?;
        self.frame.workers = Workers::new(job_system);
        let attachments = self.model.attachments.iter();
        attachments
            .filter_map(|it| self.model.records[it].attachment())
            .for_each(|it| it.note_use());
        self.frame.refresh_attachments(&mut self.model);
        Ok(())
    }

    /// How many threads may run nodes at once. Worker indices are below this.
    pub fn workers(&self) -> usize {
        self.frame.workers.count()
    }

    /// Makes the order canonical: by depth, then by creation, whatever the history of edits.
    pub fn compact(&mut self) -> Result<(), Error> {
        self.model.forbid_in_frame("compact the graph")?;
        self.model.schedule.compact();
        Ok(())
    }

    /// The order in which nodes run. The same edits give the same order on every machine.
    pub fn order(&self) -> Order {
        Order::of(&self.model)
    }

    /// The nodes and groups that a pull of `targets` would leave alone, in running order.
    pub fn unneeded(&self, targets: &[Node]) -> Result<Vec<Node>, Error> {
        let layout = &self.model.schedule.layout;
        let outermost =
            |node| self.model.node(node).map(|vertex| layout.groups.member_of(Group::ROOT, vertex));
        let targets = targets.iter().copied().map(outermost).collect::<Result<Vec<_>, _>>()?;
        let needed = layout.order.closure(targets.into_iter().flatten(), Way::Backward);
        let is_unneeded = |&node: &Node| matches!(outermost(node), Ok(Some(vertex)) if !needed.contains(vertex.index()));
        Ok(self.order().nodes().iter().copied().filter(is_unneeded).collect())
    }

    /// The loops that reached their limit in the last frame, in creation order. They go on in the next.
    pub fn unsettled(&self) -> impl Iterator<Item = Node> {
        let groups = &self.model.schedule.layout.groups;
        let loops =
            self.model.schedule.status.unsettled.iter().filter_map(|&group| groups.vertex(group));
        loops.map(|vertex| Node(self.model.records[vertex].handle))
    }

    /// What a fixed step has done.
    pub fn ticks(&self, step: Node) -> Result<Ticks, Error> {
        self.model.catalog().ticks(step)
    }

    /// Whether the handle names a node, group or set of this graph.
    pub fn contains(&self, node: Node) -> bool {
        self.model.node_or_set(node).is_ok()
    }

    /// A node's or a group's name.
    pub fn name(&self, node: Node) -> Result<&str, Error> {
        Ok(&self.model.catalog().named(node)?.name)
    }

    /// An atom's value, or the readers' view of an attachment that has no unsettled changes.
    ///
    /// Between pulls it is an error if a writer of the atom may yet run in this frame.
    pub fn get<D: Data>(&self, data: D) -> Result<D::Ref<'_>, Error> {
        if self.model.is_in_frame && !D::IS_ATTACHED {
            self.require_settled_vertex(self.model.value(data.bits())?.0)?;
        }
        self.peek(data)
    }

    /// [`get`](Self::get) of a value as it is now, whether or not it is this frame's yet.
    pub fn peek<D: Data>(&self, data: D) -> Result<D::Ref<'_>, Error> {
        let (vertex, value) = self.model.value(data.bits())?;
        D::share(value).ok_or_else(|| self.model.catalog().unreadable(vertex))
    }

    /// An atom's value, or the guard through which an attachment is edited.
    ///
    /// For an atom this counts as a store and a change before its first writer.
    pub fn get_mut<D: Data>(&mut self, data: D) -> Result<D::Mut<'_>, Error> {
        let vertex = self.model.writable(data.bits())?;
        if self.model.records[vertex].value().is_none_or(|value| value.type_id() != D::value_type())
        {
            return Err(self.model.catalog().unreadable(vertex));
        }
        self.model.store_from_outside(vertex);
        let lent = if let Some(queue) = self.frame.queue(&self.model) {
            let sender = EditSender::new(queue, self.model.handles.issuer(), None);
            self.model.records[vertex].value_mut().and_then(|value| data.lend(value, sender))
        } else {
            D::lend_stopped(Stopped { model: &mut self.model, vertex })
        };
        lent.ok_or_else(|| Error::invalid("the handle is of another type"))
    }

    /// Stores a value in an atom, which counts as a change.
    pub fn set<T: 'static>(&mut self, atom: Atom<T>, value: T) -> Result<(), Error> {
        self.get_mut(atom).map(|slot| *slot = value)
    }

    /// Stores a value unless it equals the atom's, and returns whether it did.
    pub fn set_if_changed<T: PartialEq + 'static>(
        &mut self,
        atom: Atom<T>,
        value: T,
    ) -> Result<bool, Error> {
        let is_new = *self.peek(atom)? != value;
        if is_new { self.set(atom, value).map(|()| true) } else { Ok(false) }
    }

    /// Says that the engine has changed its own data outside any node, as [`set`](Self::set) does.
    pub fn mark_changed(&mut self, atom: Atom<External>) -> Result<(), Error> {
        self.set(atom, External)
    }

    /// Takes over an extension, such as a scene, so that nodes can declare it.
    pub fn attach<E: Extension>(&mut self, name: &str, extension: E) -> Result<Attached<E>, Error> {
        self.model.forbid_in_frame("attach")?;
        let handle = self.editor().create(name.into(), None, New::attachment(extension))?;
        self.frame.refresh_attachments(&mut self.model);
        Ok(Attached::from_bits(handle))
    }

    /// Gives an extension back, and drops every declaration of it.
    pub fn detach<E: Extension>(&mut self, attached: Attached<E>) -> Result<E, Error> {
        self.model.forbid_in_frame("detach")?;
        let mut extension: E = Transaction::new(&mut self.model).detach(attached.0)?;
        extension.set_workers(&Workers::default());
        Ok(extension)
    }

    /// A pointer that [`Context::host`](crate::Context::host) gives back, for the C ABI.
    #[doc(hidden)]
    pub fn set_host(&mut self, host: &'static Host, address: *mut c_void) {
        self.frame.host = Some((host, address.expose_provenance()));
    }

    /// The bodies of removed nodes. From the first call on, it is for the C ABI to release them.
    #[doc(hidden)]
    pub fn removed_bodies(&mut self) -> &mut Vec<Body> {
        self.model.removed.bodies.get_or_insert_default()
    }

    /// The source of its handles, which any thread may ask.
    #[doc(hidden)]
    pub fn issuer(&self) -> &Issuer {
        self.model.handles.issuer()
    }

    /// Lets the C ABI detach its scenes from a graph that it destroys in mid-frame.
    #[doc(hidden)]
    pub fn abandon_frame(&mut self) {
        self.model.is_in_frame = false;
    }

    /// Whether a frame has begun and not ended.
    pub fn is_in_frame(&self) -> bool {
        self.model.is_in_frame
    }

    fn editor(&mut self) -> Editor<'_> {
        let queue = self.frame.queue(&self.model);
        Editor::Caller(&mut self.model, queue)
    }

    fn submit(&mut self, op: Op) -> Result<(), Error> {
        self.model.submit(op, self.frame.queue(&self.model))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Graph").field(&format!("{}", self.order())).finish()
    }
}
