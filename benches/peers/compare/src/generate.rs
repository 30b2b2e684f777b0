//! The one seeded generator, whose output every contender reads.

use std::{hint::black_box, time::Instant};

use contender::{POSES, Pose, SceneWorkload};

const NODES: usize = 100_000;
const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Work {
    /// Ten layers of 10,000 nodes.
    Layers {
        node_ns: f64,
    },
    /// Two chains whose nodes cost 50 µs and 1 µs in turn, out of step with each other.
    Staggered,
    Scene {
        shape: Shape,
        is_sparse: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Shape {
    Crowd,
    Wide,
    Deep,
    Flat,
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % bound as u64) as usize
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }
}

/// A node's cost in rounds of mixing, and its inputs by their place in the sorted list.
type Task = (u32, Vec<usize>);

impl Work {
    /// The workload file, for frames from 0 up to `frames`.
    pub fn words(self, frames: usize) -> Vec<u32> {
        let random = &mut Random(1);
        match self {
            Self::Layers { node_ns } => shuffled(layers(rounds_for(node_ns), random), random),
            Self::Staggered => {
                let costs = [50_000.0, 1_000.0].map(rounds_for);
                let task = |index: usize| {
                    (costs[(index / 2 + index) % 2], index.checked_sub(2).into_iter().collect())
                };
                shuffled((0..400).map(task).collect(), random)
            }
            Self::Scene { shape, is_sparse } => {
                let writes = if is_sparse { NODES / 100 } else { 0 };
                let poses = (0..POSES).map(|_| pose(random)).collect();
                let picks = (0..frames * writes).map(|_| random.below(NODES) as u32).collect();
                SceneWorkload { parents: shape.parents(), poses, writes, picks }.to_words()
            }
        }
    }
}

fn layers(rounds: u32, random: &mut Random) -> Vec<Task> {
    const WIDTH: usize = NODES / 10;
    let task = |index| {
        let (layer, column) = (index / WIDTH, index % WIDTH);
        let count = if layer == 0 { 0 } else { 1 + random.below(5) };
        let mut inputs = Vec::new();
        while inputs.len() < count {
            let from = if random.below(4) < 3 { layer - 1 } else { random.below(layer) };
            let input = from * WIDTH + (column + WIDTH - 2 + random.below(5)) % WIDTH;
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        (rounds, inputs)
    };
    (0..NODES).map(task).collect()
}

/// The count, then for each task in sorted order: its id, cost, input count and inputs' ids.
fn shuffled(tasks: Vec<Task>, random: &mut Random) -> Vec<u32> {
    let mut ids: Vec<u32> = (0..tasks.len() as u32).collect();
    for last in (1..ids.len()).rev() {
        ids.swap(last, random.below(last + 1));
    }
    let mut words = vec![tasks.len() as u32];
    for (&id, (rounds, inputs)) in ids.iter().zip(tasks) {
        words.extend([id, rounds, inputs.len() as u32]);
        words.extend(inputs.into_iter().map(|input| ids[input]));
    }
    words
}

/// How many rounds of the nodes' `mix` take this long on this machine.
fn rounds_for(nanoseconds: f64) -> u32 {
    const ROUNDS: u32 = 1_000_000;
    let time = |_| {
        let start = Instant::now();
        black_box((0..ROUNDS).fold(black_box(1u64), |value, _| {
            (value ^ value >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        }));
        start.elapsed().as_nanos() as f64
    };
    let round_ns = (0..9).map(time).fold(f64::MAX, f64::min) / f64::from(ROUNDS);
    ((nanoseconds / round_ns) as u32).min(u16::MAX.into())
}

/// Scales stay near 1, so that a chain of a thousand neither vanishes nor overflows.
fn pose(random: &mut Random) -> Pose {
    let mut pose = [0.0; 10].map(|_| random.between(-1.0, 1.0));
    let length = pose[3..7].iter().map(|part| part * part).sum::<f32>().sqrt();
    pose[3..7].iter_mut().for_each(|part| *part /= length);
    pose[7..].iter_mut().for_each(|part| *part = 1.0 + *part / 100.0);
    pose
}

impl Shape {
    fn parents(self) -> Vec<u32> {
        let skeleton = skeleton();
        let parent = |index: u32| match self {
            Self::Crowd => skeleton[index as usize % skeleton.len()]
                .map(|joint| index - index % skeleton.len() as u32 + joint),
            Self::Wide => index.checked_sub(1).map(|before| before / 4),
            Self::Deep => (!index.is_multiple_of(1000)).then(|| index - 1),
            Self::Flat => None,
        };
        (0..NODES as u32).map(|index| parent(index).unwrap_or(NO_PARENT)).collect()
    }
}

/// A 60-joint humanoid: spine, head with four parts, arms with five fingers, and legs.
fn skeleton() -> Vec<Option<u32>> {
    let mut parents = vec![None];
    let mut limb = |from: u32, joints| {
        (0..joints).fold(from, |parent, _| {
            parents.push(Some(parent));
            parents.len() as u32 - 1
        })
    };
    let chest = limb(0, 3);
    let head = limb(chest, 2);
    for _ in 0..4 {
        limb(head, 1);
    }
    for _ in 0..2 {
        let hand = limb(chest, 4);
        for _ in 0..5 {
            limb(hand, 3);
        }
    }
    limb(0, 6);
    limb(0, 6);
    assert_eq!(parents.len(), 60);
    parents
}
