//! The editing calls, written once for [`Graph`](crate::Graph) and for [`Context`](crate::Context).

use alloc::boxed::Box;

use crate::base::{Error, Node};
use crate::edit::{Creation, EditQueue, EditSender, Model, New, Op, Request};

/// Where a new node or atom is sent.
pub(crate) enum Editor<'a> {
    /// From the caller, with the queue while a frame is open.
    Caller(&'a mut Model, Option<&'a EditQueue>),
    /// From a running node, with the fixed step around it.
    Node(EditSender<'a>, Option<Node>),
}

impl Editor<'_> {
    pub fn create(self, name: Box<str>, group: Option<Node>, new: New) -> Result<u64, Error> {
        match self {
            Self::Caller(model, queue) => {
                let handle = model.handles.issuer().issue()?;
                model
                    .submit(Op::Create(Creation { handle, name, group, new }), queue)
                    .map(|()| handle)
            }
            Self::Node(sender, step) => {
                let handle = sender.issuer.issue()?;
                let creation = Creation { handle, name, group: group.or(step), new };
                sender.post(Request::Op(Op::Create(creation)));
                Ok(handle)
            }
        }
    }
}

/// The type needs `editor()`, and `submit(Op)` returning `$outcome`.
macro_rules! editing_methods {
    ($outcome:ty $(, $mut:tt)?) => {
        /// Starts to describe a node. Names are labels, and need not be unique.
        pub fn node(&$($mut)? self, name: &str) -> NodeBuilder<'_> {
            NodeBuilder::new(self.editor(), name)
        }

        /// Adds an atom that holds `value`. If the graph is full, the handle is null.
        pub fn atom<T: Send + Sync + 'static>(&$($mut)? self, name: &str, value: T) -> Atom<T> {
            let new = New::Atom(Value::new(value));
            Atom::from_bits(self.editor().create(name.into(), None, new).unwrap_or(0))
        }

        /// Adds an atom that only names data which the engine keeps itself.
        pub fn external_atom(&$($mut)? self, name: &str) -> Atom<External> {
            self.atom(name, External)
        }

        /// Adds an atom of events. Nodes declare it with `writes` to [`send`](crate::Context::send), and with
        /// `reads` or `reads_before` to [`receive`](crate::Context::receive). Each reader gets each event once.
        pub fn events<T: Clone + Send + 'static>(&$($mut)? self, name: &str) -> Atom<crate::data::Events<T>> {
            self.events_of_size(name, size_of::<T>())
        }

        /// The same for the C ABI, whose events are bytes.
        #[doc(hidden)]
        pub fn events_of_size<T: Clone + Send + 'static>(&$($mut)? self, name: &str, size: usize) -> Atom<crate::data::Events<T>> {
            let channel = alloc::sync::Arc::new(crate::data::Channel::<T>::new(size));
            let new = New::Events(Value::new(crate::data::Events(channel.clone())), channel);
            Atom::from_bits(self.editor().create(name.into(), None, new).unwrap_or(0))
        }

        /// Adds an empty set. [`depend`](Self::depend), [`lock`](Self::lock), [`mark_dirty`](Self::mark_dirty) and
        /// [`remove`](Self::remove) then take it for all its members, who otherwise run as they would alone.
        pub fn add_set(&$($mut)? self, name: &str) -> Result<Node, Error> {
            self.editor().create(name.into(), None, New::Set).map(Node)
        }

        /// Takes a node out of a set, if it is there.
        pub fn leave(&$($mut)? self, node: Node, set: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Leave(node, set)))
        }

        /// Has an atom removed when a set is.
        pub fn join_atom(&$($mut)? self, atom: impl Into<AnyAtom>, set: Node) -> $outcome {
            self.submit(Op::Edit(Edit::JoinAtom(atom.into(), set)))
        }

        /// Turns a set on or off. While it is off, each member has one more lock. From a node on which the set
        /// depends directly, this counts in the same frame.
        pub fn switch_set(&$($mut)? self, set: Node, is_on: bool) -> $outcome {
            self.submit(Op::Edit(Edit::Switch(set, is_on)))
        }

        /// Adds a read-only atom that holds the final value of `atom` from the frame before.
        ///
        /// It is copied after each frame in which `atom` changed, which wakes its readers. If a
        /// fixed step writes `atom`, it is copied before each tick instead. Each call makes
        /// another copy, so share the handle.
        pub fn previous<T: Clone + Send + Sync + 'static>(&$($mut)? self, atom: Atom<T>) -> Result<Atom<T>, Error> {
            let new = New::Previous(atom.0, Copier::of_value::<T>());
            self.editor().create("".into(), None, new).map(Atom::from_bits)
        }

        /// [`previous`](Self::previous) for data that the engine keeps: `copy` does the copying,
        /// and is also called once when the atom is added.
        pub fn previous_with(
            &$($mut)? self,
            atom: Atom<External>,
            mut copy: impl FnMut() + Send + 'static,
        ) -> Result<Atom<External>, Error> {
            self.try_previous_with(atom, move || {
                copy();
                Ok(())
            })
        }

        /// For the C ABI, whose callbacks fail by status.
        #[doc(hidden)]
        pub fn try_previous_with(
            &$($mut)? self,
            atom: Atom<External>,
            copy: impl FnMut() -> Result<(), alloc::string::String> + Send + 'static,
        ) -> Result<Atom<External>, Error> {
            let new = New::Previous(atom.0, Copier::external(copy));
            self.editor().create("".into(), None, new).map(Atom::from_bits)
        }

        /// Adds an empty loop: a group that repeats its members, one at a time in canonical order,
        /// until nothing changes across a feedback edge or read, or `limit` times.
        pub fn add_loop(&$($mut)? self, name: &str, limit: u32) -> Result<Node, Error> {
            self.editor().create(name.into(), None, New::Loop { limit, closing: None }).map(Node)
        }

        /// For a refused `depend(node, on)`: makes a loop of every node on any path between the
        /// two, with that edge as its feedback.
        pub fn close_loop(&$($mut)? self, name: &str, node: Node, on: Node, limit: u32) -> Result<Node, Error> {
            let new = New::Loop { limit, closing: Some((node, on)) };
            self.editor().create(name.into(), None, new).map(Node)
        }

        /// Adds an empty fixed step: a group that runs its members once for each `period` of the
        /// time given to [`advance`](Self::advance), at most `cap` times a frame. Whole periods
        /// past the cap are dropped. A fixed step cannot be inside another group.
        pub fn add_fixed_step(&$($mut)? self, name: &str, period: Duration, cap: u32) -> Result<Node, Error> {
            self.editor().create(name.into(), None, New::Step { period, cap }).map(Node)
        }

        /// Makes `node` run after `on`, and wakes it when `on` changes. Edges are counted.
        ///
        /// An edge that would close a cycle is refused, with the cycle's names. The cost is in
        /// proportion to the smaller side that must move.
        pub fn depend(&$($mut)? self, node: Node, on: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Depend(node, on)))
        }

        /// Drops one [`depend`](Self::depend).
        pub fn undepend(&$($mut)? self, node: Node, on: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Undepend(node, on)))
        }

        /// Inside one loop: a change of `on` wakes `node` and repeats the loop, with no order.
        pub fn depend_feedback(&$($mut)? self, node: Node, on: Node) -> $outcome {
            self.submit(Op::Edit(Edit::DependFeedback(node, on)))
        }

        /// Drops one [`depend_feedback`](Self::depend_feedback).
        pub fn undepend_feedback(&$($mut)? self, node: Node, on: Node) -> $outcome {
            self.submit(Op::Edit(Edit::UndependFeedback(node, on)))
        }

        /// Makes `node` run after its one framecaller, in place of the one before.
        pub fn set_caller(&$($mut)? self, node: Node, caller: Option<Node>) -> $outcome {
            self.submit(Op::Edit(Edit::SetCaller(node, caller)))
        }

        /// Adds a declaration to a node, such as `atom.read()`.
        pub fn declare(&$($mut)? self, node: Node, access: Access) -> $outcome {
            self.submit(Op::Edit(Edit::Declare(node, access)))
        }

        /// Drops one declaration.
        pub fn undeclare(&$($mut)? self, node: Node, access: Access) -> $outcome {
            self.submit(Op::Edit(Edit::Undeclare(node, access)))
        }

        /// Makes a constraint, or any node with a [`subject`](crate::Part::subject), follow another
        /// item. With a null one it has none.
        pub fn set_subject(&$($mut)? self, node: Node, subject: impl Into<Item>) -> $outcome {
            self.submit(Op::Edit(Edit::SetSubject(node, subject.into())))
        }

        /// Moves a node or a loop into a group that is beside it, or inside one that is.
        /// It cannot join a loop to which a feedback edge ties it. A node may also join any number of sets.
        pub fn join(&$($mut)? self, node: Node, group: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Join(node, group)))
        }

        /// Removes a node with its edges, a group with its members, or a set with its members and atoms.
        pub fn remove(&$($mut)? self, node: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Remove(node)))
        }

        /// Removes an atom that no node declares, with its previous values.
        pub fn remove_atom(&$($mut)? self, atom: impl Into<AnyAtom>) -> $outcome {
            self.submit(Op::Edit(Edit::RemoveAtom(atom.into())))
        }

        /// Makes an on-change node due, or all the members of a group.
        pub fn mark_dirty(&$($mut)? self, node: Node) -> $outcome {
            self.submit(Op::Edit(Edit::MarkDirty(node)))
        }

        /// Adds a lock. A locked node is skipped, stays due and passes on no change, and order
        /// through it still holds. Locks nest.
        pub fn lock(&$($mut)? self, node: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Lock(node)))
        }

        /// Drops one [`lock`](Self::lock).
        pub fn unlock(&$($mut)? self, node: Node) -> $outcome {
            self.submit(Op::Edit(Edit::Unlock(node)))
        }

        /// Adds time to a fixed step's accumulator.
        pub fn advance(&$($mut)? self, step: Node, time: Duration) -> $outcome {
            self.submit(Op::Edit(Edit::Advance(step, time)))
        }

        /// Asks a fixed step for extra ticks, beyond its cap, as after a rewind.
        pub fn replay(&$($mut)? self, step: Node, ticks: u32) -> $outcome {
            self.submit(Op::Edit(Edit::Replay(step, ticks)))
        }

        /// Applies a batch whole or not at all, in linear time. Only its end must be free of
        /// cycles, so one batch can turn an edge round.
        pub fn apply(&$($mut)? self, edits: impl IntoIterator<Item = Edit>) -> $outcome {
            self.submit(Op::Batch(edits.into_iter().collect()))
        }
    };
}

pub(crate) use editing_methods;
