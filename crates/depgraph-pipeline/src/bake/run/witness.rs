//! What a step's inputs held when it started, and whether that stayed so until it ended.

use std::cell::RefCell;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use foldhash::{HashMap, HashSet};

use super::Shop;
use super::site::project_path;
use crate::bake::digest::{Digest, Mark};
use crate::bake::locked;
use crate::bake::plan::{StepId, folders};
use crate::bake::state::{FileId, Presence, Sight, State, Version};
use crate::stamp::Stamp;

/// How far the clock that stamps files can be behind the one that we read.
const LAG: Duration = Duration::from_millis(16);

pub struct Witness<'a> {
    shop: &'a Shop<'a>,
    step: StepId,
    is_finished: &'a dyn Fn(StepId) -> bool,
    inputs: Vec<(FileId, String, Sight)>,
    /// What its depfile named last time, and what a cache has asked about.
    others: RefCell<HashMap<String, Sight>>,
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
}

impl<'a> Witness<'a> {
    pub fn new(
        shop: &'a Shop<'a>,
        state: &State,
        step: StepId,
        is_finished: &'a dyn Fn(StepId) -> bool,
    ) -> Self {
        let seen = |file| (state.files.path(file).to_owned(), *state.files.sight(file));
        let inputs = shop.plan.inputs(step).iter().map(|&file| (file, seen(file)));
        let inputs = inputs.map(|(file, (path, sight))| (file, path, sight)).collect();
        let reads =
            state.records.get(shop.plan.steps[step].key).into_iter().flat_map(|it| it.reads());
        let others = RefCell::new(reads.map(|read| seen(read.file)).collect());
        Self { shop, step, is_finished, inputs, others, started: shop.began }
    }

    pub fn inputs(&self) -> &[(FileId, String, Sight)] {
        &self.inputs
    }

    pub fn recalled(&self) -> Vec<String> {
        self.others.borrow().keys().cloned().collect()
    }

    /// Catches up with what was saved since the bake began.
    pub fn glance(&mut self) {
        let inputs = self.inputs.iter_mut().map(|(_, path, sight)| (&*path, sight));
        for (path, sight) in inputs.chain(self.others.get_mut()) {
            *sight = sight.glanced(&self.shop.root.join(path));
        }
    }

    /// Whether a file has this content, or with none is absent; and will stay so in this bake.
    pub fn holds(&self, path: &str, digest: Option<Digest>) -> bool {
        let (known, producer) = self.known(path);
        if producer.is_some_and(|step| !(self.is_finished)(step)) {
            return false;
        }
        let mut others = self.others.borrow_mut();
        let look = || known.renewed(&self.shop.root.join(path));
        let sight = others.entry(path.to_owned()).or_insert_with(look);
        sight.mark() != Mark::UNKNOWN && sight.content().map(|content| content.digest) == digest
    }

    fn known(&self, path: &str) -> (Sight, Option<StepId>) {
        let files = &locked(self.shop.state).files;
        let sight = files.paths.find(path).map(|file| *files.sight(file));
        (sight.unwrap_or_default(), self.shop.plan.producer_of(files, path))
    }

    /// Call just before the step runs.
    pub fn start(&mut self) {
        let recipe = self.shop.plan.recipe(self.step);
        // What was saved just before the bake must not seem to be saved during the step.
        if recipe.depfile.is_some() || recipe.function.is_some() || recipe.out_dir.is_some() {
            thread::sleep(LAG.saturating_sub(self.shop.began.elapsed().unwrap_or_default()));
        }
        self.started = SystemTime::now();
    }

    /// `named` are the files that it says it read. If it `has_run`, all are looked at again.
    pub fn review(&self, named: &[String], has_run: bool) -> Evidence {
        let (mut evidence, root) = (Evidence::default(), self.shop.root);
        let again =
            |path: &str, it: &Sight| if has_run { it.renewed(&root.join(path)) } else { *it };
        let mut latest = Vec::new();
        for (file, path, before) in &self.inputs {
            let after = again(path, before);
            evidence.is_disturbed |= !after.is_same(before);
            evidence.inputs.push(Version { file: *file, mark: before.mark() });
            latest.push((*file, after));
        }
        let mut seen: HashSet<_> = self.inputs.iter().map(|input| input.1.clone()).collect();
        for path in named.iter().map(|written| project_path(root, written)) {
            let (known, producer) = self.known(&path);
            if producer == Some(self.step) || !seen.insert(path.clone()) {
                continue;
            }
            let before = self.others.borrow().get(&path).copied();
            let after =
                before.map_or_else(|| known.renewed(&root.join(&path)), |it| again(&path, &it));
            let is_steady = match before {
                Some(before) => after.is_same(&before),
                None if producer.is_some() => after.is_same(&known),
                None => self.was_steady(&path, &known, &after),
            };
            evidence.is_disturbed |= !is_steady || after.mark() == Mark::UNKNOWN;
            let file = locked(self.shop.state).files.intern(&path);
            evidence.reads.push(Version { file, mark: after.mark() });
            evidence.named.push((path, after.content().map(|content| content.digest)));
            match producer {
                Some(producer) if !(self.is_finished)(producer) => evidence.early.push(file),
                _ => latest.push((file, after)),
            }
        }
        self.share(&latest);
        evidence
    }

    /// For a file that we did not know the step would read, only its times can tell.
    fn was_steady(&self, path: &str, known: &Sight, after: &Sight) -> bool {
        let is_older = |stamp: Stamp| stamp.is_older_than(self.started - LAG);
        if after.presence == Presence::Present {
            return is_older(after.stamp)
                && (known.stamp != after.stamp || known.content == after.content);
        }
        let mut around = folders(path).chain([""]).map(|it| fs::metadata(self.shop.root.join(it)));
        around.find_map(Result::ok).is_some_and(|folder| is_older(Stamp::of(&folder)))
    }

    fn share(&self, latest: &[(FileId, Sight)]) {
        let mut state = locked(self.shop.state);
        latest.iter().for_each(|&(file, sight)| state.note(file, sight));
    }
}
