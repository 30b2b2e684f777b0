//! Random acquires, releases, failures, mounts and reloads, which finish in random order.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use depgraph_assets::{Handle, LoadState, Loader, Package as Plan, TaskKind};

use super::engine::{BYTES, Engine, IDS, Package, build, random_content};
use crate::game::{Game, Random, completions, for_each_game};

#[derive(Default)]
struct Play {
    loader: Loader,
    engine: Engine,
    handles: Vec<(usize, Handle)>,
    budget: Option<u64>,
    limit: usize,
    log: Vec<String>,
}

impl Play {
    fn held(&self) -> BTreeSet<usize> {
        self.engine.needed_by(self.handles.iter().map(|it| it.0))
    }

    fn mount(&mut self, name: usize, package: Package) {
        self.log.push(format!("mount {name} {package:?}"));
        self.loader.mount(&name.to_string(), build(&package));
        match self.engine.mounts.iter_mut().find(|it| it.0 == name) {
            Some(mount) => mount.1 = package,
            None => self.engine.mounts.push((name, package)),
        }
    }

    /// Takes at least so many tasks, if there are so many. What is being unloaded is all taken.
    fn poll(&mut self, count: usize) {
        let (held, mut taken) = (self.held(), 0);
        while let Some(task) = self.loader.poll() {
            self.log.push(format!("{task:?}"));
            self.engine.take(&task, &held);
            assert!(self.engine.flights.len() <= self.limit);
            taken += 1;
            if taken >= count && task.kind != TaskKind::Unload {
                break;
            }
        }
    }

    fn finish(&mut self, random: &mut Random, may_fail: bool) {
        if !self.engine.flights.is_empty() {
            let (flight, has_succeeded) =
                (random.below(self.engine.flights.len()), !may_fail || random.below(6) > 0);
            self.log.push(format!("finish {} {has_succeeded}", self.engine.flights[flight].1));
            let ticket = self.engine.finish(flight, has_succeeded);
            self.loader
                .finish(ticket, if has_succeeded { Ok(()) } else { Err("no".into()) })
                .unwrap();
        }
    }

    fn act(&mut self, random: &mut Random) {
        let (id, handle) = (random.below(IDS), random.below(self.handles.len().max(1)));
        match random.below(16) {
            0 | 1 => {
                self.log.push(format!("acquire {id}"));
                self.handles.push((id, self.loader.acquire(&id.to_string())));
            }
            2 | 3 if !self.handles.is_empty() => {
                self.log.push(format!("release {}", self.handles.swap_remove(handle).0))
            }
            4 if !self.handles.is_empty() => {
                self.loader.set_priority(&self.handles[handle].1, id as i32).unwrap()
            }
            5 if !self.handles.is_empty() => self.loader.retry(&self.handles[handle].1).unwrap(),
            6 => {
                let name = random.below(3);
                let mut package = self
                    .engine
                    .mounts
                    .iter()
                    .find(|it| it.0 == name)
                    .map(|it| it.1.clone())
                    .unwrap_or_default();
                package.insert(id, random_content(id, random));
                package.retain(|_, _| random.below(40) > 0);
                self.mount(name, package);
            }
            7 if self.engine.mounts.len() > 1 => {
                let (name, _) = self.engine.mounts.remove(1);
                self.log.push(format!("unmount {name}"));
                self.loader.unmount(&name.to_string()).unwrap();
            }
            8..=11 => self.poll(1 + random.below(5)),
            _ => self.finish(random, true),
        }
    }

    /// Once nothing fails any more, all that can be loaded is up to date, and nothing else is left.
    fn come_to_rest(&mut self, random: &mut Random) {
        self.log.push("rest".into());
        while !self.engine.flights.is_empty() {
            self.finish(random, false);
        }
        self.handles.iter().for_each(|it| self.loader.retry(&it.1).unwrap());
        let start = self.log.len();
        self.poll(usize::MAX);
        while !self.engine.flights.is_empty() {
            self.finish(random, false);
            self.poll(usize::MAX);
        }
        let (engine, mut is_whole) = (&self.engine, true);
        for (root, handle) in &self.handles {
            let (needed, progress) =
                (engine.needed_by([*root]), self.loader.progress(handle).unwrap());
            let is_found = needed.iter().all(|&it| engine.wanted(it).is_some());
            assert_eq!(
                (progress.state, self.loader.error(handle).is_none()),
                (if is_found { LoadState::Loaded } else { LoadState::Failed }, is_found)
            );
            is_whole &= is_found;
            for &id in needed.iter().filter(|_| is_found) {
                let copy = &engine.memory[&id];
                assert_eq!(
                    (Some(&copy.content), progress.loaded_bytes),
                    (engine.wanted(id), BYTES * needed.len() as u64)
                );
                assert!(
                    copy.content
                        .needs
                        .iter()
                        .all(|&it| engine.is_in_cycle(id, it)
                            || engine.memory[&it].ended < copy.began),
                    "{id} has missed a reload"
                );
                assert!(
                    self.log[start..]
                        .iter()
                        .filter(|it| **it == format!("finish {id} true"))
                        .count()
                        <= 1,
                    "{id} was loaded twice"
                );
                assert!(
                    self.loader.is_loaded(&id.to_string())
                        && !self.loader.why(&id.to_string()).is_empty()
                );
            }
        }
        assert_eq!(self.loader.bytes(), BYTES * engine.memory.len() as u64);
        let is_within_budget = self.budget.is_some_and(|it| self.loader.bytes() <= it);
        assert!(
            !is_whole || is_within_budget || engine.memory.keys().eq(&self.held()),
            "{:?} are left",
            engine.memory.keys()
        );
    }

    fn play(&mut self, random: &mut Random) {
        (self.limit, self.budget) =
            (1 + random.below(4), (random.below(2) == 0).then(|| BYTES * random.below(IDS) as u64));
        self.loader.set_limit(self.limit);
        self.loader.set_budget(self.budget);
        self.mount(0, (0..IDS).map(|id| (id, random_content(id, random))).collect());
        for _ in 0..4 {
            (0..40).for_each(|_| self.act(random));
            self.come_to_rest(random);
        }
        (self.handles, self.budget) = (Vec::new(), None);
        self.loader.set_budget(None);
        self.come_to_rest(random);
        assert!(self.engine.memory.is_empty());
    }
}

#[test]
fn nothing_is_used_before_it_is_loaded_and_nothing_is_left() {
    for_each_game(Game::any, |_, _, random| {
        let mut play = Play::default();
        let outcome = catch_unwind(AssertUnwindSafe(|| play.play(random)));
        assert!(outcome.is_ok(), "{}", play.log.join("\n"));
        true
    });
}

/// This covers variants, flattened assets, groups and shared files, and what `pack` says of them.
#[test]
fn mounted_packages_load_what_the_whole_database_preloads() {
    for_each_game(Game::without_variant_loops, |game, database, random| {
        let [base, first, second] =
            [0, random.below(game.assets.len()), random.below(game.assets.len())]
                .map(|it| &*game.assets[it].id);
        let addition = |name, root| Plan::new(name).root(root).require("base");
        let Ok(mut plan) = database.plan(&[
            Plan::new("base").root(base),
            addition("one", first),
            addition("two", second),
        ]) else {
            return false;
        };
        plan.share();
        let (mut loader, variant) =
            (Loader::new(), random.pick(&completions(&Default::default())).clone());
        random.shuffle(&mut plan.packages);
        plan.packages
            .iter()
            .for_each(|it| loader.mount(&it.name, plan.database(it, |it| it.digest()).unwrap()));
        loader.set_variant(variant.clone());
        let (handle, mut loaded) = (loader.acquire(first), BTreeSet::new());
        while let Some(task) = loader.poll() {
            let (ticket, holder) =
                (task.ticket, plan.packages.iter().find(|it| it.name == task.package()).unwrap());
            assert!(holder.files.iter().any(|it| it.file() == Some(task.file())));
            assert!(loaded.insert((task.id().to_owned(), task.file().to_owned())));
            loader.finish(ticket, Ok(())).unwrap();
        }
        let expected = database.preload(first, &variant);
        assert_eq!(
            loader.error(&handle).is_none(),
            expected.is_ok(),
            "{first} in {variant}: {:?}",
            loader.error(&handle)
        );
        expected.is_ok_and(|all| {
            assert_eq!(
                loaded,
                all.iter().map(|it| (it.id.to_owned(), it.file.to_owned())).collect(),
                "{first} in {variant}"
            );
            true
        })
    });
}
