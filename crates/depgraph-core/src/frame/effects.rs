//! What a node's run changes within its own frame, besides waking its dependents.

use alloc::collections::BTreeMap;

use super::stops::Stop;
use crate::base::capture::Reason;
use crate::base::{Edit, Node};
use crate::data::{Accumulator, Catalog, Changes, PartUsers, Sets, UserRun, Waker};
use crate::edit::{EditQueue, Op, QueuedEdit, Request};
use crate::exec::{Observer, Outcome};
use crate::order::Reach;
use crate::plan::{Flags, Group, Propagation};
use crate::storage::{Vertex, ones};

pub(super) struct Effects<'a> {
    pub catalog: Catalog<'a>,
    pub part_users: &'a PartUsers,
    pub user_runs: UserRuns,
    pub queue: &'a EditQueue,
    /// How many of its edits have been looked at.
    pub read: usize,
    pub changes: &'a mut Changes,
    pub accumulators: &'a mut BTreeMap<Vertex, Accumulator>,
    pub sets: &'a mut Sets,
    pub reach: &'a mut Reach,
    /// The root, or the fixed step that is ticking.
    pub group: Group,
    pub stop: &'a mut Stop,
}

/// The runs of which one attachment's tables have yet to hear.
#[derive(Default)]
pub(super) struct UserRuns {
    attachment: Vertex,
    runs: [UserRun; UserRun::BATCH],
    len: usize,
}

impl Observer for Effects<'_> {
    #[inline]
    fn ran(&mut self, propagation: &mut Propagation<'_>, vertex: Vertex, outcome: Outcome) {
        self.changes.writer_ran(propagation, self.catalog.records, vertex, outcome);
    }

    #[inline]
    fn used_parts(
        &mut self,
        propagation: &mut Propagation<'_>,
        word: usize,
        may_wake: u64,
        sleep: u64,
    ) {
        let (users, kernels) = (self.part_users, propagation.status.masks[word].kernel);
        for bit in ones(may_wake | sleep) {
            let vertex = propagation.layout.occupant(word * 64 + bit);
            let [is_kernel, may_wake, sleeps] =
                [kernels, may_wake, sleep].map(|it| it >> bit & 1 != 0);
            let sleeps = sleeps && !propagation.status.is_timed(vertex);
            let run = |user, is_kernel| UserRun { vertex, user, is_kernel, may_wake, sleeps };
            if let Some((attachment, user)) = users.first(vertex) {
                self.add_run(propagation, attachment, run(user, is_kernel));
            }
            if users.has_others() {
                for (attachment, user) in users.others(vertex) {
                    self.add_run(propagation, attachment, run(user, false));
                }
            }
        }
    }

    #[inline]
    fn batch_finished(&mut self, propagation: &mut Propagation<'_>) {
        self.tell_parts(propagation);
        let (queue, mut read) = (self.queue, self.read);
        queue.read(&mut read, |queued| {
            self.act_now_if_safe(propagation, queued);
            self.stop_if_needed(propagation, queued);
        });
        self.read = read;
    }
}

impl Effects<'_> {
    #[inline(always)]
    fn add_run(&mut self, propagation: &mut Propagation<'_>, attachment: Vertex, run: UserRun) {
        let UserRuns { attachment: last, len, .. } = self.user_runs;
        if attachment != last || len == self.user_runs.runs.len() {
            self.tell_parts(propagation);
        }
        let runs = &mut self.user_runs;
        runs.runs[runs.len] = run;
        (runs.attachment, runs.len) = (attachment, runs.len + 1);
    }

    #[inline]
    fn tell_parts(&mut self, propagation: &mut Propagation<'_>) {
        let UserRuns { attachment, runs, len } = &mut self.user_runs;
        if *len > 0
            && let Some(parts) =
                self.catalog.records[*attachment].attachment().and_then(|it| it.parts.as_deref())
        {
            parts.ran(&mut Waker::new(propagation, *attachment), &runs[..*len]);
        }
        *len = 0;
    }

    /// A target that depends on the sender cannot have started, on any number of workers. For any
    /// other, the outcome would depend on timing, so the edit waits.
    fn act_now_if_safe(&mut self, propagation: &mut Propagation<'_>, queued: &mut QueuedEdit) {
        let (&Request::Op(Op::Edit(edit)), Some(sender)) = (&queued.request, queued.sender) else {
            return;
        };
        if !edit.is_mark() && !matches!(edit, Edit::Remove(_)) {
            return;
        }
        let node = Node(edit.handles().0);
        let target = self.catalog.handles.get(node.0);
        if let (Edit::Switch(_, is_on), Some(set)) = (edit, target) {
            // No member can have started if the set has an edge from the sender.
            let is_before =
                self.sets.edges(sender).any(|it| (it.before, it.after) == (sender, set));
            if let Some(set) = self.sets.all.get_mut(&set).filter(|_| is_before) {
                set.hold(propagation, set.locks, !is_on);
                queued.request = Request::Done;
            }
            return;
        }
        let Some(target) = target.filter(|&target| self.catalog.records[target].is_node_or_group())
        else {
            return;
        };
        // A mark gives a node with a rate its extra run in the next frame.
        let is_deferred = matches!(edit, Edit::MarkDirty(_)) && propagation.status.is_timed(target);
        if is_deferred || !self.is_ahead(propagation, sender, target) {
            return;
        }
        queued.request = match edit {
            Edit::MarkDirty(_) => {
                propagation.record_cause(target, Reason::Marked, Some(sender), None);
                propagation.wake(target);
                Request::Done
            }
            Edit::Lock(_) => {
                propagation.status.add_locks(propagation.layout, target, 1);
                Request::Done
            }
            Edit::Unlock(_) => {
                propagation.status.add_locks(propagation.layout, target, -1);
                Request::Unlocked(node)
            }
            Edit::Remove(_) => {
                return propagation.status.set(propagation.layout, target, Flags::REMOVED, true);
            }
            _ => {
                let Some(accumulator) = self.accumulators.get_mut(&target) else { return };
                accumulator.apply(edit);
                Request::Done
            }
        };
    }

    fn is_ahead(&mut self, propagation: &Propagation<'_>, sender: Vertex, target: Vertex) -> bool {
        let layout = propagation.layout;
        let (from, to) = layout.groups.siblings(sender, target);
        // After a stop, a new path may lead to a node that has had its turn.
        !layout.is_done(to) && self.reach.connects(&layout.order, from, to)
    }
}
