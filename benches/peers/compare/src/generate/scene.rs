//! Hierarchies, and what each frame does to them.

use std::iter::{repeat_n, repeat_with, successors};

use contender::scene::{Frame, POSES, Pose, Workload};

use super::{EDITS, NODES, Random};

const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Shape {
    Crowd,
    Wide,
    Deep,
    Flat,
}

#[derive(Clone, Copy)]
pub enum Load {
    All,
    /// A fresh random 1%. Each turn's first warm-up frame writes all, since sparse frames alone would
    /// not bring back what the other entrants have pushed out of the cache.
    Sparse,
    /// Its prelude is `All`, which times the full update that the worst frame is held against.
    Churn,
    /// `All`, after a prelude in which prefabs come and go. Only for a crowd.
    Aged,
}

impl Load {
    pub fn prelude(self) -> usize {
        match self {
            Self::All | Self::Sparse => 0,
            Self::Churn => 11,
            Self::Aged => 20_000,
        }
    }
}

pub(super) fn workload(
    shape: Shape,
    load: Load,
    (count, turn): (usize, usize),
    random: &mut Random,
) -> Workload {
    let (parents, poses) = (shape.parents(), (0..POSES).map(|_| pose(random)).collect());
    let mut forest = Forest::new(parents.clone());
    let all = |count| repeat_n(Frame { writes_all: true, ..Frame::default() }, count);
    let frames = match load {
        Load::All => all(count).collect(),
        Load::Sparse => (0..count)
            .map(|frame| Frame { writes_all: frame % turn == 0, ..sparse(random) })
            .collect(),
        Load::Churn => {
            all(load.prelude()).chain(repeat_with(|| forest.churn(random)).take(count)).collect()
        }
        Load::Aged => ageing(load.prelude(), random).into_iter().chain(all(count)).collect(),
    };
    Workload { parents, poses, frames }
}

fn sparse(random: &mut Random) -> Frame {
    let writes = (0..NODES / 100).map(|_| random.below(NODES) as u32).collect();
    Frame { writes, ..Frame::default() }
}

/// Whole figures and their limbs leave, and come back some frames later in another order. So the
/// holes of one prefab are there for prefabs of other sizes. The last frame brings all back.
fn ageing(count: usize, random: &mut Random) -> Vec<Frame> {
    const LEAVING_A_FRAME: usize = 3;
    const AWAY: usize = 50;
    let skeleton = skeleton();
    let joints = skeleton.len();
    let (mut frames, mut away) = (vec![Frame::default(); count], Vec::<[u32; 2]>::new());
    for frame in &mut frames[..count - 1] {
        while frame.leaving.len() < LEAVING_A_FRAME {
            let figure = random.below(NODES / joints);
            let joint = if random.below(2) == 0 { 0 } else { random.below(joints) };
            if away.iter().all(|&[first, _]| first as usize / joints != figure) {
                // A joint's descendants come straight after it.
                let below =
                    skeleton[joint + 1..].iter().take_while(|&&it| it >= Some(joint as u32));
                let first = (figure * joints + joint) as u32;
                away.push([first, 1 + below.count() as u32]);
                frame.leaving.push(first);
            }
        }
        while away.len() > AWAY {
            frame.coming.push(away.swap_remove(random.below(away.len())));
        }
    }
    frames[count - 1].coming = away;
    frames
}

/// The hierarchy as the edits so far have left it.
struct Forest {
    parents: Vec<u32>,
    child_counts: Vec<u32>,
}

impl Forest {
    fn new(parents: Vec<u32>) -> Self {
        let mut child_counts = vec![0; NODES];
        for &parent in parents.iter().filter(|&&parent| parent != NO_PARENT) {
            child_counts[parent as usize] += 1;
        }
        Self { parents, child_counts }
    }

    /// Any node is reparented, but only leaves are despawned, so that the count stays the same.
    fn churn(&mut self, random: &mut Random) -> Frame {
        let mut frame = Frame::default();
        while frame.reparents.len() < EDITS {
            frame.reparents.extend(self.try_move(random.below(NODES), random.below(NODES)));
        }
        while frame.respawns.len() < EDITS {
            let node = random.below(NODES);
            if self.child_counts[node] == 0 {
                frame.respawns.extend(self.try_move(node, random.below(NODES)));
            }
        }
        frame
    }

    fn try_move(&mut self, node: usize, parent: usize) -> Option<[u32; 2]> {
        let above = |node: usize| Some(self.parents[node] as usize).filter(|&above| above < NODES);
        if successors(Some(parent), |&node| above(node)).any(|ancestor| ancestor == node) {
            return None;
        }
        if let Some(old) = above(node) {
            self.child_counts[old] -= 1;
        }
        self.parents[node] = parent as u32;
        self.child_counts[parent] += 1;
        Some([node as u32, parent as u32])
    }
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
