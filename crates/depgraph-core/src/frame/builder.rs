//! Describing a node before it is added.

use alloc::{boxed::Box, vec::Vec};
use core::{fmt, time::Duration};

use super::calls::body_of;
use super::{Context, Declarable, Editor};
use crate::base::{Access, Atom, Attached, Error, Node};
use crate::data::{Body, Rate};
use crate::edit::{Extras, Kernel, New, NewNode};
use crate::plan::Flags;

/// A node being described. By default it runs every frame, on any worker.
#[must_use = "the node is added by `add`"]
pub struct NodeBuilder<'a> {
    editor: Editor<'a>,
    name: Box<str>,
    group: Option<Node>,
    flags: Flags,
    cost: u32,
    inputs: Vec<Node>,
    accesses: Vec<Access>,
    extras: Option<Box<Extras>>,
}

impl<'a> NodeBuilder<'a> {
    pub(crate) fn new(editor: Editor<'a>, name: &str) -> Self {
        let (group, flags, cost, inputs, accesses, extras) = Default::default();
        Self { editor, name: name.into(), group, flags, cost, inputs, accesses, extras }
    }

    /// Runs it only when it is new, marked dirty or rewired, or when an input has changed.
    #[inline]
    pub fn on_change(mut self) -> Self {
        self.flags |= Flags::ON_CHANGE;
        self
    }

    /// Runs it once in `count` frames, or inside a fixed step in so many ticks. Nodes of one rate are
    /// spread evenly over those. Apart from its turn, only `mark_dirty` wakes it.
    pub fn every(mut self, count: u32) -> Self {
        self.extras.get_or_insert_default().rate = Some(Rate::Count(count));
        self
    }

    /// [`every`](Self::every) for a period of its fixed step's time, or else of
    /// [the graph's clock](crate::Graph::advance_clock). It runs at most once in a frame or tick.
    pub fn every_period(mut self, period: Duration) -> Self {
        self.extras.get_or_insert_default().rate =
            Some(Rate::Nanoseconds(period.as_nanos().try_into().unwrap_or(u64::MAX)));
        self
    }

    /// Makes it a member of a set too.
    pub fn in_set(mut self, set: Node) -> Self {
        self.extras.get_or_insert_default().sets.push(set);
        self
    }

    /// Makes it a set's condition. It runs before all the members, so that its
    /// [`switch_set`](Context::switch_set) counts in the same frame, and it is removed with the set.
    pub fn switches(mut self, set: Node) -> Self {
        self.extras.get_or_insert_default().switched.push(set);
        self
    }

    /// Runs it on the stack that runs the frame, where it can reach [`Context::world`].
    #[inline]
    pub fn pinned(mut self) -> Self {
        self.flags |= Flags::PINNED;
        self
    }

    /// About how long it takes. This decides only whether threads are worth using.
    #[inline]
    pub fn cost(mut self, cost: Duration) -> Self {
        self.cost = u32::try_from(cost.as_nanos()).unwrap_or(u32::MAX);
        self
    }

    /// Makes it a member of a loop or a fixed step.
    #[inline]
    pub fn group(mut self, group: Node) -> Self {
        self.group = Some(group);
        self
    }

    /// Runs it after `node`, as [`Graph::depend`](crate::Graph::depend) does.
    #[inline]
    pub fn depends_on(mut self, node: Node) -> Self {
        self.inputs.push(node);
        self
    }

    /// Adds any declaration.
    pub fn declare(mut self, access: Access) -> Self {
        self.accesses.push(access);
        self
    }

    /// Declares [`Data::read`](crate::Data::read) or [`Part::read`](crate::Part::read).
    /// A tuple stands for each of its members.
    pub fn reads(mut self, data: impl Declarations) -> Self {
        data.list(false, &mut self.accesses);
        self
    }

    /// Declares [`Atom::read_before`].
    pub fn reads_before<T>(self, atom: Atom<T>) -> Self {
        self.declare(atom.read_before())
    }

    /// Declares [`Data::write`](crate::Data::write) or [`Part::write`](crate::Part::write).
    pub fn writes(mut self, data: impl Declarations) -> Self {
        data.list(true, &mut self.accesses);
        self
    }

    /// Declares a write at priority 1, after the plain writers, as for collision response.
    ///
    /// A modifier works in place and may meet its own earlier result, so an offset belongs in a
    /// second atom.
    pub fn modifies<T>(self, atom: Atom<T>) -> Self {
        self.declare(atom.write_at(1))
    }

    /// Declares [`Atom::feedback`].
    pub fn reads_feedback<T>(self, atom: Atom<T>) -> Self {
        self.declare(atom.feedback())
    }

    /// Declares [`Attached::write_late`].
    pub fn writes_late<E>(self, attached: Attached<E>) -> Self {
        self.declare(attached.write_late())
    }

    /// Adds the node with all its edges, or nothing.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, body: impl FnMut(&mut Context<'_>) + Send + 'static) -> Result<Node, Error> {
        self.add_body(body_of(body))
    }

    /// [`add`](Self::add), for a body that uses `?`. An error [fails](Context::fail) the node.
    pub fn try_add(
        self,
        mut body: impl FnMut(&mut Context<'_>) -> Result<(), Box<dyn core::error::Error>>
        + Send
        + 'static,
    ) -> Result<Node, Error> {
        self.add(move |context| body(context).unwrap_or_else(|error| context.fail(error)))
    }

    #[doc(hidden)]
    pub fn add_body(self, body: Body) -> Result<Node, Error> {
        self.finish(body, None)
    }

    /// Adds the node as one that an attachment runs, as `kernel` tells its tables of parts.
    #[doc(hidden)]
    pub fn add_kernel<E>(
        mut self,
        attached: Attached<E>,
        kernel: impl core::any::Any + Send,
    ) -> Result<Node, Error> {
        self.flags |= Flags::KERNEL;
        self.finish(Body::KERNEL, Some((attached.0, Box::new(kernel))))
    }

    fn finish(self, body: Body, kernel: Option<Kernel>) -> Result<Node, Error> {
        let Self { editor, name, group, flags, cost, inputs, accesses, extras } = self;
        editor
            .create(
                name,
                group,
                New::Node(NewNode { body, kernel, flags, cost, inputs, accesses, extras }),
            )
            .map(Node)
    }
}

/// One thing that can be declared, or a tuple of up to six.
pub trait Declarations {
    #[doc(hidden)]
    fn list(self, to_write: bool, accesses: &mut Vec<Access>);
}

impl<D: Declarable> Declarations for D {
    fn list(self, to_write: bool, accesses: &mut Vec<Access>) {
        accesses.push(self.access(to_write));
    }
}

macro_rules! declare_tuples {
    ($(($($part:ident $index:tt),+))+) => {$(
        impl<$($part: Declarable),+> Declarations for ($($part,)+) {
            fn list(self, to_write: bool, accesses: &mut Vec<Access>) {
                accesses.extend([$(self.$index.access(to_write)),+]);
            }
        }
    )+};
}

declare_tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

impl fmt::Debug for NodeBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
