//! Rules 13 and 14: loops and fixed steps.

use super::{Interpreter, Request};
use crate::program::{Id, Op, SCENE, Use};
use crate::world::Home;

pub(super) struct Tick {
    pub step: Id,
    pub queue: Vec<Request>,
    /// Earlier ticks have edited the step, so the order of its independent members is unknown.
    pub is_shuffled: bool,
    /// Whether the frame's order puts the step before every reader of the scene that can sleep.
    pub may_touch_scene: bool,
    /// The first member that made a request.
    pub speaker: Option<Id>,
}

impl Interpreter {
    fn run_members(&mut self, group: Id, members: Vec<Id>) {
        self.frame.scene_settled.remove(&Some(group));
        members.into_iter().for_each(|member| self.take_turn(member));
    }

    pub(super) fn canonical_members(&self, home: Home) -> Vec<Id> {
        self.world.canonical(home).into_iter().map(|member| member.1).collect()
    }

    pub(super) fn run_loop(&mut self, id: Id, limit: u32) {
        self.frame.failed.remove(&id);
        for lap in 1..=limit {
            self.frame.fed_back.remove(&id);
            self.run_members(id, self.canonical_members(Some(id)));
            if !self.frame.fed_back.contains(&id) || self.frame.failed.contains(&id) {
                break;
            }
            if lap == limit {
                self.coverage.hit("unsettled loop");
                self.unsettled.insert(id);
                break;
            }
            self.coverage.hit(match self.world.home(id) {
                None => "loop repeats",
                home if self.world.is_loop(home) => "loop repeats in a loop",
                Some(_) => "loop repeats in a tick",
            });
        }
        self.leave(id);
    }

    pub(super) fn run_step(&mut self, step: Id) {
        let clock = &mut self.world.node(step).clock;
        let (whole, replays) =
            ((clock.time / clock.period) as u32, std::mem::take(&mut clock.replays));
        clock.time %= clock.period;
        clock.left_over = clock.time;
        let count = whole.min(clock.cap) + replays;
        self.coverage.hit(if whole > clock.cap {
            "ticks capped"
        } else if count == 0 {
            "no tick"
        } else {
            "ticks"
        });

        let sleeps_outside =
            |&id: &Id| self.world.nodes[&id].on_change && self.world.home(id).is_none();
        let may_touch_scene = self.world.scene_use(step).is_some()
            || !self.world.users(SCENE, Use::Read).iter().any(sleeps_outside);
        let mut is_shuffled = false;
        for _ in 0..count {
            self.copy_previous(Some(step));
            self.verdict.is_shuffled |= is_shuffled;
            self.frame.tick =
                Some(Tick { step, queue: Vec::new(), is_shuffled, may_touch_scene, speaker: None });
            let members = if is_shuffled {
                self.canonical_members(Some(step))
            } else {
                self.listing.members(Some(step))
            };
            self.run_members(step, members);
            if self.end_tick(step) {
                is_shuffled = true;
                self.frame.shuffled_by = Some(step);
            }
            let clock = &mut self.world.node(step).clock;
            (clock.total, clock.in_frame) = (clock.total + 1, clock.in_frame + 1);
        }
        self.leave(step);
    }

    /// Says whether the tick's edits may have moved a member.
    fn end_tick(&mut self, step: Id) -> bool {
        for member in self.world.subtree(step) {
            self.frame.doomed.remove(&member);
        }
        let mut reshaped = false;
        for mut request in std::mem::take(&mut self.frame.tick.as_mut().unwrap().queue) {
            if self.stays_inside(step, &request.op) {
                reshaped |= !matches!(request.op, Op::One(change) if change.is_mark());
                self.carry_out(request);
            } else {
                self.coverage.hit("tick's edit waits for the frame");
                request.was_valid =
                    matches!(request.op, Op::One(change) if self.has_other_end(change));
                self.frame.queue.push(request);
            }
        }
        self.frame.tick = None;
        reshaped
    }

    /// A group has changed if any of its members has.
    fn leave(&mut self, group: Id) {
        if self.frame.changed.remove(&group) {
            self.node_changed(group);
        }
    }
}
