//! Where a game's objects start, and whom they aim at.

use contender::game::{JOINTS, SWAPS_A_FRAME, TANKS, TURNS, Workload};

use super::{NODES, Random};

pub(super) fn workload(frames: usize, random: &mut Random) -> Workload {
    let turn = |index| {
        let (sine, cosine) = (std::f32::consts::PI * index as f32 / TURNS as f32).sin_cos();
        [0.0, sine, 0.0, cosine]
    };
    let mut shuffled_joints: Vec<_> = (0..JOINTS as u32).collect();
    (1..JOINTS).for_each(|last| shuffled_joints.swap(last, random.below(last + 1)));
    Workload {
        points: (0..NODES).map(|_| point(random)).collect(),
        turns: (0..TURNS + JOINTS).map(turn).collect(),
        tank_targets: (0..TANKS).map(|tank| another(tank, random) as u32).collect(),
        rocket_targets: (0..TANKS).map(|_| random.below(TANKS) as u32).collect(),
        swaps: (0..frames * SWAPS_A_FRAME).map(|_| swap(random)).collect(),
        shuffled_joints,
    }
}

/// On a field of 2 km by 2 km, up to 20 m above it.
fn point(random: &mut Random) -> [f32; 3] {
    [(-1000.0, 1000.0), (0.0, 20.0), (-1000.0, 1000.0)].map(|(low, high)| random.between(low, high))
}

fn another(tank: usize, random: &mut Random) -> usize {
    (tank + 1 + random.below(TANKS - 1)) % TANKS
}

fn swap(random: &mut Random) -> [u32; 5] {
    let [rocket, point, target, tank] = [TANKS, NODES, TANKS, TANKS].map(|end| random.below(end));
    [rocket, point, target, tank, another(tank, random)].map(|index| index as u32)
}
