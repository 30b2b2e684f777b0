//! Making a program's calls on a real graph.

use std::sync::Arc;

use depgraph_core::{Error, Graph, Pool};

use crate::actor::Stage;
use crate::program::{Call, Id, SCENE, is_external};
use crate::scene::Scene;

/// An edit returns a result from a graph, and nothing from a context.
pub trait Reply {
    fn into_result(self) -> Result<(), Error>;
}

impl Reply for () {
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

impl Reply for Result<(), Error> {
    fn into_result(self) -> Self {
        self
    }
}

/// Makes an edit through a graph or a context, which have the same methods and no trait for them.
macro_rules! perform {
    ($editor:expr, $stage:expr, $op:expr) => {{
        use depgraph_core::Edit;
        use $crate::program::{Op, is_external};
        use $crate::subject::Reply;
        let (stage, op, millis) = ($stage, $op, std::time::Duration::from_millis);
        let name = op.created().unwrap_or_default().to_string();
        let handle = match *op {
            Op::Node(id, ref spawn) => {
                stage.describe($editor.node(&name), id, spawn).map(|node| node.to_bits())
            }
            Op::Atom(id) if is_external(id) => Ok($editor.external_atom(&name).to_bits()),
            Op::Atom(_) => Ok($editor.atom(&name, 0u64).to_bits()),
            Op::Previous { id, of } if is_external(id) => {
                $editor.previous_with(stage.atom(of), stage.copier(of, id)).map(|it| it.to_bits())
            }
            Op::Previous { of, .. } => {
                $editor.previous(stage.atom::<u64>(of)).map(|atom| atom.to_bits())
            }
            Op::Loop { limit, .. } => $editor.add_loop(&name, limit).map(|node| node.to_bits()),
            Op::CloseLoop { node, on, limit, .. } => {
                let (node, on) = (stage.node(node), stage.node(on));
                $editor.close_loop(&name, node, on, limit).map(|node| node.to_bits())
            }
            Op::FixedStep { period, cap, .. } => {
                $editor.add_fixed_step(&name, millis(period), cap).map(|node| node.to_bits())
            }
            Op::One(change) => match stage.edit(change) {
                Edit::Depend(node, on) => $editor.depend(node, on),
                Edit::Undepend(node, on) => $editor.undepend(node, on),
                Edit::DependFeedback(node, on) => $editor.depend_feedback(node, on),
                Edit::UndependFeedback(node, on) => $editor.undepend_feedback(node, on),
                Edit::SetCaller(node, caller) => $editor.set_caller(node, caller),
                Edit::Declare(node, access) => $editor.declare(node, access),
                Edit::Undeclare(node, access) => $editor.undeclare(node, access),
                Edit::Join(node, group) => $editor.join(node, group),
                Edit::Remove(node) => $editor.remove(node),
                Edit::RemoveAtom(atom) => $editor.remove_atom(atom),
                Edit::MarkDirty(node) => $editor.mark_dirty(node),
                Edit::Lock(node) => $editor.lock(node),
                Edit::Unlock(node) => $editor.unlock(node),
                Edit::Advance(step, time) => $editor.advance(step, time),
                Edit::Replay(step, ticks) => $editor.replay(step, ticks),
                other => unreachable!("{other:?} is in no program"),
            }
            .into_result()
            .map(|()| 0),
            Op::Batch(ref changes) => {
                let edits = changes.iter().map(|&change| stage.edit(change));
                $editor.apply(edits).into_result().map(|()| 0)
            }
            Op::Nudge(_) => unreachable!("a nudge goes through the scene's queue"),
        };
        handle.map(|bits| op.created().into_iter().for_each(|id| stage.bind(id, bits)))
    }};
}

pub(crate) use perform;

pub struct Subject {
    pub graph: Graph,
    pub stage: Arc<Stage>,
}

impl Subject {
    pub fn new(pool: &Arc<Pool>) -> Self {
        let (mut graph, stage) = (Graph::new(), Arc::new(Stage::new()));
        graph.set_job_system(Arc::clone(pool)).unwrap();
        stage.bind(SCENE, graph.attach("scene", Scene::default()).unwrap().to_bits());
        Self { graph, stage }
    }

    pub fn call(&mut self, call: &Call) -> Result<(), Error> {
        let Self { graph, stage } = self;
        match *call {
            Call::Edit(ref op) => perform!(graph, &*stage, op),
            Call::Script(..) => Ok(()),
            Call::Set(SCENE, value) => {
                graph.get_mut(stage.scene()).map(|mut scene| scene.value = value)
            }
            Call::Set(atom, value) if is_external(atom) => {
                graph.get_mut(stage.external(atom))?;
                stage.state().externals.insert(atom, value);
                Ok(())
            }
            Call::Set(atom, value) => graph.set(stage.atom(atom), value),
            Call::Compact => graph.compact(),
            Call::Unneeded(ref targets) => graph.unneeded(&stage.nodes(targets)).map(|_| ()),
            Call::Run => graph.run(),
            Call::Begin => graph.begin(),
            Call::Pull(ref targets) => graph.pull(&stage.nodes(targets)),
            Call::PullRest => graph.pull_rest(),
            Call::End => graph.end(),
        }
    }

    pub fn value(&mut self, id: Id) -> Result<u64, Error> {
        match id {
            SCENE => self.graph.get_mut(self.stage.scene()).map(|scene| scene.value),
            _ if is_external(id) => {
                self.graph.peek(self.stage.external(id)).map(|_| self.stage.external_value(id))
            }
            _ => self.graph.peek(self.stage.atom(id)).copied(),
        }
    }
}
