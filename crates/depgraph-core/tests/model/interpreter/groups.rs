//! Rules 13 and 14: loops and fixed steps.

use super::{Interpreter, Request};
use crate::program::{Id, Op};
use crate::world::{Home, Kind};

pub(super) struct Tick {
    pub step: Id,
    pub queue: Vec<Request>,
    /// Earlier ticks have edited the step, so the order of its independent members is unknown.
    pub is_shuffled: bool,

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

    /// Whether a step has an edge to or from another.
    pub(super) fn is_linked(&self, step: Id) -> bool {
        let is_step = |id| self.world.nodes[&id].kind == Kind::FixedStep;
        self.world.edges.iter().any(|edge| {
            [edge.from, edge.to].contains(&step) && is_step(edge.from) && is_step(edge.to)
        })
    }

    /// Their ticks go by the time at which they fell due, and then by the order of the steps.
    pub(super) fn run_steps(&mut self, steps: &[Id]) {
        let mut ticks = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            if self.is_skipped(step) {
                continue;
            }
            let clock = &mut self.world.node(step).clock;
            let (whole, replays) =
                ((clock.time / clock.period) as u32, std::mem::take(&mut clock.replays));
            clock.time %= clock.period;
            clock.left_over = clock.time;
            let count = whole.min(clock.cap) + replays;
            ticks.extend((0..count).map(|later| {
                (std::cmp::Reverse(clock.time + u64::from(later) * clock.period), index)
            }));
            self.coverage.hit(if whole > clock.cap {
                "ticks capped"
            } else if count == 0 {
                "no tick"
            } else {
                "ticks"
            });
        }
        ticks.sort();
        let (mut last, mut stopped) = (None, Vec::new());
        for (at, &(_, index)) in ticks.iter().enumerate() {
            let step = steps[index];
            if let Some(other) = last.replace(step).filter(|&other| other != step) {
                self.coverage.hit("steps take turns");
                self.leave(other);
            }
            if !self.world.nodes.contains_key(&step) || stopped.contains(&step) {
                continue;
            }
            if self.is_skipped(step) {
                let (left, clock) = (
                    ticks[at..].iter().filter(|it| it.1 == index).count(),
                    &mut self.world.node(step).clock,
                );
                clock.time += left as u64 * clock.period;
                stopped.push(step);
            } else {
                self.run_tick(step);
            }
        }
        last.into_iter().for_each(|step| self.leave(step));
    }

    fn run_tick(&mut self, step: Id) {
        self.copy_previous(Some(step));
        let is_shuffled = self.frame.shuffled_by.is_some();
        self.frame.tick = Some(Tick { step, queue: Vec::new(), is_shuffled, speaker: None });
        let members = if is_shuffled {
            self.canonical_members(Some(step))
        } else {
            self.listing.members(Some(step))
        };
        self.run_members(step, members);
        let own = std::mem::take(&mut self.frame.tick.as_mut().unwrap().queue);
        if !own.is_empty() {
            self.stop(step, own);
        }
        self.frame.tick = None;
        if self.world.nodes.contains_key(&step) {
            for member in self.world.subtree(step).into_iter().filter(|&it| it != step) {
                self.frame.skipped.remove(&member);
                self.frame.origins.remove(&member);
            }
            let clock = &mut self.world.node(step).clock;
            (clock.total, clock.in_frame) = (clock.total + 1, clock.in_frame + 1);
        }
    }

    /// A tick's edits are applied after all that were queued before them.
    fn stop(&mut self, step: Id, own: Vec<Request>) {
        self.coverage.hit(if self.frame.queue.is_empty() {
            "stop"
        } else {
            "stop with outer edits"
        });
        for request in std::mem::take(&mut self.frame.queue).into_iter().chain(own) {
            if !matches!(request.op, Op::One(change) if change.is_mark()) {
                self.frame.shuffled_by.get_or_insert(step);
                self.verdict.is_shuffled = true;
            }
            self.carry_out(request);
        }
        for origin in &self.frame.origins | &self.frame.skipped {
            self.skip_dependents(origin);
        }
        self.frame.scene_settled.remove(&None);
        self.frame.has_stopped = true;
    }

    /// A group has changed if any of its members has.
    fn leave(&mut self, group: Id) {
        if self.frame.changed.remove(&group) && self.world.nodes.contains_key(&group) {
            self.node_changed(group);
        }
    }
}
