//! What every contender shares with the driver. `cpp/contender.hpp` is the same for C++.
//!
//! A contender is a process, so that each has its own compiler flags and threads. Its first
//! argument is a workload: a file of 32-bit words. It answers each line on its input with one line:
//!
//! - `time FIRST COUNT`: runs those frames, and prints the microseconds that each took.
//! - `results`: prints the numbers that must be equal on all sides.

use std::{env, fs, io, time::Instant};

/// The size of the table of poses.
pub const POSES: usize = 1024;

/// Translation, rotation and scale.
pub type Pose = [f32; 10];

pub struct SceneWorkload {
    /// Each node's parent, which comes before it; `u32::MAX` for a root.
    pub parents: Vec<u32>,
    pub poses: Vec<Pose>,
    /// How many nodes a frame writes; zero for all of them.
    pub writes: usize,
    /// The nodes to write, frame after frame.
    pub picks: Vec<u32>,
}

/// The pose that a node is given in a frame. It is spawned with that of frame 0.
#[inline]
pub fn pose_index(node: usize, frame: usize) -> usize {
    (node + frame) % POSES
}

impl SceneWorkload {
    pub fn to_words(&self) -> Vec<u32> {
        let poses = self.poses.as_flattened().iter().map(|number| number.to_bits());
        let sizes = [self.parents.len() as u32, self.writes as u32];
        sizes
            .into_iter()
            .chain(self.parents.clone())
            .chain(poses)
            .chain(self.picks.clone())
            .collect()
    }

    pub fn from_arguments() -> Self {
        let bytes = fs::read(env::args().nth(1).expect("a workload")).expect("a readable workload");
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
        let (parents, rest) = words[2..].split_at(words[0] as usize);
        let (poses, picks) = rest.split_at(POSES * 10);
        let poses =
            poses.as_chunks().0.iter().map(|pose: &[u32; 10]| pose.map(f32::from_bits)).collect();
        Self { parents: parents.to_vec(), poses, writes: words[1] as usize, picks: picks.to_vec() }
    }

    /// The nodes that a frame writes; `None` for all.
    pub fn picked(&self, frame: usize) -> Option<&[u32]> {
        (self.writes > 0).then(|| &self.picks[frame * self.writes..][..self.writes])
    }
}

/// Answers the driver until it hangs up. `results` gives each world as four columns of three.
pub fn serve<S>(
    mut state: S,
    frame: impl Fn(&mut S, usize),
    results: impl Fn(&mut S) -> Vec<[f32; 12]>,
) {
    for line in io::stdin().lines().map_while(Result::ok) {
        let numbers: Vec<usize> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        let answer: Vec<_> = if let [first, count] = numbers[..] {
            let time = |index| {
                let start = Instant::now();
                frame(&mut state, index);
                start.elapsed().as_secs_f32() * 1e6
            };
            (first..first + count).map(time).collect()
        } else {
            results(&mut state).into_flattened()
        };
        println!("{}", answer.iter().map(f32::to_string).collect::<Vec<_>>().join(" "));
    }
}
