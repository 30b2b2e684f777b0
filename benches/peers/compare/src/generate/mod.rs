//! The one seeded generator, whose output every contender reads.

pub mod bake;
pub mod game;
pub mod graph;
pub mod scene;
pub mod unity;

const NODES: usize = 100_000;
/// How many of each kind of edit a frame of churn makes.
const EDITS: usize = 100;

#[derive(Clone, Copy)]
pub enum Work {
    Game,
    Graph(graph::Shape, graph::Load),
    Scene(scene::Shape, scene::Load),
}

impl Work {
    /// How many frames at the start only bring about the state in which the rest are timed.
    pub fn prelude(self) -> usize {
        match self {
            Self::Game | Self::Graph(..) => 0,
            Self::Scene(_, load) => load.prelude(),
        }
    }

    /// The workload file, with this many turns of so many frames after the prelude.
    pub fn bytes(self, turns: usize, turn: usize) -> Vec<u8> {
        let (random, frames) = (&mut Random(1), turns * turn);
        match self {
            Self::Game => game::workload(frames, random).into_bytes(),
            Self::Graph(shape, load) => graph::workload(shape, load, frames, random).into_bytes(),
            Self::Scene(shape, load) => {
                scene::workload(shape, load, (frames, turn), random).into_bytes()
            }
        }
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % bound as u64) as usize
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }
}
