//! The body of every node: it checks what it finds against its act, and then plays that act.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use depgraph_core::{
    Access, Atom, Attached, Context, Data, Edit, Error, External, Mut, Node, NodeBuilder,
};

use depgraph_core::internal::Effect;

use crate::coverage::Coverage;
use crate::program::{Act, Change, Ending, Id, Op, SCENE, Spawn, Use, Write, is_external, stir};
use crate::scene::Scene;
use crate::subject::perform;

#[derive(Default)]
pub struct State {
    pub handles: BTreeMap<Id, u64>,
    pub externals: BTreeMap<Id, u64>,
    /// The runs that the current call must make, and has not yet.
    pub acts: BTreeMap<(Id, u32), Act>,
    /// The numbers in `order()` of what is outside every group.
    pub levels: BTreeMap<Id, usize>,
    pub started: Vec<Id>,
    /// How many runs each node has finished in this frame.
    pub finished: BTreeMap<Id, u32>,
    running: BTreeSet<Id>,
    /// The nodes whose bodies have not been released.
    pub bodies: BTreeSet<Id>,
    pub faults: Vec<String>,
    pub coverage: Coverage,
}

/// What the nodes of one graph share.
pub struct Stage {
    state: Mutex<State>,
    caller: ThreadId,
}

impl Stage {
    pub fn new() -> Self {
        Self { state: Mutex::default(), caller: thread::current().id() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn bind(&self, id: Id, bits: u64) {
        self.state().handles.insert(id, bits);
    }

    /// Null for what never got a handle.
    fn bits(&self, id: Id) -> u64 {
        self.state().handles.get(&id).copied().unwrap_or(0)
    }

    pub fn id(&self, node: Node) -> Option<Id> {
        self.state().handles.iter().find(|entry| *entry.1 == node.to_bits()).map(|entry| *entry.0)
    }

    pub fn node(&self, id: Id) -> Node {
        Node::from_bits(self.bits(id))
    }

    pub fn nodes(&self, ids: &[Id]) -> Vec<Node> {
        ids.iter().map(|&id| self.node(id)).collect()
    }

    pub fn atom<T>(&self, id: Id) -> Atom<T> {
        Atom::from_bits(self.bits(id))
    }

    pub fn external(&self, id: Id) -> Atom<External> {
        self.atom(id)
    }

    pub fn external_value(&self, id: Id) -> u64 {
        self.state().externals.get(&id).copied().unwrap_or(0)
    }

    pub fn scene(&self) -> Attached<Scene> {
        Attached::from_bits(self.bits(SCENE))
    }

    fn access(&self, datum: Id, how: Use) -> Access {
        match (datum, how) {
            (SCENE, Use::Write(0)) => self.scene().write(),
            (SCENE, Use::Write(_)) => self.scene().write_late(),
            (SCENE, _) => self.scene().read(),
            (_, Use::Write(priority)) => self.atom::<u64>(datum).write_at(priority),
            (_, Use::Read) => self.atom::<u64>(datum).read(),
            (_, Use::Feedback) => self.atom::<u64>(datum).feedback(),
        }
    }

    pub fn edit(&self, change: Change) -> Edit {
        let node = |id| self.node(id);
        match change {
            Change::Depend(id, on) => Edit::Depend(node(id), node(on)),
            Change::Undepend(id, on) => Edit::Undepend(node(id), node(on)),
            Change::DependFeedback(id, on) => Edit::DependFeedback(node(id), node(on)),
            Change::UndependFeedback(id, on) => Edit::UndependFeedback(node(id), node(on)),
            Change::SetCaller(id, caller) => Edit::SetCaller(node(id), caller.map(node)),
            Change::Declare(id, datum, how) => Edit::Declare(node(id), self.access(datum, how)),
            Change::Undeclare(id, datum, how) => Edit::Undeclare(node(id), self.access(datum, how)),
            Change::Join(id, group) => Edit::Join(node(id), node(group)),
            Change::Remove(id) => Edit::Remove(node(id)),
            Change::RemoveAtom(id) => Edit::RemoveAtom(self.atom::<u64>(id).into()),
            Change::MarkDirty(id) => Edit::MarkDirty(node(id)),
            Change::Lock(id) => Edit::Lock(node(id)),
            Change::Unlock(id) => Edit::Unlock(node(id)),
            Change::Advance(id, time) => Edit::Advance(node(id), Duration::from_millis(time)),
            Change::Replay(id, ticks) => Edit::Replay(node(id), ticks),
        }
    }

    pub fn copier(self: &Arc<Self>, from: Id, to: Id) -> impl FnMut() + Send + 'static {
        let stage = Arc::clone(self);
        move || {
            let value = stage.external_value(from);
            stage.state().externals.insert(to, value);
        }
    }

    pub fn describe(
        self: &Arc<Self>,
        mut node: NodeBuilder<'_>,
        id: Id,
        spawn: &Spawn,
    ) -> Result<Node, Error> {
        node = if spawn.on_change { node.on_change() } else { node };
        node = if spawn.pinned { node.pinned() } else { node };
        node = spawn.group.iter().fold(node, |node, &group| node.group(self.node(group)));
        node = spawn.inputs.iter().fold(node, |node, &on| node.depends_on(self.node(on)));
        node = spawn.uses.iter().fold(node, |node, used| node.declare(self.access(used.0, used.1)));
        self.state().bodies.insert(id);
        let actor = Actor { stage: Arc::clone(self), id, pinned: spawn.pinned };
        node.cost(Duration::from_micros(spawn.cost_us)).add(move |f| actor.run(f))
    }
}

struct Actor {
    stage: Arc<Stage>,
    id: Id,
    pinned: bool,
}

impl Actor {
    /// The graph would contain a panic, so a fault is noted and reported after the call.
    fn run(&self, f: &mut Context<'_>) {
        let played = self.enter().and_then(|act| self.play(f, &act).map(|()| act.ending));
        let mut state = self.stage.state();
        state.running.remove(&self.id);
        *state.finished.entry(self.id).or_default() += 1;
        state
            .faults
            .extend(played.as_ref().err().map(|fault| format!("node {}: {fault}", self.id)));
        drop(state);
        match played {
            Ok(Ending::Unchanged) => f.unchanged(),
            Ok(Ending::Fail) => f.fail("on purpose"),
            Ok(Ending::Panic) => std::panic::resume_unwind(Box::new("on purpose")),
            Ok(Ending::Changed) | Err(_) => {}
        }
    }

    fn enter(&self) -> Result<Act, String> {
        let (state, id) = (&mut *self.stage.state(), self.id);
        let on_caller = thread::current().id() == self.stage.caller;
        let level = |id| state.levels.get(id);
        let overtakes =
            state.running.iter().any(|other| level(other).is_some() && level(other) < level(&id));
        let seen = [
            (!on_caller, "run on a job"),
            (!state.running.is_empty(), "runs overlap"),
            (overtakes, "sweep overtakes"),
        ];
        seen.into_iter().filter(|seen| seen.0).for_each(|seen| state.coverage.hit(seen.1));
        ensure!(on_caller || !self.pinned, "it is pinned, and runs on a job");
        ensure!(state.running.insert(id), "it runs twice at once");
        state.started.push(id);
        let nth = state.finished.get(&id).copied().unwrap_or(0);
        state.acts.remove(&(id, nth)).ok_or_else(|| format!("run {nth} should not happen"))
    }

    fn check_rest(&self, act: &Act) -> Result<(), String> {
        let state = self.stage.state();
        for (other, runs) in &act.at_rest {
            ensure!(!state.running.contains(other), "{other} is running");
            same!(format!("the runs of {other}"), state.finished.get(other).unwrap_or(&0), runs);
        }
        Ok(())
    }

    fn play(&self, f: &mut Context<'_>, act: &Act) -> Result<(), String> {
        let stage = &self.stage;
        self.check_rest(act)?;
        if let Some((step, total)) = act.tick {
            same!("the tick", f.ticks(stage.node(step)).map(|ticks| ticks.total), Ok(total));
        }
        // Yielding lets the other workers in, even where they outnumber the cores.
        let since = Instant::now();
        while since.elapsed() < Duration::from_micros(act.spin_us) {
            thread::yield_now();
        }
        for &(datum, how, value) in &act.finds {
            let found = match datum {
                SCENE if how == Use::Read => f.try_get(stage.scene()),
                SCENE => f.try_borrow(Mut(stage.scene())).map(|scene| scene.value),
                _ if is_external(datum) => {
                    f.try_get(stage.external(datum)).map(|_| stage.external_value(datum))
                }
                _ => f.try_get(stage.atom(datum)).copied(),
            };
            same!(format!("the value of {datum}"), found, Ok(value));
        }
        act.writes.iter().for_each(|&(datum, write)| self.write(f, datum, write));
        for op in &act.requests {
            if let Op::Nudge(by) = *op {
                f.queue(stage.scene()).push(Effect::Moves, move |mut scene| {
                    scene.value = stir(scene.value, by);
                    Ok(())
                });
            } else {
                same!("a queued edit", perform!(f, stage, op), Ok(()));
            }
        }
        self.check_rest(act)
    }

    fn write(&self, f: &mut Context<'_>, datum: Id, write: Write) {
        let stage = &self.stage;
        match write {
            Write::Set(value) => f.set(stage.atom(datum), value),
            Write::SetIfChanged(value) => _ = f.set_if_changed(stage.atom(datum), value),
            Write::External(value, said) => {
                stage.state().externals.insert(datum, value);
                said.into_iter().for_each(|store| f.report(stage.external(datum), store).unwrap());
            }
            Write::Stir(by) => {
                let mut scene = f.get_mut(stage.scene());
                scene.value = stir(scene.value, by);
            }
        }
    }
}

impl Drop for Actor {
    fn drop(&mut self) {
        self.stage.state().bodies.remove(&self.id);
    }
}
