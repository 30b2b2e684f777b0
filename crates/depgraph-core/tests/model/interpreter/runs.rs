//! One node's turn: whether it runs, what it does, and whom that wakes or skips.

use std::collections::BTreeSet;

use depgraph_core::{ErrorKind, Store};

use super::Interpreter;
use crate::program::{Act, Ending, Id, Op, Problem, SCENE, Use, Write, is_external, stir};
use crate::random::Random;
use crate::world::{Home, Kind, search};

impl Interpreter {
    pub(super) fn take_turn(&mut self, id: Id) {
        if self.world.use_of(id, SCENE) == Some(Use::Read) {
            self.settle_scene(self.world.home(id));
        }
        let node = &self.world.nodes[&id];
        match node.kind {
            _ if node.locks > 0 => {
                self.coverage.hit(if node.locks > 1 { "locked twice" } else { "locked" })
            }
            _ if self.frame.skipped.contains(&id) => self.coverage.hit("input failed"),
            _ if self.frame.removed.contains(&id) => self.coverage.hit("removed before its turn"),
            Kind::Plain if node.on_change && !node.due => self.coverage.hit("asleep"),
            Kind::Plain => self.run(id),
            Kind::Loop(limit) => self.run_loop(id, limit),
            Kind::FixedStep => self.run_steps(&[id]),
        }
    }

    pub(super) fn is_skipped(&self, id: Id) -> bool {
        self.world.nodes[&id].locks > 0
            || self.frame.skipped.contains(&id)
            || self.frame.removed.contains(&id)
    }

    /// Scene rule 5: on-change readers wake only if the scene has moved.
    pub(super) fn settle_scene(&mut self, home: Home) {
        let value = self.world.atoms[&SCENE].value;
        if self.frame.scene_settled.insert(home)
            && self.scene_seen.insert(home, value) != Some(value)
        {
            self.coverage.hit(if home.is_some() {
                "scene moved in a group"
            } else {
                "scene moved"
            });
            for reader in self.world.users(SCENE, Use::Read) {
                self.world.node(reader).due |= self.world.home(reader) == home;
            }
        }
    }

    fn run(&mut self, id: Id) {
        let nth = self.frame.runs.get(&id).copied().unwrap_or(0);
        let random = &mut Random::new(&[self.seed, self.frames, id as u64, nth.into()]);
        let ending = match random.below(100) {
            0 => Ending::Panic,
            1..3 => Ending::Fail,
            3..45 => Ending::Unchanged,
            _ => Ending::Changed,
        };
        self.coverage.hit(format!("run: {ending:?}"));
        let spin_us = if random.percent(15) { random.one_of([5, 20, 60, 150]) } else { 0 };
        let tick =
            self.world.step_around(id).map(|step| (step, self.world.nodes[&step].clock.total));
        let (at_rest, requests) = (self.at_rest(id), self.make_requests(id, nth));
        self.frame.runs.insert(id, nth + 1);
        self.world.node(id).due = false;

        let (mut finds, mut writes) = (Vec::new(), Vec::new());
        for datum in self.world.nodes[&id].uses.iter().map(|used| used.0).collect::<BTreeSet<_>>() {
            let how = self.world.use_of(id, datum).unwrap();
            finds.push((datum, how, self.world.atoms[&datum].value));
            if matches!(how, Use::Write(_)) {
                writes.extend(self.write(id, datum, ending, random).map(|write| (datum, write)));
            }
        }
        for op in &requests {
            if let Op::Nudge(by) = *op
                && self.is_own_edit(id, op)
            {
                self.coverage.hit("a writer's own edit");
                self.world.atom(SCENE).value = stir(self.world.atoms[&SCENE].value, by);
            }
        }
        // Rule 17: the writes of a failed node stand, so it has changed.
        if ending != Ending::Unchanged {
            self.node_changed(id);
        }
        if matches!(ending, Ending::Fail | Ending::Panic) {
            self.fail(id);
        }
        self.verdict.acts.push(Act {
            node: id,
            nth,
            at_rest,
            tick,
            finds,
            writes,
            requests,
            spin_us,
            ending,
        });
    }

    /// What a node depends on, the rest of its loop, and all that is outside its fixed step.
    fn at_rest(&self, id: Id) -> Vec<(Id, u32)> {
        let (world, step) = (&self.world, self.world.step_around(id));
        let before: BTreeSet<_> = world.lineage(id).flat_map(|outer| world.before(outer)).collect();
        let has_known_place =
            step.is_some() && self.frame.shuffled_by.is_none_or(|it| Some(it) == step);
        let resting = world.ids(|other, _| {
            let (theirs, ours) = world.siblings(other, id);
            other != id
                && (before.contains(&theirs)
                    || world.is_loop(world.home(ours))
                    || has_known_place && world.step_around(other) != step)
        });
        resting.into_iter().map(|id| (id, self.frame.runs.get(&id).copied().unwrap_or(0))).collect()
    }

    /// Rule 11.
    fn write(&mut self, id: Id, atom: Id, ending: Ending, random: &mut Random) -> Option<Write> {
        let (old, new) = (self.world.atoms[&atom].value, random.below(3) as u64);
        if atom == SCENE {
            return random.percent(50).then(|| {
                self.world.atom(SCENE).value = stir(old, new);
                Write::Stir(new)
            });
        }
        let (write, store) = if is_external(atom) {
            let said = random.one_of([
                None,
                None,
                Some(Store::Untouched),
                Some(Store::Same),
                Some(Store::Changed),
            ]);
            let store = said.unwrap_or(if ending == Ending::Unchanged {
                Store::Same
            } else {
                Store::Changed
            });
            (Some(Write::External(if store == Store::Changed { new } else { old }, said)), store)
        } else {
            match random.below(4) {
                0 => (None, Store::Untouched),
                1 => (Some(Write::Set(new)), Store::Changed),
                _ => (
                    Some(Write::SetIfChanged(new)),
                    if new == old { Store::Same } else { Store::Changed },
                ),
            }
        };
        self.coverage
            .hit(format!("{}: {store:?}", if is_external(atom) { "external" } else { "value" }));
        if store != Store::Untouched {
            for later in
                self.world.writers(atom).into_iter().skip_while(|&other| other != id).skip(1)
            {
                self.coverage.hit("later writer woken");
                self.world.wake(later);
            }
        }
        if store == Store::Changed {
            self.world.atom(atom).value = new;
            self.atom_changed(atom);
        }
        write
    }

    pub(super) fn atom_changed(&mut self, atom: Id) {
        self.world.users(atom, Use::Read).into_iter().for_each(|reader| self.world.wake(reader));
        for reader in self.world.users(atom, Use::Feedback) {
            self.world.wake(reader);
            if let Some(repeated) = self.world.feedback_loop(atom, reader) {
                self.coverage.hit("feedback read");
                self.frame.fed_back.insert(repeated);
            }
        }
        for copy in self.world.atoms.values_mut() {
            copy.outdated |= copy.previous_of == Some(atom);
        }
    }

    pub(super) fn node_changed(&mut self, id: Id) {
        self.frame.changed.extend(self.world.home(id));
        for dependent in
            self.world.ids(|_, node| node.inputs.contains(&id) || node.caller == Some(id))
        {
            self.world.wake(dependent);
        }
        for dependent in self.world.ids(|_, node| node.feedback.contains(&id)) {
            self.coverage.hit("feedback edge");
            self.world.wake(dependent);
            self.frame.fed_back.extend(self.world.shared_home(id, dependent));
        }
    }

    /// Rule 17. From outside a group is one node, so it fails with its member.
    fn fail(&mut self, id: Id) {
        self.world.node(id).due = true;
        self.report(Problem { node: Some(id), ..ErrorKind::Failed.into() });
        for origin in Vec::from_iter(self.world.lineage(id)) {
            self.frame.failed.insert(origin);
            self.frame.origins.insert(origin);
            self.skip_dependents(origin);
        }
    }

    pub(super) fn skip_dependents(&mut self, origin: Id) {
        let edges = || self.world.edges.iter().filter(|edge| edge.carries_failure);
        let next = |at| edges().filter(move |edge| edge.from == at).map(|edge| edge.to);
        self.frame.skipped.extend(search(origin, next));
    }
}
