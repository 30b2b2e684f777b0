//! The next step of a random program. Each seed leaves some features out, so that others meet.

use crate::cast::*;
use crate::fixture::Random;
use crate::lockstep::Step;
use crate::naive::{Edit, Naive};

pub struct Generator {
    random: Random,
    has_wholes: bool,
    has_groups: bool,
    has_priorities: bool,
    has_steps: bool,
    /// With steps too, on-change constraints would catch up in mid-frame, which `gameplay` tests.
    has_editors: bool,
    /// With feedback, a loop's order matters, and the model cannot know it after a tick's edits.
    has_feedback: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let [has_wholes, has_groups, has_priorities, has_steps, has_editors, has_feedback] =
            [40, 65, 50, 70, 60, 35].map(|percent| random.below(100) < percent);
        let has_steps = has_steps && has_groups;
        let has_editors = has_editors && !(has_steps && has_feedback);
        Self {
            random,
            has_wholes,
            has_groups,
            has_priorities,
            has_steps,
            has_editors,
            has_feedback,
        }
    }

    pub fn next(&mut self, naive: &Naive) -> Step {
        loop {
            if let Some(step) = self.attempt(naive) {
                return step;
            }
        }
    }

    fn attempt(&mut self, naive: &Naive) -> Option<Step> {
        let (nodes, stretch) = (naive.tree.living(), self.random.pick(&[0.0, 0.0, 0.2]));
        let (node, local) = (self.any(nodes.clone()), self.random.transform(stretch));
        let (id, roll) = (self.any(naive.living()), self.random.below(100));
        if nodes.len() < 6 || roll < 2 {
            return Some(Step::Spawn(node.filter(|_| self.random.below(3) > 0), local));
        }
        let node = node?;
        Some(match roll {
            ..8 => Step::Write(node, self.random.pick(&WRITABLE[..4]), local),
            8..10 => Step::SetState(node, self.random.pick(&[None, Some(1), Some(2)])),
            10..12 => Step::Churn(node),
            12..17 => Step::Clean(self.random.below(3)),
            17 => Step::Compact,
            18..40 => Step::Frame { ticks: self.random.below(4) as u32, pulls: vec![(None, None)] },
            40..47 => {
                let mut pull = |target| (target, self.random.pick(&[None, Some((node, local))]));
                let mut pulls = vec![pull(id), pull(naive.living().pop()), pull(None)];
                pulls.truncate(1 + self.random.below(3));
                Step::Frame { ticks: self.random.below(3) as u32, pulls }
            }
            47..57 => {
                let edit = Restructure::random(&mut self.random, naive.tree.0.len());
                Step::Edit(Edit::Restructure(edit))
            }
            57..82 => Step::Edit(Edit::Add(self.actor(naive)?)),
            _ => Step::Edit(self.rewiring(naive, id?, node)?),
        })
    }

    fn any<T: Copy>(&mut self, items: Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| self.random.pick(&items))
    }

    fn rewiring(&mut self, naive: &Naive, id: usize, node: usize) -> Option<Edit> {
        let Actor { role, group, ref uses, .. } = naive.cast[id];
        Some(match (self.random.below(6), role) {
            (0, _) => Edit::Remove(id),
            (1, Role::Parts | Role::Constraint | Role::Early | Role::Late | Role::Reader) => {
                let mut beside = naive.groups();
                beside.retain(|it| it.is_some_and(|it| naive.cast[it].group == group));
                let has_feedback = uses.iter().any(|used| used.mode == Mode::Feedback);
                Edit::Join(id, self.any(beside).filter(|_| !has_feedback)??)
            }
            (2 | 3, Role::Parts) => Edit::Declare(id, self.declaration(naive, group, uses)?),
            (4, Role::Parts) if uses.len() > 1 => Edit::Undeclare(id, self.random.pick(uses)),
            (_, Role::Constraint) => Edit::SetSubject(id, self.random.pick(&[node, node, node, 0])),
            _ => return None,
        })
    }

    fn write_mode(&mut self) -> Mode {
        Mode::Write(if self.has_priorities { self.random.pick(&[-1, 0, 0, 1]) } else { 0 })
    }

    fn declaration(&mut self, naive: &Naive, group: Option<usize>, uses: &[Use]) -> Option<Use> {
        let near = uses.last().map(|it| it.node).filter(|&it| naive.tree.0[it].is_alive);
        let node = near.filter(|_| self.random.below(3) == 0).or(self.any(naive.tree.living()))?;
        let may_feed =
            self.has_feedback && group.is_some_and(|it| naive.cast[it].role == Role::Loop);
        let (part, mode) = match self.random.below(5) {
            0 | 1 => (self.random.pick(&WRITABLE), self.write_mode()),
            2 | 3 if may_feed => (self.random.pick(&READABLE), Mode::Feedback),
            _ => (self.random.pick(&READABLE), Mode::Read),
        };
        let is_new = uses.iter().all(|used| (used.node, used.part) != (node, part));
        is_new.then_some(Use { node, part, mode })
    }

    fn actor(&mut self, naive: &Naive) -> Option<Actor> {
        let group = self.any(naive.groups())?;
        // The ticks of two steps would interleave, which the scheduler's own model tests.
        let has_step = naive.living().into_iter().any(|id| naive.cast[id].role == Role::Step);
        let is_in_loop = group.is_some_and(|it| naive.cast[it].role == Role::Loop);
        let mut actor = Actor { role: Role::Parts, group, on_change: false, uses: Vec::new() };
        let wants_group = self.has_groups && naive.groups().len() < 3;
        actor.role = match self.random.below(20) {
            0..3 if self.has_wholes => self.random.pick(&[Role::Early, Role::Late, Role::Reader]),
            3..6 if wants_group && self.has_steps && group.is_none() && !has_step => Role::Step,
            6..8 if wants_group => Role::Loop,
            8 | 9 if self.has_editors && !is_in_loop => Role::Editor,
            10..14 => Role::Constraint,
            _ => Role::Parts,
        };
        if actor.role == Role::Parts {
            actor.on_change = self.random.below(3) > 0;
            for _ in 0..self.random.pick(&[1, 1, 2, 2, 3]) {
                actor.uses.push(self.declaration(naive, group, &actor.uses)?);
            }
        } else if actor.role == Role::Constraint {
            let (node, subject) = (self.any(naive.tree.living())?, self.any(naive.tree.living())?);
            let (written, read) = self.random.pick(&[
                (TRANSLATION, POSITION),
                (TRANSLATION, WORLD),
                (ROTATION, POSITION),
                (ROTATION, ORIENTATION),
                (SCALE, ORIENTATION),
                (LOCAL, WORLD),
            ]);
            let (written, read) = if self.has_steps && self.has_editors {
                (TRANSLATION, WORLD)
            } else {
                (written, read)
            };
            actor.on_change = (written, read) != (TRANSLATION, WORLD);
            actor.uses = vec![
                Use { node, part: written, mode: self.write_mode() },
                Use { node: subject, part: read, mode: Mode::Subject },
                Use { node, part: PARENT, mode: Mode::Read },
            ];
            if (written, read) == (ROTATION, POSITION) {
                actor.uses.push(Use { node, part: TRANSLATION | SCALE, mode: Mode::Read });
            }
        }
        Some(actor)
    }
}
