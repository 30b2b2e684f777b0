//! What the graph and an attachment's tables of parts ask of each other.
//!
//! The graph does not know what a part is. It puts each node that declares parts between the
//! attachment's gates, and the tables say which edges it needs besides, and whom a write wakes.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::{any::Any, time::Duration};

use crate::base::capture::Reason;
use crate::base::{Access, Error, Item, Mode, RunId};
use crate::exec::Report;
use crate::plan::{Flags, Propagation, Repeat, Status};
use crate::storage::{Table, Vertex};

/// The tables of who declares which part of one attachment. They know each node, and each group
/// around one, as a *user*, by a number of their own.
///
/// The edits of one transaction are staged in turn. Then come [`rewire`](Self::rewire) and
/// [`finish`](Self::finish). `value` is always the attachment itself.
pub trait Parts: Any + Send + Sync {
    /// Adds a user with no declarations, as a member of the user `group`.
    fn add_user(&mut self, vertex: Vertex, group: Option<u32>, is_on_change: bool) -> u32;

    /// Removes a user with its declarations.
    fn remove_user(&mut self, wiring: &mut dyn Wiring, user: u32);

    /// Makes a user a member of another group.
    fn move_user(&mut self, wiring: &mut dyn Wiring, user: u32, group: u32);

    /// Makes a new user a kernel, whose work is described by what the attachment's crate gave.
    fn set_kernel(&mut self, user: u32, kernel: Box<dyn Any + Send>);

    /// Adds declarations.
    fn declare(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        accesses: &[Access],
    ) -> Result<(), Error>;

    /// Drops one declaration, and says whether the user has any left; `None` if it has no such one.
    fn undeclare(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        access: Access,
    ) -> Result<Option<bool>, Error>;

    /// Replaces a user's subject, and says whether that is news; `None` if it has no subject.
    fn set_subject(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        subject: Item,
    ) -> Result<Option<bool>, Error>;

    /// Whether a user reads a part as feedback.
    fn reads_feedback(&self, user: u32) -> bool;

    /// Whether a user has declared a write.
    fn writes(&self, user: u32) -> bool;

    /// A node's declarations.
    fn declarations(&self, user: u32) -> Vec<(Item, u8, Mode)>;

    /// Frees the users of some items, which are going or gone, from those of their ancestors. Says
    /// whether there were any.
    fn isolate(&mut self, wiring: &mut dyn Wiring, items: &[Item]) -> bool;

    /// Makes the edit for which a kernel has asked with [`Report::EDITS`].
    fn edit_for_kernel(&self, value: &mut dyn Any, user: u32) -> Result<(), Error>;

    /// Notes that a group has become an [early writer](Wiring::is_early_writer), or ceased to be.
    fn phase_changed(&mut self);

    /// Brings the edges up to date with the staged edits.
    fn rewire(&mut self, wiring: &mut dyn Wiring);

    /// Keeps the staged edits, or takes them back. The graph takes back the edges itself.
    fn finish(&mut self, value: &mut dyn Any, is_accepted: bool);

    /// Prepares for the users, and takes note of what anyone else has moved since the last call.
    /// `affected` gets the on-change kernels that use what has moved.
    fn open(&self, value: &mut dyn Any, affected: Option<&mut Vec<Vertex>>);

    /// Wakes those who wait for what `open` has found.
    fn wake_for_outside_moves(&self, waker: &mut Waker<'_, '_>);

    /// Acts on runs: wakes those who wait for their writes, and notes which users now sleep.
    fn ran(&self, waker: &mut Waker<'_, '_>, runs: &[UserRun]);

    /// Starts to load what some users need: those whose closures will run later, and those that will
    /// run next, which an earlier call has had as its first list.
    fn prefetch(&self, value: InParts<'_, dyn Any>, users: [&[u32]; 2]);

    /// Runs kernels that do not depend on each other, and fills in a report for each.
    fn run_kernels(&self, run: &KernelRun<'_>, users: &[u32], reports: &mut [Report]);

    /// A copy of the tables, between two transactions.
    fn duplicate(&self) -> Box<dyn Parts>;

    /// Copies what changes with no edit, over an earlier copy if there is one.
    fn save(&self, copy: &mut Option<Box<dyn Any + Send>>);

    /// Goes back to what [`save`](Self::save) has copied from tables with the same declarations.
    fn restore(&mut self, copy: &dyn Any);

    /// Panics unless the tables agree with each other and with the attachment. Returns the edges
    /// that the declarations call for, or `None` if it was built without such checks.
    fn validate(&self, _wiring: &dyn Wiring) -> Option<Vec<(Vertex, Vertex)>> {
        None
    }
}

/// The graph, as an attachment's tables of parts may edit it during a transaction.
pub trait Wiring {
    /// The attachment.
    fn value(&self) -> &dyn Any;

    /// Adds or drops an edge between two members of one group. Edges are counted.
    fn set_edge(&mut self, from: Vertex, to: Vertex, add: bool);

    /// Starts to load a vertex's edges.
    fn prefetch(&self, vertex: Vertex);

    /// Adds a vertex that only joins edges, in the group that a vertex stands for.
    fn add_junction(&mut self, group: Option<Vertex>) -> Vertex;

    /// Removes such a vertex, whose edges must be gone when the tables are rewired.
    fn remove_junction(&mut self, junction: Vertex);

    /// A vertex's rank in creation.
    fn rank(&self, vertex: Vertex) -> u64;

    /// Whether a vertex stands for a group.
    fn is_group(&self, vertex: Vertex) -> bool;

    /// Whether it is a group in which a member declares the whole attachment. It then runs before
    /// all the users beside it, and the graph holds back the edges that lead to it.
    fn is_early_writer(&self, vertex: Vertex) -> bool;

    /// Whether a node is going to run.
    fn is_due(&self, node: Vertex) -> bool;
}

/// An attachment that is lent to users of parts. While one exists, nothing has the attachment
/// mutably or through its readers' view.
pub struct InParts<'a, E: ?Sized>(pub(crate) &'a E);

impl<E: ?Sized> Clone for InParts<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: ?Sized> Copy for InParts<'_, E> {}

impl<'a, E: ?Sized> InParts<'a, E> {
    /// The attachment, which only other users of parts can reach meanwhile.
    #[inline]
    pub fn get(&self) -> &'a E {
        self.0
    }
}

impl<'a> InParts<'a, dyn Any> {
    /// The attachment as its own type.
    #[inline]
    pub fn downcast<E: Any>(&self) -> Option<InParts<'a, E>> {
        self.0.downcast_ref().map(InParts)
    }
}

/// A run of which tables of parts must hear.
#[derive(Clone, Copy, Default)]
pub struct UserRun {
    /// The node.
    pub vertex: Vertex,
    /// Its number in the tables.
    pub user: u32,
    /// Whether it is a kernel of these tables.
    pub is_kernel: bool,
    /// Whether it wrote something that a sleeping node may be waiting for.
    pub may_wake: bool,
    /// Whether it is an on-change node that is no longer due.
    pub sleeps: bool,
}

/// What kernels know of the frame.
pub struct KernelRun<'a> {
    /// The attachment.
    pub value: InParts<'a, dyn Any>,
    /// That of the fixed step that is ticking.
    pub period: Option<Duration>,
    /// The number of this frame or tick, if a run that changes nothing cannot be seen by anyone.
    /// Only then may a kernel stay due.
    pub round: Option<u32>,
    /// Under the audit, when there is only one kernel.
    pub run_id: Option<RunId>,
}

impl UserRun {
    /// How many of them tables hear of at a time, at most.
    pub const BATCH: usize = 32;
}

/// How tables of parts wake nodes.
pub struct Waker<'a, 'b> {
    propagation: &'a mut Propagation<'b>,
    attachment: Vertex,
    /// The user that wrote, if it was a user.
    writer: Option<Vertex>,
    /// Otherwise the rank in creation of the writer of the whole attachment, if that is known.
    mover: u64,
    wakes_steps: bool,
    /// Whether a wake only sets bits, as there is no group, no rate and no record of causes.
    is_plain: bool,
}

impl<'a, 'b> Waker<'a, 'b> {
    pub(crate) fn new(propagation: &'a mut Propagation<'b>, attachment: Vertex) -> Self {
        let is_plain = propagation.is_flat() && propagation.status.causes.is_none();
        Self { propagation, attachment, writer: None, mover: 0, wakes_steps: true, is_plain }
    }

    /// For a move that only the nodes outside fixed steps can see.
    pub(crate) fn leave_steps_alone(&mut self) {
        self.wakes_steps = false;
    }

    /// Whether a node is a member of a fixed step.
    #[inline]
    pub fn is_in_step(&self, node: Vertex) -> bool {
        let groups = &self.propagation.layout.groups;
        groups.homes(node).any(|home| groups.repeat(home) == Repeat::Step)
    }

    /// Names the user whose writes the next calls are about.
    #[inline]
    pub fn set_writer(&mut self, writer: Vertex) {
        self.writer = Some(writer);
    }

    /// Names the writer of the whole attachment whose moves the next calls are about.
    #[inline]
    pub fn set_mover(&mut self, rank: u64) {
        self.mover = rank;
    }

    /// Makes a node due because of the write.
    #[inline(always)]
    pub fn wake(&mut self, node: Vertex, reason: Reason) {
        if self.is_plain {
            self.propagation.wake_flat(node);
        } else {
            self.wake_with_cause(node, reason);
        }
    }

    fn wake_with_cause(&mut self, node: Vertex, reason: Reason) {
        if self.wakes_steps || !self.is_in_step(node) {
            if self.mover != 0 {
                let through = self.propagation.layout.order.born(self.attachment);
                self.propagation
                    .give_cause(node, crate::plan::Cause { reason, by: self.mover, through });
            }
            self.propagation.record_cause(node, reason, self.writer, Some(self.attachment));
            self.propagation.wake(node);
        }
    }

    /// Starts to load what waking a node needs.
    #[inline]
    pub fn prefetch(&self, node: Vertex) {
        self.propagation.prefetch_wake(node);
    }

    /// Whether a node is going to run.
    #[inline]
    pub fn is_due(&self, node: Vertex) -> bool {
        self.propagation.is_due(node)
    }

    /// Whether the write comes before a node's turn. One that no user made always does.
    #[inline(always)]
    pub fn is_before(&self, node: Vertex) -> bool {
        self.writer != Some(node) && self.writer.is_none_or(|writer| self.is_lower(writer, node))
    }

    fn is_lower(&self, first: Vertex, second: Vertex) -> bool {
        let layout = self.propagation.layout;
        let (first, second) = layout.groups.siblings(first, second);
        layout.order.level(first) < layout.order.level(second)
    }

    /// Has the loop of a node that reads feedback go round again, if the writer is inside it.
    pub fn feed_back(&mut self, node: Vertex) {
        let groups = &self.propagation.layout.groups;
        if self.writer.is_some_and(|writer| groups.member_of(groups.home(node), writer).is_some()) {
            self.propagation.status.group(groups.home(node)).progress.fed_back = true;
        }
    }
}

/// The number by which each attachment's tables know a vertex.
#[derive(Clone, Default)]
pub(crate) struct PartUsers {
    /// The attachment that a vertex declared first, and one more than its number there.
    first: Table<(Vertex, u32), 1024>,
    /// Those of the few vertices that use several attachments, by vertex and attachment.
    others: BTreeMap<(Vertex, Vertex), u32>,
}

impl PartUsers {
    #[inline]
    pub fn first(&self, vertex: Vertex) -> Option<(Vertex, u32)> {
        let (attachment, number) = self.first.get_or_default(vertex);
        Some((attachment, number.checked_sub(1)?))
    }

    /// Starts to load what [`first`](Self::first) needs.
    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        self.first.prefetch(vertex);
    }

    /// Whether any vertex uses several attachments.
    #[inline]
    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }

    /// Each attachment that a vertex uses, with its number there.
    #[inline]
    pub fn of(&self, vertex: Vertex) -> impl Iterator<Item = (Vertex, u32)> {
        self.first(vertex).into_iter().chain(self.others(vertex))
    }

    /// Those apart from the first. They stay here when that one goes.
    #[inline]
    pub fn others(&self, vertex: Vertex) -> impl Iterator<Item = (Vertex, u32)> {
        let others = self
            .has_others()
            .then(|| self.others.range((vertex, Vertex(0))..=(vertex, Vertex(!0))));
        others.into_iter().flatten().map(|(key, &user)| (key.1, user))
    }

    #[inline(always)]
    pub fn get(&self, vertex: Vertex, attachment: Vertex) -> Option<u32> {
        match self.first(vertex) {
            Some((first, user)) if first == attachment => Some(user),
            _ => self.other(vertex, attachment),
        }
    }

    #[inline(never)]
    fn other(&self, vertex: Vertex, attachment: Vertex) -> Option<u32> {
        self.others.get(&(vertex, attachment)).copied()
    }

    /// The attachment that runs a node, if that is a kernel.
    pub fn kernel_owner(&self, status: &Status, node: Vertex) -> Option<Vertex> {
        Some(self.first(node).filter(|_| status.flags(node).contains(Flags::KERNEL))?.0)
    }

    pub fn insert(&mut self, vertex: Vertex, attachment: Vertex, user: u32) {
        match self.first(vertex) {
            None => self.first.put(vertex, (attachment, user + 1)),
            Some(_) => _ = self.others.insert((vertex, attachment), user),
        }
    }

    pub fn remove(&mut self, vertex: Vertex, attachment: Vertex) {
        if self.others.remove(&(vertex, attachment)).is_none() {
            self.first.put(vertex, Default::default());
        }
    }
}
