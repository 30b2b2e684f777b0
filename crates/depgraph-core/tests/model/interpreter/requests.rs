//! Rules 15 and 16: which edits count at once, and when the others do.

use depgraph_core::ErrorKind;

use super::Interpreter;
use crate::coverage::variant;
use crate::program::{Change, Id, Op, SCENE, Use};
use crate::world::{Home, Kind};

pub(super) struct Request {
    pub op: Op,
    /// The sender's fixed step.
    home: Home,
    /// An unlock that counted at once. Those commute with locks, so one too many shows only later.
    unlocked: Option<Id>,
    sender: Option<Id>,
}

impl Request {
    fn new(op: Op, home: Home) -> Self {
        Self { op, home, unlocked: None, sender: None }
    }
}

impl Interpreter {
    pub(super) fn edit_from_outside(&mut self, op: &Op) {
        let request = Request::new(op.clone(), None);
        let is_mark = matches!(op, Op::One(change) if change.is_mark() && !self.frame.pending.contains(&change.ends().0));
        if self.is_in_frame {
            self.coverage.hit(if is_mark { "mark between pulls" } else { "edit between pulls" });
        }
        if self.is_in_frame && !is_mark {
            self.frame.removed.extend(op.removals().filter(|id| self.world.nodes.contains_key(id)));
            self.frame.pending.extend(op.created());
            self.frame.queue.push(request);
        } else {
            self.carry_out(request);
        }
    }

    /// The script of one run, less what the rules give no single outcome for.
    pub(super) fn make_requests(&mut self, sender: Id, nth: u32) -> Vec<Op> {
        let script = self.frame.scripts.iter().filter(|line| (line.0, line.1) == (sender, nth));
        let mut ops: Vec<_> = script.map(|line| line.2.clone()).collect();
        let outermost = self.world.outermost(sender);
        if self.frame.shuffled_by.is_some_and(|step| step != outermost) && !ops.is_empty() {
            // Which of these nodes is first, and which are before another step, is unknown.
            let has_floor = self.frame.tick.is_none()
                && *self.frame.speaker.get_or_insert(outermost) == outermost;
            ops.retain(|_| has_floor);
        }
        if let Some(tick) = self.frame.tick.as_mut().filter(|_| !ops.is_empty()) {
            let member =
                self.world.lineage(sender).find(|&id| self.world.home(id) == Some(tick.step));
            let has_floor = !tick.is_shuffled
                || *tick.speaker.get_or_insert(member.unwrap()) == member.unwrap();
            ops.retain(|_| has_floor);
        }
        ops.iter()
            .filter(|op| !self.is_own_edit(sender, op))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|op| self.post(sender, op));
        ops
    }

    /// A writer of the scene makes its edits of it itself.
    pub(super) fn is_own_edit(&self, sender: Id, op: &Op) -> bool {
        matches!((op, self.world.use_of(sender, SCENE)), (Op::Nudge(_), Some(Use::Write(_))))
    }

    fn post(&mut self, sender: Id, op: &Op) {
        let mut request = Request::new(op.clone(), self.world.step_around(sender));
        request.sender = Some(sender);
        if let Op::One(change) = *op
            && self.counts_at_once(sender, change)
        {
            self.coverage.hit(format!("at once: {}", variant(&change)));
            match change {
                Change::Remove(id) => _ = self.frame.removed.insert(id),
                Change::Unlock(id) => {
                    self.world.node(id).locks -= 1;
                    request.unlocked = Some(id);
                }
                _ => {
                    let woken = self.world.apply(op, None).unwrap();
                    return woken.into_iter().for_each(|id| self.world.wake(id));
                }
            }
        }
        self.frame.pending.extend(op.created());
        self.frame
            .tick
            .as_mut()
            .map_or(&mut self.frame.queue, |tick| &mut tick.queue)
            .push(request);
    }

    fn counts_at_once(&self, sender: Id, change: Change) -> bool {
        let (target, _) = change.ends();
        let Some(node) = self.world.nodes.get(&target) else { return false };
        let may = match change {
            Change::Advance(..) | Change::Replay(..) => node.kind == Kind::FixedStep,
            _ => change.is_mark() || matches!(change, Change::Remove(_)),
        };
        let (from, to) = self.world.siblings(sender, target);
        may && self.world.before(to).contains(&from) && !self.frame.settled.contains(&to)
    }

    pub(super) fn carry_out(&mut self, Request { op, home, unlocked, sender }: Request) {
        self.frame.pending.retain(|&id| Some(id) != op.created());
        if let Some(id) = unlocked {
            if let Some(node) = self.world.nodes.get_mut(&id).filter(|node| node.locks < 0) {
                node.locks += 1;
                self.report(ErrorKind::Missing);
            }
            return;
        }
        let created = op.created();
        let is_own_edge = matches!(op, Op::One(Change::Depend(id, _)) if Some(id) == sender && self.frame.gone.contains(&id));
        let Some(op) = (if is_own_edge { Some(op) } else { self.without_removed(op, home) }) else {
            self.coverage.hit("edit of what has just gone");
            return self.frame.gone.extend(created);
        };
        let step = self.frame.tick.as_ref().map(|tick| tick.step);
        let before: Vec<_> =
            self.world.nodes.keys().chain(self.world.atoms.keys()).copied().collect();
        op.removals().for_each(|id| _ = self.frame.removed.remove(&id));
        let woken = match self.world.apply(&op, home) {
            Ok(woken) => woken,
            Err(problem) => return self.report(problem),
        };
        if self.is_in_frame {
            self.frame.gone.extend(before.into_iter().filter(|id| {
                !self.world.nodes.contains_key(id) && !self.world.atoms.contains_key(id)
            }));
            // What is new waits for the next frame, unless it is a loop of nodes that have yet to run.
            let is_outside =
                |id: &Id| self.world.nodes.get(id).is_some_and(|node| node.home.is_none());
            if let Some(id) = op.created().filter(is_outside) {
                let members = self.world.members(Some(id));
                if members.is_empty()
                    || members.iter().any(|member| self.frame.settled.contains(member))
                {
                    self.frame.settled.insert(id);
                }
            }
        }
        let time = if step.is_some() {
            "tick"
        } else if self.is_in_frame {
            "frame"
        } else {
            "edit"
        };
        let name = if let Op::One(change) = &op { variant(change) } else { variant(&op) };
        self.coverage.hit(format!("{time}: {name}"));
        woken.into_iter().for_each(|id| self.world.wake(id));
    }

    /// What is left of an edit once this frame's removals have undone it.
    fn without_removed(&self, op: Op, home: Home) -> Option<Op> {
        let is_gone = |id: Id| self.frame.gone.contains(&id);
        let outlast = |change: Change| match (change, change.ends()) {
            (_, (id, _)) if is_gone(id) => None,
            (Change::SetCaller(id, Some(caller)), _) if is_gone(caller) => {
                Some(Change::SetCaller(id, None))
            }
            (_, (_, other)) => (!other.is_some_and(is_gone)).then_some(change),
        };
        match op {
            Op::One(change) => outlast(change).map(Op::One),
            Op::Batch(changes) => {
                Some(Op::Batch(changes.into_iter().filter_map(outlast).collect()))
            }
            Op::Node(id, mut spawn) => {
                spawn.inputs.retain(|&input| !is_gone(input));
                spawn.uses.retain(|used| !is_gone(used.0));
                (!spawn.group.or(home).is_some_and(is_gone)).then_some(Op::Node(id, spawn))
            }
            Op::Loop { .. } | Op::CloseLoop { .. } if home.is_some_and(is_gone) => None,
            Op::CloseLoop { id, node, on, limit } if is_gone(node) || is_gone(on) => {
                Some(Op::Loop { id, limit })
            }
            Op::Previous { of, .. } if is_gone(of) => None,
            op => Some(op),
        }
    }
}
