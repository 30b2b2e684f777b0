//! A random game of systems. Their numbers are a valid order, which the graph is never told.

use std::ops::Range;

use crate::random::Random;

pub const SETS: usize = 3;
pub const CHANNELS: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct System {
    /// Each system writes the atom of its own number. A later one's is read before its writer.
    pub reads: Vec<usize>,
    /// In each run it needs one of these earlier ones, by what it has read.
    pub targets: Vec<usize>,
    pub rate: Option<u64>,
    /// Such a system's value follows from its inputs alone.
    pub is_on_change: bool,
    pub sets: Vec<usize>,
    pub sends: Vec<usize>,
    pub receives: Vec<usize>,
    pub is_costly: bool,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub systems: Vec<System>,
    /// The members of the fixed step.
    pub stepped: Range<usize>,
    /// The order in which the systems are added.
    pub creation: Vec<usize>,
    /// Those that may send on each channel. Its readers are before or after them all.
    pub senders: [Range<usize>; CHANNELS],
}

#[derive(Clone, Copy, Debug)]
pub enum Command {
    /// With so many ticks, and a system whose atom is pulled first.
    Frame(u32, Option<usize>),
    Lock(usize, bool),
    Condition(usize, bool),
    Send(usize, u64),
    RemoveSet(usize),
    Save(usize),
    Restore(usize),
}

pub fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ 1
}

impl Game {
    pub fn random(random: &mut Random) -> Self {
        let count = 3 + random.below(12);
        let mut range = || {
            let start = random.below(count);
            start..count.min(start + random.below(6))
        };
        let (stepped, senders, spans) = (range(), [range(), range()], [range(), range(), range()]);
        let system = |own: usize| {
            let mut some = |range: Range<usize>, chance| {
                Vec::from_iter(range.filter(|&it| it != own && random.percent(chance)))
            };
            let (reads, targets, channels) =
                (some(0..count, 15), some(0..own, 20), Vec::from_iter(0..CHANNELS));
            let sets =
                (0..SETS).filter(|&set| spans[set].contains(&own) && random.percent(70)).collect();
            let (is_on_change, is_costly) = (random.percent(30), random.percent(40));
            let rate = (!is_on_change && random.percent(40)).then(|| 1 + random.below(3) as u64);
            let channels = channels.into_iter().filter(|_| !is_on_change && random.percent(60));
            let (sends, receives) = channels.partition(|&it| senders[it].contains(&own));
            System { reads, targets, rate, is_on_change, sets, sends, receives, is_costly }
        };
        let (systems, mut creation) = ((0..count).map(system).collect(), Vec::from_iter(0..count));
        (1..count).for_each(|last| creation.swap(last, random.below(last + 1)));
        Self { systems, stepped, creation, senders }
    }

    pub fn members(&self, set: usize) -> impl Iterator<Item = usize> {
        (0..self.systems.len()).filter(move |&it| self.systems[it].sets.contains(&set))
    }

    pub fn commands(&self, random: &mut Random) -> Vec<Command> {
        let rolls_back = random.percent(40);
        let command = |_| match (random.below(20), random.below(SETS)) {
            (0, set) => Command::Lock(set, random.percent(50)),
            (1 | 2, set) => Command::Condition(set, random.percent(50)),
            (3, _) => Command::Send(random.below(CHANNELS), random.below(99) as u64),
            (4, set) if random.percent(25) => Command::RemoveSet(set),
            (5 | 6, _) if rolls_back => Command::Save(random.below(2)),
            (7 | 8, _) if rolls_back => Command::Restore(random.below(2)),
            _ => Command::Frame(
                random.below(5) as u32,
                random.percent(25).then(|| random.below(self.systems.len())),
            ),
        };
        (0..40).map(command).collect()
    }
}
