//! Rules 15 and 16: which edits count at once, and when the others do.

use depgraph_core::ErrorKind;

use super::Interpreter;
use crate::coverage::variant;
use crate::program::{Change, Id, Op};
use crate::world::{Home, Kind};

pub(super) struct Request {
    pub op: Op,
    /// The sender's fixed step.
    home: Home,
    /// An unlock that counted at once. Those commute with locks, so one too many shows only later.
    unlocked: Option<Id>,
    /// It is from a tick, at whose end the other thing that it names was still there.
    pub was_valid: bool,
}

impl Request {
    fn new(op: Op, home: Home) -> Self {
        Self { op, home, unlocked: None, was_valid: false }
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
            ops.retain(|op| has_floor && (tick.may_touch_scene || !op.touches_scene()));
        }
        ops.iter().for_each(|op| self.post(sender, op));
        ops
    }

    fn post(&mut self, sender: Id, op: &Op) {
        let mut request = Request::new(op.clone(), self.world.step_around(sender));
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

    pub(super) fn has_other_end(&self, change: Change) -> bool {
        let exists = |id| self.world.nodes.contains_key(&id) || self.world.atoms.contains_key(&id);
        change.ends().1.is_some_and(exists)
    }

    pub(super) fn carry_out(&mut self, Request { op, home, unlocked, was_valid }: Request) {
        self.frame.pending.retain(|&id| Some(id) != op.created());
        if let Some(id) = unlocked {
            if let Some(node) = self.world.nodes.get_mut(&id).filter(|node| node.locks < 0) {
                node.locks += 1;
                self.report(ErrorKind::Missing);
            }
            return;
        }
        // Had the tick been a frame, the edit would have been applied, and undone by the removal.
        let op = match op {
            Op::One(change) if was_valid && !self.has_other_end(change) => match change {
                Change::SetCaller(id, _) => Op::One(Change::SetCaller(id, None)),
                _ => return,
            },
            op => op,
        };
        let step = self.frame.tick.as_ref().map(|tick| tick.step);
        let woken = match self.world.apply(&op, home) {
            Ok(woken) => woken,
            Err(problem) => return self.report(problem),
        };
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

    /// Rule 14: whether an edit changes only the step's members, and names nothing still queued.
    pub(super) fn stays_inside(&self, step: Id, op: &Op) -> bool {
        let world = &self.world;
        let is_member = |id| world.nodes.contains_key(&id) && world.step_around(id) == Some(step);
        let is_known = |id| !self.frame.pending.contains(&id);
        let is_unused = |atom| world.ids(|id, _| world.use_of(id, atom).is_some()).is_empty();
        let stays =
            |change: Change| is_member(change.ends().0) && change.ends().1.is_none_or(is_known);
        match *op {
            Op::Node(_, ref spawn) => {
                let mut named =
                    spawn.inputs.iter().copied().chain(spawn.uses.iter().map(|used| used.0));
                spawn.group.is_none_or(|group| group == step || is_member(group))
                    && named.all(is_known)
            }
            Op::Atom(_) | Op::Loop { .. } | Op::Nudge(_) => true,
            Op::Previous { of, .. } => is_known(of),
            Op::CloseLoop { node, on, .. } => is_member(node) && is_member(on),
            Op::FixedStep { .. } => false,
            Op::One(Change::RemoveAtom(atom)) => {
                world.atoms.contains_key(&atom) && world.family(atom).into_iter().all(is_unused)
            }
            Op::One(change) => stays(change),
            Op::Batch(ref changes) => changes.iter().all(|&change| match change {
                Change::RemoveAtom(atom) => is_known(atom),
                change => stays(change),
            }),
        }
    }
}
