//! The frame rules, run one node at a time. It says what each run finds and does, and the graph
//! under test must then play exactly those runs.

mod groups;
mod requests;
mod runs;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use depgraph_core::ErrorKind;

use crate::coverage::Coverage;
use crate::listing::Listing;
use crate::program::{Act, Call, Id, Op, Problem, SCENE, Use};
use crate::world::{Atom, Home, Kind, World};
use requests::Request;

/// What the rules say of one call.
#[derive(Default)]
pub struct Verdict {
    pub acts: Vec<Act>,
    pub problems: Vec<Problem>,
    /// A tick's edits left the order of independent members open, where `order()` cannot be read.
    pub is_shuffled: bool,
}

/// What is forgotten when a frame ends.
#[derive(Default)]
struct Frame {
    scripts: Vec<(Id, u32, Op)>,
    runs: BTreeMap<Id, u32>,
    settled: BTreeSet<Id>,
    skipped: BTreeSet<Id>,
    /// The nodes that have failed in this frame or tick, and the groups around them.
    origins: BTreeSet<Id>,
    removed: BTreeSet<Id>,
    /// The groups whose readers have had the scene settled for them, in this frame, tick or lap.
    scene_settled: BTreeSet<Home>,
    queue: Vec<Request>,
    /// What has a handle, and is still in a queue.
    pending: BTreeSet<Id>,
    /// The nodes and atoms that edits have removed.
    gone: BTreeSet<Id>,
    /// Whether a tick has applied edits since the sweep began.
    has_stopped: bool,
    /// The fixed step whose tick has left the order of the nodes outside open, in this pull.
    shuffled_by: Option<Id>,
    /// The first node outside to make a request since.
    speaker: Option<Id>,

    tick: Option<groups::Tick>,
    /// The groups in which something has changed, failed or fed back since they last asked.
    changed: BTreeSet<Id>,
    failed: BTreeSet<Id>,
    fed_back: BTreeSet<Id>,
}

#[derive(Default)]
pub struct Interpreter {
    pub world: World,
    /// The graph's own choice among the valid orders, as of the end of the last call.
    pub listing: Listing,
    pub is_in_frame: bool,
    pub unsettled: BTreeSet<Id>,
    pub coverage: Coverage,
    seed: u64,
    frames: u64,
    frame: Frame,
    /// The scene's value when it was last settled for each group's readers.
    scene_seen: BTreeMap<Home, u64>,
    verdict: Verdict,
}

impl Interpreter {
    pub fn new(seed: u64) -> Self {
        let world = World { atoms: [(SCENE, Atom::default())].into(), ..World::default() };
        Self { world, seed, ..Self::default() }
    }

    pub fn call(&mut self, call: &Call) -> Verdict {
        match call {
            Call::Edit(op) => self.edit_from_outside(op),
            Call::Script(node, nth, op) => self.frame.scripts.push((*node, *nth, op.clone())),
            Call::Set(atom, value) => self.set(*atom, *value),
            Call::Compact if self.is_in_frame => self.report(ErrorKind::Invalid),
            Call::Compact => self.coverage.hit("compact"),
            Call::Pull(targets) | Call::Unneeded(targets) if !self.all_exist(targets) => {
                self.report(ErrorKind::Stale)
            }
            Call::Unneeded(_) => self.coverage.hit("unneeded"),
            Call::Run => {
                self.begin();
                self.pull(None);
                self.end();
            }
            Call::Begin => self.begin(),
            Call::Pull(targets) => self.pull(Some(targets)),
            Call::PullRest => self.pull(None),
            Call::End => self.end(),
        }
        take(&mut self.verdict)
    }

    pub fn all_exist(&self, ids: &[Id]) -> bool {
        ids.iter().all(|id| self.world.nodes.contains_key(id))
    }

    fn report(&mut self, problem: impl Into<Problem>) {
        let problem = problem.into();
        self.coverage.hit(format!("error: {:?}", problem.kind));
        self.verdict.problems.push(problem);
    }

    fn begin(&mut self) {
        self.is_in_frame = true;
        self.frames += 1;
        self.unsettled.clear();
        self.world.nodes.values_mut().for_each(|node| node.clock.in_frame = 0);
    }

    /// With no `targets`, it pulls everything.
    fn pull(&mut self, targets: Option<&[Id]>) {
        let mut is_resumed = false;
        while self.sweep(targets, is_resumed) {
            is_resumed = true;
        }
        (self.frame.shuffled_by, self.frame.speaker) = (None, None);
    }

    /// Says whether it must start again: after a tick's edits, or after the steps that waited.
    fn sweep(&mut self, targets: Option<&[Id]>, is_resumed: bool) -> bool {
        let living = |ids: &[Id]| {
            Vec::from_iter(ids.iter().copied().filter(|id| self.world.nodes.contains_key(id)))
        };
        let needed = targets.map(|targets| self.world.needed(&living(targets)));
        let order = if self.frame.shuffled_by.is_some() {
            self.coverage.hit("resumed after a tick's edits");
            self.canonical_members(None)
        } else {
            self.listing.members(None)
        };
        let mut waiting = Vec::new();
        for id in order {
            let is_step = self.world.nodes[&id].kind == Kind::FixedStep;
            if needed.as_ref().is_some_and(|needed| !needed.contains(&id)) {
                self.coverage.hit("left out of a pull");
            } else if self.frame.settled.contains(&id) {
                self.coverage.hit("settled by an earlier pull");
                let follows_waiting = waiting.iter().any(|it| self.world.before(id).contains(it));
                if is_resumed && !follows_waiting && self.world.use_of(id, SCENE) == Some(Use::Read)
                {
                    self.settle_scene(None);
                }
            } else if waiting.iter().any(|it| self.world.before(id).contains(it))
                || is_step && !self.is_skipped(id) && self.is_linked(id)
            {
                waiting.push(id);
            } else {
                self.frame.settled.insert(id);
                self.take_turn(id);
                if take(&mut self.frame.has_stopped) {
                    return true;
                }
            }
        }
        let mut ready = Vec::new();
        for &id in waiting.iter().filter(|id| self.world.nodes[id].kind == Kind::FixedStep) {
            let mut inputs =
                self.world.edges.iter().filter(|edge| edge.to == id).map(|edge| edge.from);
            if inputs.all(|input| !waiting.contains(&input) || ready.contains(&input)) {
                ready.push(id);
            }
        }
        self.frame.settled.extend(&ready);
        self.run_steps(&ready);
        self.frame.has_stopped = false;
        !waiting.is_empty()
    }

    fn end(&mut self) {
        for step in self.world.nodes.values_mut().filter(|node| node.locks > 0) {
            step.clock.time = step.clock.left_over;
        }
        self.copy_previous(None);
        for request in take(&mut self.frame.queue) {
            self.carry_out(request);
        }
        self.frame = Frame::default();
        self.is_in_frame = false;
    }

    /// A store by the caller comes before the first writer.
    fn set(&mut self, id: Id, value: u64) {
        match self.world.atoms.get_mut(&id) {
            None => self.report(ErrorKind::Stale),
            Some(atom) if atom.previous_of.is_some() => self.report(ErrorKind::Access),
            Some(atom) if id == SCENE => atom.value = value,
            Some(atom) => {
                atom.value = value;
                self.coverage.hit(if self.is_in_frame { "set between pulls" } else { "set" });
                self.world.writers(id).into_iter().for_each(|writer| self.world.wake(writer));
                self.atom_changed(id);
            }
        }
    }

    /// Rule 12. All the copies are made at once, so a previous value's own lags one more.
    fn copy_previous(&mut self, step: Home) {
        let mut copies = Vec::new();
        for (&id, atom) in &self.world.atoms {
            if atom.outdated && self.world.copying_step(id) == step {
                copies.extend(atom.previous_of.map(|source| (id, self.world.atoms[&source].value)));
            }
        }
        for &(id, value) in &copies {
            self.coverage.hit(if step.is_some() {
                "copy before a tick"
            } else {
                "copy after a frame"
            });
            (self.world.atom(id).value, self.world.atom(id).outdated) = (value, false);
        }
        copies.into_iter().for_each(|(id, _)| self.atom_changed(id));
    }
}
