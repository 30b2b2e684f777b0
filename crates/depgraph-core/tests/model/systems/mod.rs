//! Sets, conditions, rates, events, reads before the writers, inputs that vary and rollback, all at once,
//! with pulls and in a fixed step, against a game that is ordered by hand.

mod game;
mod naive;

use std::time::Duration;

use depgraph_core::{Atom, Error, Events, Graph, Node, Pool, SavedState};

use crate::random::Random;
use game::{CHANNELS, Command, Game, SETS, mix};
use naive::Naive;

const TICK: Duration = Duration::from_millis(10);

struct Real {
    graph: Graph,
    step: Node,
    sets: [Node; SETS],
    conditions: [Atom<bool>; SETS],
    channels: [Atom<Events<u64>>; CHANNELS],
    values: Vec<Atom<u64>>,
    /// For each system, a hash of its events in the order in which it got them.
    orders: Vec<Atom<u64>>,
}

impl Real {
    fn new(game: &Game, workers: usize) -> Result<Self, Error> {
        let mut graph = Graph::new();
        graph.set_job_system(Pool::new(workers).unwrap())?;
        let step = graph.add_fixed_step("step", TICK, 4)?;
        let sets = [0, 1, 2].map(|it| graph.add_set(&format!("set {it}")).unwrap());
        let conditions = sets.map(|_| graph.atom("runs", true));
        let channels = [(); CHANNELS].map(|()| graph.events("events"));
        let [values, orders] = ["value", "order"].map(|name| {
            Vec::from_iter((0..game.systems.len()).map(|it| graph.atom(&format!("{name} {it}"), 0)))
        });
        let mut real = Self { graph, step, sets, conditions, channels, values, orders };
        for &own in &game.creation {
            real.add(game, own)?;
        }
        for (first, condition) in conditions.into_iter().enumerate() {
            real.graph.run_if(sets[first], condition, |&runs| runs)?;
            for second in (0..SETS).filter(|&it| it != first) {
                if game.members(first).all(|a| game.members(second).all(|b| a < b)) {
                    real.graph.depend(sets[second], sets[first])?;
                }
            }
        }
        Ok(real)
    }

    fn add(&mut self, game: &Game, own: usize) -> Result<Node, Error> {
        let (system, values, channels, order) =
            (game.systems[own].clone(), self.values.clone(), self.channels, self.orders[own]);
        let mut node = self.graph.node(&format!("system {own}")).writes((values[own], order));
        node = node.cost(Duration::from_millis(system.is_costly.into()));
        node = system.reads.iter().fold(node, |node, &it| {
            if it < own { node.reads(values[it]) } else { node.reads_before(values[it]) }
        });
        node = system.sets.iter().fold(node, |node, &it| node.in_set(self.sets[it]));
        node = system.sends.iter().fold(node, |node, &it| node.writes(channels[it]));
        node = system.receives.iter().fold(node, |node, &it| match own < game.senders[it].start {
            true => node.reads_before(channels[it]),
            false => node.reads(channels[it]),
        });
        node = system.rate.into_iter().fold(node, |node, rate| node.every(rate as u32));
        node = if system.is_on_change { node.on_change() } else { node };
        node = if game.stepped.contains(&own) { node.group(self.step) } else { node };
        node.try_add(move |f| {
            let start = if system.is_on_change { 7 } else { *f.get(values[own]) };
            let mut hash =
                system.reads.iter().fold(start, |hash, &it| mix(hash, *f.get(values[it])));
            if let Some(&target) = system.targets.get(hash as usize % system.targets.len().max(1)) {
                let Some(&value) = f.need(values[target]) else { return Ok(()) };
                hash = mix(hash, value);
            }
            hash = mix(hash, if system.rate.is_some() { f.elapsed()?.count } else { 0 });
            let events =
                Vec::from_iter(system.receives.iter().flat_map(|&it| f.receive(channels[it])));
            hash = mix(hash, events.iter().copied().fold(0, u64::wrapping_add));
            f.set(order, events.into_iter().fold(*f.get(order), mix));
            f.set_if_changed(values[own], hash % if system.is_on_change { 3 } else { u64::MAX });
            for &channel in &system.sends {
                (0..hash % 3).for_each(|index| f.send(channels[channel], mix(hash, index)));
            }
            Ok(())
        })
    }

    /// `naive` is as it was before the command.
    fn apply(&mut self, command: Command, naive: &Naive) -> Result<(), Error> {
        let graph = &mut self.graph;
        match command {
            Command::Frame(ticks, pulled) => {
                graph.advance(self.step, TICK * ticks)?;
                let Some(pulled) = pulled else { return graph.run() };
                graph.begin()?;
                graph.pull_atom(self.values[pulled])?;
                let early = *graph.get(self.values[pulled])?;
                graph.pull_rest()?;
                assert_eq!(early, *graph.get(self.values[pulled])?);
                graph.end()
            }
            Command::Condition(set, runs) => graph.set(self.conditions[set], runs),
            Command::Send(channel, event) => graph.send(self.channels[channel], event),
            Command::Lock(set, _) | Command::RemoveSet(set) if naive.is_removed[set] => Ok(()),
            Command::Lock(set, true) if !naive.is_locked[set] => graph.lock(self.sets[set]),
            Command::Lock(set, false) if naive.is_locked[set] => graph.unlock(self.sets[set]),
            Command::RemoveSet(set) => graph.remove(self.sets[set]),
            Command::Lock(..) | Command::Save(_) | Command::Restore(_) => Ok(()),
        }
    }

    fn read(&self, atoms: &[Atom<u64>]) -> Vec<u64> {
        atoms.iter().map(|&it| *self.graph.get(it).unwrap()).collect()
    }
}

/// Gives the order in which events arrived, and the schedule's text.
fn play(seed: u64, workers: usize) -> Result<(Vec<u64>, String), Error> {
    let mut random = Random::new(&[seed]);
    let game = Game::random(&mut random);
    let (mut real, mut naive) = (Real::new(&game, workers)?, Naive::new(&game));
    let (mut saves, commands): ([Option<(SavedState, Naive)>; 2], _) =
        (Default::default(), game.commands(&mut random));
    for (index, &command) in commands.iter().enumerate() {
        real.apply(command, &naive)?;
        naive.apply(command);
        if let Command::Save(slot) = command {
            let mut state = saves[slot].take().map(|it| it.0).unwrap_or_default();
            real.graph.save(&mut state)?;
            saves[slot] = Some((state, naive.clone()));
        } else if let Command::Restore(slot) = command
            && let Some((state, then)) = &saves[slot]
        {
            real.graph.restore(state)?;
            naive = then.clone();
        }
        let expected = Vec::from_iter(naive.systems.iter().map(|it| it.value));
        assert_eq!(
            real.read(&real.values),
            expected,
            "seed {seed} on {workers} workers, after {:?} in {game:?}",
            &commands[..=index]
        );
    }
    Ok((real.read(&real.orders), real.graph.schedule()))
}

#[test]
fn a_game_of_systems_plays_as_if_ordered_by_hand() {
    let cases = std::env::var("DEPGRAPH_CASES").map_or(400, |it| it.parse().unwrap());
    for seed in 0..cases {
        let [alone, together] = [1, 3].map(|workers| {
            play(seed, workers).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
        });
        assert_eq!(alone, together, "seed {seed}");
    }
}
