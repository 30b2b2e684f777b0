//! The workload of a `game/` scenario. `cpp/game/script.hpp` is the same for C++.
//!
//! A contender's third argument holds the words that choose a game and its variation. Its results
//! are rows of twelve numbers, most often a world as four columns of three.

pub const TANKS: usize = 5000;
pub const SWAPS_A_FRAME: usize = 100;
pub const TURNS: usize = 1024;
pub const JOINTS: usize = 60;

pub struct Workload {
    /// Where things start: first the tanks, then the rockets.
    pub points: Vec<[f32; 3]>,
    /// Quaternions. There are `JOINTS` more than `TURNS`, so that a pose can start at any turn.
    pub turns: Vec<[f32; 4]>,
    /// For each tank, and for each rocket, the tank that it aims at.
    pub tank_targets: Vec<u32>,
    pub rocket_targets: Vec<u32>,
    /// For a battle with churn: a rocket, its successor's point and target, a tank, and that
    /// tank's new target.
    pub swaps: Vec<[u32; 5]>,
    pub shuffled_joints: Vec<u32>,
}

impl Workload {
    pub fn into_bytes(self) -> Vec<u8> {
        let bits = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits()).collect();
        crate::encode([
            bits(self.points.as_flattened()),
            bits(self.turns.as_flattened()),
            self.tank_targets,
            self.rocket_targets,
            self.swaps.into_flattened(),
            self.shuffled_joints,
        ])
    }

    pub fn from_arguments() -> Self {
        fn floats<const N: usize>(list: Vec<u32>) -> Vec<[f32; N]> {
            list.as_chunks().0.iter().map(|row| row.map(f32::from_bits)).collect()
        }
        let mut lists = crate::read_lists();
        let mut next = || lists.next().expect("a whole workload");
        Self {
            points: floats(next()),
            turns: floats(next()),
            tank_targets: next(),
            rocket_targets: next(),
            swaps: next().as_chunks().0.to_vec(),
            shuffled_joints: next(),
        }
    }
}
