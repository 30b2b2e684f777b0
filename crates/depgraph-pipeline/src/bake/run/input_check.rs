//! What a step's inputs held when it started, and whether that stayed so until it ended.

use std::cell::RefCell;
use std::thread;
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};

use super::StepContext;
use super::observe::Found;
use super::reads::Read;
use crate::bake::digest::{Content, Digest, Mark};
use crate::bake::locked;
use crate::bake::plan::StepId;
use crate::bake::state::{self, FileId, FileState, Presence, State, Version};
use crate::base::{path, path::folders, stamp::Stamp};

/// How far the clock that stamps files can be behind the one that we read.
pub const LAG: Duration = Duration::from_millis(16);

pub struct InputCheck<'a> {
    context: &'a StepContext<'a>,
    step: StepId,
    is_finished: &'a dyn Fn(StepId) -> bool,
    inputs: Vec<(FileId, String, FileState)>,
    /// What else it read last time, and what a cache has asked about.
    others: RefCell<HashMap<String, FileState>>,
    started: SystemTime,
}

/// What goes into a step's record.
#[derive(Default)]
pub struct Evidence {
    pub inputs: Vec<Version>,
    pub reads: Vec<Version>,
    /// The reads again, for a cache.
    pub named: Vec<(String, Option<Digest>)>,
    /// Outputs of steps that had not ended when this one started.
    pub early: Vec<FileId>,
    /// Whether the outputs may come from other content than is recorded.
    pub is_disturbed: bool,
    /// Whether something else has changed a folder since the step listed it.
    pub has_new_names: bool,
}

fn is_listing(path: &str) -> bool {
    path.ends_with('/') && !path.ends_with(state::LINK)
}

impl<'a> InputCheck<'a> {
    pub fn new(
        context: &'a StepContext<'a>,
        state: &State,
        step: StepId,
        is_finished: &'a dyn Fn(StepId) -> bool,
    ) -> Self {
        let seen = |file| (state.files.path(file).to_owned(), *state.files.state(file));
        let inputs = context.plan.inputs(step).iter().map(|&file| (file, seen(file)));
        let inputs = inputs.map(|(file, (path, seen))| (file, path, seen)).collect();
        let reads =
            state.records.get(context.plan.steps[step].key).into_iter().flat_map(|it| it.reads());
        let others = RefCell::new(reads.map(|read| seen(read.file)).collect());
        Self { context, step, is_finished, inputs, others, started: context.began }
    }

    pub fn inputs(&self) -> &[(FileId, String, FileState)] {
        &self.inputs
    }

    pub fn recalled(&self) -> Vec<String> {
        self.others.borrow().keys().cloned().collect()
    }

    /// Catches up with what was saved since the bake began.
    pub fn glance(&mut self) {
        let inputs = self.inputs.iter_mut().map(|(_, path, seen)| (&*path, seen));
        for (path, seen) in inputs.chain(self.others.get_mut()) {
            *seen = seen.glanced(&self.context.root.join(path));
        }
    }

    /// Whether a file has this content, or with none is absent; and will stay so in this bake.
    pub fn holds(&self, path: &str, digest: Option<Digest>) -> bool {
        let (known, producer) = self.known(path);
        if producer.is_some_and(|step| !(self.is_finished)(step))
            && !self.context.root.join(path).is_dir()
        {
            return false;
        }
        let mut others = self.others.borrow_mut();
        let look = || known.renewed(&self.context.root.join(path));
        let seen = others.entry(path.to_owned()).or_insert_with(look);
        seen.mark() != Mark::UNKNOWN && seen.digest() == digest
    }

    /// What a file holds, if it is there and will stay so in this bake.
    pub fn content(&self, path: &str) -> Option<Content> {
        let seen = self.known(path).0.renewed(&self.context.root.join(path));
        seen.content().copied().filter(|_| self.holds(path, seen.digest()))
    }

    fn known(&self, path: &str) -> (FileState, Option<StepId>) {
        let files = &locked(self.context.state).files;
        let seen = files.paths.find(path).map(|file| *files.state(file));
        (seen.unwrap_or_default(), self.context.plan.producer_of(files, path))
    }

    /// Call just before the step runs.
    pub fn start(&mut self) {
        // What was saved just before the bake must not seem to be saved during the step.
        thread::sleep(LAG.saturating_sub(self.context.began.elapsed().unwrap_or_default()));
        self.started = SystemTime::now();
    }

    /// If it `has_run`, all is looked at again. The names in folders are left for later.
    pub fn review(&self, reads: &[Read], has_run: bool) -> Evidence {
        let (mut evidence, root) = (Evidence::default(), self.context.root);
        let again =
            |path: &str, it: &FileState| if has_run { it.renewed(&root.join(path)) } else { *it };
        let mut latest = Vec::new();
        for (file, path, before) in &self.inputs {
            let after = again(path, before);
            evidence.is_disturbed |= !after.is_same(before);
            evidence.inputs.push(Version { file: *file, mark: before.mark() });
            latest.push((*file, after));
        }
        let mut seen: HashSet<_> = self.inputs.iter().map(|input| input.1.clone()).collect();
        for Read { path, found } in reads.iter().cloned() {
            let (known, producer) = self.known(&path);
            if producer == Some(self.step) || !seen.insert(path.clone()) {
                continue;
            }
            if is_listing(&path) {
                let is_early = producer.is_some_and(|it| !(self.is_finished)(it));
                evidence
                    .early
                    .extend(is_early.then(|| locked(self.context.state).files.intern(&path)));
                continue;
            }
            let before = self.others.borrow().get(&path).copied();
            let after =
                before.map_or_else(|| known.renewed(&root.join(&path)), |it| again(&path, &it));
            let producer = producer.filter(|_| after.presence != Presence::Folder);
            let is_steady = match (found, before) {
                (Some(Found::Nothing), _) => {
                    after.content().is_none() && after.presence != Presence::Folder
                }
                (Some(Found::Folder), _) => after.presence == Presence::Folder,
                (Some(_), _) if after.presence == Presence::Absent => false,
                (_, Some(before)) => after.is_same(&before),
                _ if producer.is_some() => after.is_same(&known),
                _ => self.was_steady(&path, &known, &after),
            };
            evidence.is_disturbed |= !is_steady || after.mark() == Mark::UNKNOWN;
            let file = locked(self.context.state).files.intern(&path);
            evidence.reads.push(Version { file, mark: after.mark() });
            evidence.named.push((path, after.digest()));
            match producer {
                Some(producer) if !(self.is_finished)(producer) => evidence.early.push(file),
                _ => latest.push((file, after)),
            }
        }
        self.share(&latest);
        evidence
    }

    /// Adds the folders that it has listed, as they are with its outputs in place. What `is_own` is no
    /// change to those.
    pub fn review_listings(
        &self,
        reads: &[Read],
        is_own: &dyn Fn(&str) -> bool,
        evidence: &mut Evidence,
    ) {
        let mut seen = HashSet::default();
        for Read { path, found } in
            reads.iter().filter(|it| is_listing(&it.path) && seen.insert(&it.path))
        {
            let (place, folder) = (self.context.root.join(path), path::typed(path));
            if self.known(path).1 == Some(self.step) {
                continue;
            }
            let after = FileState::default().renewed(&place);
            let of_others = |names: &[String]| {
                Vec::from_iter(
                    names.iter().filter(|it| !is_own(&path::child(&folder, it))).cloned(),
                )
            };
            let is_steady = match found {
                Some(Found::Names(names)) => {
                    state::names(&place).is_ok_and(|now| of_others(&now) == of_others(names))
                }
                _ => true,
            };
            let file = locked(self.context.state).files.intern(path);
            evidence
                .reads
                .push(Version { file, mark: if is_steady { after.mark() } else { Mark::UNKNOWN } });
            evidence.named.push((path.clone(), after.digest()));
            evidence.has_new_names |= !is_steady;
            self.share(&[(file, after)]);
        }
    }

    /// For a file that we did not know the step would read, only its times can tell.
    fn was_steady(&self, path: &str, known: &FileState, after: &FileState) -> bool {
        let is_older = |stamp: Stamp| stamp.is_older_than(self.started - LAG);
        if after.presence != Presence::Absent && after.stamp == Stamp::default() {
            return true;
        } else if after.presence == Presence::Present {
            return is_older(after.stamp)
                && (known.stamp != after.stamp || known.content == after.content);
        }
        // The project's own folder changes with every staged output, and so tells nothing.
        let mut around = folders(path).map(|it| self.context.root.join(it));
        around.find_map(|it| Stamp::of_link(&it)).is_none_or(is_older)
    }

    fn share(&self, latest: &[(FileId, FileState)]) {
        let mut state = locked(self.context.state);
        latest.iter().for_each(|&(file, seen)| state.note(file, seen));
    }
}
