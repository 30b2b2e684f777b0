//! The game with no scheduler: each system in turn, and a list of events for each reader.

use super::game::{CHANNELS, Command, Game, SETS, mix};

#[derive(Clone, Default)]
pub struct State {
    pub value: u64,
    is_removed: bool,
    is_due: bool,
    /// The turn from which its next run counts, and its latest turn or run.
    since: u64,
    latest: u64,
    inbox: Vec<u64>,
}

#[derive(Clone)]
pub struct Naive<'a> {
    game: &'a Game,
    pub systems: Vec<State>,
    pub is_locked: [bool; SETS],
    pub is_removed: [bool; SETS],
    /// What each condition's atom holds, and what its node last made of that.
    should_run: [bool; SETS],
    is_on: [bool; SETS],
    frames: u64,
    ticks: u64,
}

impl<'a> Naive<'a> {
    pub fn new(game: &'a Game) -> Self {
        let (systems, none, all) =
            (vec![State::default(); game.systems.len()], [false; SETS], [true; SETS]);
        Self {
            game,
            systems,
            is_locked: none,
            is_removed: none,
            should_run: all,
            is_on: all,
            frames: 0,
            ticks: 0,
        }
    }

    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Frame(ticks, _) => self.frame(ticks),
            Command::Lock(set, is_locked) => self.is_locked[set] = is_locked,
            Command::Condition(set, should_run) => self.should_run[set] = should_run,
            Command::Send(channel, event) => self.send(channel, event),
            Command::RemoveSet(set) => {
                self.is_removed[set] = true;
                self.game.members(set).for_each(|it| self.systems[it].is_removed = true);
            }
            Command::Save(_) | Command::Restore(_) => {}
        }
    }

    fn frame(&mut self, ticks: u32) {
        let stepped = self.game.stepped.clone();
        let (before, after) = (0..stepped.start, stepped.end..self.systems.len());
        self.frames += 1;
        before.clone().chain(after.clone()).for_each(|it| self.turn(it, self.frames));
        self.is_on = self.should_run;
        before.for_each(|it| self.run(it, self.frames));
        for _ in 0..ticks {
            self.ticks += 1;
            stepped.clone().for_each(|it| self.turn(it, self.ticks));
            stepped.clone().for_each(|it| self.run(it, self.ticks));
        }
        after.for_each(|it| self.run(it, self.frames));
    }

    fn is_held(&self, own: usize) -> bool {
        self.game.systems[own].sets.iter().any(|&set| self.is_locked[set] || !self.is_on[set])
    }

    /// Systems of one rate take the frames or ticks in turn, as they were added.
    fn turn(&mut self, own: usize, now: u64) {
        let Game { systems, stepped, creation, .. } = self.game;
        let Some(rate) = systems[own].rate else { return };
        let alike = creation.iter().filter(|&&it| {
            systems[it].rate == Some(rate) && stepped.contains(&it) == stepped.contains(&own)
        });
        let (place, is_held) =
            (alike.take_while(|&&it| it != own).count() as u64, self.is_held(own));
        let state = &mut self.systems[own];
        if (place + 1) % rate == now % rate {
            if is_held || !state.is_due {
                state.since = state.latest;
            }
            (state.latest, state.is_due) = (now, state.is_due || !is_held);
        }
    }

    fn run(&mut self, own: usize, now: u64) {
        let (system, state) = (&self.game.systems[own], &self.systems[own]);
        if state.is_removed || self.is_held(own) || system.rate.is_some() && !state.is_due {
            return;
        }
        let start = if system.is_on_change { 7 } else { state.value };
        let mut hash =
            system.reads.iter().fold(start, |hash, &it| mix(hash, self.systems[it].value));
        if let Some(&target) = system.targets.get(hash as usize % system.targets.len().max(1)) {
            hash = mix(hash, self.systems[target].value);
        }
        let state = &mut self.systems[own];
        hash = mix(hash, system.rate.map_or(0, |_| now - state.since));
        hash = mix(hash, state.inbox.drain(..).fold(0, u64::wrapping_add));
        (state.value, state.latest, state.is_due) =
            (hash % if system.is_on_change { 3 } else { u64::MAX }, now, false);
        for &channel in &system.sends {
            (0..hash % 3).for_each(|index| self.send(channel, mix(hash, index)));
        }
    }

    fn send(&mut self, channel: usize, event: u64) {
        assert!(channel < CHANNELS);
        let readers = self
            .game
            .systems
            .iter()
            .zip(&mut self.systems)
            .filter(|it| it.0.receives.contains(&channel));
        readers.for_each(|(_, state)| state.inbox.push(event));
    }
}
