//! The structs that describe edits and new nodes, and carrying them out on a graph or a context.

use std::{ffi::c_void, mem::transmute, sync::Arc, time::Duration};

use depgraph_core::{Atom, Context, Edit, External, Graph, Node, NodeBuilder, internal::Body};
use depgraph_scene::SceneNode;

use super::access::dg_access;
use super::context::dg_context;
use crate::boundary::*;
use crate::types::*;

/// A node's code. It may be called on any worker, unless the node is pinned. Any status but
/// `DG_OK` fails the node.
pub type dg_callback =
    Option<unsafe extern "C" fn(context: *mut dg_context, user: *mut c_void) -> dg_status>;

/// The node runs only when it is new, marked dirty or rewired, or when an input has changed.
pub const DG_NODE_ON_CHANGE: u32 = 1;
/// The node runs on the stack that runs the frame.
pub const DG_NODE_PINNED: u32 = 2;

/// A new node. By default it runs every frame, on any worker.
#[repr(C)]
pub struct dg_node_desc {
    size: usize,
    /// A label, which need not be unique.
    name: dg_string,
    /// The node's code. It may be null for a node that is there only to be depended on.
    run: dg_callback,
    /// A pointer of your own, which is passed to `run`. What it points to is prefetched.
    user: *mut c_void,
    /// Called once the node is removed, as the call that has removed it or ended its frame returns.
    release: dg_release,
    /// `DG_NODE_` bits.
    flags: u32,
    /// About how long it takes. This decides only whether threads are worth using.
    cost_ns: u32,
    /// The loop or fixed step that it is a member of.
    group: dg_node,
    /// The nodes that it runs after.
    depends_on: *const dg_node,
    depends_on_count: usize,
    depends_on_stride: usize,
    accesses: *const dg_access,
    access_count: usize,
    access_stride: usize,
    /// If it is not zero, the node runs once in so many frames, or inside a fixed step in so many ticks.
    /// Nodes of one rate are spread evenly over those. Apart from its turn, only a mark wakes it.
    every: u32,
    /// The same for a period of its fixed step's time, or else of `dg_graph_advance_clock`.
    every_ns: u64,
    /// The sets that it is a member of.
    sets: *const dg_node,
    set_count: usize,
    set_stride: usize,
    /// The set whose condition it is. It runs before all the members, so that its
    /// `dg_context_switch_set` counts in the same frame, and it is removed with the set.
    switches: dg_node,
}

/// A new atom for the previous value of another.
#[repr(C)]
pub struct dg_previous_desc {
    size: usize,
    atom: dg_atom,
    /// Copies the engine's data to where the engine keeps its previous value. No node is running.
    copy: Option<unsafe extern "C" fn(user: *mut c_void) -> dg_status>,
    user: *mut c_void,
    release: dg_release,
}

/// Does `dg_graph_depend` with `node`, and `other` for what it runs after.
pub const DG_EDIT_DEPEND: u32 = 1;
/// Does `dg_graph_undepend` with `node` and `other`.
pub const DG_EDIT_UNDEPEND: u32 = 2;
/// Does `dg_graph_depend_feedback` with `node` and `other`.
pub const DG_EDIT_DEPEND_FEEDBACK: u32 = 3;
/// Does `dg_graph_undepend_feedback` with `node` and `other`.
pub const DG_EDIT_UNDEPEND_FEEDBACK: u32 = 4;
/// Does `dg_graph_set_caller` with `node`, and `other` for the caller.
pub const DG_EDIT_SET_CALLER: u32 = 5;
/// Does `dg_graph_join` with `node`, and `other` for the group or the set.
pub const DG_EDIT_JOIN: u32 = 6;
/// Does `dg_graph_declare` with `node` and `access`.
pub const DG_EDIT_DECLARE: u32 = 7;
/// Does `dg_graph_undeclare` with `node` and `access`.
pub const DG_EDIT_UNDECLARE: u32 = 8;
/// Does `dg_graph_remove_atom` with `access.atom`.
pub const DG_EDIT_REMOVE_ATOM: u32 = 9;
/// Does `dg_graph_remove` with `node`.
pub const DG_EDIT_REMOVE: u32 = 10;
/// Does `dg_graph_mark_dirty` with `node`.
pub const DG_EDIT_MARK_DIRTY: u32 = 11;
/// Does `dg_graph_lock` with `node`.
pub const DG_EDIT_LOCK: u32 = 12;
/// Does `dg_graph_unlock` with `node`.
pub const DG_EDIT_UNLOCK: u32 = 13;
/// Does `dg_graph_advance` with `node`, and `amount` in nanoseconds.
pub const DG_EDIT_ADVANCE: u32 = 14;
/// Does `dg_graph_replay` with `node`, and `amount` in ticks.
pub const DG_EDIT_REPLAY: u32 = 15;
/// Does `dg_graph_set_subject` with `node`, and `access.node` for the subject.
pub const DG_EDIT_SET_SUBJECT: u32 = 16;
/// Does `dg_graph_leave` with `node`, and `other` for the set.
pub const DG_EDIT_LEAVE: u32 = 17;
/// Does `dg_graph_join_atom` with `access.atom`, and `other` for the set.
pub const DG_EDIT_JOIN_ATOM: u32 = 18;
/// Does `dg_graph_switch_set` with `node` for the set, and `amount` for `is_on`.
pub const DG_EDIT_SWITCH_SET: u32 = 19;

/// One step of a batch. Each kind is the `dg_graph_` function of that name.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_edit {
    /// One of the `DG_EDIT_` values.
    kind: u32,
    node: dg_node,
    other: dg_node,
    access: dg_access,
    amount: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_node_desc {
    const NAME: &str = "dg_node_desc";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_previous_desc {
    const NAME: &str = "dg_previous_desc";
}

impl dg_edit {
    fn checked(self) -> Result<Edit, Failure> {
        let (node, other) = (self.node.into(), self.other.into());
        Ok(match self.kind {
            DG_EDIT_DEPEND => Edit::Depend(node, other),
            DG_EDIT_UNDEPEND => Edit::Undepend(node, other),
            DG_EDIT_DEPEND_FEEDBACK => Edit::DependFeedback(node, other),
            DG_EDIT_UNDEPEND_FEEDBACK => Edit::UndependFeedback(node, other),
            DG_EDIT_SET_CALLER => Edit::SetCaller(node, self.other.some()),
            DG_EDIT_SET_SUBJECT => Edit::SetSubject(node, SceneNode::from(self.access.node).into()),
            DG_EDIT_JOIN => Edit::Join(node, other),
            DG_EDIT_LEAVE => Edit::Leave(node, other),
            DG_EDIT_JOIN_ATOM => {
                Edit::JoinAtom(Atom::<External>::from(self.access.atom).into(), other)
            }
            DG_EDIT_SWITCH_SET => Edit::Switch(node, self.amount != 0),
            DG_EDIT_DECLARE => Edit::Declare(node, self.access.checked()?),
            DG_EDIT_UNDECLARE => Edit::Undeclare(node, self.access.checked()?),
            DG_EDIT_REMOVE_ATOM => {
                Edit::RemoveAtom(Atom::<External>::from(self.access.atom).into())
            }
            DG_EDIT_REMOVE => Edit::Remove(node),
            DG_EDIT_MARK_DIRTY => Edit::MarkDirty(node),
            DG_EDIT_LOCK => Edit::Lock(node),
            DG_EDIT_UNLOCK => Edit::Unlock(node),
            DG_EDIT_ADVANCE => Edit::Advance(node, Duration::from_nanos(self.amount)),
            DG_EDIT_REPLAY => Edit::Replay(
                node,
                u32::try_from(self.amount)
                    .map_err(|_| Failure::invalid("too many ticks to replay"))?,
            ),
            kind => return Err(Failure::invalid(format!("{kind} is no DG_EDIT_ value"))),
        })
    }

    /// # Safety
    /// C's promise for arrays.
    pub(crate) unsafe fn batch(
        edits: *const Self,
        count: usize,
        stride: usize,
    ) -> Result<Vec<Edit>, Failure> {
        // SAFETY: the caller's promise.
        let edits = unsafe { Array::new("edits", edits, count, stride) }?.read().enumerate();
        edits
            .map(|(index, edit)| {
                edit.checked()
                    .map_err(|failure| failure.at(format_args!("edit {index} of the batch")))
            })
            .collect()
    }
}

/// Rust gives a null atom when the graph is full.
pub(crate) fn added_atom(atom: Atom<External>) -> Result<dg_atom, Failure> {
    let full = || Failure::new(DG_ERROR_LIMIT, "the graph has no room for another atom");
    (atom.to_bits() != 0).then(|| atom.into()).ok_or_else(full)
}

/// A graph to edit now, or a context to queue on.
pub(crate) enum Target<'a, 'b> {
    Graph(&'a mut Graph),
    Context(&'a Context<'b>),
}

/// A descriptor that owns its user data, so that every way out of a call releases it.
pub(crate) struct NewNode(dg_node_desc, Option<Body>);

impl NewNode {
    /// # Safety
    /// C's promises for descriptors and callbacks.
    pub unsafe fn read(desc: *const dg_node_desc) -> Result<Self, Failure> {
        extern "C" fn nothing(_: *mut dg_context, _: *mut c_void) -> dg_status {
            DG_OK
        }
        type Typed = unsafe extern "C" fn(*mut dg_context, *mut c_void) -> dg_status;
        type Erased = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;
        // SAFETY: the caller's promise. The two function types differ only in a pointer's target.
        unsafe {
            let desc = read_descriptor(desc)?;
            let body = Body::from_raw(
                transmute::<Typed, Erased>(desc.run.unwrap_or(nothing)),
                desc.user,
                desc.release,
            );
            Ok(Self(desc, Some(body)))
        }
    }

    pub fn add(&mut self, target: Target<'_, '_>) -> Result<Node, Failure> {
        let builder = self.describe(target)?;
        self.1.take().map_or(Ok(Node::default()), |body| Ok(builder.add_body(body)?))
    }

    /// For a node whose code is the library's.
    pub fn without_body<'a>(&self, target: Target<'a, '_>) -> Result<NodeBuilder<'a>, Failure> {
        if self.0.run.is_some() {
            return Err(Failure::invalid("a constraint's dg_node_desc has no run of its own"));
        }
        self.describe(target)
    }

    fn describe<'a>(&self, target: Target<'a, '_>) -> Result<NodeBuilder<'a>, Failure> {
        let desc = &self.0;
        if desc.flags & !(DG_NODE_ON_CHANGE | DG_NODE_PINNED) != 0 {
            return Err(Failure::invalid(format!(
                "flags {:#x} holds a bit that is no DG_NODE_ value",
                desc.flags
            )));
        }
        let mut builder = match target {
            Target::Graph(graph) => graph.node(desc.name.text("name")?),
            Target::Context(context) => context.node(desc.name.text("name")?),
        };
        builder = builder.cost(Duration::from_nanos(desc.cost_ns.into()));
        if desc.flags & DG_NODE_ON_CHANGE != 0 {
            builder = builder.on_change();
        }
        if desc.flags & DG_NODE_PINNED != 0 {
            builder = builder.pinned();
        }
        if let Some(group) = desc.group.some() {
            builder = builder.group(group);
        }
        builder = match (desc.every, desc.every_ns) {
            (0, 0) => builder,
            (count, 0) => builder.every(count),
            (0, period) => builder.every_period(Duration::from_nanos(period)),
            _ => return Err(Failure::invalid("set only one of every and every_ns")),
        };
        builder = desc.switches.some().into_iter().fold(builder, NodeBuilder::switches);
        // SAFETY: `read` was promised the descriptor's arrays.
        let sets = unsafe { Array::new("sets", desc.sets, desc.set_count, desc.set_stride) }?;
        builder = sets.read().map(Node::from).fold(builder, NodeBuilder::in_set);
        // SAFETY: as above.
        let (inputs, accesses) = unsafe {
            let inputs = Array::new(
                "depends_on",
                desc.depends_on,
                desc.depends_on_count,
                desc.depends_on_stride,
            )?;
            (inputs, Array::new("accesses", desc.accesses, desc.access_count, desc.access_stride)?)
        };
        for input in inputs.read() {
            builder = builder.depends_on(input.into());
        }
        for (index, access) in accesses.read().enumerate() {
            builder = builder.declare(
                access.checked().map_err(|failure| failure.at(format_args!("access {index}")))?,
            );
        }
        Ok(builder)
    }
}

/// As [`NewNode`], for a previous value.
pub(crate) struct NewPrevious(dg_previous_desc, UserData);

impl NewPrevious {
    /// # Safety
    /// C's promises for descriptors and callbacks.
    pub unsafe fn read(desc: *const dg_previous_desc) -> Result<Self, Failure> {
        // SAFETY: the caller's promise.
        unsafe {
            let desc = read_descriptor(desc)?;
            let user = UserData::new(desc.user, desc.release);
            Ok(Self(desc, user))
        }
    }

    pub fn add(
        self,
        target: Target<'_, '_>,
        releases: &Arc<Releases>,
    ) -> Result<Atom<External>, Failure> {
        let (desc, user) = (self.0, Kept::new(self.1, releases));
        let callback =
            desc.copy.ok_or_else(|| Failure::invalid("dg_previous_desc.copy is null"))?;
        let copy = move || {
            // SAFETY: `read` was promised this callback.
            match unsafe { callback(user.pointer()) } {
                DG_OK => Ok(()),
                status => Err(format!("its callback returned status {status}")),
            }
        };
        Ok(match target {
            Target::Graph(graph) => graph.try_previous_with(desc.atom.into(), copy)?,
            Target::Context(context) => context.try_previous_with(desc.atom.into(), copy)?,
        })
    }
}
